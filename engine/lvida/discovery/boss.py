"""Best order score search (Andrews et al. 2023): the DAG of least BIC, sought over causal orders.

Each variable in turn moves to its best place in the order. An order's DAG gives each variable the
parents that stepwise regression picks from those before it.
"""

from __future__ import annotations

import random
from typing import NamedTuple

from lvida.discovery.background import Background
from lvida.discovery.score import FamilyScore
from lvida.graph.ancestry import ancestor_sets
from lvida.graph.bits import transposed
from lvida.progress import Progress, silent

_TIE = 1e-6


class _Family(NamedTuple):
    """The outcome of one stepwise regression."""

    cost: float
    parents: int
    watched: int
    """The outcome can change only when one of these enters or leaves the candidates."""


class Boss:
    """Searches from several orders share the regressions that they have in common."""

    def __init__(self, score: FamilyScore, background: Background) -> None:
        self._score, self._background = score, background
        self._earlier = ancestor_sets(background.before, transposed(background.before))
        self._later = transposed(self._earlier)

    def search(self, rng: random.Random, progress: Progress = silent) -> tuple[float, list[int]]:
        """The cost and the parents of a DAG reached from a random order."""
        nodes = list(range(len(self._earlier)))
        rng.shuffle(nodes)
        order = sorted(nodes, key=lambda node: self._earlier[node].bit_count())
        families, prefix = {}, 0
        for node in order:
            progress("Ordering the variables", 0.0)
            families[node] = self._family(node, prefix)
            prefix |= 1 << node
        sweeps, moved = 0, True
        while moved:
            moved = False
            for done, node in enumerate(nodes):
                progress("Ordering the variables", 1 - 0.5**sweeps * (1 - done / len(nodes) / 2))
                moved |= self._move(node, order, families)
            sweeps += 1
        found = [families[node] for node in range(len(nodes))]
        return sum(family.cost for family in found), [family.parents for family in found]

    def _move(self, node: int, order: list[int], families: dict[int, _Family]) -> bool:
        """Put a node in its best place, and say whether that is a new one."""
        place, bit = order.index(node), 1 << node
        before = sum(1 << other for other in order[:place])
        best: tuple[float, int, dict[int, _Family]] = -_TIE, place, {}
        for step, barrier in (-1, self._earlier[node]), (1, self._later[node]):
            own, prefix, change = families[node], before, 0.0
            passed: dict[int, _Family] = {}
            for target in range(place + step, len(order) if step > 0 else -1, step):
                other = order[target]
                if barrier >> other & 1:
                    break
                prefix ^= 1 << other
                if families[other].watched & bit:
                    passed[other] = self._family(other, prefix & ~(1 << other) | bit * (step < 0))
                    change += passed[other].cost - families[other].cost
                if own.watched >> other & 1:
                    own = self._family(node, prefix)
                if (total := change + own.cost - families[node].cost) < best[0]:
                    best = total - _TIE, target, passed | {node: own}
        families.update(best[2])
        order.insert(best[1], order.pop(place))
        return best[1] != place

    def _family(self, node: int, prefix: int) -> _Family:
        """Add the best candidate while one lowers the cost, then drop those no longer needed."""
        allowed, required = self._background.allowed[node], self._background.required[node]
        parents, watched = required, 0
        prefix &= allowed
        while True:
            regression = self._score(node, parents)
            room = parents.bit_count() < self._score.most_parents
            for _, candidate in regression.additions if room else ():
                watched |= 1 << candidate
                if prefix >> candidate & 1:
                    parents |= 1 << candidate
                    break
            else:
                break
        while spare := [other for _, other in regression.removals if not required >> other & 1]:
            parents ^= 1 << spare[0]
            regression = self._score(node, parents)
        return _Family(regression.cost, parents, watched & allowed)
