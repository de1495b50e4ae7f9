"""How well bounds hold the true effects (Malinsky and Spirtes 2016; Bejos 2020).

IntMSE is, despite its name, a distance and not a square. It rewards wide bounds, so it means
little without their width.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Floats
from lvida.results.result import Result
from lvida.results.table import Table

_ROUNDING = 1e-9


class Accuracy(NamedTuple):
    """Means over the pairs that have bounds; NaN if none has."""

    error: float
    """AIntMSE: the mean of IntMSE."""
    width: float
    coverage: float
    """The share of pairs whose bounds hold the true effect."""
    missing: int
    """The number of pairs without bounds, which the papers call extreme NAs."""


def interval_errors(lower: Floats, upper: Floats, truth: Floats) -> Floats:
    """IntMSE: the distance from each true effect to its bounds, which is 0 between them."""
    errors: Floats = np.abs(truth - np.clip(truth, lower, upper))
    return errors


def interval_accuracy(lower: Floats, upper: Floats, truth: Floats) -> Accuracy:
    """Judge one interval for each true effect. A missing bound is NaN."""
    errors = interval_errors(lower, upper, truth)
    bounded = ~np.isnan(errors)
    if not bounded.any():
        return Accuracy(np.nan, np.nan, np.nan, errors.size)
    covered = errors <= _ROUNDING * (1 + np.abs(truth))
    means = (float(values[bounded].mean()) for values in (errors, upper - lower, covered))
    error, width, coverage = means
    return Accuracy(error, width, coverage, int((~bounded).sum()))


def accuracy(result: Result, effects: Floats, names: Sequence[str]) -> Accuracy:
    """Judge every pair of a result. `effects` is over `names`, and each row causes the columns."""
    table = result.full_table()
    return interval_accuracy(table.lower, table.upper, true_effects(result, table, effects, names))


def true_effects(result: Result, table: Table, effects: Floats, names: Sequence[str]) -> Floats:
    """The entry of `effects` for each of some rows of a result."""
    place = {name: index for index, name in enumerate(names)}
    order = np.array([place[name] for name in result.graph.names])
    truth: Floats = np.asarray(effects)[order[table.treatment], order[table.outcome]]
    return truth


def precision_recall(scores: Floats, large: NDArray[np.bool_], total: int) -> Floats:
    """A row of recall and precision for each threshold on the scores, from the highest down.

    `large` says which scored effects are truly large, and `total` counts the unscored ones too.
    """
    order = np.argsort(-scores, kind="stable")
    hits = np.cumsum(large[order])
    last = np.flatnonzero(np.diff(scores[order], append=-np.inf)) if total else order[:0]
    return np.column_stack([hits[last] / total, hits[last] / (last + 1)])
