"""A quick pass that finds most illegal sets of nodes, however long, with no search.

The full test only says that a graph is illegal, and narrowing that down takes many tests.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from lvida.graph.ancestry import almost_directed_cycles, directed_cycles, inducing_paths
from lvida.graph.bits import mask, members, shortest_path
from lvida.graph.marks import Mark, MarkView


def suspects(drawn: MarkView) -> Iterator[list[int]]:
    """Sets of nodes that are likely to be illegal on their own.

    An arrowhead directs each unshielded edge onward, unless the collider is drawn (rule R1).
    A suspect is a fault of the graph so directed, with the chains that directed its edges.
    """
    forced = drawn.thaw()
    before_of: dict[tuple[int, int], int] = {}

    def trail(a: int, b: int) -> Iterator[int]:
        while (a, b) in before_of:
            a, b = before_of[a, b], a
            yield a
            if drawn.arrows[b] >> a & 1:
                break

    for node in range(len(drawn)):
        for other in members(drawn.circles(node) & drawn.far_tails[node]):
            forced.set(node, other, Mark.ARROW)
    queue = [(before, node) for node, into in enumerate(forced.arrows) for before in members(into)]
    for before, node in queue:
        colliding = drawn.arrows[node] if drawn.arrows[node] >> before & 1 else 0
        onward = drawn.adjacent[node] & drawn.strangers(before) & ~colliding & ~forced.tails[node]
        for other in members(onward):
            if forced.arrows[node] >> other & 1:
                yield [before, node, other, *trail(before, node), *trail(other, node)]
                continue
            before_of[node, other] = before
            forced.set(node, other, Mark.TAIL)
            if not forced.arrows[other] >> node & 1:
                forced.set(other, node, Mark.ARROW)
                queue.append((node, other))
    for path in chain(directed_cycles(forced), almost_directed_cycles(forced)):
        yield [*path, *chain.from_iterable(trail(*edge) for edge in pairwise([*path, path[0]]))]
    yield from _rings([forced.circles(v) & forced.far_circles(v) for v in range(len(forced))])
    yield from inducing_paths(forced)


def _rings(adjacent: Sequence[int]) -> Iterator[list[int]]:
    """Cycles of four or more nodes that have no chord."""
    # A node whose neighbours are all adjacent is on no such cycle.
    left = mask(range(len(adjacent)))
    queue = [node for node, others in enumerate(adjacent) if others]
    for node in queue:
        near = adjacent[node] & left
        if left >> node & 1 and all(near & ~adjacent[v] == 1 << v for v in members(near)):
            left ^= 1 << node
            queue += members(near)
    unseen = left
    for node in members(left):
        near = adjacent[node] & left
        for first in members(near & unseen):
            ends = near & ~adjacent[first] & ~(1 << first)
            within = left & ~(near | 1 << node) | ends
            if unseen >> node & 1 and (path := shortest_path(adjacent, 1 << first, ends, within)):
                unseen &= ~mask((node, *path))
                yield [node, *path]
