"""The changes of a DAG that no sequence of profitable single edges would make.

Most lead first to a DAG with more edges than it needs, which the search then thins.
"""

from __future__ import annotations

from collections.abc import Iterator

from lvida.discovery.hidden_dag import HiddenDag, Move
from lvida.graph.bits import image, members


def moves_at(dag: HiddenDag, node: int, size: int) -> Iterator[Move]:
    """The moves that concern one node of a DAG over `size` measured nodes."""
    yield from _reversals(dag, node)
    if node >= size:
        yield from _adoptions(dag, node)
        yield from _dissolutions(dag, node)
    elif 0 in dag.children[size:]:
        yield from _confoundings(dag, node, (1 << size) - 1, dag.children.index(0, size))


def near_moves(dag: HiddenDag, node: int) -> Iterator[Move]:
    """Each removal of an edge into a node, and each new edge into it that closes a triangle."""
    near = dag.neighbours(node)
    beyond = (image(dag.parents, near) | image(dag.children, near)) & ~near & ~(1 << node)
    for other in members(dag.parents[node] | beyond):
        yield Move({node: dag.parents[node] ^ 1 << other})


def _reversals(dag: HiddenDag, child: int) -> Iterator[Move]:
    """Turn an edge after giving both ends the same parents, which loses no fit."""
    for parent in members(dag.parents[child]):
        shared = (dag.parents[parent] | dag.parents[child]) & ~(1 << parent)
        yield Move({child: shared, parent: shared | 1 << child})


def _confoundings(dag: HiddenDag, child: int, measured: int, new: int) -> Iterator[Move]:
    """Replace an edge, or a triangle, by a hidden common cause."""
    parents = dag.parents

    def caused(nodes: int, inner: int) -> dict[int, int]:
        return {node: parents[node] & ~inner | 1 << new for node in members(nodes)}

    for parent in members(parents[child] & measured):
        pair = 1 << parent | 1 << child
        # Below a node without parents, a hidden cause and an edge are the same model.
        if parents[parent]:
            yield Move(caused(pair, pair), pair)
        for first in members(parents[child] & parents[parent] & measured):
            triangle = pair | 1 << first
            yield Move(caused(triangle, triangle), triangle)
            yield Move(caused(pair, triangle) | {new: 1 << first}, pair)


def _adoptions(dag: HiddenDag, hidden: int) -> Iterator[Move]:
    """Join a neighbour of a hidden node's children to that node instead, as child or as parent."""
    parents, children = dag.parents, dag.children[hidden]
    near = image(parents, children) | image(dag.children, children)
    for other in members(near & ~dag.neighbours(hidden) & ~(1 << hidden)):
        apart = {child: parents[child] & ~(1 << other) for child in members(children)}
        own = parents[other] & ~children
        yield Move(apart | {other: own | 1 << hidden})
        yield Move(apart | {other: own, hidden: parents[hidden] | 1 << other})
        if own != parents[other]:
            yield Move({other: parents[other] | 1 << hidden})


def _dissolutions(dag: HiddenDag, hidden: int) -> Iterator[Move]:
    """Let one child take the place of a hidden node."""
    children = members(dag.children[hidden])
    freed = {child: dag.parents[child] & ~(1 << hidden) for child in children}
    for heir in children:
        others = {child: own | 1 << heir for child, own in freed.items()}
        yield Move(others | {heir: freed[heir] | dag.parents[hidden], hidden: 0})
