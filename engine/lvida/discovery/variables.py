"""Which of the data's variables a search uses, and their correlations."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from lvida.arrays import Floats
from lvida.data.dataset import Data, Dataset
from lvida.data.names import distinct
from lvida.data.sample import Sample
from lvida.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

_DIGITS = re.compile(r"([0-9]{1,30})")
_GLANCE = 200


def in_name_order(names: Iterable[str]) -> tuple[str, ...]:
    """One order whatever that of the columns, with X2 before X10."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = _DIGITS.split(name.casefold())
        return [int(part) if place % 2 else part for place, part in enumerate(parts)], name

    return tuple(sorted(set(names), key=key))


def usable_columns(data: Data | Sample) -> tuple[str, ...]:
    """All columns but those of labels and those that never vary.

    A column of numbers with a slip in it counts as usable, so that the slip is reported.
    """
    names = distinct(data.names)
    if not isinstance(data, Dataset):
        return tuple(names)
    return tuple(name for place, name in enumerate(names) if _varies(data.frame.iloc[:, place]))


def _varies(column: pd.Series[Any]) -> bool:
    from lvida.data.cells import Kind, kind_of
    from lvida.data.columns import column_numbers

    try:
        values = column_numbers(column).values
    except InputError:
        kinds = [kind_of(str(cell)) for cell in column.dropna().iloc[:_GLANCE]]
        return kinds.count(Kind.TEXT) <= kinds.count(Kind.NUMBER)
    known = values[~np.isnan(values)]
    return bool(len(known)) and bool(known.min() < known.max())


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
