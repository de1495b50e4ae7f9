"""Markov equivalence classes of MAGs: legality, repair, counting and sampling."""

from lvida.equivalence.counting import magnitude
from lvida.equivalence.legality import (
    NOT_A_DIAGRAM,
    ONLY_A_DIAGRAM,
    diagram_problems,
    is_legal,
    is_only_a_diagram,
)
from lvida.equivalence.listing import MAX_LISTED

__all__ = [
    "MAX_LISTED",
    "NOT_A_DIAGRAM",
    "ONLY_A_DIAGRAM",
    "diagram_problems",
    "is_legal",
    "is_only_a_diagram",
    "magnitude",
]
