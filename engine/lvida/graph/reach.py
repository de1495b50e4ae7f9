"""What a tail at one end of an edge would imply about descendants in a PAG.

An uncovered walk has no triangle in three consecutive nodes. If one starts with a --> b and
never meets an arrowhead that points back, each inner node is a non-collider, so the whole walk
is directed. Conversely a shortest directed path is such a walk. So in every MAG of a class, the
descendants of a are the union of `Reach(pag)(a, b)` over its children b.
"""

from __future__ import annotations

from lvida.graph.bits import members
from lvida.graph.marks import MarkView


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
