"""Whether the data fit a graph, and the linear Gaussian model."""

from lvida.diagnostics.model_checks import Finding
from lvida.estimation.gaussian.independence import DEFAULT_ALPHA, check_alpha

__all__ = ["DEFAULT_ALPHA", "Finding", "check_alpha"]
