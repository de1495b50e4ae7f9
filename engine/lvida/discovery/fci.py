"""The searches that decide each edge by tests of independence: PC, FCI, RFCI and GFCI's last steps.

Each thins the skeleton that it is given and returns the marks. On a finite sample the tests can
disagree, so those marks need not be legal.

If a and b are not adjacent in the MAG, they are separated by D-SEP(a, b) or D-SEP(b, a): the nodes
joined to one end by a collider path that runs through ancestors of a or b (Spirtes et al. 2000).
Possible-D-SEP holds every node that the skeleton cannot rule out of it.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

from lvida.discovery.background import Background
from lvida.discovery.independence import statistics_of, weakest_subsets
from lvida.discovery.skeleton import Pair, Skeleton
from lvida.graph.bits import closure, members
from lvida.graph.conversion import with_tails
from lvida.graph.marks import Mark, Marks, MarkView
from lvida.graph.orientation import orient, propagate
from lvida.graph.visibility import Path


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
    skeleton.thin_by_neighbours()
    while True:
        doubts = [
            (end, middle, skeleton.separator(left, right))
            for left, middle, right in skeleton.colliders()
            for end in (left, right)
        ]
        if _cut_separated(skeleton, doubts):
            continue
        paths: list[Path] = []

        def is_collider(path: Path, paths: list[Path] = paths) -> bool:
            if len(path) > 3:
                paths.append(path)
            return skeleton.is_collider(path)

        marks = _oriented(skeleton, background, is_collider)
        if not any(_cut_along(skeleton, path) for path in paths):
            return marks


def _cut_separated(skeleton: Skeleton, claims: list[tuple[int, int, int]]) -> bool:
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


def _oriented(
    skeleton: Skeleton, background: Background, is_collider: Callable[[Path], bool]
) -> Marks:
    marks = _known_marks(skeleton, background, is_collider)
    orient(marks, is_collider, skeleton.progress)
    return marks


def _known_marks(
    skeleton: Skeleton, background: Background, is_collider: Callable[[Path], bool]
) -> Marks:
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


def _possible_parents(skeleton: Skeleton, colliders: list[tuple[int, int, int]]) -> list[int]:
    """Each node's neighbours, less those that are shown not to be its ancestors.

    The middle of a collider is an ancestor of neither end if it depends on both given the set that
    separates them (Colombo et al. 2012, lemma 3.1), even while the skeleton has edges to lose.
    """
    claims = [
        (end, middle, skeleton.separator(left, right))
        for left, middle, right in colliders
        for end in (left, right)
    ]
    independent = skeleton.independent(claims)
    possible = list(skeleton.adjacent)
    for place, (left, middle, right) in enumerate(colliders):
        if not (independent[2 * place] or independent[2 * place + 1]):
            possible[left] &= ~(1 << middle)
            possible[right] &= ~(1 << middle)
    return possible
