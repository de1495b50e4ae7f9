"""A table from delimited text: pandas parses blocks of it, and irregular ones are then checked."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lvida.data import cells
from lvida.data.cells import COMMA, POINT, Cell, CellKind, RawRow, kind_of
from lvida.data.dataset import MAX_CELLS, Dataset, check_table_size
from lvida.errors import InputError
from lvida.files.tables.header import Heading, find_heading
from lvida.files.tables.request import ReadRequest
from lvida.files.tables.text import WHITESPACE, DelimitedText
from lvida.files.tables.tidying import frame_of, tidy
from lvida.phrases import counted, listing
from lvida.threads import in_threads

BLOCK_SIZE = 2_000_000
_BLOCK_PER_COLUMN = 4000
"""Characters, so that a wide table's blocks are worth pandas' cost for each column."""
_MARKERS = sorted(
    {spell(m) for m in cells.MISSING for spell in (str, str.lower, str.upper)} - {"NA"}
)


def read_delimited(text: DelimitedText, request: ReadRequest, file: Path | None = None) -> Dataset:
    """`file` has the same characters as the text, if it is given."""
    heading = find_heading(text.rows(), request.header)
    first = number = heading.body[0].number
    start = text.offset(first)
    heading.names[:0] = [""] * _has_row_names(heading, text.separator, text.content[start] == '"')
    parser = _BlockParser(text, heading, request.mark)
    if (len(text.content) - start) * parser.width > MAX_CELLS and parser.width > 1000:
        check_table_size(text.content.count("\n", start), parser.width)
    frames, short = [], []

    def tick() -> None:
        request.progress("Reading the data", 0.9 * start / len(text.content))

    # pandas is twice as fast on a whole file, which will do if all its rows are regular.
    large = len(text.content) > 2 * BLOCK_SIZE
    if file and large and not text.comments and text.content.find('"', start) < 0:
        check_table_size(len(text.content) > MAX_CELLS and text.content.count("\n"), parser.width)
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            ((whole, regular),) = in_threads(
                lambda path, _: parser.parse(text.content, (path, first - 1, start)),
                [file.absolute()],
                tick,
            )
        if whole is not None and regular:
            frames, number, start = [whole], first + len(whole), len(text.content)
    size = max(BLOCK_SIZE, _BLOCK_PER_COLUMN * parser.width)
    blocks = _blocks(text.content, start, size)
    parsed = in_threads(lambda block, _: (block, *parser.parse(block)), blocks, tick)
    with closing(parsed):
        for block, frame, regular in parsed:
            if not regular:
                rows = list(text.split(block, number))
                short += [r.number for r in rows if _is_short(r, heading.names, text.separator)]
                frame = frame_of(rows, parser.width) if frame is None else frame
            assert frame is not None
            frames.append(frame)
            number, start = number + len(frame), start + len(block)
            check_table_size(number - first, parser.width)
    if text.comments:
        heading.notes.append(f"Skipped as comments: {counted(text.comments, 'line')}.")
    if short:
        heading.notes.append(
            f"There are fewer cells than names in row{'s' * (len(short) > 1)} "
            f"{listing(map(str, short))}; the last columns were taken as missing there."
        )
    table = (pd.concat(frames) if frames[1:] else frames[0]).set_axis(pd.RangeIndex(first, number))
    return tidy(table, heading, request, parsed_with=parser.mark)


class _BlockParser:
    """What the first rows show of the separator, the decimal mark and the columns."""

    def __init__(self, text: DelimitedText, heading: Heading, chosen: str | None) -> None:
        self.width, self._separator = len(heading.names), text.separator
        top = text.content[:100_000]  # skipping spaces nearly doubles pandas' time
        self._padded = f"{text.separator} " in top or "\n " in top
        columns = [*zip_longest(*(row.cells[: self.width] for row in heading.body), fillvalue="")]
        marks = [*map(cells.proven_mark, columns)]
        proven: set[str] = set()
        for mark, column in zip(marks, columns, strict=True):
            if mark and mark not in proven and CellKind.TEXT not in map(kind_of, column):
                proven.add(mark)
        if not proven and text.separator == "," and chosen != COMMA:
            proven = {POINT}
        sure = len(proven) == 1 and chosen in (None, *proven) and text.separator not in proven
        self.mark = proven.pop() if sure else None
        self._whole = [
            i
            for i, c in enumerate(columns)
            if not marks[i] and any(str(cell).lstrip("-").isdigit() for cell in c)
        ]
        """Columns in which 1.308 may follow 986, so that its spelling must be kept."""
        worded = {i for i, c in enumerate(columns) if not any(map(cells.readings, c[:20]))}
        # Among words, NA may be a level. One list for all columns is faster.
        each = {i: _MARKERS + ["NA"] * (i not in worded) for i in range(self.width)}
        self._markers: Any = each if worded else [*_MARKERS, "NA"]

    def parse(
        self, block: str, file: tuple[Path, int, int] | None = None, as_text: Sequence[int] = ()
    ) -> tuple[pd.DataFrame | None, bool]:
        """The rows, if pandas can read them, and whether each surely has one cell for each name.

        `file` is a path that holds the block, with how many lines and characters to skip.
        """
        # A first row of zeros sets the width that pandas enforces, and keeps True a word.
        raw = "" if file else f"{self._separator.join('0' * self.width)}\n{block}"
        source, skipped, start = file or (io.BytesIO(raw.encode(errors="replace")), 0, 0)
        try:
            frame = pd.read_csv(
                source,
                skiprows=skipped,
                compression=None,
                sep=r"\s+" if self._separator == WHITESPACE else self._separator,
                decimal=self.mark
                or "\x01",  # which leaves numbers with a mark as text, to be judged
                header=None,
                na_values=self._markers,
                keep_default_na=False,
                skip_blank_lines=False,
                skipinitialspace=self._padded,
                dtype=dict.fromkeys(as_text, object) or None,
                low_memory=bool(file),  # which lets pandas use several threads
            ).iloc[0 if file else 1 :]
        except (pd.errors.ParserError, OverflowError):
            return None, False
        if frame.shape[1] != self.width:
            return None, False
        floats = (i for i in self._whole if frame[i].dtype.kind == "f")
        fractional = [i for i in floats if (np.modf(frame[i].to_numpy())[0] > 0).any()]
        if fractional:
            return self.parse(block, file, fractional)
        regular = (
            bool(file) or '"' not in block or block.count("\n") + (block[-1] != "\n") == len(frame)
        )
        if frame[self.width - 1].hasnans and self._separator == WHITESPACE:
            regular &= not file and len(block.split()) == frame.size
        elif frame[self.width - 1].hasnans:
            regular &= block.count(self._separator, start) == len(frame) * (self.width - 1)
        return frame, regular


def _blocks(content: str, start: int, size: int) -> Iterator[str]:
    """Whole lines, never cut inside quotes."""
    while start < len(content):
        stop, quotes = start, 0
        while stop == start or (quotes % 2 and stop < len(content)):
            end = content.find("\n", stop + (size if stop == start else 0)) + 1 or len(content)
            quotes += content.count('"', stop, end) if content.find('"', stop, end) >= 0 else 0
            stop = end
        yield content[start:stop]
        start = stop


def _is_short(row: RawRow, names: Sequence[str], separator: str) -> bool:
    """Whether a row of numbers lacks its last cells. One whose cells may be shifted is refused."""
    (number, line), width = row, len(names)
    for cell in line:
        if "\n" in str(cell) and _is_row(str(cell).split("\n")[1].split(separator), width):
            raise InputError(f"Row {number} opens a quote that is not closed in that row.")
    if len(line) == width or CellKind.NUMBER not in map(kind_of, line):
        return False
    count = f"Row {number} has {len(line)} cells for {width} names"
    if len(line) > width and any(line[max(i for i, name in enumerate(names) if name) + 1 :]):
        hints = {",": "a comma, such as 1,5 or 1,234,", WHITESPACE: "a space"}
        raise InputError(
            f"{count}. A cell that holds {hints.get(separator, separator)} needs quotes."
        )
    if len(line) < width and separator == WHITESPACE:
        raise InputError(f"{count}, and spaces do not show which is missing. Write NA for it.")
    return len(line) < width


def _is_row(line: Sequence[Cell], width: int) -> bool:
    return len(line) == width > 1 and CellKind.NUMBER in map(kind_of, line)


def _has_row_names(heading: Heading, separator: str, quoted: bool) -> bool:
    """R's write.table starts each row with its name, and leaves that cell out of the header."""
    rows = [row.cells for row in heading.body if len(row.cells) > 1]
    labels = {str(row[0]) for row in rows}
    longer = {len(row) for row in rows} == {len(heading.names) + 1} and any(row[-1] for row in rows)
    # Between commas, one more cell in each row is more likely a decimal comma.
    counting = separator != "," and all(map(str.isdecimal, labels))
    worded = all(kind_of(label) is CellKind.TEXT for label in labels)
    return longer and len(labels) == len(rows) and (quoted or worded or counting)
