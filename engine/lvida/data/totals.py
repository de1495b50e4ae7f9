"""Rows that sum up other rows: totals, subtotals, means and the like, known by their numbers alone.

A row is one if it equals a statistic of the rows next to it, to the digits that it was printed
with. The evidence of a match is -log10 of the chance that a real row comes as close. It adds up
over columns, over the rows of a block such as a mean and a deviation, and over groups.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np

from lvida.arrays import Flags, Floats

LONGEST_FOOTER = 12
_GROUP_SIZES = 64, 4096
"""How far to look for the end of a group: first, and at most."""
_MOST_ROWS = 100_000
"""In a longer table, a grand total is left to be asked about as a far row."""
_LAGS = np.array([0, 0, *range(7)])
"""The places in a block at which to look for the sum, the deviation and the mean."""
_SURE = 3


def last_digit(values: Floats) -> Floats:
    """The unit of each number's last digit, from 1 down to 1e-7."""
    unit = np.full(values.shape, 1e-7)
    for places in range(6, -1, -1):
        unit[np.abs(values.round(places) - values) < 1e-11] = 10.0**-places
    return unit


def summary_rows(table: Floats) -> Flags:
    """Which rows sum up those above them, those below them, or all others."""
    found = np.zeros(len(table), bool)
    if table.shape[1] < 2 or len(table) < 5:
        return found
    with np.errstate(all="ignore"):
        judge = _Judge(table)
        for turn, step in enumerate((1, -1, 1)):
            # A grand total may show only once the subtotals above their groups are gone.
            if turn < 2 or found.any():
                rest = table[~found] if found.any() else table
                found[~found] = _below_their_groups(rest[::step], judge)[::step]
        if not found.any() and len(table) < _MOST_ROWS:  # sorting may have put the total anywhere
            row = table[largest := np.nansum(np.abs(table), axis=1).argmax()]
            if np.isclose(2 * row, np.nansum(table, axis=0), rtol=0.01).sum() > 1:
                others = _statistics(np.delete(table, largest, axis=0))
                found[largest] = judge.evidence(row, others) > _SURE
    return found


