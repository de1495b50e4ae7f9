"""The BIC of one variable's regression on its parents, which is that family's share of a DAG's."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats
from lvida.discovery.independence import LEAST_VARIANCE
from lvida.graph.bits import members


class Regression(NamedTuple):
    """A family's cost, and the single changes of its parents that would lower it, best first."""

    cost: float
    additions: list[tuple[float, int]]
    """Each change of cost with the node that makes it, like `removals`."""
    removals: list[tuple[float, int]]


class FamilyScore:
    """n log(residual variance) + a price for each parent. Lower is better."""

    def __init__(
        self, correlation: Floats, samples: int, price: float, most_parents: int | None = None
    ) -> None:
        self.correlation, self.samples, self.price = correlation, samples, price
        # With few rows, enough parents fit any variable perfectly.
        self.most_parents = min(
            most_parents or samples, int(samples / math.log(samples)), samples - 2
        )
        self._known: dict[tuple[int, int], Regression] = {}

    def __call__(self, node: int, parents: int) -> Regression:
        return self._known.get((node, parents)) or self._regress(node, parents)

    def _regress(self, node: int, parents: int) -> Regression:
        given = members(parents)
        rows = self.correlation.take(given, axis=0)
        inverse = np.linalg.inv(rows.take(given, axis=1))
        slopes = inverse @ rows
        left = 1 - (slopes * rows).sum(axis=0)
        variance = max(float(left[node]), LEAST_VARIANCE)

        left[node] = 0
        left[left < LEAST_VARIANCE] = np.inf
        remains = 1 - (self.correlation[node] - slopes[:, node] @ rows) ** 2 / (left * variance)
        worth = (remains < math.exp(-self.price / self.samples)).nonzero()[0]
        if variance == LEAST_VARIANCE:
            worth = worth[:0]
        shares = np.maximum(remains[worth], LEAST_VARIANCE / variance)
        gains = (self.samples * np.log(shares) + self.price).tolist()
        rises = slopes[:, node] ** 2 / (np.abs(inverse.diagonal()) * variance)
        losses = (self.samples * np.log1p(rises) - self.price).tolist()
        found = self._known[node, parents] = Regression(
            self.samples * math.log(variance) + self.price * len(given),
            sorted(zip(gains, worth.tolist(), strict=True)),
            sorted(pair for pair in zip(losses, given, strict=True) if pair[0] < 0),
        )
        return found
