"""The omitted-variable bound of Cinelli and Hazlett (2020), carried through sums of products.

Let omitted variables explain the share a of a regressor's variance given the other regressors,
and the share b of the response's given all of them. Adding them moves the coefficient by at most

    sqrt(a b / (1 - a)) * sd(response | all regressors) / sd(regressor | the others).

The first factor is the bias factor, and the second the coefficient's scale.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lvida.arrays import Floats, Indices
from lvida.estimation.gaussian.regression import Regressions
from lvida.graph.bits import members
from lvida.progress import Progress
from lvida.sensitivity.bias_sources import Summand

_STRONGEST = 1 - 1e-9


def bias_factor(treatment: ArrayLike, outcome: ArrayLike) -> Floats:
    factor: Floats = np.sqrt(np.multiply(treatment, outcome) / np.subtract(1, treatment))
    return factor


def equal_strength(factor: float) -> float:
    """The partial R² that gives a bias factor when it is the same on both sides."""
    return float(factor * (np.hypot(factor, 2) - factor) / 2)


def least_strength(suffices: Callable[[Floats], ArrayLike]) -> float | None:
    """The least equal strength whose bias factor suffices, if any short of 1 does."""
    low, high = 0.0, _STRONGEST
    for _ in range(20):
        strengths = np.linspace(low, high, 5)
        enough = np.flatnonzero(suffices(bias_factor(strengths, strengths)))
        if not len(enough):
            return None
        low, high = strengths[max(enough[0] - 1, 0)], strengths[enough[0]]
    return float(low)


@dataclass(frozen=True, eq=False)
class Widening:
    """Numbered terms, of which term 0 is 1 and each other a sum of coefficients times terms."""

    centres: Floats
    scales: Floats
    """0 for a coefficient that no hidden cause can bias."""
    levels: tuple[Indices, ...]
    """Rows of term, coefficient and source term. A level's sources are in earlier levels."""
    roots: Indices
    """The terms that are values of the effect."""

    def __call__(self, factors: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest value at each bias factor."""
        slack = factors[:, None] * self.scales
        weights = np.stack([self.centres - slack, self.centres + slack])
        terms = np.ones((2, len(factors), self.roots.max() + 1))
        for level in self.levels:
            term, coefficient, source = level.T
            firsts = np.flatnonzero(np.diff(term, prepend=-1))
            corners = weights[:, None, :, coefficient] * terms[None, :, :, source]
            ends = np.stack([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))])
            terms[..., term[firsts]] = np.add.reduceat(ends, firsts, axis=-1)
        return terms[0][:, self.roots].min(axis=1), terms[1][:, self.roots].max(axis=1)


def widening(
    formulas: Collection[tuple[Summand, ...]],
    treatment: int,
    names: Sequence[str],
    fit: Callable[[int], Floats],
    progress: Progress,
) -> Widening:
    """Regress on the covariance that `fit` gives for some nodes, where each formula gives exactly
    the canonical value.
    """
    numbers: dict[Summand, int] = {}
    known: dict[tuple[tuple[int, int], ...], int] = {}
    depths, roots = [0], set()
    levels: dict[int, list[tuple[int, int, int]]] = {}
    for summands in formulas:
        progress("Widening the bounds", 0.0)
        by_response: dict[int, list[Summand]] = {}
        for summand in summands:
            by_response.setdefault(summand.response, []).append(summand)
        terms = {treatment: 0}
        for response, own in by_response.items():
            key = tuple((numbers.setdefault(s, len(numbers)), terms[s.regressor]) for s in own)
            term = terms[response] = known.setdefault(key, len(depths))
            if term == len(depths):
                depths.append(1 + max(depths[source] for _, source in key))
                levels.setdefault(depths[-1], []).extend((term, *product) for product in key)
        roots.add(terms[summands[-1].response])
    centres, scales = _coefficients(list(numbers), names, fit)
    ordered = tuple(np.array(levels[depth]) for depth in sorted(levels))
    return Widening(centres, scales, ordered, np.array(sorted(roots)))


def _coefficients(
    summands: list[Summand], names: Sequence[str], fit: Callable[[int], Floats]
) -> tuple[Floats, Floats]:
    regressions, needed = Regressions(), 0
    for response, regressor, given, *_ in summands:
        needed |= given | 1 << regressor | 1 << response
        regressions.add(response, given | 1 << regressor)
        if given:
            regressions.add(regressor, given)
    fitted = fit(needed)
    found = regressions.solve(fitted, names)

    def regress(target: int, predictors: int) -> tuple[Floats, float]:
        start, columns = regressions.starts.get((target, predictors), 0), list(members(predictors))
        weights = found[start : start + len(columns)]
        return weights, max(fitted[target, target] - weights @ fitted[target, columns], 0.0)

    centres, scales = [], []
    for response, regressor, given, exposed, _ in summands:
        weights, unexplained = regress(response, given | 1 << regressor)
        centres.append(weights[(given & (1 << regressor) - 1).bit_count()])
        scales.append((unexplained / regress(regressor, given)[1]) ** 0.5 if exposed else 0.0)
    return np.array(centres), np.array(scales)
