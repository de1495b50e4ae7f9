"""What to do next about one effect."""

from lvida.advice.circles import Circle
from lvida.advice.tables import STRENGTH

__all__ = ["STRENGTH", "Circle"]
