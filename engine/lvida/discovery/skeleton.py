"""Which pairs stay adjacent: the search for sets that make two variables independent.

Every set of one size is tried before any edge goes, and of several separating sets the one with
the largest p-value is kept, so the variables' order has no effect (Colombo and Maathuis 2014).
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from lvida.discovery.independence import Independence, statistics_of, weakest_subsets
from lvida.graph.bits import mask, members
from lvida.graph.visibility import Path
from lvida.phrases import counted
from lvida.progress import Progress, silent

MOST_SETS = 5_000
"""Without a stated depth, a pair's search stops at the first size that has more sets than this."""

Pair = tuple[int, int]


class Skeleton:
    """The adjacencies, the set that separated each other pair, and what was left untried."""

    def __init__(
        self,
        test: Independence,
        kept: Sequence[int],
        depth: int | None = None,
        progress: Progress = silent,
    ) -> None:
        """Start from the complete graph. The edges in `kept` are never removed."""
        self.test, self.kept, self.depth, self.progress = test, list(kept), depth, progress
        everything = (1 << len(kept)) - 1
        self.adjacent = [everything ^ 1 << node for node in range(len(kept))]
        self.separators: dict[Pair, int] = {}
        """By pair, lower index first. Those that are independent outright are left out."""
        self._stopped: dict[Pair, int] = {}

    def separator(self, a: int, b: int) -> int:
        return self.separators.get((min(a, b), max(a, b)), 0)

    def is_collider(self, path: Path) -> bool:
        """Whether the set that separates the ends of a path leaves out its last node but one."""
        return not self.separator(path[0], path[-1]) >> path[-2] & 1

    def colliders(self) -> Iterator[tuple[int, int, int]]:
        """The unshielded triples whose ends were separated without their middle."""
        for middle, neighbours in enumerate(self.adjacent):
            self.progress("Finding colliders", middle / len(self.adjacent))
            for left in members(neighbours):
                for right in members(neighbours & ~self.adjacent[left] & -(2 << left)):
                    if self.is_collider((left, middle, right)):
                        yield left, middle, right

    def edges(self) -> list[Pair]:
        """Each edge that a test may still remove, read from both of its ends."""
        return [
            (a, b) for a, near in enumerate(self.adjacent) for b in members(near & ~self.kept[a])
        ]

    def unfinished(self) -> dict[Pair, int]:
        """The edges for which larger sets were left untried, with the largest size tried."""
        found: dict[Pair, int] = {}
        for (a, b), size in self._stopped.items():
            if self.adjacent[a] >> b & 1:
                pair = min(a, b), max(a, b)
                found[pair] = min(size, found.get(pair, size))
        return found

    def cut(self, a: int, b: int, separator: int) -> None:
        self.adjacent[a] &= ~(1 << b)
        self.adjacent[b] &= ~(1 << a)
        self.separators[min(a, b), max(a, b)] = separator

    def restore(self, a: int, b: int) -> None:
        """Bring back an edge for good."""
        for node, other in (a, b), (b, a):
            self.adjacent[node] |= 1 << other
            self.kept[node] |= 1 << other
        self.separators.pop((min(a, b), max(a, b)), None)

    def thin_by_neighbours(self) -> None:
        """The adjacency search of PC: condition on ever more neighbours of either end."""
        size = len(self.adjacent)
        for node in range(size):
            self.progress("Testing pairs", node / size)
            tests = np.array([np.full(size, node), np.arange(size)])
            dependent = np.flatnonzero(self.test.statistics(tests) >= self.test.critical)
            self.adjacent[node] &= mask(dependent.tolist()) | self.kept[node]
        self.thin(self.edges(), lambda a, _: self.adjacent[a], least=1)

    def thin(self, edges: Iterable[Pair], pool: Callable[[int, int], int], least: int = 0) -> None:
        """Remove each edge (a, b) that at least `least` nodes of `pool(a, b)` separate."""
        for size in count(least):
            searches = self._searches(edges, pool, size)
            if not searches:
                return
            stage = f"Testing given {counted(size, 'variable')}"
            best: dict[Pair, tuple[float, int]] = {}
            for done, (a, b, given, statistic) in enumerate(
                weakest_subsets(self.test, searches, size)
            ):
                self.progress(stage, min(1.0, done / len(searches)))
                pair = min(a, b), max(a, b)
                if statistic < best.get(pair, (self.test.critical,))[0]:
                    best[pair] = statistic, given
            for (a, b), (_, given) in best.items():
                self.cut(a, b, given)
            edges = [(a, b) for a, b, _ in searches if self.adjacent[a] >> b & 1]

    def _searches(
        self, edges: Iterable[Pair], pool: Callable[[int, int], int], size: int
    ) -> list[tuple[int, int, int]]:
        searches = []
        for a, b in edges:
            nodes = pool(a, b) & ~(1 << a | 1 << b)
            if sets := math.comb(nodes.bit_count(), size):
                if sets > MOST_SETS if self.depth is None else size > self.depth:
                    self._stopped[a, b] = size - 1
                else:
                    searches.append((a, b, nodes))
        return searches

    def independent(self, claims: Sequence[tuple[int, int, int]]) -> list[bool]:
        """For each claim (a, b, set), whether the set separates the pair."""
        return list(statistics_of(self.test, claims) < self.test.critical)
