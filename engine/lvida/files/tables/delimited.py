"""A table from delimited text, with pandas' parser for the bulk of the rows."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Sequence
from itertools import zip_longest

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
_CHUNK_CELLS = 500_000
_FEWEST_CHUNK_ROWS = 500
_NO_MARK = "\x01"
"""As the decimal mark, this leaves every cell with a point or a comma as text, to be judged."""
_MARKERS = sorted({spell(m) for m in cells.MISSING for spell in (str, str.lower, str.upper)})


def read_delimited(text: Text, request: Request) -> Dataset:
    text, heading = _heading(text, request.header)
    names = [""] * _has_row_names(text, heading) + heading.names
    mark = _decimal_mark(heading.body, text.separator, request.mark)
    first = heading.body[0].number
    body = text.content[text.offset_of(first) :].encode(errors="replace")
    _check_size(body, len(names))
    width = max(len(names), *(len(row.cells) for row in heading.body))
    try:
        frame = _parse(body, text.separator, mark, width, request)
    except (pd.errors.ParserError, pd.errors.ParserWarning):
        # Either a row is faulty, or it only ends in more separators than the rows above.
        rows = (row for row in text.rows() if row.number >= first)
        width = _check_lengths(rows, len(names), text.separator)[0]
        _check_size(body, width)
        try:
            frame = _parse(body, text.separator, mark, width, request)
        except (pd.errors.ParserError, pd.errors.ParserWarning) as error:
            last = max(row.number for row in text.rows())
            raise InputError(f"Row {last} opens a quote that is never closed.") from error
    frame.index = pd.RangeIndex(first, first + len(frame))
    notes = [*heading.notes, *_check_rows(text, body, frame, names)]
    if comments := [str(number) for number in text.comments if first < number < frame.index[-1]]:
        notes.append(
            f"Comments were skipped, in row{'s' * (len(comments) > 1)} {listing(comments)}."
        )
    return tidy(frame.iloc[:, : len(names)], names, request, notes, parsed_with=mark)


def _heading(text: Text, header: int | None) -> tuple[Text, Heading]:
    if header in text.comments:
        text = Text(text.original, commented_header=header)
    head = head_of(text.rows(), header)
    try:
        return text, find_heading(head, header)
    except NoHeaderError:
        # NumPy and many instruments write the names as a comment.
        if head[0].number - 1 not in text.comments:
            raise
        text = Text(text.original, commented_header=head[0].number - 1)
        return text, find_heading(head_of(text.rows()))


def _has_row_names(text: Text, heading: Heading) -> bool:
    """R's write.table starts each row with its name, and leaves that cell out of the header."""
    rows = [row.cells for row in heading.body if len(row.cells) > 1]
    if {len(row) for row in rows} != {len(heading.names) + 1} or not any(r[-1] for r in rows):
        return False
    labels = [str(row[0]) for row in rows]
    if len(set(labels)) < len(labels):
        return False
    quoted = text.content.startswith('"', text.offset_of(heading.body[0].number))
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


def _check_size(body: bytes, width: int) -> None:
    if len(body) * width > MAX_CELLS:
        check_table_size(body.count(b"\n"), width)


def _parse(
    body: bytes, separator: str, mark: str | None, width: int, request: Request
) -> pd.DataFrame:
    """Row for row, with a spare column: pandas cuts off a long row at the start of a chunk."""
    stream = io.BytesIO(body)
    chunks = []
    with warnings.catch_warnings():
        warnings.simplefilter("error", pd.errors.ParserWarning)
        with pd.read_csv(
            stream,
            sep=r"\s+" if separator == WHITESPACE else separator,
            decimal=mark or _NO_MARK,
            header=None,
            names=range(width + 1),
            index_col=False,
            na_values=_MARKERS,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
            chunksize=max(_FEWEST_CHUNK_ROWS, _CHUNK_CELLS // width),
        ) as reader:
            for chunk in reader:
                request.progress(_STAGE, 0.9 * stream.tell() / len(body))
                # True and False must stay words, which joining the chunks would make 1 and 0.
                for column in chunk.columns[[dtype.kind == "b" for dtype in chunk.dtypes]]:
                    chunk[column] = chunk[column].astype(str)
                chunks.append(chunk)
    return pd.concat(chunks, ignore_index=True)


def _check_rows(text: Text, body: bytes, frame: pd.DataFrame, names: list[str]) -> list[str]:
    """Look again at rows that may be too short or too long, since their cells may be shifted."""
    named = max(index for index, name in enumerate(names) if name) + 1
    suspect = frame[named - 1].isna().to_numpy() | frame.iloc[:, named:].notna().any(axis=1)
    quotes = b'"' in body
    if not (suspect.any() or quotes):
        return []
    first = int(frame.index[0])
    ends = np.flatnonzero(np.frombuffer(body, np.uint8) == ord("\n"))
    rows: Iterable[Row]
    if len(ends) + (not body.endswith(b"\n")) == len(frame):
        bounds = [0, *(ends + 1).tolist(), len(body)]
        lines = ((i, body[bounds[i] : bounds[i + 1]]) for i in np.flatnonzero(suspect).tolist())
        whole = len(names) - 1 if text.separator != WHITESPACE else -1
        separator = text.separator.encode()
        rows = (
            Row(first + index, text.split(line.decode()))
            for index, line in lines
            if line.count(separator) != whole or b'"' in line
        )
    else:
        rows = (row for row in text.rows() if row.number >= first)
    short = _check_lengths(rows, len(names), text.separator)[1]
    if not short:
        return []
    return [
        f"There are fewer cells than names in row{'s' * (len(short) > 1)} "
        f"{listing(map(str, short))}; the last columns were taken as missing there."
    ]


def _check_lengths(rows: Iterable[Row], width: int, separator: str) -> tuple[int, list[int]]:
    """Refuse rows whose cells cannot be given to columns. Return the widest and the short rows."""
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
