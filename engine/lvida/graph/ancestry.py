"""Ancestors, sure and possible, and the three ways in which edges fail to make a MAG.

A MAG has no directed cycle, no almost directed cycle (an ancestor of a node that is also its
spouse) and no inducing path between non-adjacent nodes (Richardson and Spirtes 2002).
Edges with a circle are ignored here, so the finders also serve for a PAG's settled edges.

An uncovered walk has no triangle in three consecutive nodes. If one starts with a --> b and
never meets an arrowhead that points back, each inner node is a non-collider, so the whole walk
is directed. Conversely a shortest directed path is such a walk. So in every MAG of a class, the
descendants of a are the union of `Reach(pag)(a, b)` over its children b.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lvida.graph.bits import image, lowest, mask, members, shortest_path
from lvida.graph.marks import MarkView


def topological_order(parents: Sequence[int], children: Sequence[int]) -> list[int]:
    """The nodes, each after its parents. Those on or below a directed cycle are left out."""
    waiting = [nodes.bit_count() for nodes in parents]
    order = [node for node, count in enumerate(waiting) if not count]
    for node in order:
        for child in members(children[node]):
            waiting[child] -= 1
            if not waiting[child]:
                order.append(child)
    return order


def ancestor_sets(parents: Sequence[int], children: Sequence[int]) -> list[int]:
    """Each node with its ancestors. Swap the arguments for descendants."""
    found = [0] * len(parents)
    for node in topological_order(parents, children):
        found[node] = 1 << node | image(found, parents[node])
    # What is left lies on or below a cycle. Sweep down through it until nothing is added.
    order: list[int] = []
    left = mask(node for node, nodes in enumerate(found) if not nodes)
    while left:
        tree = [lowest(left)]
        left &= left - 1
        for node in tree:
            tree += members(children[node] & left)
            left &= ~children[node]
        order += reversed(tree)
    growing = bool(order)
    while growing:
        before = found[:]
        for node in reversed(order):
            found[node] = 1 << node | image(found, parents[node])
        growing = found != before
    return found


def directed_cycles(graph: MarkView) -> Iterator[list[int]]:
    """Directed cycles that together cover every node that is on one."""
    parents, children = graph.parent_sets(), graph.child_sets()
    suspects = set(range(len(graph))).difference(topological_order(parents, children))
    if suspects:
        suspects.difference_update(topological_order(children, parents))
    for node in sorted(suspects):
        if node in suspects and (cycle := shortest_path(children, 1 << node, parents[node])):
            suspects.difference_update(cycle)
            yield cycle


def almost_directed_cycles(graph: MarkView) -> Iterator[list[int]]:
    """For each edge a <-> b where a is an ancestor of b, a directed path from a to b."""
    children = graph.child_sets()
    ancestors = ancestor_sets(graph.parent_sets(), children)
    for node, spouses in enumerate(graph.spouse_sets()):
        for spouse in members(spouses & ancestors[node]):
            yield shortest_path(children, 1 << spouse, 1 << node, ancestors[node])


def inducing_paths(graph: MarkView) -> Iterator[list[int]]:
    """For an ancestral graph, one path for each non-adjacent pair that no set separates.

    Such a path has only bidirected edges, and each node on it is an ancestor of one of its ends.
    """
    parents, children, spouses = graph.parent_sets(), graph.child_sets(), graph.spouse_sets()
    ancestors, descendants = ancestor_sets(parents, children), ancestor_sets(children, parents)
    for start, own in enumerate(spouses):
        # The node next to either end must be an ancestor of the other end.
        ends = image(descendants, own) & graph.nonadjacent(start) & -(1 << start)
        while ends:
            end = lowest(ends)
            ends &= ends - 1
            if spouses[end] & ancestors[start]:
                within = ancestors[start] | ancestors[end]
                if path := shortest_path(spouses, 1 << start, 1 << end, within):
                    yield path


def is_mag(graph: MarkView) -> bool:
    """Whether the graph is a maximal ancestral graph without selection edges."""
    if any(graph.circles(v) or graph.tails[v] & graph.far_tails[v] for v in range(len(graph))):
        return False
    finders = directed_cycles, almost_directed_cycles, inducing_paths
    return not any(next(find(graph), None) for find in finders)


class Reach:
    """The nodes on uncovered, possibly directed walks that start along a given edge."""

    def __init__(self, graph: MarkView) -> None:
        self._adjacent = graph.adjacent
        self._onward = graph.possible_child_sets()
        self._known: dict[tuple[int, int], int] = {}

    def __call__(self, node: int, first: int) -> int:
        known = self._known
        if (node, first) not in known:
            self._search(node, first)
        return known[node, first]

    def leads(self, node: int) -> list[tuple[int, int]]:
        """Each possible child of a node, with the nodes that walks through it reach."""
        return [(first, self(node, first)) for first in members(self._onward[node])]

    def _search(self, node: int, first: int) -> None:
        # A legal PAG has no closed walk of this kind. In any other graph a walk ends where it
        # closes, which can only leave nodes out.
        known = self._known
        stack = [(node, first, False)]
        while stack:
            before, here, expanded = stack.pop()
            after = members(self._onward[here] & ~(self._adjacent[before] | 1 << before))
            if expanded:
                for step in after:
                    known[before, here] |= known[here, step]
            elif (before, here) not in known:
                known[before, here] = 1 << here
                stack.append((before, here, True))
                stack.extend((here, step, False) for step in after)


def possible_descendants(graph: MarkView) -> list[int]:
    """For each node, a set that holds its proper descendants in every MAG that fits."""
    reach, found = Reach(graph), [0] * len(graph)
    for node in range(len(graph)):
        for _, nodes in reach.leads(node):
            found[node] |= nodes & ~(1 << node)
    return found
