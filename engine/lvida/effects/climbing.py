"""A search for the extreme values of an effect whose scenarios are too many to visit.

Uniform samples rarely come near an extreme, so the search climbs. It changes the parents of the
variables on the causal paths, since the value depends on nothing else, and keeps what helps.
"""

from __future__ import annotations

import math
import random
from collections.abc import Callable

import numpy as np

from lvida.effects.adjustment import adjustment_sets, causal_order
from lvida.equivalence.clauses import End
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.graph.bits import closure, members

_CACHE_SIZE = 200_000
PARAMS = dict(heat=0.1, double=0.3, rounds=3, back=0.5)


class _Coefficients(dict[tuple[int, int], dict[int, float]]):
    """Regression coefficients by target and set of predictors, solved when first needed."""

    def __init__(self, covariance: Floats) -> None:
        self._covariance = covariance

    def __missing__(self, key: tuple[int, int]) -> dict[int, float]:
        if len(self) > _CACHE_SIZE:
            self.clear()
        target, predictors = key[0], members(key[1])
        index = np.array((*predictors, target))
        block = self._covariance[index[:, None], index]
        try:
            solved = np.linalg.solve(block[:-1, :-1], block[-1, :-1]).tolist()
        except np.linalg.LinAlgError:
            solved = [math.nan] * len(predictors)
        self[key] = found = dict(zip(predictors, solved, strict=True))
        return found


class Climber:
    """Climbs within one class. Without a `fitted` covariance, unidentified values are missing."""

    def __init__(
        self, mags: MagClass, covariance: Floats, fitted: Floats | None, rng: random.Random
    ) -> None:
        self.walker = mags.walker()
        self._rng = rng
        self._randomized = mags.graph.mask(mags.knowledge.randomized)
        self._circles = [mags.marks.circles(node) for node in range(len(mags.marks))]
        self._far_circles = [mags.marks.far_circles(node) for node in range(len(mags.marks))]
        self._sample = _Coefficients(covariance)
        self._fitted = None if fitted is None else _Coefficients(fitted)

    def values(self, treatment: int, outcomes: int) -> dict[int, float]:
        """The effects in the current member on the outcomes that it affects, and on mediators."""
        mag, source = self.walker.mag, 1 << treatment
        below = closure(mag.tails, source) ^ source
        order = causal_order(mag, outcomes, below)
        sets = adjustment_sets(mag, treatment, below, order, bool(self._randomized & source))
        found = dict.fromkeys(order, math.nan)
        if self._fitted is not None and len(sets) < len(order):
            for node in order:
                parents = mag.far_tails[node]
                weights = self._fitted[node, parents]
                total = weights[treatment] if parents & source else 0.0
                for mediator in members(parents & below):
                    total += weights[mediator] * found[mediator]
                found[node] = total
        for node, given in sets.items():
            if outcomes >> node & 1:
                found[node] = self._sample[node, given | source][treatment]
        return found

    def climb(
        self, treatment: int, outcome: int, sign: int, steps: int, tick: Callable[[], None]
    ) -> None:
        """Anneal toward the least (-1) or greatest (+1) effect, and stop on the best member seen.

        The walker must start on a member in which the treatment affects the outcome.
        """
        walker, rng = self.walker, self._rng
        found = self.values(treatment, 1 << outcome)
        height = best = _height(found[outcome], sign)
        summit = walker.tails
        moves = self._moves(treatment, found)
        lap = max(1, steps // PARAMS["rounds"])
        scale = 0.0
        for step in range(steps if moves else 0):
            if not step & 63:
                tick()
            before = walker.tails
            held: set[End] = set()
            node, other = rng.choice(moves)
            if walker.push(node, other, rng, held):
                if rng.random() < PARAMS["double"]:
                    if node != treatment and rng.random() < PARAMS["back"]:
                        walker.push(treatment, node, rng, held)
                    else:
                        walker.push(*rng.choice(moves), rng, held)
                found = self.values(treatment, 1 << outcome)
                if outcome in found:
                    reached = _height(found[outcome], sign)
                    if math.isfinite(drop := height - reached):
                        scale += (abs(drop) - scale) / min(step + 1, 30)
                    heat = PARAMS["heat"] * scale * (1 - step % lap / lap)
                    if reached >= height - heat * rng.expovariate(1):
                        height, moves = reached, self._moves(treatment, found) or moves
                        if height > best:
                            best, summit = height, walker.tails
                        continue
            walker.jump(before)
        walker.jump(summit)

    def freedom(self, treatment: int, outcome: int) -> int:
        """The number of moves from the current member."""
        return len(self._moves(treatment, self.values(treatment, 1 << outcome)))

    def _moves(self, treatment: int, affected: dict[int, float]) -> list[End]:
        """The circles at the treatment, and those that could give an affected node a parent."""
        moves = [(treatment, other) for other in members(self._circles[treatment])]
        for node in affected:
            moves += [(other, node) for other in members(self._far_circles[node])]
        return moves


def _height(value: float, sign: int) -> float:
    return -math.inf if math.isnan(value) else sign * value
