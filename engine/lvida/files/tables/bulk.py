"""The rows of delimited text, parsed by pandas and then checked for shifted cells."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from lvida.data import cells
from lvida.data.cells import Kind, Row
from lvida.data.limits import MAX_CELLS, check_table_size
from lvida.errors import InputError
from lvida.files.tables.text import WHITESPACE, Text
from lvida.progress import Progress
from lvida.threads import in_threads

_STAGE = "Reading the data"
_COUNTED_BYTES = 100_000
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
class Dialect:
    separator: str
    mark: str | None
    names: list[str]
    width: int
    """Rows may run on past the names, with empty cells."""
    padded: bool
    """Cells start with spaces. Skipping those nearly doubles pandas' time."""
    whole_numbers: list[int]
    """Columns that begin with nothing but whole numbers."""

    @property
    def named(self) -> int:
        """How many columns there are up to the last that has a name."""
        return max(index for index, name in enumerate(self.names) if name) + 1

    def read(self, source: Path | io.BytesIO, skipped: int = 0) -> pd.DataFrame:
        from_file = isinstance(source, Path)
        return pd.read_csv(
            source,
            sep=r"\s+" if self.separator == WHITESPACE else self.separator,
            decimal=self.mark or _NO_MARK,
            header=None,
            skiprows=skipped,
            na_values=_MARKERS,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=self.padded,
            # Saves converting them later; if text follows, the file is read again in blocks.
            dtype=dict.fromkeys(self.whole_numbers, np.float64) if from_file else None,
            compression=None,
            low_memory=from_file,  # which lets pandas use several threads
        )

    def parse(self, block: str) -> _Parsed | None:
        """One row for each of the block's, unless a row is too wide or a quote is left open."""
        # A first row of zeros sets the width that pandas enforces, and keeps True a word.
        raw = f"{self.separator.join('0' * self.width)}\n{block}".encode(errors="replace")
        if len(raw) * self.width > MAX_CELLS:
            check_table_size(raw.count(b"\n") - 1, self.width)
        try:
            frame = self.read(io.BytesIO(raw)).iloc[1:]
        except pd.errors.ParserError:
            return None
        return _Parsed(frame.iloc[:, : len(self.names)], self._suspects(frame, block, raw))

    def _suspects(self, frame: pd.DataFrame, block: str, raw: bytes) -> list[tuple[int, str]]:
        named = self.named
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
        return [
            (i, line) for i, line in lines if line.count(self.separator) != whole or '"' in line
        ]


def read_rows(
    text: Text, first: int, dialect: Dialect, progress: Progress
) -> tuple[pd.DataFrame, list[int]]:
    """The rows from number `first` on, indexed by number, and the numbers of the short ones."""
    width = len(dialect.names)
    short: list[int] = []
    frame = _read_regular(text, first, dialect, progress)
    if frame is None:
        if text.size > MAX_CELLS:
            _check_size(text.blocks_from(first), width, progress)
        frames, number, done = [], first, 0
        blocks = in_threads(
            lambda block, _: (block, dialect.parse(block)),
            _whole_rows(text.blocks_from(first), _BLOCK_PER_COLUMN * dialect.width),
            lambda: progress(_STAGE, 0.9 * min(1, done / text.size)),
        )
        with closing(blocks):
            for block, parsed in blocks:
                frame, suspects = parsed or _parse_again(text, block, number, dialect)
                for position, lines in suspects:
                    short += _check_lengths(text.split(lines, number + position), dialect)[1]
                frames.append(frame)
                number += len(frame)
                done += len(block)
                check_table_size(number - first, width)
        frame = pd.concat(frames, ignore_index=True)
    return frame.set_axis(pd.RangeIndex(first, first + len(frame))), short


def _read_regular(
    text: Text, first: int, dialect: Dialect, progress: Progress
) -> pd.DataFrame | None:
    """A large file in one call, which is twice as fast, if each line has all its separators."""
    if isinstance(text.source, str) or dialect.separator == WHITESPACE:
        return None
    lines, separators = _count(text.source, first, dialect.separator, progress)
    if not lines or separators != lines * (dialect.width - 1):
        return None
    check_table_size(lines, dialect.width)
    try:
        with warnings.catch_warnings(action="ignore", category=pd.errors.DtypeWarning):
            (frame,) = in_threads(
                lambda path, _: dialect.read(path, first - 1),
                [text.source.absolute()],
                lambda: progress(_STAGE, 0.5),
            )
    except ValueError:  # another encoding, an open quote, or text among whole numbers
        return None
    width = len(dialect.names)
    if frame.shape[1] != dialect.width or frame.iloc[:, width:].notna().any(axis=None):
        return None
    return frame.iloc[:lines, :width] if len(frame) >= lines else None


def _count(path: Path, first: int, separator: str, progress: Progress) -> tuple[int, int]:
    """The lines and separators from line `first` on; none if a comment or NUL is among them."""
    lines = separators = 0
    with path.open("rb") as file:
        for _ in range(first - 1):
            file.readline()
        while block := file.read(_COUNTED_BYTES) + file.readline():
            progress(_STAGE, 0)
            marked = (start for start in (b"#", b"//", b"```") if start[:1] in block)
            if b"\0" in block or any(b"\n" + start in b"\n" + block for start in marked):
                return 0, 0
            if not file.peek(1):
                block = block.rstrip(b"\r\n") + b"\n"
            codes = np.frombuffer(block, np.uint8)
            lines += int(np.count_nonzero(codes == ord("\n")))
            separators += int(np.count_nonzero(codes == ord(separator)))
    return lines, separators


def _check_size(blocks: Iterable[str], width: int, progress: Progress) -> None:
    """Counting lines is much quicker than parsing them."""
    rows = 0
    for block in blocks:
        progress(_STAGE, 0)
        rows += block.count("\n")
        check_table_size(rows, width)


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


def _parse_again(text: Text, block: str, number: int, dialect: Dialect) -> _Parsed:
    """Either a row is faulty, or it only ends in more separators than the rows above."""
    widest = _check_lengths(text.split(block, number), dialect)[0]
    if parsed := replace(dialect, width=widest, padded=True).parse(block):
        return parsed
    last = max(row.number for row in text.split(block, number))
    raise InputError(f"Row {last} opens a quote that is never closed.")


def _check_lengths(rows: Iterable[Row], dialect: Dialect) -> tuple[int, list[int]]:
    """Refuse rows whose cells cannot be given to columns. Return the widest and the short rows."""
    width, separator = len(dialect.names), dialect.separator
    named, widest, short = dialect.named, width, []
    for number, line in rows:
        widest = max(widest, len(line))
        _check_quotes(number, line, width, separator)
        kinds = {cells.kind_of(cell) for cell in line} if len(line) != width else set()
        if len(line) > width and any(line[named:]):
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
