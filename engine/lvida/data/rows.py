"""The sample of chosen columns of a table."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lvida.arrays import Floats
from lvida.data.columns import column_numbers, row_name
from lvida.data.dataset import Dataset
from lvida.data.names import locate_columns
from lvida.data.preparation import Preparation
from lvida.data.sample import DataSummary, Sample
from lvida.data.soundness import FEWEST_ROWS, check_rank, has_unit_variances
from lvida.data.transforms import Transform
from lvida.errors import InputError
from lvida.phrases import excerpt, listing
from lvida.progress import Progress

_STAGE = "Preparing the data"
_BLOCK_CELLS = 250_000
_NOISE = 4 * np.finfo(np.float64).eps
_VARIANCES = 1e-150, 1e150
"""Beyond these, products of covariances leave the range of floating point."""


def sample_of_rows(
    dataset: Dataset, names: tuple[str, ...], preparation: Preparation, progress: Progress
) -> Sample:
    """Code, complete, transform and check the columns of the variables `names`."""
    frame, header = dataset.frame, dataset.names
    positions, notes = locate_columns(names, header, preparation)
    titles = [header[position] for position in positions]
    columns, codings = [], {}
    complete = np.ones(len(frame), dtype=bool)
    for index, position in enumerate(positions):
        progress(_STAGE, 0.3 * index / len(names))
        values, coding = column_numbers(frame.iloc[:, position])
        columns.append(values)
        complete &= values == values
        if coding:
            codings[names[index]] = coding
    count = int(complete.sum())
    if count < FEWEST_ROWS:
        raise _too_few_rows(titles, columns, count)

    rows = np.empty((count, len(names)), order="F")
    transforms = {}
    for index, (name, title, values) in enumerate(zip(names, titles, columns, strict=True)):
        progress(_STAGE, 0.3 + 0.4 * index / len(names))
        kept = values if count == len(frame) else values[complete]
        _check_spread(title, kept, len(frame))
        if transform := preparation.transforms.get(name):
            if transform is Transform.LOG and kept.min() <= 0:
                position = int((complete & (values <= 0)).argmax())
                raise InputError(
                    f"Column {excerpt(title)}, {row_name(frame, position)}, has "
                    f"{values[position]:g}, but the log transform needs values above zero. "
                    "The rank-normal transform takes any values."
                )
            kept = transform.apply(kept)
            transforms[name] = transform.value
        rows[:, index] = kept
    covariance = _covariance(rows, progress)
    check_rank(titles, covariance, count)
    remarks = [dataset.remarks[title] for title in titles if title in dataset.remarks]
    summary = DataSummary(
        source=dataset.source,
        rows_read=len(frame),
        rows_used=count,
        standardized=has_unit_variances(covariance),
        codings=codings,
        transforms=transforms,
        notes=(*dataset.notes, *notes, *remarks),
    )
    return Sample(names, covariance, summary, rows)


def _too_few_rows(titles: Sequence[str], columns: Sequence[Floats], count: int) -> InputError:
    total = len(columns[0])
    needed = f"at least {FEWEST_ROWS} are needed"
    if count == total:
        return InputError(f"The data have too few rows: {total}, where {needed}.")
    gaps = sorted((-int(np.isnan(c).sum()), t) for t, c in zip(titles, columns, strict=True))
    if -gaps[0][0] == total:
        return InputError(f"Column {excerpt(gaps[0][1])} has no values: every row is missing.")
    worst = listing((f"{title} ({-gap:,})" for gap, title in gaps if gap), 5)
    return InputError(
        f"Too few rows: {count} of {total:,} have a value for every variable in use, and {needed}. "
        f"Values are missing in {worst}."
    )


def _check_spread(title: str, values: Floats, total: int) -> None:
    low, high = float(values.min()), float(values.max())
    if high - low <= _NOISE * max(-low, high):
        where = "every row" if len(values) == total else f"all {len(values):,} complete rows"
        raise InputError(
            f"Column {excerpt(title)} is constant: it has one value in {where}. "
            "A variable that never varies has no effects; leave it out."
        )
    if not _VARIANCES[0] ** 0.5 < high - low < _VARIANCES[1] ** 0.5:
        raise InputError(
            f"Column {excerpt(title)} runs from {low:g} to {high:g}, which is too extreme to "
            "compute with. Change its units, or look for a code that stands for a missing value."
        )


def _covariance(rows: Floats, progress: Progress) -> Floats:
    """In blocks that stay in the cache, and with no second copy of the rows."""
    count, size = rows.shape
    mean = rows.mean(axis=0)
    products = np.zeros((size, size))
    step = max(1000, _BLOCK_CELLS // size)
    for start in range(0, count, step):
        progress(_STAGE, 0.7 + 0.3 * start / count)
        block = rows[start : start + step] - mean
        products += block.T @ block
    products /= count - 1
    return products
