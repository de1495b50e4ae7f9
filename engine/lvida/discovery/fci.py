"""The searches that decide each edge by tests of independence: PC, FCI, RFCI and GFCI's last steps.

Each thins the skeleton that it is given and returns the marks. On a finite sample the tests can
disagree, so those marks need not be legal.

Every set of one size is tried before any edge goes, and of several separating sets the one with
the largest p-value is kept, so the variables' order has no effect (Colombo and Maathuis 2014).

If a and b are not adjacent in the MAG, they are separated by D-SEP(a, b) or D-SEP(b, a): the nodes
joined to one end by a collider path that runs through ancestors of a or b (Spirtes et al. 2000).
Possible-D-SEP holds every node that the skeleton cannot rule out of it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, pairwise

import numpy as np

from lvida.discovery.background import Background
from lvida.estimation.gaussian.independence import (
    MOST_SETS,
    FisherZ,
    statistics_of,
    weakest_subsets,
)
from lvida.graph.bits import closure, mask, members
from lvida.graph.conversion import with_tails
from lvida.graph.marks import Mark, Marks, MarkView
from lvida.graph.orientation import ColliderTest, orient, propagate
from lvida.graph.visibility import Path
from lvida.phrases import counted
from lvida.progress import Progress, silent

Pair = tuple[int, int]
Triple = tuple[int, int, int]


class Skeleton:
    """The adjacencies, the set that separated each other pair, and what was left untried."""

    def __init__(
        self,
        test: FisherZ,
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


def pc(skeleton: Skeleton, background: Background) -> Marks:
    """PC-stable, which assumes no hidden common cause where the knowledge allows a direct edge.

    Where colliders conflict, the one whose ends are the more clearly independent stands.
    """
    skeleton.thin_by_neighbours()
    marks = with_tails(_known_marks(skeleton, background, skeleton.is_collider))
    colliders = list(skeleton.colliders())
    claims = [(left, right, skeleton.separator(left, right)) for left, _, right in colliders]
    for place in statistics_of(skeleton.test, claims).argsort(kind="stable").tolist():
        left, middle, right = colliders[place]
        if not closure(marks.tails, 1 << middle) & (1 << left | 1 << right):
            for end in left, right:
                if not background.unlinked[middle] >> end & 1:
                    marks.join(end, middle, Mark.TAIL, Mark.ARROW)
    propagate(marks, lambda _: False, skeleton.progress)
    return with_tails(marks)


def fci(skeleton: Skeleton, background: Background) -> Marks:
    """Fast causal inference (Spirtes et al. 2000), with the complete rules of Zhang (2008)."""
    skeleton.thin_by_neighbours()
    pools = possible_d_sep(skeleton)
    skeleton.thin(list(pools), lambda a, b: pools[a, b], least=1)
    return _oriented(skeleton, background, skeleton.is_collider)


def rfci(skeleton: Skeleton, background: Background) -> Marks:
    """Really fast causal inference (Colombo et al. 2012).

    In place of Possible-D-SEP, the edges of each collider and discriminating path are tested
    given the set that separates its ends.
    """
    paths: list[Path] = []

    def is_collider(path: Path) -> bool:
        if len(path) > 3:
            paths.append(path)
        return skeleton.is_collider(path)

    skeleton.thin_by_neighbours()
    while True:
        if _cut_separated(skeleton, _collider_edges(skeleton, skeleton.colliders())):
            continue
        paths.clear()
        marks = _oriented(skeleton, background, is_collider)
        if not any(_cut_along(skeleton, path) for path in paths):
            return marks


def _collider_edges(skeleton: Skeleton, colliders: Iterable[Triple]) -> list[Triple]:
    """Both edges of each collider, with the set that separates its ends."""
    return [(end, v, skeleton.separator(a, b)) for a, v, b in colliders for end in (a, b)]


def _cut_separated(skeleton: Skeleton, claims: list[Triple]) -> bool:
    """Remove each edge that its set separates, recording a smallest subset that does so too."""
    claims = [claim for claim in claims if not skeleton.kept[claim[0]] >> claim[1] & 1]
    found = [c for c, holds in zip(claims, skeleton.independent(claims), strict=True) if holds]
    for a, b, given in found:
        for size in range(given.bit_count() + 1):
            if skeleton.adjacent[a] >> b & 1:
                tried = weakest_subsets(skeleton.test, [(a, b, given)], size)
                *_, subset, statistic = min(tried, key=lambda each: each[-1])
                if statistic < skeleton.test.critical:
                    skeleton.cut(a, b, subset)
    return bool(found)


def _cut_along(skeleton: Skeleton, path: Path) -> bool:
    """Try every subset of the set that separates a path's ends on each of its edges."""
    before = list(skeleton.adjacent)
    given = skeleton.separator(path[0], path[-1])
    edges = [(a, b) for a, b in pairwise(path) if not skeleton.kept[a] >> b & 1]
    skeleton.thin(edges, lambda _, __: given)
    return skeleton.adjacent != before


