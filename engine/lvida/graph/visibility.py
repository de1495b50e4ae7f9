"""Visible edges: those that no hidden common cause can lie behind (Zhang 2008).

The edge w --> y is visible when some node v, not adjacent to y, has an edge into w, or a
collider path into w whose inner nodes are all parents of y. One more step along such a path,
to a neighbour of y, makes it a discriminating path.
"""

from __future__ import annotations

from collections.abc import Iterator

from lvida.graph.bits import lowest, members
from lvida.graph.graph import Edge, Graph
from lvida.graph.marks import Mark, MarkView

Path = tuple[int, ...]


def visible_parents(graph: MarkView, child: int) -> dict[int, int]:
    """Each parent whose edge into `child` is visible, with the node before it on such a path."""
    arrows, far_arrows = graph.arrows, graph.far_arrows
    left = graph.far_tails[child] & arrows[child]
    apart = graph.nonadjacent(child)
    before = {}
    for parent in members(left):
        if arrows[parent] & apart:
            before[parent] = lowest(arrows[parent] & apart)
            left ^= 1 << parent
    queue = list(before)
    for parent in queue:
        for spouse in members(arrows[parent] & far_arrows[parent] & left):
            before[spouse] = parent
            left ^= 1 << spouse
            queue.append(spouse)
    return before


def is_visible(graph: MarkView, parent: int, child: int) -> bool:
    """Whether the edge parent --> child is visible."""
    into = graph.arrows[parent]
    if into & ~graph.adjacent[child]:
        return True
    onward = into & graph.far_arrows[parent] & graph.far_tails[child]
    return bool(onward) and parent in visible_parents(graph, child)


def discriminating_paths(graph: MarkView, end: int, among: int) -> Iterator[Path]:
    """Paths (v, ..., w, b, end) that discriminate a node b of `among`, one for each w and b.

    `among` holds neighbours of `end` that are not its parents.
    """
    before = visible_parents(graph, end)
    for parent in before:
        if decided := graph.arrows[parent] & among:
            path = [parent]
            while path[-1] in before:
                path.append(before[path[-1]])
            for node in members(decided):
                yield (*reversed(path), node, end)


def visible_edges(graph: Graph) -> frozenset[Edge]:
    """The visible edges of a MAG, or the edges of a PAG that its settled marks show to be so.

    Parameters
    ----------
    graph : Graph

    Returns
    -------
    frozenset of Edge
        Directed edges that no hidden common cause can lie behind.

    Examples
    --------
    >>> sorted(map(str, lvida.visible_edges(graph)))
    ['alertness --> test_score', 'sleep --> alertness']
    """
    names = graph.names
    return frozenset(
        Edge(names[parent], name, Mark.TAIL, Mark.ARROW)
        for child, name in enumerate(names)
        for parent in visible_parents(graph, child)
    )
