"""What the data pane says of each column. It is worked out in the engine process."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from lvida import Covariance, DataSummary, DoubtError, InputError, Study, Transform
from lvida.arrays import Floats
from lvida.data import likely_codes, match_columns, observations, text_of
from lvida.phrases import number
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import lvida.data

BINS = 24
Key = tuple[str, Transform | None]
"""A column, and the transform under which it is looked at."""


@dataclass(frozen=True)
class ColumnSummary:
    text: str
    usable: bool = True
    missing: int | None = None
    histogram: tuple[int, ...] = ()
    codes: tuple[str, ...] = ()
    """Values and texts that may stand for a missing value."""


def summarize_columns(
    study: Study, keys: Sequence[Key], progress: Progress = silent
) -> dict[Key, ColumnSummary]:
    data = study.data
    assert data is not None
    place = {name: index for index, name in enumerate(data.names)}
    if isinstance(data, Covariance):
        with np.errstate(all="ignore"):
            spreads = np.sqrt(data.matrix.diagonal())
        return {
            (c, t): ColumnSummary(f"SD {number(1.0 if t else spreads[place[c]])}") for c, t in keys
        }
    matched = match_columns(study.variables, data.names, study.preparation)
    nodes = {column: node for node, column in matched.items()}
    names = [nodes.get(column, column) for column in data.names]
    columns = dict(zip(names, data.names, strict=True))
    table = observations(data, names, replace(study.preparation, columns=columns))
    found = {}
    for done, (column, transform) in enumerate(keys):
        progress("Summarizing the columns", done / len(keys))
        with np.errstate(all="ignore"):
            found[column, transform] = _summary(table, place[column], transform)
    return found


def summarize_sample(study: Study, progress: Progress = silent) -> DataSummary | None:
    sample = study.sample(progress)
    return sample.summary if sample else None


def _summary(
    table: lvida.data.Observations, place: int, transform: Transform | None
) -> ColumnSummary:
    try:
        everything, coding, _ = table.column(place)
    except DoubtError as error:
        (texts,) = error.answers[0].settings["missing"].values()
        return ColumnSummary(error.question, False, codes=tuple(texts))
    except InputError as error:
        return ColumnSummary(str(error), False, int(table.frame.iloc[:, place].isna().sum()))
    values = everything[~np.isnan(everything)]
    missing = len(everything) - len(values)
    if not len(values):
        return ColumnSummary("Every value is missing", False, missing)
    if values.min() == values.max():
        return ColumnSummary(f"Always {values[0]:g}", False, missing)
    codes = tuple(map(text_of, likely_codes(values)))
    if transform is Transform.LOG and values.min() <= 0:
        return ColumnSummary("Has values of 0 or less", False, missing, _histogram(values), codes)
    if transform:
        values = transform.apply(values)
    deviation = values.std(ddof=1)
    mean = 0.0 if abs(values.mean()) < 1e-12 * deviation else values.mean()
    text = f"mean {number(mean)}, SD {number(deviation)}"
    if coding:
        text = f"0 = {coding[0]}, 1 = {coding[1]}"
    return ColumnSummary(text, True, missing, _histogram(values), codes)


def _histogram(values: Floats) -> tuple[int, ...]:
    low, spread = values.min(), np.ptp(values)
    if not 0 < spread < np.inf:
        return ()
    # Whole numbers get bins of whole width, or some bins would hold two values and others one.
    whole = spread < 10 * BINS and np.array_equal(values, np.rint(values))
    width = np.ceil((spread + 1) / BINS) if whole else spread / BINS
    bins = np.clip(((values - low) / width).astype(np.intp), 0, BINS - 1)
    return tuple(np.bincount(bins).tolist())
