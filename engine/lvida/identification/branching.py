"""Asking about every MAG of a class at once, by branching only on the marks that are read.

A question is written for one MAG. When it reads a mark that is still open, it raises `Undecided`,
and is asked again on each side of that mark.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TypeVar

from lvida.equivalence.clauses import End
from lvida.equivalence.mag_class import class_of
from lvida.errors import LimitError
from lvida.graph.bits import lowest, members
from lvida.graph.marks import MarkView
from lvida.identification.partial_mag import PartialMag
from lvida.identification.question import Question
from lvida.identification.scenarios import Part, ScenarioSearch
from lvida.options import Options
from lvida.progress import Progress

_T = TypeVar("_T")
_BUDGETS = 3
"""Of a pair: one for its scenarios, and the rest for what lies within them."""

Maybe = bool | End
"""An answer, or an open mark that it depends on."""


class Undecided(Exception):  # noqa: N818
    def __init__(self, end: End) -> None:
        self.end = end


def sure(answer: Maybe) -> bool:
    if isinstance(answer, bool):
        return answer
    raise Undecided(answer)


def both(*answers: Maybe) -> Maybe:
    return False not in answers and next((a for a in answers if a is not True), True)


def negated(answer: Maybe) -> Maybe:
    return not answer if isinstance(answer, bool) else answer


class MagProbe(PartialMag):
    """What the MAGs of one part have in common."""

    @property
    def member(self) -> MarkView:
        return self._mag

    def is_randomized(self, node: int) -> bool:
        return bool(self._randomized >> node & 1)

    def tail(self, node: int, other: int) -> Maybe:
        """Whether the mark at `node` toward its neighbour is a tail."""
        if self._open[node] >> other & 1:
            return node, other
        return bool(self._mag.tails[node] >> other & 1)

    def possible_parents(self, node: int) -> int:
        return self._mag.far_tails[node] | self._far_open[node]

    def parents(self, node: int) -> int:
        if unsure := self._far_open[node]:
            raise Undecided((lowest(unsure), node))
        return self._mag.far_tails[node]

    def causes(self, node: int, other: int) -> Maybe:
        """Whether `other` is `node` or a descendant of it."""
        if self.descendants(node, self._open[node]) >> other & 1:
            return True
        ways = (f for f in members(self._open[node]) if self._reach(node, f) >> other & 1)
        return next(((node, first) for first in ways), False)

    def invisible(self, parent: int, child: int) -> Maybe:
        """Whether two neighbours have the edge parent --> child, and a cause can hide behind it."""
        if self.is_randomized(parent) or not (directed := self.tail(parent, child)):
            return False
        return both(directed, negated(self._visibility(parent, child)))

    def settle(self, treatment: int, outcome: int) -> None:
        """Return only if the part lies within one scenario of the pair."""
        if self.affected(treatment) >> outcome & 1:
            for end, affected in self.relevant_marks(treatment, 1 << outcome):
                if affected >> outcome & 1:
                    raise Undecided(end)


class Branching(ScenarioSearch):
    """Splits a question's class for one of its pairs."""

    def __init__(
        self, question: Question, pair: tuple[str, str], options: Options, progress: Progress
    ) -> None:
        self.mags = class_of(question.graph, question.knowledge, progress)
        super().__init__(self.mags, holding=question.held)
        self.treatment, self.outcome = map(self.mags.graph.index, pair)
        self.view = MagProbe(self.mags, question.held)
        self.whole: Part = self._root
        self.progress = progress
        pressed = (budget for x, y, budget in options.further if (x, y) == pair)
        self._budget = _BUDGETS * max([options.budget, *pressed])
        self._forks_taken = 0

    def renew_budget(self) -> None:
        self._forks_taken = 0

    def sides(self, part: Part, end: End) -> list[Part]:
        """The MAGs of a part with a tail at an open mark, and with an arrowhead, if any."""
        return self._sides(part, end)[2]

    def split(self, part: Part, ask: Callable[[], _T], stage: str) -> Iterator[tuple[Part, _T]]:
        """The pieces of a part on which `ask` gives one answer, each while `view` shows it."""
        stack = [part]
        while stack:
            part = stack.pop()
            self.progress(stage, self._forks_taken / self._budget)
            self.view.show(*part[1:])
            try:
                answer = ask()
            except Undecided as undecided:
                self._forks_taken += 1
                if self._forks_taken > self._budget:
                    raise LimitError(
                        "The MAGs differ in too many ways for the work budget. Raise the budget, "
                        "or add knowledge."
                    ) from None
                stack += self.sides(part, undecided.end)
            else:
                yield part, answer
