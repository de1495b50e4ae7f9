"""Totals, statistics and notes below the data. Left in, they would pass for observations."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable

import numpy as np
import pandas as pd

from lvida.arrays import Floats
from lvida.data import cells
from lvida.data.cells import Kind
from lvida.data.columns import holds_numbers
from lvida.errors import InputError
from lvida.phrases import excerpt

_MOST_ROWS = 16
_MOST_UNLABELLED_ROWS = 4
_TOTALS = "totals?|sum|summe|gesamt|totale|totaal|somme|suma|mean|average|avg|mittelwert|moyenne"
_SUMMARY = re.compile(rf"(?:grand |column )?(?:{_TOTALS})\W*", re.IGNORECASE)
_STATISTIC = re.compile(
    rf"(?<![^\W_])(?:{_TOTALS}|s\.?d|s\.?e\.?m?|std?\.? ?(?:dev|err)?|standard\w*|median|mode"
    r"|min(?:imum)?|max(?:imum)?|range|count|n|var(?:iance)?|cv|ci|iqr|quartile|skew(?:ness)?"
    r"|kurtosis)(?![^\W_])|\d%$",
    re.IGNORECASE,
)
_FOOTNOTE = re.compile(r"(?:notes?|sources?|quelle|legend) ?:", re.IGNORECASE)

_Statistic = Callable[[Floats], float]
_STATISTICS: tuple[_Statistic, ...] = (
    np.sum,
    np.mean,
    np.std,
    lambda values: values.std(ddof=1),
    lambda values: values.std(ddof=1) / len(values) ** 0.5,
    lambda values: values.var(ddof=1),
    np.median,
    np.min,
    np.max,
    len,
)
"""The sum and the mean come first, since only they are taken without a label that fits."""


def without_footer(frame: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """The rows of data, and a note for each row below them."""
    end = _unlabelled_start(frame.iloc[: _labelled_start(frame)])
    _refuse_inner_summary(frame.iloc[:end])
    notes = [
        f"{_title(frame, position)} was skipped as a total or a note below the data."
        for position in range(end, len(frame))
    ]
    return frame.iloc[:end], notes


def _labelled_start(frame: pd.DataFrame) -> int:
    """Where the last rows begin to be notes, or to be called "Mean", "SD" and the like."""
    end = len(frame)
    for position, column, label, alone in _last_rows(frame):
        if not label:
            break
        is_note = alone or _FOOTNOTE.match(label)
        if not (is_note or _STATISTIC.search(label)) or _is_level(frame, position, column):
            break
        if is_note:
            end = position if end == position + 1 else end
        # "Max" may be a person and "SD" a state, so the numbers must bear such a label out.
        elif _SUMMARY.fullmatch(label) or _summarizes(frame, position, position, _STATISTICS):
            end = position
    return end


def _unlabelled_start(frame: pd.DataFrame) -> int:
    """Where the last rows, though they have no such label, begin with the sums or the means."""
    for start in range(max(4, len(frame) - _MOST_UNLABELLED_ROWS), len(frame)):
        # In a small table, a row of whole numbers can be the mean by chance.
        fractional = any(isinstance(cell, float) and cell % 1 > 0 for cell in frame.iloc[start])
        if _summarizes(frame, start, start, _STATISTICS[: 1 + fractional], exactly=True) and all(
            _summarizes(frame, start, position, _STATISTICS)
            for position in range(start + 1, len(frame))
        ):
            return start
    return len(frame)


def _refuse_inner_summary(frame: pd.DataFrame) -> None:
    for position, column, label, _ in _last_rows(frame):
        if not _SUMMARY.fullmatch(label):
            continue
        # A level called "average" may well lie near the means.
        statistics = _STATISTICS[: 1 if _is_level(frame, position, column) else 2]
        if _summarizes(frame, position, position, statistics):
            raise InputError(
                f"{_title(frame, position)} sums up the rows above it, but more rows follow. "
                "Remove the rows that are not observations."
            )


def _last_rows(frame: pd.DataFrame) -> Iterable[tuple[int, int, str, bool]]:
    """From the bottom: a row's position, its first cell's column and words, and if that is all."""
    last = frame.iloc[-_MOST_ROWS:].to_numpy(object)[::-1]
    for position, line in zip(range(len(frame) - 1, 0, -1), last, strict=False):
        filled = np.flatnonzero(~pd.isna(line)).tolist()
        first = line[filled[0]]
        worded = isinstance(first, str) and cells.kind_of(first) is Kind.TEXT
        alone = len(filled) == 1 < len(line) and filled[0] <= 1
        yield position, filled[0], first.strip() if worded else "", alone


def _is_level(frame: pd.DataFrame, position: int, column: int) -> bool:
    """Whether a label is a value that rows of data have too."""
    same = (frame.iloc[:, column] == frame.iat[position, column]).to_numpy()
    return bool((frame[same].count(axis=1).drop(frame.index[position]) > 1).any())


def _summarizes(
    frame: pd.DataFrame,
    end: int,
    position: int,
    statistics: Iterable[_Statistic],
    exactly: bool = False,
) -> bool:
    """Whether a row's numbers, two at least, are all one statistic of the rows before `end`."""
    tolerance = (1e-4, 0) if exactly else (0.02, 0.005)
    telling = 0
    for _, column in frame.items():
        if not holds_numbers(column) or np.isnan(stated := float(column.iloc[position])):
            continue
        above = column.to_numpy(np.float64)[:end]
        above = above[above == above]
        if len(above) < 2:
            return False
        with np.errstate(all="ignore"):
            statistics = [of for of in statistics if np.isclose(stated, of(above), *tolerance)]
        if not statistics:
            return False
        telling += int(stated != 0 and np.count_nonzero(above) > 3 and above.min() < above.max())
    return telling > 1


def _title(frame: pd.DataFrame, position: int) -> str:
    first = next(cell for cell in frame.iloc[position] if not pd.isna(cell))
    return f"Row {frame.index[position]} ({excerpt(cells.text_of(first), 30)})"