class _Judge:
    """Weighs a match by how often the table's values come as close."""

    def __init__(self, table: Floats) -> None:
        # Both ends and a draw from the rest: even steps could fall in with a design's period.
        drawn = np.random.default_rng(0).random(len(table)) < 2000 / len(table)
        drawn[:50] = drawn[-50:] = True
        self._usual = table[drawn]
        ordered, last = np.sort(self._usual, axis=0), np.isfinite(self._usual).sum(axis=0) - 1
        self.quartiles = ordered[last * np.arange(5)[:, None] // 4, range(len(last))]
        self.spread = 2 * (self.quartiles[3] - self.quartiles[1])
        self.unit = np.median(last_digit(self._usual[:: len(self._usual) // 50 + 1]), axis=0)

    @cached_property
    def _freedom(self) -> Floats:
        """How much of its spread each column keeps, in ranks, given those before it."""
        ranks = self._usual.argsort(axis=0).argsort(axis=0) - (len(self._usual) - 1) / 2
        products = ranks.T @ ranks / (ranks[:, 0] @ ranks[:, 0])
        return np.linalg.cholesky(products + 1e-9 * np.eye(len(products))).diagonal().astype(float)

    def width(self, rows: Floats, tolerance: Floats) -> Floats:
        """The share of real values within the tolerance, if they were spread smoothly."""
        reach = self.spread + np.abs(rows - self.quartiles[2]) + tolerance
        return np.asarray(np.fmin(2 * tolerance / reach, 1))

    def evidence(self, row: Floats, expected: Floats, leads: bool = True) -> float:
        """That a row is one of a group's `_statistics`; -1 if it is none."""
        filled, best = np.isfinite(row), -1.0
        digit = 0.51 * last_digit(row) + 1e-9 * np.abs(row)
        _, count, mean, _, deviation = expected[:5]
        # The sum may be of values that were rounded later.
        for options, tolerance in (expected, digit), (expected[:1], digit + self.unit * count**0.5):
            matches = np.abs(options - row) <= tolerance
            matches = matches[kind := matches.sum(axis=1).argmax()]
            if matches.sum() < max(2, 0.6 * filled.sum()):
                continue
            # Real rows seldom have fewer digits than their column.
            near = np.clip(0.51 * self.unit, digit / 5, digit) if tolerance is digit else tolerance
            share = ((np.abs(self._usual - row) <= near).sum(axis=0) - 1) / len(self._usual)
            # In a series or a design, a row is much closer to its neighbours than to the rest.
            local = 2 * near / (3 * deviation + np.abs(row - mean) + 2 * near)
            each = np.fmax(np.fmax(share, local), self.width(row, near)) / self._freedom
            weights = -np.log10(each[matches & (share <= 0.2) & (each < 1)])
            # A column that numbers or sorts the rows matches their count or an extreme anyway.
            weight = weights.sum() - weights.max(initial=0) * (leads and kind in (1, 7, 11))
            # A row that comes twice is real, unless it is an exact sum or a count.
            twice = (self._usual[:, matches] == row[matches]).all(axis=1).sum() > 1
            missed = (filled & ~matches).sum()
            real = twice and (missed or kind > 1 or tolerance is not digit)
            best = max(best, 0 if real else weight - missed, 0)
        return best


def _statistics(group: Floats) -> Floats:
    """The sum, count, mean, variance, two deviations, the standard error and five quartiles."""
    count, total = np.isfinite(group).sum(axis=0), np.nansum(group, axis=0)
    variance = np.nansum((group - total / count) ** 2, axis=0) / (count - 1)
    spreads = np.sqrt([variance, variance * (count - 1) / count, variance / count])
    places = np.arange(5)[:, None] / 4 * np.maximum(count - 1, 0)
    ends = np.array([np.floor(places), np.ceil(places)], int)
    below, above = np.sort(group, axis=0)[ends, range(len(count))]
    return np.vstack(
        [total, count, total / count, variance, spreads, below + (above - below) * (places % 1)]
    )


class _Block(NamedTuple):
    follows: bool = False
    """Whether it is an exact sum after another block, which needs no more evidence."""
    evidence: float = 0
    start: int = 0
    stop: int = 0


def _below_their_groups(table: Floats, judge: _Judge) -> Flags:
    """Walk from group to group. The first may stand below a far row that belongs to none."""
    real = np.ones(len(table), bool)
    block = _next_block(table, start := 0, judge)
    far = (table[0] >= judge.quartiles[4]) | (table[0] <= judge.quartiles[0])
    if far.any() and (other := _next_block(table, 1, judge)) > block:
        block, start = other, 1
    starts, blocks = [start], list[_Block]()
    while block.evidence > 0 and (len(blocks) != 10 or sum(b.evidence for b in blocks) > 1):
        real[block.start : (stop := block.stop)] = False
        # The statistics of several groups may follow: at the end, or outweighing those of one.
        while blocks and stop < len(table):
            last = len(table) - stop <= LONGEST_FOOTER
            if not (last or np.nansum(np.abs(table[stop]) - np.abs(table[block.start])) > 0):
                break
            firsts = {*starts[:last], *starts[-LONGEST_FOOTER:]}
            groups = (table[first:stop][real[first:stop]] for first in firsts)
            best = max(judge.evidence(table[stop], _statistics(g)) for g in groups)
            if best < _SURE + 2 * (not last):
                break
            real[stop], stop = False, stop + 1
        blocks.append(block)
        block = _next_block(table, stop, judge)
        # The next group's first rows may have passed for more statistics.
        for first in range(stop - 1, blocks[-1].start, -1):
            if not block.follows and (other := _next_block(table, first, judge)).follows:
                block, real[first:stop], stop = other, True, first
        starts.append(stop)
    # A weak match counts only if later ones bear it out, or it ends the table.
    ends = starts[-1] == len(table)
    while blocks and not ends and blocks[-1].evidence < 2:
        real[blocks.pop().start :] = True
    return ~real & (sum(block.evidence for block in blocks) > _SURE + (not ends))


def _next_block(table: Floats, start: int, judge: _Judge) -> _Block:
    """The likeliest block of statistics of the rows from `start` to it."""
    best, size = _Block(), len(table)
    near, far = (start + rows for rows in _GROUP_SIZES)
    windows = [(start + 1, near), (near, far)] if start > 1 else [(start + 1, far)]
    for low, high in windows + [(max(far, size - LONGEST_FOOTER), size)] * (size < _MOST_ROWS):
        if low < size and best[:2] < (False, 1):
            for end in _likely_ends(table, start, low, min(high, size), judge):
                best = max(best, _block_at(table, start, end, judge))
    return best


def _likely_ends(table: Floats, start: int, low: int, high: int, judge: _Judge) -> set[int]:
    """The few rows from `low` to `high` at which a block may start, from running statistics."""
    values = np.ascontiguousarray(table[start : high - 1].T)
    filled = np.isfinite(values)
    moments = np.array([filled, shifted := np.where(filled, values, 0), shifted**2]).cumsum(axis=2)
    count, total, squares = moments[:, :, low - start - 1 :]
    mean = total / count
    expected = total, np.sqrt((squares - total * mean) / (count - 1)), *[mean] * (len(_LAGS) - 2)
    rows = np.full((table.shape[1], high - low + _LAGS[-1]), np.nan)
    rows[:, : len(table) - low] = table[low : high + _LAGS[-1]].T
    half, slack = 0.51 * last_digit(rows), judge.unit[:, None] * np.sqrt(count)
    needed, found = np.maximum(2, 0.6 * np.isfinite(rows).sum(axis=0)), list[tuple[float, int]]()
    for statistic, lag in zip(expected, _LAGS.tolist(), strict=True):
        part = slice(lag, lag + high - low)
        gaps = np.abs(statistic - rows[:, part])
        matches = gaps <= (half[:, part] + slack if statistic is total else half[:, part])
        if len(ends := np.flatnonzero(matches.sum(axis=0) >= needed[part])):
            width = judge.width(rows.T[ends + lag], np.fmax(half[:, part], gaps).T[ends])
            tries = np.where(low + ends + LONGEST_FOOTER < len(table), low + ends - start, 1)
            chance = np.where(matches.T[ends], width, 1).prod(axis=1) * tries * (1 + lag)
            found += zip(chance.tolist(), (low + ends).tolist(), strict=True)
    likely = {end for chance, end in sorted(found)[:6] if chance < 5}
    # A footer of medians or extremes alone has none of those statistics.
    last = np.arange(max(low, len(table) - 3), high)
    gaps = np.abs(judge.quartiles[::2, None] - table[last]) - half.T[last - low]
    close = (gaps <= 2 * judge.spread / len(table)).sum(axis=2) >= needed[last - low]
    return likely | {*last[close.any(axis=0)].tolist()}


def _block_at(table: Floats, start: int, end: int, judge: _Judge) -> _Block:
    """The rows from `end` on that are statistics of those from `start` to there."""
    expected, weights = _statistics(table[start:end]), list[float]()
    exact = (np.abs(expected[0] - table[end]) < 1e-9 * np.abs(table[end]) + 1e-12).all()
    follows = bool(exact and start > 1 and table[end].any())
    # The total of one row is a copy of it, which counts can be by chance.
    if end - start == 1:
        copies = np.isclose(table[end : end + 3], table[start], 0, 0, True).all(axis=1).cumprod()
        stop = end + int(sum(copies)) * bool(judge.unit.min() < 1)
        return _Block(follows and stop > end, 1e-9 * (stop > end), end, stop)
    for row in table[end : end + LONGEST_FOOTER]:
        if (weight := judge.evidence(row, expected, not weights)) < 0:
            break
        weights.append(weight)
    ends = end + len(weights) == len(table)
    while len(weights) > 1 and weights[-1] < (1 if ends else 2.5):
        weights.pop()
    # Each further row may match any statistic, and each row of the group might have been its end.
    tries = 1 if end + len(weights) == len(table) else 3 * (end - start)
    evidence = max(sum(weights) - len(weights[1:]) - np.log10(tries), 1e-9 * follows)
    return _Block(follows, evidence, end, end + len(weights))
