"""Optional transforms of a column, which change the units of its effects."""

from __future__ import annotations

from enum import StrEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Floats
from lvida.errors import InputError


class Transform(StrEnum):
    LOG = "log"
    STANDARDIZE = "standardize"
    RANK_NORMAL = "rank-normal"

    @classmethod
    def named(cls, name: str) -> Transform:
        try:
            return cls(str(name).strip().lower().replace("_", "-"))
        except ValueError:
            raise InputError(
                f"There is no transform {name!r}. Choose from {', '.join(cls)}."
            ) from None

    def apply(self, values: Floats) -> Floats:
        """Transform complete values that vary. For the logarithm they must be positive."""
        if self is Transform.LOG:
            return np.log(values)
        if self is Transform.RANK_NORMAL:
            values = _normal_scores(values)
        scaled: Floats = (values - values.mean()) / values.std(ddof=1)
        return scaled


def _normal_scores(values: Floats) -> Floats:
    """Blom's scores. Ties share their mean rank, so that the order of rows does not matter."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return blom_scores(counts)[level]


def blom_scores(counts: NDArray[Any]) -> Floats:
    """The score of each distinct value, given in ascending order how often each occurs."""
    from scipy.special import ndtri

    ranks = np.cumsum(counts) - (counts - 1) / 2
    scores: Floats = ndtri((ranks - 0.375) / (counts.sum() + 0.25))
    return scores