def gfci(skeleton: Skeleton, background: Background, dag: MarkView) -> Marks:
    """Correct a DAG of least BIC for hidden causes (Ogarrio et al. 2016).

    Such a DAG mimics a hidden cause by extra edges, each in a triangle, which tests then remove.
    Its own unshielded colliders stand, and the tests decide those that the removals uncover.
    """
    skeleton.adjacent = list(dag.adjacent)
    in_triangles = [(a, b) for a, b in skeleton.edges() if dag.adjacent[a] & dag.adjacent[b]]
    skeleton.thin(in_triangles, lambda a, _: dag.adjacent[a])

    def is_collider(path: Path) -> bool:
        first, node, last = path[0], path[-2], path[-1]
        if dag.adjacent[first] >> last & 1:
            return skeleton.is_collider(path)
        # The parents of whichever end is no ancestor of the other separate the two in the DAG.
        later = first if closure(dag.far_tails, 1 << first) >> last & 1 else last
        return not dag.far_tails[later] >> node & 1

    return _oriented(skeleton, background, is_collider)


def _oriented(skeleton: Skeleton, background: Background, is_collider: ColliderTest) -> Marks:
    marks = _known_marks(skeleton, background, is_collider)
    orient(marks, is_collider, skeleton.progress)
    return marks


def _known_marks(skeleton: Skeleton, background: Background, is_collider: ColliderTest) -> Marks:
    while pairs := background.false_separations(skeleton.adjacent, is_collider):
        for a, b in pairs:
            skeleton.restore(a, b)
    return background.skeleton_marks(skeleton.adjacent)


def possible_d_sep(skeleton: Skeleton) -> dict[Pair, int]:
    """For each edge (a, b), the nodes to condition on, where they go beyond a's neighbours."""
    adjacent = skeleton.adjacent
    colliders = list(skeleton.colliders())
    onward: dict[Pair, int] = {}
    for left, middle, right in colliders:
        onward[left, middle] = onward.get((left, middle), 0) | 1 << right
        onward[right, middle] = onward.get((right, middle), 0) | 1 << left
    possible_parents = _possible_parents(skeleton, colliders)
    ancestors = [closure(possible_parents, 1 << node) for node in range(len(adjacent))]

    pools = {}
    edges = skeleton.edges()
    for done, (a, b) in enumerate(edges):
        skeleton.progress("Finding Possible-D-SEP", done / len(edges))
        within = (ancestors[a] | ancestors[b]) & ~(1 << a | 1 << b)
        # A node that helps to separate the pair lies on a path between them.
        within &= closure(adjacent, 1 << b, ~(1 << a))
        steps = [(a, node) for node in members(adjacent[a] & within)]
        seen = {a: adjacent[a] & within}
        pool = seen[a]
        for before, here in steps:
            able = onward.get((before, here), 0) | adjacent[before]
            if new := adjacent[here] & able & within & ~seen.get(here, 0):
                seen[here] = seen.get(here, 0) | new
                pool |= new
                steps += ((here, node) for node in members(new))
        if pool & ~adjacent[a]:
            pools[a, b] = pool
    return pools


def _possible_parents(skeleton: Skeleton, colliders: list[Triple]) -> list[int]:
    """Each node's neighbours, less those that are shown not to be its ancestors.

    The middle of a collider is an ancestor of neither end if it depends on both given the set that
    separates them (Colombo et al. 2012, lemma 3.1), even while the skeleton has edges to lose.
    """
    independent = skeleton.independent(_collider_edges(skeleton, colliders))
    possible = list(skeleton.adjacent)
    for place, (left, middle, right) in enumerate(colliders):
        if not (independent[2 * place] or independent[2 * place + 1]):
            possible[left] &= ~(1 << middle)
            possible[right] &= ~(1 << middle)
    return possible
