"""The sheets of Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from lvida.data.cells import Cell, Kind, Row, kind_of
from lvida.data.dataset import Dataset
from lvida.data.limits import MAX_BYTES, check_table_size
from lvida.data.names import match_columns
from lvida.errors import AmbiguityError, InputError, LimitError
from lvida.files.tables.header import find_heading, head_of
from lvida.files.tables.request import Request
from lvida.files.tables.tidying import tidy
from lvida.phrases import excerpt, listing

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')
_MOST_EMPTY_CELLS = 10**7
_BLOCK_CELLS = 100_000


class Sheet:
    """The sheet that the user chose, or else the only one that holds a table."""

    def __init__(self, raw: bytes, request: Request) -> None:
        try:
            if zipfile.is_zipfile(io.BytesIO(raw)):
                _check_archive(raw)
            book = CalamineWorkbook.from_filelike(io.BytesIO(raw))
            self._sheet = _choose(book, request)
        except PasswordError as error:
            raise InputError("The workbook has a password. Save a copy without one.") from error
        except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
            raise InputError(
                "This is not an Excel or OpenDocument workbook, or it is damaged."
            ) from error
        check_table_size(self._sheet.height, self._sheet.width)
        several = len(book.sheet_names) > 1
        self.notes = (f"The data are from the sheet {self._sheet.name}.",) if several else ()

    def rows(self) -> Iterator[Row]:
        return _rows(self._sheet)

    def table(self, request: Request) -> Dataset:
        heading = find_heading(head_of(self.rows(), request.header), request.header)
        first = heading.body[0].number
        source = islice(self.rows(), first - 1, None)
        blocks = []
        while rows := list(islice(source, _BLOCK_CELLS // self._sheet.width + 1)):
            request.progress("Reading the data", 0.9 * min(1, rows[0].number / self._sheet.height))
            block = np.array([row.cells for row in rows], dtype=object)
            block[block == ""] = np.nan
            blocks.append(block)
        frame = pd.DataFrame(np.concatenate(blocks), dtype=object).infer_objects()
        frame.index = pd.RangeIndex(first, first + len(frame))
        return tidy(frame, heading.names, request, heading.notes)


def _rows(sheet: CalamineSheet) -> Iterator[Row]:
    if sheet.start is not None:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield Row(number, [cell if type(cell) is float else _cell(cell) for cell in cells])


def _cell(value: object) -> Cell:
    return float(value) if type(value) is int else str(value).strip()


def _choose(book: CalamineWorkbook, request: Request) -> CalamineSheet:
    def load(name: str) -> CalamineSheet:
        request.progress("Reading the data", 0)
        return book.get_sheet_by_name(name, load_merged_cells=False)

    names = book.sheet_names
    if request.sheet is not None:
        typed = str(request.sheet)
        numbered = {str(number): name for number, name in enumerate(names, 1)}
        name = match_columns([typed], names).get(typed) or numbered.get(typed)
        if name is None:
            raise InputError(f"There is no sheet {excerpt(typed)}. There are {listing(names, 20)}.")
        return load(name)
    worksheets = [entry for entry in book.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    for visible in True, False:
        chosen = (e for e in worksheets if (e.visible == SheetVisibleEnum.Visible) == visible)
        filled = [sheet for entry in chosen if (sheet := load(entry.name)).start is not None]
        tables = [sheet for sheet in filled if _holds_table(sheet)] or filled
        if len(tables) == 1:
            return tables[0]
        if tables:
            raise AmbiguityError(
                "Several sheets hold a table. Which one should be read?",
                "sheet",
                {sheet.name: _summary(sheet) for sheet in tables},
            )
    raise InputError("There is no table: every sheet is empty.")


def _holds_table(sheet: CalamineSheet) -> bool:
    """Whether it has more than notes: rows with two numbers, or a long column of them."""
    counts = [[*map(kind_of, row.cells)].count(Kind.NUMBER) for row in head_of(_rows(sheet))]
    return sum(count > 1 for count in counts) > 1 or sum(count > 0 for count in counts) > 5


def _summary(sheet: CalamineSheet) -> str:
    top = next((row for row in _rows(sheet) if any(row.cells)), Row(1, ()))
    start = excerpt(", ".join(str(cell) for cell in top.cells[:20] if cell != ""), 40)
    return f"{sheet.height:,} rows of {sheet.width:,} columns, starting {start}"


def _check_archive(raw: bytes) -> None:
    """Refuse what would fill the memory: the reader holds a sheet's whole rectangle of cells."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise LimitError(f"The workbook unpacks to over {MAX_BYTES // 10**6:,} MB, the limit.")
        for entry in archive.infolist():
            if not re.fullmatch(r"xl/worksheets/[^/]+\.xml", entry.filename):
                continue
            most = max(_MOST_EMPTY_CELLS, entry.file_size)
            with archive.open(entry) as part:
                stated = _DIMENSION.search(part.read(4096))
            if stated and _area(stated[1], int(stated[2])) <= most:
                continue
            # Formatting alone can stretch the stated range, so look at the cells themselves.
            column, row = b"A", 1
            for cell in _FILLED_CELL.finditer(archive.read(entry)):
                column = max(column, cell[1], key=lambda letters: (len(letters), letters))
                row = max(row, int(cell[2]))
            if _area(column, row) > most:
                raise LimitError(
                    f"A sheet reaches column {column.decode()} and row {row}, but is nearly "
                    "empty. Delete the stray cells that lie far from the table."
                )


def _area(letters: bytes, rows: int) -> int:
    return rows * sum((c - ord("A") + 1) * 26**place for place, c in enumerate(letters[::-1]))
