"""The size of one group of circles, its uniform samples, and the share that a choice keeps.

All three are exact while counting stays within its allowance. Beyond that they come from a pool
of solutions drawn by a random walk, and say so.
"""

from __future__ import annotations

import random
from collections import defaultdict
from functools import cached_property

from lvida.equivalence.clauses import Group
from lvida.equivalence.counting import ClassSize, Counter, OverBudgetError
from lvida.equivalence.estimating import estimate
from lvida.equivalence.formula import State
from lvida.equivalence.moves import Walker
from lvida.graph.bits import lowest, mask, members
from lvida.progress import Progress

COUNT_ALLOWANCE = 900_000
HOPELESS_CLIQUE = 9
"""The partial orders of so many nodes take far more than that to count."""
POOL_SIZE = 400
_ESTIMATE_WORK = 2_000_000
_WALK_WORK = 100_000


class Census:
    """Counts for one group, whose circles start at `offset` among those of the walker."""

    def __init__(
        self, group: Group, offset: int, walker: Walker, effort: float, progress: Progress
    ) -> None:
        self.group = group
        self._offset, self._walker, self._progress = offset, walker, progress
        self._effort = effort
        self._counter = Counter(group.formula, 0, progress)
        self._counts: dict[int, int] = {}
        self._matches: dict[int, int] = {}

    @cached_property
    def size(self) -> ClassSize:
        return self._size_within(0 if _has_hopeless_clique(self.group) else COUNT_ALLOWANCE)

    def insist(self, allowance: int) -> bool:
        """Go on with a count that ran out of work, and say whether it is now exact."""
        self.size = self._size_within(allowance)
        return self.size.exact

    def _size_within(self, allowance: int) -> ClassSize:
        self._counter.allowance = allowance
        try:
            return ClassSize(self._count(self.group.root))
        except OverBudgetError:
            return ClassSize(self._estimate[0], exact=False)
        finally:
            self.renew()

    def renew(self) -> None:
        """Give shares an allowance of their own, apart from that of the size."""
        self._counter.allowance = int(2 * COUNT_ALLOWANCE * self._effort)

    def sample(self, rng: random.Random) -> int:
        """The tails of a uniformly random solution; nearly uniform if the size is estimated."""
        if self.size.exact:
            return self._counter.solution(rng.randrange(self.size.count))
        return self._walk(rng.choice(self._estimate[1]), 20 * len(self.group.ends), rng)

    def samples(self, count: int, rng: random.Random) -> list[int]:
        """Several solutions at less cost than `sample`, though not independent if walked."""
        if self.size.exact:
            return [self.sample(rng) for _ in range(count)]
        return rng.sample(self._pool, count)

    def _walk(self, start: int, steps: int, rng: random.Random) -> int:
        walker, offset, real = self._walker, self._offset, self.group.formula.real
        walker.jump(walker.tails & ~(real << offset) | start << offset)
        walker.wander(range(offset, offset + len(self.group.ends)), steps, rng)
        return walker.tails >> offset & real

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
    def _pool(self) -> list[int]:
        """The tails of many roughly uniform solutions."""
        rng = random.Random(0)
        if self.size.exact:
            return self.samples(POOL_SIZE, rng)
        chains = self._estimate[1][:20]
        found: list[int] = []
        steps = max(_WALK_WORK // POOL_SIZE, len(self.group.ends))
        while len(found) < POOL_SIZE:
            self._progress("Sampling MAGs", len(found) / POOL_SIZE)
            chains = [self._walk(tails, steps, rng) for tails in chains]
            found += chains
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
        return [
            mask(i for i, tails in enumerate(self._pool) if tails >> mark & 1) for mark in marks
        ]

    def _matching(self, state: State) -> int:
        """The pool's solutions that extend a state."""
        if state[0] not in self._matches:
            formula = self.group.formula
            matching = (1 << len(self._pool)) - 1
            for mark in members(formula.real ^ formula.undecided(state)):
                matching &= self._columns[mark] if state[0] >> mark & 1 else ~self._columns[mark]
            self._matches[state[0]] = matching
        return self._matches[state[0]]


def _has_hopeless_clique(group: Group) -> bool:
    """Whether a greedy search finds many nodes with open marks at both ends between every two."""
    if len(group.ends) < HOPELESS_CLIQUE * (HOPELESS_CLIQUE - 1):
        return False
    ends = {group.ends[mark] for mark in members(group.formula.undecided(group.root))}
    near: defaultdict[int, int] = defaultdict(int)
    for node, other in ends:
        near[node] |= ((other, node) in ends) << other
    for candidates in near.values():
        size = 1
        while candidates:
            candidates &= near[lowest(candidates)]
            size += 1
        if size >= HOPELESS_CLIQUE:
            return True
    return False
