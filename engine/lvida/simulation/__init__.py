"""Models whose true effects are known, data drawn from them, and studies of the methods on them."""

from lvida.simulation.designs import Design, Simulation, simulate
from lvida.simulation.evaluation import (
    MAX_MODELS as MAX_MODELS,
    MAX_VARIABLES as MAX_VARIABLES,
    Evaluation,
    Experiment,
    evaluate,
)
from lvida.simulation.model import LinearModel, choose_hidden, random_dag, random_model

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
