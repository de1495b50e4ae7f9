"""Rows that sum up other rows: totals, subtotals, means and the like, known by their numbers alone.

A row is one if it equals a statistic of the rows next to it, to the digits that it was printed
with, in so many columns that chance is no explanation.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Floats

Flags = NDArray[np.bool_]

LONGEST_FOOTER = 12
_GROUP_SIZES = 64, 4096
"""How far to look for the end of a group: first, and at most."""
_CHANCE = 1e-3


def last_digit(values: Floats) -> Floats:
    """The unit of each number's last digit, from 1 down to 1e-7."""
    unit = np.full(values.shape, 1e-7)
    for places in range(6, -1, -1):
        unit[np.abs(values.round(places) - values) < 1e-11] = 10.0**-places
    return unit


def summary_rows(table: Floats) -> Flags:
    """Which rows sum up those above or below them."""
    found = np.zeros(len(table), bool)
    if table.shape[1] > 1 and len(table) > 4:
        with np.errstate(all="ignore"):
            judge = _Judge(table)
            for turn, step in enumerate((1, -1, 1)):
                # A grand total may show only once the subtotals above their groups are gone.
                if turn < 2 or found.any():
                    rest = table[~found] if found.any() else table
                    found[~found] = _below_their_groups(rest[::step], judge)[::step]
    return found


