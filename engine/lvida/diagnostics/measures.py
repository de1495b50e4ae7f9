"""Measures of how far data depart from a linear Gaussian model.

A departure counts only if it is both large and beyond chance. Each function takes `level`, the
chance of a false alarm that it may spend on Gaussian data.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.diagnostics.observed import Columns

STRONG_SKEW = 1.0
NOTABLE_VARIANCE = 0.05
"""The least share of a variable's variance that outliers must hold."""
NOTABLE_CURVE = 0.03
"""The least share of a regression's residual variance that a curve must explain."""

_DECILE_SPAN = 2 * NormalDist().inv_cdf(0.9)
_MOST_INTERACTING = 8
_ROWS_PER_TERM = 5


class Outliers(NamedTuple):
    rows: Indices
    """The farthest first."""
    distance: float
    """Of the farthest, in standard deviations of the bulk."""
    share: float
    """Of the variance, that would go with them."""


class Nonlinearity(NamedTuple):
    predictors: tuple[int, ...]
    """One for a curve, two for an interaction."""
    share: float
    """Of the residual variance that it explains, beyond what chance would."""
    chance: float


def skewness(values: Floats) -> float:
    centred = values - values.mean()
    squares = centred * centred
    return float(squares @ centred / len(values) / squares.mean() ** 1.5) if squares.any() else 0.0


def _t_limit(freedom: float, chance: float) -> float:
    """The value that Student's t exceeds with this chance."""
    from scipy.special import stdtrit

    return -float(stdtrit(freedom, chance))


def skew_limit(count: int, level: float) -> float:
    """The skewness that is strong, and that `count` Gaussian rows rarely reach."""
    error = (6 * (count - 2) / ((count + 1) * (count + 3))) ** 0.5
    # In small samples the skewness has heavier tails than a normal variable.
    return max(STRONG_SKEW, _t_limit(max(count / 2, 15), level / 2) * error)


def find_outliers(values: Floats, level: float, leeway: float = 1.0) -> Outliers | None:
    """Values farther from the median than the extreme of a Gaussian sample, times `leeway`."""
    count = len(values)
    low, median, high = np.quantile(values, [0.1, 0.5, 0.9], method="nearest")
    if low == high:
        return None
    distances = np.abs(values - median) / ((high - low) / _DECILE_SPAN)
    # A spread taken from deciles is as uncertain as a deviation from half the rows.
    limit = _t_limit(count / 2, level / (2 * count)) * leeway
    far = distances > limit
    if not far.any():
        return None
    share = 1 - float(values[~far].var() / values.var())
    if share < NOTABLE_VARIANCE:
        return None
    rows = np.flatnonzero(far)
    return Outliers(rows[np.argsort(-distances[rows])], float(distances.max()), share)


def find_residual_outliers(columns: Columns, level: float) -> Outliers | None:
    fitted = _linear_fit(columns)
    return find_outliers(fitted[2], level) if fitted else None


def find_bend(columns: Columns, level: float) -> Nonlinearity | None:
    """The curve or interaction that a regression misses most, if it is notable."""
    bends = list(bends_of(columns))
    notable = [b for b in bends if b.share >= NOTABLE_CURVE and b.chance < level / len(bends)]
    return max(notable, key=lambda bend: bend.share, default=None)


def bends_of(columns: Columns) -> Iterator[Nonlinearity]:
    """Try a broken line in each predictor, and the product of each pair.

    The test is Wooldridge's robust score test, so that neither unequal variances nor a few
    outliers pass for a curve.
    """
    from scipy.special import chdtrc

    if not (fitted := _linear_fit(columns)):
        return
    scaled, design, residuals = fitted
    count, size = design.shape
    total = float(residuals @ residuals)
    if total == 0:
        return
    for involved, terms in _terms(scaled):
        extra = _orthonormal(terms - design @ (design.T @ terms), floor=1e-6 * count**0.5)
        if freedom := extra.shape[1]:
            gain = float(np.square(extra.T @ residuals).sum()) / total
            scores = _orthonormal(extra * (residuals / total**0.5)[:, None])
            chance = float(chdtrc(freedom, np.square(scores.sum(axis=0)).sum()))
            yield Nonlinearity(
                involved, gain - (1 - gain) * freedom / (count - size - freedom), chance
            )


def has_enough_rows(columns: Columns) -> bool:
    size: int = columns.predictors.shape[1] + columns.terms.shape[1]
    return len(columns.outcome) >= _ROWS_PER_TERM * (size + 4)


def _linear_fit(columns: Columns) -> tuple[Floats, Floats, Floats] | None:
    return least_squares(columns) if has_enough_rows(columns) else None


def least_squares(columns: Columns) -> tuple[Floats, Floats, Floats]:
    """The standardized predictors, a basis of the design and the residuals."""
    every = np.hstack([columns.predictors, columns.terms])
    scaled = (every - every.mean(axis=0)) / np.maximum(every.std(axis=0), 1e-300)
    design = _orthonormal(np.column_stack([np.ones(len(every)), scaled]))
    centred = columns.outcome - columns.outcome.mean()
    residuals = centred - design @ (design.T @ centred)
    return scaled[:, : columns.predictors.shape[1]], design, residuals


def _terms(scaled: Floats) -> Iterator[tuple[tuple[int, ...], Floats]]:
    size = scaled.shape[1]
    knots = np.quantile(scaled, [0.2, 0.5, 0.8], axis=0)
    for index in range(size):
        yield (index,), np.maximum(scaled[:, [index]] - knots[:, index], 0)
    if size <= _MOST_INTERACTING:
        for first, second in combinations(range(size), 2):
            yield (first, second), scaled[:, [first]] * scaled[:, [second]]


def _orthonormal(columns: Floats, floor: float = 1e-9) -> Floats:
    """A basis of their span. A broken line in a two-level variable spans nothing new."""
    basis, sizes, _ = np.linalg.svd(columns, full_matrices=False)
    kept: Floats = basis[:, sizes > floor]
    return kept
