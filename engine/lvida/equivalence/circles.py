"""A short name for each member of a class: the set of its circles that are tails."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from lvida.equivalence.clauses import End
from lvida.graph.graph import Graph
from lvida.graph.marks import Marks


@dataclass(frozen=True)
class Circles:
    """The numbered circles of a class, and one member to start from."""

    base: Graph
    ends: tuple[End, ...]
    base_tails: int

    @cached_property
    def numbers(self) -> dict[End, int]:
        return {end: mark for mark, end in enumerate(self.ends)}

    def flip(self, mag: Marks, marks: int) -> None:
        """Swap tail and arrowhead at a set of circles."""
        while marks:
            mark = marks.bit_length() - 1
            marks ^= 1 << mark
            mag.flip(*self.ends[mark])

    def mag(self, tails: int) -> Graph:
        """The member with this name."""
        marks = self.base.thaw()
        self.flip(marks, tails ^ self.base_tails)
        return self.base.with_marks(marks)
