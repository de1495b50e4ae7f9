"""Choosing among graphs that the data can hardly tell apart.

The graph of least BIC often settles a mark that an almost equally good graph settles the other
way, and its bounds then miss. So each rival is weighed by its BIC to give the chance that one
variable causes another, and the graph chosen is the one whose claims are least costly: a wrong
claim costs the pair's correlation, and leaving the question open costs a small part of that.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lvida.arrays import Floats
from lvida.discovery.hidden_dag import HiddenDag
from lvida.graph.ancestry import topological_order
from lvida.graph.bits import members, transposed
from lvida.graph.graph import Graph
from lvida.graph.orientation import oriented_like
from lvida.graph.reach import Reach
from lvida.progress import Progress

STAGE = "Comparing the best graphs"
WINDOW = 10.0
"""The most by which a rival's BIC exceeds the best."""
OPEN_COST = 0.12
"""Set so that bounds are on average about as wide as the true PAG's."""
_OPEN_CHANCE = 0.35
"""About how often a possible cause is one, over the members of a class."""

Parents = tuple[int, ...]


class _Claims(NamedTuple):
    """For each node, those that it causes in some MAG of a class, and in all."""

    possible: tuple[int, ...]
    certain: tuple[int, ...]

    @classmethod
    def of(cls, mag: Graph) -> _Claims:
        pag = oriented_like(mag)
        reach = Reach(pag)
        possible, certain = [0] * len(pag), [0] * len(pag)
        for node, children in enumerate(pag.tails):
            for first, nodes in reach.leads(node):
                possible[node] |= nodes
                if children >> first & 1:
                    certain[node] |= nodes
        return cls(tuple(possible), tuple(certain))

    def chance(self, a: int, b: int) -> float:
        return 1.0 if self.certain[a] >> b & 1 else _OPEN_CHANCE * (self.possible[a] >> b & 1)

    def differences(self, other: _Claims) -> Iterator[tuple[int, int]]:
        for a, (p, c, q, d) in enumerate(zip(*self, *other, strict=True)):
            if p != q or c != d:
                yield from ((a, b) for b in members(p ^ q | c ^ d))


class _Beliefs:
    """For each pair, the weight of the best graph in which a causes b, and in which it does not."""

    def __init__(self, best: _Claims, correlation: Floats) -> None:
        self._best, self._correlation = best, correlation
        self._weights: dict[tuple[int, int], tuple[float, float]] = {}

    def _of(self, a: int, b: int) -> tuple[float, float]:
        chance = self._best.chance(a, b)
        return self._weights.get((a, b), (chance, 1 - chance))

    def hear(self, claims: _Claims, excess: float) -> None:
        weight = math.exp(-max(excess, 0) / 2)
        for a, b in claims.differences(self._best):
            (yes, no), chance = self._of(a, b), claims.chance(a, b)
            self._weights[a, b] = max(yes, weight * chance), max(no, weight * (1 - chance))

    def regret(self, claims: _Claims) -> float:
        """The expected cost of these claims, less that of the best graph's."""
        total = 0.0
        for a, b in claims.differences(self._best):
            yes, no = self._of(a, b)
            costs = {0.0: yes / (yes + no), _OPEN_CHANCE: OPEN_COST, 1.0: no / (yes + no)}
            change = costs[claims.chance(a, b)] - costs[self._best.chance(a, b)]
            total += change * abs(self._correlation[a, b])
        return total


def cautious_choice(
    best: HiddenDag,
    rivals: Sequence[tuple[float, Parents]],
    mag_of: Callable[[Parents], Graph | None],
    correlation: Floats,
    progress: Progress,
) -> Graph:
    """The MAG of the best DAG, with those of its rivals' changes that lower the expected cost.

    `rivals` holds excess costs in ascending order. `mag_of` gives None for a DAG that is ruled out.
    """
    chosen = mag_of(best.parents)
    assert chosen is not None
    own = _Claims.of(chosen)
    beliefs = _Beliefs(own, correlation)
    size = len(chosen)
    # Markov equivalent DAGs tie exactly, and one of them says all.
    distinct = list({round(excess, 6): dag for excess, dag in reversed(rivals)}.items())[::-1]
    distinct = distinct[: min(max(100, 4 * size), 150_000 // size)]
    heard = {own: best.parents}
    for done, (excess, parents) in enumerate(distinct):
        progress(STAGE, done / len(distinct))
        if (mag := mag_of(parents)) is not None and (claims := _Claims.of(mag)) not in heard:
            heard[claims] = parents
            beliefs.hear(claims, excess)

    current, least = best.parents, 0.0
    for regret, parents in sorted((beliefs.regret(claims), dag) for claims, dag in heard.items()):
        progress(STAGE, 1.0)
        merged = _merged(best.parents, current, parents) if regret < 0 else None
        if merged and (mag := mag_of(merged)) is not None:
            regret = beliefs.regret(_Claims.of(mag))
            if regret < least:
                current, chosen, least = merged, mag, regret
    return chosen


def _merged(base: Parents, one: Parents, other: Parents) -> Parents | None:
    """A DAG with two sets of changes, if they alter the edges of different nodes."""
    altered = [0, 0]
    for side, dag in enumerate((one, other)):
        for node, (old, new) in enumerate(zip(base, dag, strict=True)):
            if old != new:
                altered[side] |= 1 << node | old ^ new
    merged = tuple(old ^ a ^ b for old, a, b in zip(base, one, other, strict=True))
    acyclic = len(topological_order(merged, transposed(merged))) == len(merged)
    return merged if acyclic and not altered[0] & altered[1] else None
