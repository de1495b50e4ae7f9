"""Models whose true effects are known, and data drawn from them."""

from lvida.simulation.dags import choose_hidden, random_dag
from lvida.simulation.model import LinearModel, random_model

__all__ = ["LinearModel", "choose_hidden", "random_dag", "random_model"]
