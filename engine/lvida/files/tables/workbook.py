"""The sheets of Excel and OpenDocument workbooks."""

from __future__ import annotations

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import islice
from xml.etree import ElementTree

import pandas as pd
import python_calamine as calamine

from lvida.data.cells import Cell, CellKind, RawRow, kind_of
from lvida.data.dataset import MAX_BYTES, Dataset, check_table_size
from lvida.errors import InputError, LimitError
from lvida.files.tables.header import find_heading, head_of, shown
from lvida.files.tables.request import ReadRequest
from lvida.files.tables.tidying import frame_of, tidy
from lvida.phrases import listing

_DIMENSION = re.compile(rb'<dimension ref="(?:[A-Z]+\d+:)?([A-Z]{1,3})(\d{1,7})"')
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,7})"[^>]*(?<!/)>')
_HIDDEN_ROW = re.compile(rb'<row r="(\d+)"[^>]* hidden="(?:1|true)"[^>]*(?<!/)>')
_HIDDEN_ODS_ROW = re.compile(rb'<table:table-row [^>]*table:visibility="(?:collapse|filter)"')
_MOST_EMPTY_CELLS = 10**7
_BLOCK_CELLS = 100_000


class Worksheet:
    """The sheet that the user chose, or else the only one that holds a table."""

    def __init__(self, raw: bytes, request: ReadRequest) -> None:
        try:
            archive = zipfile.ZipFile(io.BytesIO(raw)) if raw.startswith(b"PK") else None
            if archive:
                _check_archive(archive)
            book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(raw))
            self._sheet = _choose(book, request)
            place = book.sheet_names.index(self._sheet.name)
            self.notes = _hidden_rows(archive, place) if archive else ()
        except calamine.PasswordError as error:
            raise InputError("The workbook has a password. Save a copy without one.") from error
        except (calamine.CalamineError, ElementTree.ParseError, KeyError) as error:
            raise InputError(
                "This is not an Excel or OpenDocument workbook, or it is damaged."
            ) from error
        check_table_size(self._sheet.height, self._sheet.width)
        if len(book.sheet_names) > 1:
            self.notes = (f"The data are from the sheet {self._sheet.name}.", *self.notes)

    def rows(self) -> Iterator[RawRow]:
        return _rows(self._sheet)

    def table(self, request: ReadRequest) -> Dataset:
        heading = find_heading(self.rows(), request.header)
        source, blocks = islice(self.rows(), heading.body[0].number - 1, None), []
        while rows := list(islice(source, _BLOCK_CELLS // self._sheet.width + 1)):
            request.progress("Reading the data", 0.9 * min(1, rows[0].number / self._sheet.height))
            blocks.append(frame_of(rows, len(heading.names)))
        return tidy(pd.concat(blocks), heading, request)


def _rows(sheet: calamine.CalamineSheet) -> Iterator[RawRow]:
    if sheet.start is not None:
        for number, cells in enumerate(sheet.iter_rows(), 1):
            yield RawRow(number, [cell if type(cell) is float else _cell(cell) for cell in cells])


def _cell(value: object) -> Cell:
    return float(value) if type(value) is int else str(value).strip()


def _choose(book: calamine.CalamineWorkbook, request: ReadRequest) -> calamine.CalamineSheet:
    def load(name: str) -> calamine.CalamineSheet:
        request.progress("Reading the data", 0)
        return book.get_sheet_by_name(name, load_merged_cells=False)

    if request.sheet is not None:
        return load(request.choose(dict.fromkeys(book.sheet_names, "")))
    entries = [e for e in book.sheets_metadata if e.typ == calamine.SheetTypeEnum.WorkSheet]
    for visible in True, False:
        chosen = (e for e in entries if (e.visible == calamine.SheetVisibleEnum.Visible) == visible)
        filled = {e.name: sheet for e in chosen if (sheet := load(e.name)).start is not None}
        heads = {name: head for name, sheet in filled.items() if (head := head_of(_rows(sheet)))}
        if tables := [name for name, head in heads.items() if _holds_table(head)] or [*heads]:
            about = "{0.height:,} rows of {0.width:,} columns, starting {1}".format
            return filled[request.choose({n: about(filled[n], shown(heads[n][0])) for n in tables})]
    raise InputError("There is no table: every sheet is empty.")


def _holds_table(head: list[RawRow]) -> bool:
    """Whether it has more than notes: rows with two numbers, or a long column of them."""
    counts = [[*map(kind_of, row.cells)].count(CellKind.NUMBER) for row in head]
    return sum(count > 1 for count in counts) > 1 or sum(count > 0 for count in counts) > 5


def _hidden_rows(archive: zipfile.ZipFile, place: int) -> tuple[str, ...]:
    """A note if a sheet has rows that are hidden or filtered out, which the reader cannot tell."""
    said, members = "The sheet has hidden rows, which are used like the rest", archive.namelist()
    if "content.xml" in members:
        sheets = archive.read("content.xml").split(b"<table:table ")[place + 1 : place + 2]
        return (f"{said}.",) * any(map(_HIDDEN_ODS_ROW.search, sheets))
    if "xl/workbook.xml" not in members:
        return ()
    sheet = ElementTree.fromstring(archive.read("xl/workbook.xml")).findall(".//{*}sheet")[place]
    link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.get("Target", "") for each in links}[link]
    content = archive.read(target[1:] if target.startswith("/") else f"xl/{target}")
    rows = _HIDDEN_ROW.findall(content) if b" hidden=" in content else []
    return (f"{said}: {listing(map(bytes.decode, rows))}.",) * bool(rows)


def _check_archive(archive: zipfile.ZipFile) -> None:
    """Refuse what would fill the memory: the reader holds a sheet's whole rectangle of cells."""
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
