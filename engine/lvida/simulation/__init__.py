"""Models whose true effects are known, data drawn from them, and studies of the methods on them."""

from lvida.simulation.dags import choose_hidden, random_dag
from lvida.simulation.designs import Design
from lvida.simulation.evaluation import Evaluation, evaluate
from lvida.simulation.experiment import Experiment
from lvida.simulation.model import LinearModel, random_model
from lvida.simulation.synthetic import Simulation, simulate

__all__ = [
    "Design",
    "Evaluation",
    "Experiment",
    "LinearModel",
    "Simulation",
    "choose_hidden",
    "evaluate",
    "random_dag",
    "random_model",
    "simulate",
]
