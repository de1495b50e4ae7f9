"""The size of one group of circles, its uniform samples, and the share that a choice keeps.

All three are exact while counting stays within its allowance. Beyond that they come from a pool
of solutions drawn by a random walk, and say so.
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from functools import cached_property

from lvida.equivalence.clauses import Choice, Group
from lvida.equivalence.counting import ClassSize, Counter, OverBudgetError, estimate
from lvida.equivalence.formula import State
from lvida.equivalence.moves import Walker
from lvida.graph.bits import mask, members
from lvida.graph.marks import MarkView
from lvida.progress import Progress

COUNT_ALLOWANCE = 600_000
POOL_SIZE = 400
_ESTIMATE_WORK = 2_000_000
_WALK_WORK = 100_000


class Census:
    """Counts for one group. `member` is any MAG of the class that has the group's own solution."""

    def __init__(
        self,
        group: Group,
        member: MarkView,
        choices: Sequence[Choice],
        effort: float,
        progress: Progress,
    ) -> None:
        self.group = group
        self._member, self._choices, self._progress = member, choices, progress
        self._allowance = int(COUNT_ALLOWANCE * effort)
        self._counter = Counter(group.formula, self._allowance, progress)
        self._counts: dict[int, int] = {}
        self._matches: dict[int, int] = {}

    @cached_property
    def size(self) -> ClassSize:
        count = self._count_within(min(COUNT_ALLOWANCE, self._allowance))
        # The work is roughly a hundredth of the count, so do not press on with a hopeless one.
        if count is None and COUNT_ALLOWANCE < self._allowance > self._estimate[0] // 200:
            count = self._count_within(self._allowance)
        # Shares get an allowance of their own, so that they cannot cost the size its exactness.
        self._counter.allowance = 4 * self._allowance
        return ClassSize(self._estimate[0], exact=False) if count is None else ClassSize(count)

    def _count_within(self, allowance: int) -> int | None:
        self._counter.allowance = allowance
        try:
            return self._count(self.group.root)
        except OverBudgetError:
            return None

    def sample(self, rng: random.Random) -> int:
        """The tails of a uniformly random solution; only nearly uniform if the size is estimated."""
        if self.size.exact:
            return self._counter.solution(rng.randrange(self.size.count))
        walker = Walker(self.group, self._member, self._choices)
        walker.jump(rng.choice(self._estimate[1]))
        walker.wander(20 * len(self.group.ends), rng)
        return walker.tails

    def shares(
        self, state: State, tail: State, arrow: State, mark: int
    ) -> tuple[float, float, bool]:
        """How a state's solutions divide on a mark that can go both ways, and if that is exact."""
        if self.size.exact:
            try:
                whole, tails = self._count(state), self._count(tail)
                self._counts[arrow[0]] = whole - tails
                return tails / whole, (whole - tails) / whole, True
            except OverBudgetError:
                pass
        matching = self._matching(state)
        self._matches[tail[0]] = with_tail = matching & self._columns[mark]
        self._matches[arrow[0]] = matching ^ with_tail
        # Both sides have solutions, so neither share may be zero.
        share = (with_tail.bit_count() + 0.5) / (matching.bit_count() + 1)
        return share, 1 - share, False

    def forget(self) -> None:
        """Release what was remembered about particular states."""
        self._counts.clear()
        self._matches.clear()

    @cached_property
    def pool(self) -> list[int]:
        """The tails of many roughly uniform solutions."""
        rng = random.Random(0)
        if self.size.exact:
            return [self.sample(rng) for _ in range(POOL_SIZE)]
        walker = Walker(self.group, self._member, self._choices)
        starts = self._estimate[1][:20]
        found = []
        for start in starts:
            walker.jump(start)
            for _ in range(POOL_SIZE // len(starts)):
                self._progress("Sampling MAGs", len(found) / POOL_SIZE)
                walker.wander(max(_WALK_WORK // POOL_SIZE, len(self.group.ends)), rng)
                found.append(walker.tails)
        return found

    def _count(self, state: State) -> int:
        if state[0] not in self._counts:
            self._counts[state[0]] = self._counter.count(state)
        return self._counts[state[0]]

    @cached_property
    def _estimate(self) -> tuple[int, list[int]]:
        formula = self.group.formula
        cost = len(self.group.ends) * 50 + self.group.root[1].bit_length() * 2
        population = max(4, min(200, _ESTIMATE_WORK // cost))
        return estimate(formula, population, random.Random(0), self._progress)

    @cached_property
    def _columns(self) -> list[int]:
        """For each mark, the pool's solutions that have a tail there."""
        marks = range(len(self.group.ends))
        return [mask(i for i, tails in enumerate(self.pool) if tails >> mark & 1) for mark in marks]

    def _matching(self, state: State) -> int:
        """The pool's solutions that extend a state."""
        if state[0] not in self._matches:
            formula = self.group.formula
            matching = (1 << len(self.pool)) - 1
            for mark in members(formula.real ^ formula.undecided(state)):
                matching &= self._columns[mark] if state[0] >> mark & 1 else ~self._columns[mark]
            self._matches[state[0]] = matching
        return self._matches[state[0]]
