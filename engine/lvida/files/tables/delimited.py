"""A table from delimited text, with pandas' parser for the bulk of the rows."""

from __future__ import annotations

import io
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pandas as pd

from lvida.data import cells
from lvida.data.cells import COMMA, POINT, Kind, Row
from lvida.data.dataset import Dataset
from lvida.data.limits import MAX_CELLS, check_table_size
from lvida.data.names import listing
from lvida.errors import InputError
from lvida.files.tables.header import Heading, NoHeaderError, find_heading, head_of
from lvida.files.tables.request import Request
from lvida.files.tables.text import WHITESPACE, Text
from lvida.files.tables.tidying import tidy

_STAGE = "Reading the data"
_THREADS = min(4, os.cpu_count() or 1)
_BLOCK_PER_COLUMN = 4000
"""Characters, so that a wide table's blocks are worth pandas' cost for each column."""
_NO_MARK = "\x01"
"""As the decimal mark, this leaves every cell with a point or a comma as text, to be judged."""
_MARKERS = sorted({spell(m) for m in cells.MISSING for spell in (str, str.lower, str.upper)})


class _Parsed(NamedTuple):
    frame: pd.DataFrame
    suspects: list[tuple[int, str]]
    """Lines that may be too short or too long, each with its position in the block."""


@dataclass(frozen=True)
class _Dialect:
    separator: str
    mark: str | None
    names: list[str]
    width: int
    """Rows may run on past the names, with empty cells."""

    def parse(self, block: str) -> _Parsed | None:
        """One row for each of the block's, unless a row is too wide or a quote is left open."""
        # A first row of zeros sets the width that pandas enforces, and keeps True a word.
        raw = f"{self.separator.join('0' * self.width)}\n{block}".encode(errors="replace")
        if len(raw) * self.width > MAX_CELLS:
            check_table_size(raw.count(b"\n") - 1, self.width)
        try:
            frame = pd.read_csv(
                io.BytesIO(raw),
                sep=r"\s+" if self.separator == WHITESPACE else self.separator,
                decimal=self.mark or _NO_MARK,
                header=None,
                na_values=_MARKERS,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=True,
                low_memory=False,
            ).iloc[1:]
        except pd.errors.ParserError:
            return None
        return _Parsed(frame.iloc[:, : len(self.names)], self._suspects(frame, block, raw))

    def _suspects(self, frame: pd.DataFrame, block: str, raw: bytes) -> list[tuple[int, str]]:
        named = max(index for index, name in enumerate(self.names) if name) + 1
        suspect = frame[named - 1].isna().to_numpy()
        if named < self.width:
            suspect = suspect | frame.iloc[:, named:].notna().any(axis=1).to_numpy()
        if not (suspect.any() or '"' in block):
            return []
        starts = np.flatnonzero(np.frombuffer(raw, np.uint8) == ord("\n")) + 1
        if len(starts) - block.endswith("\n") != len(frame):
            return [(0, block)]  # cells span lines
        bounds = np.append(starts, len(raw))
        lines = (
            (index, raw[bounds[index] : bounds[index + 1]].decode())
            for index in np.flatnonzero(suspect).tolist()
        )
        whole = len(self.names) - 1 if self.separator != WHITESPACE else -1
        return [(i, line) for i, line in lines if line.count(self.separator) != whole or '"' in line]


def read_delimited(text: Text, request: Request) -> Dataset:
    text, heading = _heading(text, request.header)
    names = [""] * _has_row_names(text, heading) + heading.names
    mark = _decimal_mark(heading.body, text.separator, request.mark)
    width = max(len(names), *(len(row.cells) for row in heading.body))
    dialect = _Dialect(text.separator, mark, names, width)
    first = number = heading.body[0].number
    if text.size > MAX_CELLS:
        _check_size(text.blocks_from(first), len(names), request)
    frames, short, done = [], [], 0
    for block, parsed in _parse_ahead(text.blocks_from(first), dialect):
        frame, suspects = parsed or _parse_again(text, block, number, dialect)
        for position, lines in suspects:
            short += _check_lengths(text.split(lines, number + position), dialect)[1]
        frames.append(frame)
        number += len(frame)
        done += len(block)
        check_table_size(number - first, len(names))
        request.progress(_STAGE, 0.9 * min(1, done / text.size))
    frame = pd.concat(frames, ignore_index=True).set_axis(pd.RangeIndex(first, number))
    notes = list(heading.notes)
    if count := text.comment_count:
        notes.append(f"{count:,} comment {'lines were' if count > 1 else 'line was'} skipped.")
    if short:
        notes.append(
            f"There are fewer cells than names in row{'s' * (len(short) > 1)} "
            f"{listing(map(str, short))}; the last columns were taken as missing there."
        )
    return tidy(frame, names, request, notes, parsed_with=mark)