class _Judge:
    """Weighs a match by how often the table's values come as close."""

    def __init__(self, table: Floats) -> None:
        self._usual = table[:: len(table) // 2000 + 1]
        ordered, filled = np.sort(self._usual, axis=0), np.isfinite(self._usual).sum(axis=0)
        low, self._middle, high = (ordered[filled * k // 4, range(len(filled))] for k in (1, 2, 3))
        self._spread = 2 * (high - low)
        self.unit = np.where(np.isnan(self._usual[:50]), 1, last_digit(self._usual[:50])).min(
            axis=0
        )

    def chance(
        self, row: Floats, expected: Floats, slack: Floats | float = 0, twins: bool = False
    ) -> float:
        """That a real row would be as near to one of the rows of `expected`.

        Unless `twins` are allowed, a row that comes twice is real.
        """
        tolerance = 0.51 * last_digit(row) + slack + 1e-9 * np.abs(row)
        filled = np.isfinite(row)
        matches = np.abs(expected - row) <= tolerance
        matches = matches[matches.sum(axis=1).argmax()]
        if matches.sum() < max(2, 0.6 * filled.sum()):
            return 1
        near = np.abs(self._usual - row) <= tolerance
        if not twins and (self._usual[:, matches] == row[matches]).all(axis=1).sum() > 1:
            return 1
        share = (near.sum(axis=0) - 1) / len(near)
        width = 2 * tolerance / (self._spread + np.abs(row - self._middle) + tolerance)
        each = np.where(share > 0.1 + 0.1 * twins, 1, np.fmin(np.fmax(share, width), 1))
        return float(each[matches].prod() * 10.0 ** (filled & ~matches).sum())

    def sums_up(self, row: Floats, group: Floats, chance: float) -> bool:
        """Whether a row is any of the usual statistics of a group of rows."""
        # Two columns turn most rows away, at a fraction of the cost.
        lead = np.flatnonzero(np.isfinite(row))[:2]
        slack = self.unit * len(group) ** 0.5
        rough = _statistics(group[:, lead])
        near = np.abs(rough - row[lead]) <= 0.51 * last_digit(row[lead])
        if not (near.any() or (np.abs(rough[0] - row[lead]) <= slack[lead]).any()):
            return False
        expected = _statistics(group)
        return min(self.chance(row, expected), self.chance(row, expected[:1], slack)) < chance


def _statistics(group: Floats) -> Floats:
    """The sum first."""
    count, total = np.isfinite(group).sum(axis=0), np.nansum(group, axis=0)
    variance = np.nansum((group - total / count) ** 2, axis=0) / (count - 1)
    spreads = np.sqrt([variance, variance * (count - 1) / count, variance / count])
    places = np.linspace(0, 1, 5)[:, None] * np.maximum(count - 1, 0)
    ordered = np.sort(group, axis=0)
    below, above = (
        np.take_along_axis(ordered, f(places).astype(int), 0) for f in (np.floor, np.ceil)
    )
    return np.vstack(
        [total, total / count, count, variance, spreads, below + (above - below) * (places % 1)]
    )


def _below_their_groups(table: Floats, judge: _Judge) -> Flags:
    """Walk from group to group. The first may stand below a row that belongs to none."""
    real = np.ones(len(table), bool)
    starts = [0]

    def sums_up(position: int, stop: int) -> bool:
        last = len(table) - position <= LONGEST_FOOTER
        # The total of several groups stands at the end, or outweighs that of one.
        several = last or np.nansum(np.abs(table[position]) - np.abs(table[stop])) > 0
        firsts = {*starts[: 2 * last], *starts[-LONGEST_FOOTER if several else -1 :]}
        groups = (table[first:stop][real[first:stop]] for first in firsts)
        chance = _CHANCE if last else _CHANCE / 100
        return any(len(g) > 1 and judge.sums_up(table[position], g, chance) for g in groups)

    end = _group_end(table, 0, judge)
    if end is None and (end := _group_end(table, 1, judge)) is not None:
        starts.append(1)
    end = end or _footer_start(table, judge)
    while end is not None:
        # More statistics may follow, of this group or of several, and may have come before.
        after, real[end] = end + 1, False
        while after < len(table) and sums_up(after, end):
            real[after], after = False, after + 1
        while end > starts[-1] + 3 and sums_up(end - 1, end - 1):
            real[end - 1], end = False, end - 1
        starts.append(after)
        end = _group_end(table, starts[-1], judge, after_another=True)
    return ~real


def _group_end(table: Floats, start: int, judge: _Judge, after_another: bool = False) -> int | None:
    """The first row that is the sum or the mean of the rows from `start` to it."""
    for size in _GROUP_SIZES:
        part = table[start : start + size]
        counts, sums = np.isfinite(part[:-1]).cumsum(axis=0), np.nancumsum(part[:-1], axis=0)
        slack, half = judge.unit * np.sqrt(counts), 0.51 * last_digit(part[1:])
        needed = np.maximum(2, 0.6 * np.isfinite(part[1:]).sum(axis=1))
        summed = (np.abs(sums - part[1:]) <= half + slack).sum(axis=1) >= needed
        averaged = (np.abs(sums / counts - part[1:]) <= half).sum(axis=1) >= needed
        for index in map(int, np.flatnonzero(summed | averaged)[:50]):
            row, end = part[index + 1], start + index + 1
            exact = (np.abs(sums[index] - row) <= half[index])[np.isfinite(row)].all()
            if index == 0:  # the total of one row is a copy of it, which counts can be by chance
                if after_another and exact and judge.unit.min() < 1:
                    return end
                continue
            # Every row is a chance of a false match, so more is asked of one far from the end.
            least = _CHANCE / (10 * (len(table) - end))
            of_sum = judge.chance(row, sums[index, None], 0 if exact else slack[index], twins=exact)
            if of_sum < least or judge.chance(row, (sums / counts)[index, None]) < least:
                return end
            # Small whole numbers prove little, but one subtotal bears out the next.
            if (
                exact
                and of_sum < 0.1
                and (after_another or (_group_end(table, end + 1, judge, True) or 0) > end + 2)
            ):
                return end
        if start + size >= len(table):
            break
    return None


def _footer_start(table: Floats, judge: _Judge) -> int | None:
    """The first of the last rows that is a statistic of all above it."""
    depth = min(LONGEST_FOOTER, len(table) - 4, 200_000 // len(table))
    for end in range(len(table) - depth, len(table)):
        row, group, below = table[end], table[:end], len(table) - end
        if judge.sums_up(row, group, _CHANCE) and (
            judge.sums_up(row, group, _CHANCE / (10 * below))
            or (below > 1 and judge.sums_up(table[end + 1], group, _CHANCE))
        ):
            return end
    return None
