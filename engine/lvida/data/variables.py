"""Which of the data's variables a search uses, and their correlations."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

import numpy as np

from lvida.arrays import Floats
from lvida.data.dataset import Data, Dataset
from lvida.data.names import distinct
from lvida.data.preparation import Preparation
from lvida.data.sample import Sample
from lvida.errors import InputError

_DIGITS = re.compile(r"([0-9]{1,30})")
_IDENTIFIER = re.compile(r"(?i:(?<![^\W_])id(?![^\W_]))|[a-z](?:ID|Id)$")


def in_name_order(names: Iterable[str]) -> tuple[str, ...]:
    """One order whatever that of the columns, with X2 before X10."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = _DIGITS.split(name.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], name

    return tuple(sorted(set(names), key=key))


def usable_columns(data: Data | Sample, preparation: Preparation | None = None) -> tuple[str, ...]:
    """All columns but labels, identifiers and those that never vary.

    A column of numbers with a slip in it counts as usable, so that the slip is reported.
    """
    names = distinct(data.names)
    if not isinstance(data, Dataset):
        return tuple(names)
    from lvida.data.columns import rough_numbers
    from lvida.data.rows import Observations

    table, usable = Observations(data, names, replace(preparation or Preparation(), columns={})), []
    for index, name in enumerate(names):
        try:
            values: Floats | None = table.column(index).values
        except InputError:
            values = None
            with suppress(InputError):
                values = rough_numbers(table.frame.iloc[:, index])
        known = np.zeros(0) if values is None else values[~np.isnan(values)]
        if len(known) and known.min() < known.max() and not _identifies(name, known):
            usable.append(name)
    return tuple(usable)


def _identifies(name: str, values: Floats) -> bool:
    """Whether whole numbers name the rows or their groups, as serial numbers and dates do."""
    if len(values) < 10 or (values[:100] % 1).any() or (values % 1).any():
        return False
    levels, repeats = np.unique(values, return_counts=True)
    dates = (levels // 10**4 >= 1900) & (levels // 10**4 < 2100) & (levels % 10**4 <= 1231)
    if len(levels) >= 10 and (_IDENTIFIER.search(name) or (dates & (levels % 100 <= 31)).all()):
        return True
    if len(levels) == len(values):
        # Measurements on so narrow a range would have ties, and sorted ones uneven steps.
        steps = np.diff(values)
        return bool(
            len(values) ** 2 > 10 * np.ptp(values) or (steps == np.median(steps)).mean() > 0.8
        )
    grouped = len(levels) >= 15 and np.count_nonzero(np.diff(values)) == len(levels) - 1
    regular = levels[0] == 1 or (repeats == np.median(repeats)).mean() > 0.8
    return bool(grouped and regular and (np.diff(levels) == 1).mean() > 0.8)


def correlations(sample: Sample) -> tuple[Floats, int]:
    """The correlation matrix and the sample size, which every test and score needs."""
    if sample.summary.rows_used is None:
        raise InputError(
            "The sample size of the covariance matrix is unknown, and every test needs it. "
            "Give the number of samples."
        )
    deviations = np.sqrt(sample.covariance.diagonal())
    matrix = sample.covariance / deviations / deviations[:, None]
    matrix = (matrix + matrix.T) / 2
    np.fill_diagonal(matrix, 1)
    return matrix, sample.summary.rows_used
