"""Sets of node indices held as integers: bit v is set when node v is in the set."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import tee

Step = Sequence[int] | Mapping[int, int]
"""For each node, the set of nodes one step away."""


@lru_cache(maxsize=1 << 15)
def members(nodes: int) -> tuple[int, ...]:
    """The indices in a set, in ascending order."""
    found = []
    while nodes:
        top = nodes.bit_length() - 1
        found.append(top)
        nodes ^= 1 << top
    return tuple(found[::-1])


def mask(indices: Iterable[int]) -> int:
    """The set that holds these indices."""
    nodes = 0
    for index in indices:
        nodes |= 1 << index
    return nodes


def lowest(nodes: int) -> int:
    """The least index in a set that is not empty."""
    return (nodes & -nodes).bit_length() - 1


def image(step: Step, nodes: int) -> int:
    """The union of `step[v]` over the nodes v."""
    found = 0
    for node in members(nodes):
        found |= step[node]
    return found


def closure(step: Step, start: int, within: int = -1) -> int:
    """`start` and all that repeated steps reach from it without leaving `within`."""
    found = frontier = start
    while frontier:
        reached = 0
        for node in members(frontier):
            reached |= step[node]
        frontier = reached & within & ~found
        found |= frontier
    return found


def shortest_path(step: Step, start: int, goal: int, within: int = -1) -> list[int]:
    """A shortest path from the set `start` to the set `goal` inside `within`, or an empty list."""
    layers = [start]
    seen = start
    while not layers[-1] & goal:
        frontier = image(step, layers[-1]) & within & ~seen
        if not frontier:
            return []
        seen |= frontier
        layers.append(frontier)
    path = [lowest(layers.pop() & goal)]
    for layer in reversed(layers):
        path.append(next(node for node in members(layer) if step[node] >> path[-1] & 1))
    return path[::-1]


def components(step: Step, nodes: int) -> list[int]:
    """The connected parts of `nodes` under a symmetric step."""
    parts = []
    while nodes:
        parts.append(closure(step, nodes & -nodes, nodes))
        nodes ^= parts[-1]
    return parts


def transposed(sets: Sequence[int]) -> list[int]:
    """The reverse relation: children for parents, descendants for ancestors."""
    found = [0] * len(sets)
    for node, others in enumerate(sets):
        for other in members(others):
            found[other] |= 1 << node
    return found


def unions(lists: Sequence[Iterable[int]]) -> Iterator[int]:
    """Each union of one set from every list. The lists are read lazily, and once."""
    if len(lists) < 2:
        yield from lists[0] if lists else (0,)
        return
    inner = unions(lists[: len(lists) // 2])
    for outer in unions(lists[len(lists) // 2 :]):
        inner, again = tee(inner)
        for tails in again:
            yield outer | tails
