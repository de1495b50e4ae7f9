"""Passing between DAGs and their classes, in which o-o stands for an undirected edge."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

from lvida.graph.bits import members
from lvida.graph.marks import Mark, Marks, MarkView
from lvida.graph.orientation import oriented_like


def dag_of(parents: Sequence[int]) -> Marks:
    dag = Marks([0] * len(parents))
    for node, others in enumerate(parents):
        for parent in members(others):
            dag.join(parent, node, Mark.TAIL, Mark.ARROW)
    return dag


def cpdag_of(dag: MarkView) -> Marks:
    """A DAG's PAG has the arrowheads of its CPDAG, and lacks only the tails opposite some."""
    return with_tails(oriented_like(dag))


def with_tails(marks: Marks) -> Marks:
    """Turn each o-> into -->, as it must be when no common cause is hidden."""
    for node in range(len(marks)):
        for other in members(marks.circles(node) & marks.far_arrows[node]):
            marks.set(node, other, Mark.TAIL)
    return marks


def extension(graph: MarkView) -> Marks:
    """A DAG with the graph's skeleton, by taking off one sink at a time (Dor and Tarsi 1992).

    It keeps every arrowhead and adds no collider if some DAG does. Otherwise each step takes the
    node that turns the fewest edges, and then the one that adds the fewest colliders.
    """
    left = (1 << len(graph)) - 1

    def harm(node: int) -> tuple[int, int, int]:
        near = graph.adjacent[node] & left
        loose = members(graph.circles(node) & left)
        colliders = sum((near & graph.strangers(other)).bit_count() for other in loose)
        return (graph.far_arrows[node] & left).bit_count(), colliders, node

    # A node's harm only falls as others go, so its newest entry is the first to come up.
    queue = sorted(map(harm, range(len(graph))))
    parents = [0] * len(graph)
    while left:
        *_, node = heapq.heappop(queue)
        if left >> node & 1:
            left ^= 1 << node
            parents[node] = graph.adjacent[node] & left
            for parent in members(parents[node]):
                heapq.heappush(queue, harm(parent))
    return dag_of(parents)
