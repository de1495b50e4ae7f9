"""Markov equivalence classes of MAGs: legality, repair, counting and sampling."""

from lvida.equivalence.counting import magnitude
from lvida.equivalence.legality import is_legal
from lvida.equivalence.listing import MAX_LISTED

__all__ = ["MAX_LISTED", "is_legal", "magnitude"]
