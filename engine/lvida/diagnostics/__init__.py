"""Whether the data fit a graph, and the linear Gaussian model."""

from lvida.diagnostics.independence import DEFAULT_ALPHA, check_alpha
from lvida.diagnostics.model_checks import Finding

__all__ = ["DEFAULT_ALPHA", "Finding", "check_alpha"]
