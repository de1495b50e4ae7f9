"""From a question about a graph to its estimands. No data are needed."""

from lvida.identification.estimands import Estimands

__all__ = ["Estimands"]
