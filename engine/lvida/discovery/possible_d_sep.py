"""Where else a separating set may lie when no set of neighbours separates a pair.

If a and b are not adjacent in the MAG, they are separated by D-SEP(a, b) or D-SEP(b, a): the nodes
joined to one end by a collider path that runs through ancestors of a or b (Spirtes et al. 2000).
Possible-D-SEP holds every node that the skeleton cannot rule out of it.
"""

from __future__ import annotations

from lvida.discovery.skeleton import Pair, Skeleton
from lvida.graph.bits import closure, members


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
