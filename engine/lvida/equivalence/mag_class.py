"""The MAGs that a drawing and knowledge leave possible, held without listing them."""

from __future__ import annotations

import math
import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import accumulate

from lvida.equivalence.circles import Circles, Walker
from lvida.equivalence.clauses import ContradictionError, End
from lvida.equivalence.constraints import narrow
from lvida.equivalence.counting import COUNT_ALLOWANCE, STAGE, ClassSize, GroupCounter
from lvida.equivalence.legality import IllegalGraphError, close, problems
from lvida.errors import InputError
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark
from lvida.knowledge import Knowledge
from lvida.progress import Progress, silent

_FEW_ENDS = 40


class MagClass:
    """The MAGs equivalent to one that fits the drawing, which keep its marks and the knowledge.

    Raises IllegalGraphError if there are none. `effort` scales the work spent on exact counting.
    """

    def __init__(
        self,
        graph: Graph,
        knowledge: Knowledge | None = None,
        progress: Progress = silent,
        effort: float = 1.0,
    ) -> None:
        if graph.latent:
            raise InputError(
                f"The graph has latent nodes ({', '.join(sorted(graph.latent))}). "
                "Turn it into its MAG or PAG first."
            )
        self.graph = graph
        self.knowledge = knowledge or Knowledge()
        self._progress, self._effort = progress, effort
        try:
            pag, drawn = close(graph, progress)
        except ContradictionError:
            headline = "No MAG fits this graph. Repair it, or mend these problems:"
            raise IllegalGraphError(headline, problems(graph, progress)) from None
        self.pag = graph.with_marks(pag)
        """The marks of the whole Markov equivalence class, before drawn marks and knowledge."""
        self.marks, self.choices, self.groups = narrow(
            graph.with_marks(drawn), pag.arrows, self.knowledge, progress
        )
        self.offsets = [0, *accumulate(len(group.ends) for group in self.groups)]
        """Where each group's circles start in `circles.ends`."""
        ends = tuple(end for group in self.groups for end in group.ends)
        tails = self.joined([group.tails for group in self.groups])
        base = self.marks.thaw()
        for mark, end in enumerate(ends):
            base.set(*end, Mark.TAIL if tails >> mark & 1 else Mark.ARROW)
        self.circles = Circles(graph.with_marks(base), ends, tails)
        walker = self.walker()
        self.counters = [
            GroupCounter(group, offset, walker, effort, progress)
            for group, offset in zip(self.groups, self.offsets, strict=False)
        ]

    def walker(self) -> Walker:
        return Walker(self.circles, self.choices)

    def joined(self, solutions: Sequence[int]) -> int:
        """The name of the member that has these solutions, one for each group."""
        return sum(tails << offset for tails, offset in zip(solutions, self.offsets, strict=False))

    def size(self) -> ClassSize:
        """The number of MAGs."""
        hard = []
        for done, counter in enumerate(self.counters):
            self._progress(STAGE, done / len(self.counters))
            if not counter.size.exact:
                hard.append(counter)
        # A dense group takes work of a few hundredths of its count. More effort is spent only if
        # that promises to make the whole size exact.
        allowance = int(COUNT_ALLOWANCE * (self._effort - 1))
        if sum(counter.size.count for counter in hard) // 100 < allowance:
            all(counter.insist(allowance) for counter in hard)
            self._effort = 1
        sizes = [counter.size for counter in self.counters]
        return ClassSize(math.prod(s.count for s in sizes), all(s.exact for s in sizes))

    def renew(self) -> None:
        """Give back the work that shares have used up, so that the class can serve again."""
        for counter in self.counters:
            counter.renew()

    def member(self) -> Graph:
        """One MAG of the class."""
        return self.circles.base

    def member_with(self, tails: Sequence[End], arrows: Sequence[End]) -> int | None:
        """The name of a member that has tails and arrowheads at these ends, if there is one."""
        literals: dict[int, int] = {}
        for wanted, ends in (Mark.TAIL, tails), (Mark.ARROW, arrows):
            for end in ends:
                if end in self.circles.numbers:
                    number, mark = self.locate(self.circles.numbers[end])
                    shift = 0 if wanted is Mark.TAIL else self.groups[number].formula.size
                    literals[number] = literals.get(number, 0) | 1 << mark + shift
                elif self.marks.mark_at(*end) is not wanted:
                    return None
        few = len(tails) + len(arrows) <= _FEW_ENDS
        if few and (pushed := self._pushed(tails, arrows)) is not None:
            return pushed
        name = self.circles.base_tails
        for number, assumed in literals.items():
            group = self.groups[number]
            solution = group.formula.solve(group.formula.assume(group.root, assumed))
            if solution is None:
                return None
            name ^= (solution ^ group.tails) << self.offsets[number]
        return name

    def _pushed(self, tails: Sequence[End], arrows: Sequence[End]) -> int | None:
        """Such a member, if a few flips reach one. In a large group that is far the quicker way."""
        walker, held = self.walker(), 0
        for is_tail, ends in (1, tails), (0, arrows):
            for end in ends:
                if (mark := self.circles.numbers.get(end)) is not None:
                    if walker.tails >> mark & 1 != is_tail and not walker.push(*end, held):
                        return None
                    held |= 1 << mark
        return walker.tails

    def locate(self, mark: int) -> tuple[int, int]:
        """A circle's group, and its number within that group."""
        number = bisect_right(self.offsets, mark) - 1
        return number, mark - self.offsets[number]

    def members(self) -> Iterator[Graph]:
        """Every MAG once, lazily."""
        dials = [group.formula.solutions() for group in self.groups]
        solutions = [next(dial) for dial in dials]
        while True:
            yield self.circles.mag(self.joined(solutions))
            for position, dial in enumerate(dials):
                if (tails := next(dial, None)) is not None:
                    solutions[position] = tails
                    break
                dials[position] = self.groups[position].formula.solutions()
                solutions[position] = next(dials[position])
            else:
                return

    def sample(self, rng: random.Random) -> Graph:
        """A uniformly random MAG; only nearly uniform if the size is an estimate."""
        return self.circles.mag(self.joined([counter.sample(rng) for counter in self.counters]))

    @cached_property
    def implied(self) -> Graph:
        """The drawing with every mark that all the MAGs share."""
        marks = self.marks.thaw()
        # The orientation rules are complete for a bare PAG, but not once marks are added.
        if self.choices or self.graph.with_marks(marks) != self.pag:
            for group in self.groups:
                literals = group.formula.backbone(self._progress)
                for mark, end in enumerate(group.ends):
                    if literals >> mark & 1:
                        marks.set(*end, Mark.TAIL)
                    elif literals >> mark + group.formula.size & 1:
                        marks.set(*end, Mark.ARROW)
        return self.graph.with_marks(marks)


def class_of(
    graph: Graph, knowledge: Knowledge | None, progress: Progress = silent, effort: float = 1.0
) -> MagClass:
    """A graph's class with its nodes in the order of their names, as the library numbers them."""
    return MagClass(graph.subgraph(sorted(graph.names)), knowledge, progress, effort)