def _heading(text: Text, header: int | None) -> tuple[Text, Heading]:
    if header and text.is_comment(header):
        text = Text(text.source, commented_header=header)
    head = head_of(text.rows(), header)
    try:
        return text, find_heading(head, header)
    except NoHeaderError:
        # NumPy and many instruments write the names as a comment.
        if not text.is_comment(head[0].number - 1):
            raise
        text = Text(text.source, commented_header=head[0].number - 1)
        return text, find_heading(head_of(text.rows()))


def _has_row_names(text: Text, heading: Heading) -> bool:
    """R's write.table starts each row with its name, and leaves that cell out of the header."""
    rows = [row.cells for row in heading.body if len(row.cells) > 1]
    if {len(row) for row in rows} != {len(heading.names) + 1} or not any(r[-1] for r in rows):
        return False
    labels = [str(row[0]) for row in rows]
    if len(set(labels)) < len(labels):
        return False
    quoted = next(text.blocks_from(heading.body[0].number)).startswith('"')
    if quoted or all(cells.kind_of(label) is Kind.TEXT for label in labels):
        return True
    # Between commas, one more cell in each row is more likely a decimal comma.
    return text.separator != "," and all(map(str.isdecimal, labels))


def _decimal_mark(body: list[Row], separator: str, chosen: str | None) -> str | None:
    """The mark that the first rows prove, in those columns that hold only numbers."""
    proven = set()
    for column in zip_longest(*(row.cells for row in body), fillvalue=""):
        mark = cells.proven_mark(column)
        if mark and mark not in proven and Kind.TEXT not in map(cells.kind_of, column):
            proven.add(mark)
    if not proven and separator == "," and chosen != COMMA:
        return POINT
    if len(proven) != 1 or (chosen and chosen not in proven) or separator in proven:
        return None
    return proven.pop()


def _check_size(blocks: Iterable[str], width: int, request: Request) -> None:
    """Counting lines is much quicker than parsing them."""
    rows = 0
    for block in blocks:
        request.progress(_STAGE, 0)
        rows += block.count("\n")
        check_table_size(rows, width)


def _parse_ahead(blocks: Iterable[str], dialect: _Dialect) -> Iterator[tuple[str, _Parsed | None]]:
    """In order, on several threads: pandas parses without Python's lock."""
    with ThreadPoolExecutor(_THREADS) as pool:
        waiting: deque[tuple[str, Future[_Parsed | None]]] = deque()
        for block in _whole_rows(blocks, _BLOCK_PER_COLUMN * dialect.width):
            waiting.append((block, pool.submit(dialect.parse, block)))
            if len(waiting) > _THREADS:
                oldest, parsing = waiting.popleft()
                yield oldest, parsing.result()
        for block, parsing in waiting:
            yield block, parsing.result()


def _whole_rows(blocks: Iterable[str], shortest: int) -> Iterator[str]:
    """Join blocks that are short, or that end inside quotes."""
    held: list[str] = []
    quotes = size = 0
    for block in blocks:
        held.append(block)
        size += len(block)
        quotes += block.count('"') if '"' in block else 0
        if size >= shortest and quotes % 2 == 0:
            yield "".join(held)
            held, size = [], 0
    if held:
        yield "".join(held)


def _parse_again(text: Text, block: str, number: int, dialect: _Dialect) -> _Parsed:
    """Either a row is faulty, or it only ends in more separators than the rows above."""
    widest = _check_lengths(text.split(block, number), dialect)[0]
    if parsed := replace(dialect, width=widest).parse(block):
        return parsed
    last = max(row.number for row in text.split(block, number))
    raise InputError(f"Row {last} opens a quote that is never closed.")


def _check_lengths(rows: Iterable[Row], dialect: _Dialect) -> tuple[int, list[int]]:
    """Refuse rows whose cells cannot be given to columns. Return the widest and the short rows."""
    width, separator = len(dialect.names), dialect.separator
    widest, short = width, []
    for number, line in rows:
        widest = max(widest, len(line))
        _check_quotes(number, line, width, separator)
        kinds = {cells.kind_of(cell) for cell in line} if len(line) != width else set()
        if any(line[width:]):
            hint = {
                ",": " A cell that holds a comma, such as 1,5 or 1,234, needs quotes.",
                WHITESPACE: " A cell that holds a space needs quotes.",
            }.get(separator, "")
            raise InputError(f"Row {number} has {len(line)} cells for {width} names.{hint}")
        if len(line) < width and Kind.NUMBER in kinds:
            if separator == WHITESPACE:
                raise InputError(
                    f"Row {number} has {len(line)} cells for {width} names, and spaces do not "
                    "show which is missing. Write NA for a missing value."
                )
            short.append(number)
    return widest, short


def _check_quotes(number: int, line: Sequence[cells.Cell], width: int, separator: str) -> None:
    """A stray quote runs on to the next one, and swallows the rows between."""
    for cell in map(str, line):
        if "\n" in cell and width > 1:
            parts = cell.split("\n")[1].split(separator)
            if len(parts) == width and Kind.NUMBER in map(cells.kind_of, parts):
                raise InputError(f"Row {number} opens a quote that is not closed in that row.")
