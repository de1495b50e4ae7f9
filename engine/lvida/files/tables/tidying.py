"""From a table's cells to a dataset: numbers read, and rows without any set aside."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from lvida.data import cells
from lvida.data.cells import CellKind, RawRow
from lvida.data.columns import holds_numbers, missing_levels, read_column, rough_numbers
from lvida.data.dataset import Dataset
from lvida.data.names import distinct
from lvida.data.rows import TRANSPOSED
from lvida.errors import InputError
from lvida.files.tables.header import Heading
from lvida.files.tables.request import ReadRequest
from lvida.phrases import excerpt, listing

_MARK_NAMES = {mark: name for name, mark in cells.DECIMAL_MARKS.items()}


def frame_of(rows: Sequence[RawRow], width: int) -> pd.DataFrame:
    grid = np.array(
        [[*row.cells[:width], *[""] * (width - len(row.cells))] for row in rows], object
    )
    grid[grid == ""] = np.nan
    return pd.DataFrame(grid, [row.number for row in rows], dtype=object).infer_objects()


def tidy(
    frame: pd.DataFrame,
    heading: Heading,
    request: ReadRequest,
    parsed_with: str | None = None,
) -> Dataset:
    """`frame` is indexed by row number. `parsed_with` is the mark its numbers were read with."""
    header = heading.names
    if {"ROWTYPE_", "VARNAME_"} <= {name.upper() for name in header}:
        raise InputError(
            "This is an SPSS matrix file, not rows of data. Save its COV or CORR rows alone, "
            "with their names, and open that as a covariance matrix."
        )
    frame, notes = _without_notes(frame, header, has_notes=bool(heading.body))
    if frame.empty:
        raise InputError("There are no rows of data below the names.")
    kept = [i for i, name in enumerate(header) if name or frame.iloc[:, i].notna().any()]
    if request.transpose:
        labels = frame.iloc[:, kept[0]].map(cells.text_of, na_action="ignore").fillna("")
        body = frame.iloc[:, kept[1:]].astype(object)
        frame = body.set_axis([i + 1 for i in kept[1:]], axis=1).T.infer_objects()
        header, kept = labels.tolist(), list(range(len(labels)))
        notes.append(
            "The table was transposed, so a row's number is that of its column in the file."
        )
    advice = "Those names are in row {0}, so make that the row of names (--header {0}).".format
    passed_over = {
        cells.text_of(c): advice(row.number) for row in heading.skipped for c in row.cells
    }
    # R and pandas write the names of the rows first, under no name.
    if header[kept[0]] in ("", "Unnamed: 0") and not (labels := frame.iloc[:, kept[0]]).hasnans:
        texts = labels.iloc[:100_000] if labels.dtype.kind == "O" else ()
        passed_over |= dict.fromkeys(map(str, texts), TRANSPOSED)
        del kept[0]
    frame = frame.set_axis(distinct(header), axis=1)
    frame = frame.iloc[:, kept] if len(kept) < len(header) else frame
    columns, said = _read_columns(frame, request, parsed_with)
    table = pd.DataFrame(columns, index=frame.index.rename("row"), copy=False)
    return Dataset(table, "", (*heading.notes, *notes), said, None, passed_over)


def _without_notes(
    frame: pd.DataFrame, header: Sequence[str], has_notes: bool
) -> tuple[pd.DataFrame, list[str]]:
    """Drop empty rows, and those with words for numbers: headings, footnotes, the names again."""
    kinds = enumerate(frame.dtypes)
    numeric = [i for i, d in kinds if d.kind in "fiu" or read_column(frame.iloc[:200, i])]
    suspects = np.arange(len(frame))
    # A footnote may hold a year, but not in the first column of numbers.
    for column in islice((i for i in numeric if frame.iloc[:200, i].count()), 1):
        if (values := rough_numbers(frame.iloc[:, column])) is None:
            values = np.where(frame.iloc[:, column].isna(), np.nan, 0)
        suspects = np.flatnonzero(np.isnan(values))
    if not len(suspects):
        return frame, []
    counts = frame.iloc[suspects].count(axis=1).to_numpy()
    dropped, notes = suspects[counts == 0].tolist(), []
    last, suspects = len(frame) - 1, suspects[counts > 0]
    empty = set(dropped)
    lines: Any = frame.iloc[suspects].to_numpy(object) if has_notes and numeric else []
    for position, line in zip(suspects[::-1].tolist(), lines[::-1], strict=False):
        while last in empty:
            last -= 1
        filled = [i for i, cell in enumerate(line) if cell == cell]
        label = line[filled[0]]
        if cells.kind_of(label) is not CellKind.TEXT:
            continue
        numbers = sum(cells.kind_of(line[i]) is CellKind.NUMBER for i in numeric)
        sparse = filled[0] in numeric and len(filled) < len(line) and 2 * numbers <= len(numeric)
        footnote = position == last and (sparse or not numbers)
        heading = len(filled) == 1 < len(line) and filled[0] == numeric[0] == 0
        if all(cells.text_of(line[i]) == header[i] for i in filled) or (
            (footnote or heading) and (frame.iloc[:, filled[0]] == label).sum() == 1
        ):
            notes.append(f"{frame.index[position]} ({excerpt(label.strip(), 30)})")
            dropped.append(position)
            last -= position == last
    said = [f"Rows skipped as notes or headings: {listing(notes[::-1])}."] * bool(notes)
    return frame.drop(frame.index[dropped]) if dropped else frame, said


def _read_columns(
    frame: pd.DataFrame, request: ReadRequest, parsed_with: str | None
) -> tuple[dict[str, Any], dict[str, str]]:
    """Each column as numbers, text or both, and remarks on how some were read."""
    columns: dict[str, Any] = {}
    readings, said = {}, {}
    for name, column in zip(map(str, frame.columns), (c for _, c in frame.items()), strict=True):
        request.progress("Reading the data", 0.9 + 0.1 * len(columns) / frame.shape[1])
        if holds_numbers(column):
            columns[name] = column.to_numpy(np.float64, na_value=np.nan)
        elif reading := read_column(column):
            columns[name], readings[name] = None, reading
        else:
            columns[name] = _as_text(column)
    proven = {mark for r in readings.values() if len(r.values) == 1 for mark in r.values}
    if parsed_with and any(reading.doubt for reading in readings.values()):
        fractions = (np.modf(c)[0] for c in columns.values() if isinstance(c, np.ndarray))
        if not proven or any(np.nansum(np.abs(fraction)) for fraction in fractions):
            proven.add(parsed_with)
    shown = proven.pop() if len(proven) == 1 else None
    for name, reading in readings.items():
        column, mark = frame[name], next(iter(reading.values))
        if reading.doubt:
            mark = request.mark or (shown if shown != reading.unlikely else None) or ""
            if not mark:
                # Among cells that are numbers already, the text would seem settled later.
                if request.ask_early or any(isinstance(c, float) and c % 1 > 0 for c in column):
                    raise cells.decimal_question(*reading.doubt)
                columns[name] = _as_text(column)
                continue
            cell = reading.doubt[1]
            said[name] = (
                f"Column {name} was read with a decimal {_MARK_NAMES[mark]}: "
                f"{cell} is {cells.text_of(cells.readings(cell)[mark])}."
            )
        if reading.unit:
            said[name] = f"{said.get(name, '')} Column {name} is in {reading.unit}.".lstrip()
        columns[name] = reading.values[mark]
        if reading.is_text.any():
            columns[name] = np.where(reading.is_text, column.to_numpy(object), columns[name])
    return columns, said


def _as_text(column: pd.Series[Any]) -> Any:
    if isinstance(column.dtype, pd.CategoricalDtype):  # whose order says which level is coded 1
        return column.array
    if not isinstance(column.dtype, pd.StringDtype):
        column = column.map(cells.text_of, na_action="ignore")
    column = column.astype("str")
    return column.mask(column.isin(missing_levels(column.iloc[:10_000].dropna().unique()))).array
