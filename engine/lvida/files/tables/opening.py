"""Tell a file's format, and whether it holds rows of data or a covariance matrix.

Reading a matrix from text needs no pandas, which takes longer to import than most analyses.
"""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from lvida.data.cells import Row, chosen_mark
from lvida.data.dataset import Covariance, Data, Dataset
from lvida.data.limits import MAX_BYTES
from lvida.data.matrix import is_near_square, read_matrix, rows_of_frame
from lvida.data.matrix_outline import is_matrix
from lvida.errors import InputError
from lvida.files.disk import PathLike, decode, reading
from lvida.files.tables.request import Request, Wanted
from lvida.files.tables.text import BLOCK_SIZE, WHITESPACE, Text
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

    from lvida.files.tables.workbook import Sheet

DATA_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".cov"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    *(".sav", ".zsav", ".por", ".dta"),
)
_WORKBOOK_STARTS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LABELLED = ".sav", ".por", ".dta"
_LABELLED_STARTS = {b"$FL2@(#)": ".sav", b"$FL3@(#)": ".sav", b"<stata_dta>": ".dta"}
_COMPRESSED_STARTS = b"\x1f\x8b", b"BZh91AY", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd"


def read_data(
    path: PathLike,
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    header: int | None = None,
    progress: Progress = silent,
) -> Dataset:
    """Read a table with one row per observation.

    `sheet` is a name or a number and `header` the row of names, both counting from 1. `decimal`
    is "point" or "comma". It is needed only to use a column of numbers such as 1,234, which stays
    text without it.
    """
    request = Request(Wanted.TABLE, sheet, chosen_mark(decimal), header, progress=progress)
    return cast(Dataset, _read_file(path, request))


def parse_data(text: str, *, decimal: str | None = None, header: int | None = None) -> Dataset:
    """Read a table from text, such as cells copied from a spreadsheet."""
    request = Request(Wanted.TABLE, None, chosen_mark(decimal), header)
    return cast(Dataset, _read_text(Text(text), request))


def read_covariance(
    path: PathLike | pd.DataFrame,
    samples: int | None = None,
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    progress: Progress = silent,
) -> Covariance:
    """Read a covariance or correlation matrix from a file or a frame.

    `samples` is the sample size, and replaces any in the file.
    """
    request = Request(Wanted.MATRIX, sheet, chosen_mark(decimal), progress=progress)
    if isinstance(path, str | os.PathLike):
        return _with_samples(_read_file(path, request), samples)
    return _with_samples(read_matrix(rows_of_frame(path), request.mark, True, progress), samples)


def open_data(
    path: PathLike,
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    header: int | None = None,
    samples: int | None = None,
    ask_early: bool = True,
    progress: Progress = silent,
) -> Data:
    """Read a file as the table or the matrix that it holds.

    With `ask_early`, numbers such as 1,234 raise their question now, and not when they are used.
    """
    request = Request(Wanted.EITHER, sheet, chosen_mark(decimal), header, ask_early, progress)
    data = _read_file(path, request)
    return data if samples is None else _with_samples(data, samples)


def open_text(
    text: str,
    *,
    decimal: str | None = None,
    header: int | None = None,
    progress: Progress = silent,
) -> Data:
    """Read pasted text as the table or the matrix that it holds."""
    request = Request(Wanted.EITHER, None, chosen_mark(decimal), header, True, progress)
    return replace(_read_text(Text(text), request), source="pasted text")


def _with_samples(data: Data, samples: int | None) -> Covariance:
    if isinstance(data, Dataset):
        raise InputError(f"{data.source} holds rows of data, so it takes no sample size.")
    if samples is None or samples == data.samples:
        return data
    note = f"The sample size was set to {samples}; the file says {data.samples}."
    return replace(data, samples=samples, notes=data.notes + (note,) * bool(data.samples))


def _read_file(path: PathLike, request: Request) -> Data:
    with reading(path, MAX_BYTES) as file:
        return replace(_read_content(file, request), source=file.name)


def _read_content(file: Path, request: Request) -> Data:
    with file.open("rb") as stream:
        raw = stream.read(BLOCK_SIZE)
        # Only text with one-byte line ends can be read in blocks, and only if it is in a file.
        whole = len(raw) < BLOCK_SIZE or b"\0" in raw or not stream.seekable()
        if whole:
            raw += stream.read()
    if raw.startswith(_WORKBOOK_STARTS):
        from lvida.files.tables.workbook import Sheet

        return _read_sheet(Sheet(raw, request), request)
    if request.sheet is not None:
        raise InputError("This is not a workbook, so it has no sheets to choose from.")
    if raw.startswith(_COMPRESSED_STARTS):
        raise InputError("The file is compressed. Unpack it first or, from R, save it as CSV.")
    if raw.startswith(b"Graph Nodes:"):
        raise InputError("This is a graph, not data.")
    signed = (kind for start, kind in _LABELLED_STARTS.items() if raw.startswith(start))
    suffix = next(signed, file.suffix.lower())
    if suffix in _LABELLED:
        from lvida.files.tables.labelled import read_labelled

        return _as_wanted(read_labelled(file, suffix, request), request)
    return _read_text(Text(decode(raw) if whole else file), request)


def _read_sheet(sheet: Sheet, request: Request) -> Data:
    data: Data
    if _takes_matrix(request, sheet.rows):
        data = read_matrix(sheet.rows(), request.mark, False, request.progress)
    else:
        data = _as_wanted(sheet.table(request), request)
    return replace(data, notes=sheet.notes + data.notes)


def _read_text(text: Text, request: Request) -> Data:
    if not _takes_matrix(request, text.rows):
        from lvida.files.tables.delimited import read_delimited

        return _as_wanted(read_delimited(text, request), request)
    try:
        return read_matrix(text.rows(), request.mark, text.separator == ",", request.progress)
    except InputError:
        if text.separator == "\t":  # typed by hand, a matrix may mix tabs and spaces
            text.separator = WHITESPACE
            with suppress(InputError):
                return read_matrix(text.rows(), request.mark, False, request.progress)
        raise


def _as_wanted(table: Dataset, request: Request) -> Data:
    """A matrix may show only once the titles and notes around it are gone."""
    rows = partial(rows_of_frame, table.frame)
    if (request.wanted is Wanted.MATRIX or is_near_square(table.frame)) and _takes_matrix(
        request, rows
    ):
        return read_matrix(rows(), request.mark, False, request.progress)
    return table


def _takes_matrix(request: Request, rows: Callable[[], Iterable[Row]]) -> bool:
    if request.wanted is Wanted.MATRIX:
        return True
    found = is_matrix(rows())
    if found and request.wanted is Wanted.TABLE:
        raise InputError(
            "This is a covariance or correlation matrix, not rows of data. "
            "Read it with read_covariance."
        )
    return found
