"""From a table's cells to a dataset: numbers read, and rows that are not observations removed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from lvida.data import cells
from lvida.data.columns import Reading, doubt_about, holds_numbers, read_column
from lvida.data.dataset import Dataset
from lvida.data.names import distinct
from lvida.errors import InputError
from lvida.files.tables.footer import without_footer
from lvida.files.tables.request import Request

_MARK_NAMES = {mark: name for name, mark in cells.DECIMAL_MARKS.items()}


def tidy(
    frame: pd.DataFrame,
    header: Sequence[str],
    request: Request,
    notes: Sequence[str] = (),
    parsed_with: str | None = None,
    remarks: Mapping[str, str] | None = None,
    has_footer: bool = True,
) -> Dataset:
    """`frame` is indexed by row number. `parsed_with` is the mark its numbers were read with."""
    if {"ROWTYPE_", "VARNAME_"} <= {name.upper() for name in header}:
        raise InputError(
            "This is an SPSS matrix file, not rows of data. Save its COV or CORR rows alone, "
            "with their names, and open that as a covariance matrix."
        )
    frame = _without_empty_rows(frame.set_axis(distinct(header), axis=1))
    frame, footer = without_footer(frame) if has_footer else (frame, [])
    frame = _without_unnamed(frame, header)
    if frame.empty:
        raise InputError("There are no rows of data below the names.")
    columns: dict[str, Any] = {}
    readings: dict[str, Reading] = {}
    for name, column in frame.items():
        request.progress("Reading the data", 0.9 + 0.1 * len(columns) / frame.shape[1])
        if holds_numbers(column):
            columns[str(name)] = column.to_numpy(np.float64)
            continue
        columns[str(name)] = column
        if reading := read_column(column):
            readings[str(name)] = reading

    proven = {mark for r in readings.values() if len(r.values) == 1 for mark in r.values}
    if parsed_with and any(reading.doubt for reading in readings.values()):
        fractions = (np.modf(c)[0] for c in columns.values() if isinstance(c, np.ndarray))
        if any(np.nansum(np.abs(fraction)) for fraction in fractions):
            proven.add(parsed_with)
    shown = proven.pop() if len(proven) == 1 else None
    said = dict(remarks or {})
    for name, reading in readings.items():
        mark = next(iter(reading.values))
        if reading.doubt:
            mark = request.mark or (None if reading.stray else shown) or ""
            if not mark:
                # Among cells that are numbers already, the text would seem settled later.
                if request.ask_early or _has_fractions(frame[name]):
                    raise doubt_about(frame[name], reading.doubt)
                continue
            cell = reading.doubt[1]
            said[name] = (
                f"Column {name} was read with a decimal {_MARK_NAMES[mark]}: "
                f"{cell} is {cells.text_of(cells.readings(cell)[mark])}."
            )
        if reading.unit:
            said[name] = f"{said.get(name, '')} Column {name} is in {reading.unit}.".lstrip()
        columns[name] = reading.values[mark]
    tidied = {n: c if isinstance(c, np.ndarray) else _as_text(c) for n, c in columns.items()}
    table = pd.DataFrame(tidied, index=frame.index.rename("row"), copy=False)
    return Dataset(table, notes=(*notes, *footer), remarks=said)


def _has_fractions(column: pd.Series[Any]) -> bool:
    return column.dtype == object and any(isinstance(c, float) and c % 1 > 0 for c in column)


def _as_text(column: pd.Series[Any]) -> Any:
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.map(cells.text_of, na_action="ignore").astype("str")
    return column.array


def _without_empty_rows(frame: pd.DataFrame) -> pd.DataFrame:
    empty = np.arange(len(frame))
    for _, column in frame.items():
        empty = empty[pd.isna(column.array[empty] if len(empty) < len(frame) else column.array)]
        if not len(empty):
            return frame
    if empty[0] == len(frame) - len(empty):
        return frame.iloc[: empty[0]]
    return frame.drop(frame.index[empty])


def _without_unnamed(frame: pd.DataFrame, header: Sequence[str]) -> pd.DataFrame:
    """Drop empty columns that have no name, and the names of rows that R and pandas write first."""
    kept, leading = [], True
    for position, name in enumerate(header):
        if name and not (position == 0 and name == "Unnamed: 0"):
            kept.append(position)
            leading = False
        elif (column := frame.iloc[:, position]).notna().any():
            if not leading or column.hasnans:
                kept.append(position)
            leading = False
    return frame if len(kept) == len(header) else frame.iloc[:, kept]
