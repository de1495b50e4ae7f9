"""What the data pane says of each column. It is worked out in the engine process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from lvida.arrays import Floats
from lvida.data.dataset import Covariance, Data
from lvida.data.sample import DataSummary
from lvida.data.transforms import Transform
from lvida.errors import InputError
from lvida.phrases import number
from lvida.progress import Progress, silent
from lvida.study import Study

BINS = 24
Key = tuple[str, Transform | None]
"""A column, and the transform under which it is looked at."""


@dataclass(frozen=True)
class ColumnSummary:
    text: str
    usable: bool = True
    missing: int | None = None
    histogram: tuple[int, ...] = ()


def summarize_columns(
    data: Data, keys: Sequence[Key], progress: Progress = silent
) -> dict[Key, ColumnSummary]:
    place = {name: index for index, name in enumerate(data.names)}
    found = {}
    for done, (column, transform) in enumerate(keys):
        progress("Summarizing the columns", done / len(keys))
        with np.errstate(all="ignore"):
            found[column, transform] = _summary(data, place[column], transform)
    return found


def summarize_sample(study: Study, progress: Progress = silent) -> DataSummary | None:
    sample = study.sample(progress)
    return sample.summary if sample else None


def _summary(data: Data, place: int, transform: Transform | None) -> ColumnSummary:
    if isinstance(data, Covariance):
        deviation = 1.0 if transform else np.sqrt(data.matrix[place, place])
        return ColumnSummary(f"SD {number(deviation)}")
    from lvida.data.columns import column_numbers

    column = data.frame.iloc[:, place]
    try:
        everything, coding = column_numbers(column)
    except InputError as error:
        return ColumnSummary(str(error), False, int(column.isna().sum()))
    values = everything[~np.isnan(everything)]
    missing = len(everything) - len(values)
    if not len(values):
        return ColumnSummary("Every value is missing", False, missing)
    if values.min() == values.max():
        return ColumnSummary(f"Always {values[0]:g}", False, missing)
    if transform is Transform.LOG and values.min() <= 0:
        return ColumnSummary("Has values of 0 or less", False, missing, _histogram(values))
    if transform:
        values = transform.apply(values)
    deviation = values.std(ddof=1)
    mean = 0.0 if abs(values.mean()) < 1e-12 * deviation else values.mean()
    text = f"mean {number(mean)}, SD {number(deviation)}"
    if coding:
        text = f"0 = {coding[0]}, 1 = {coding[1]}"
    return ColumnSummary(text, True, missing, _histogram(values))


def _histogram(values: Floats) -> tuple[int, ...]:
    low, spread = values.min(), np.ptp(values)
    if not 0 < spread < np.inf:
        return ()
    # Whole numbers get bins of whole width, or some bins would hold two values and others one.
    whole = spread < 10 * BINS and np.array_equal(values, np.rint(values))
    width = np.ceil((spread + 1) / BINS) if whole else spread / BINS
    bins = np.clip(((values - low) / width).astype(np.intp), 0, BINS - 1)
    return tuple(np.bincount(bins).tolist())
