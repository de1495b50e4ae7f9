"""The extremes that are sought for one treatment, and how near each is to being proved."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Floats, Indices

TOLERANCE = 5e-8
"""Half of how far a member may lie outside proved bounds, as a part of their width."""
ROUNDING = 1e-12
"""And how much further, in standard deviations."""
GROWTH = 6


class Goals:
    """Goals 2i and 2i + 1 are the least and the greatest of one weighted sum of columns.

    Outcomes share them if their `forms` differ only in scale and in the treatment's own weight.
    """

    def __init__(self, forms: Mapping[int, Floats]) -> None:
        rows = np.array(list(forms.values()))
        self._direct = rows[:, 0].copy()
        rows[:, 0] = 0
        scales = rows[np.arange(len(rows)), np.abs(rows).argmax(axis=1)]
        rows /= np.where(scales, scales, 1)[:, None]
        _, firsts, shared = np.unique(
            rows.round(14), axis=0, return_index=True, return_inverse=True
        )
        self.outcomes, self._scales = list(forms), np.abs(scales)
        self.lower: Indices = 2 * shared.ravel() + (scales < 0)
        """For each outcome, the goal that gives its least value. The other is `lower ^ 1`."""
        self.weights = np.stack([-rows[firsts], rows[firsts]], axis=1).reshape(2 * len(firsts), -1)
        self.best: Floats = np.full(len(self), -np.inf)
        """The record of each goal, which its witness attains."""
        self.witnesses: dict[int, int] = {}
        self.width = np.ones(len(self), np.intp)
        """The states that each goal may keep in its next search."""
        self.cost = np.zeros(len(self))
        """The work that the next search is expected to take."""
        self._ceiling: Floats = np.full(len(self), np.inf)

    def __len__(self) -> int:
        return len(self.weights)

    def slack(self) -> Floats:
        """How far short of a goal's greatest value its record may stay."""
        widths: Floats = self.best.reshape(-1, 2).sum(axis=1).clip(min=0)
        return TOLERANCE * widths.repeat(2) + ROUNDING

    def enough(self) -> Floats:
        """The bound that a state must pass to matter."""
        return self.best + self.slack()

    def proved(self) -> NDArray[np.bool_]:
        return (self._ceiling <= self.enough()) & np.isfinite(self.best)

    def sides(self, sign: int) -> Iterator[tuple[int, int, float]]:
        """Each outcome, its goal toward one side, and what its sum times `sign` must reach."""
        goals = self.lower ^ (sign > 0)
        tops = (np.maximum(self._ceiling, self.enough()) - 2 * self.slack())[goals]
        known = np.isfinite(tops)
        limits = sign * self._direct + self._scales * np.where(known, tops, 0) - ROUNDING
        return zip(self.outcomes, goals.tolist(), np.where(known, limits, np.inf), strict=True)

    def searched(self, goals: Indices, dropped: Floats, cost: Floats) -> None:
        """Note a search in which no state with a bound above `dropped` was given up."""
        self._ceiling[goals] = np.minimum(self._ceiling[goals], dropped)
        self.width[goals] *= GROWTH
        self.cost[goals] = GROWTH * cost
