"""Delimited text as rows of cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from lvida.data.cells import Kind, Row, kind_of
from lvida.data.limits import MAX_COLUMNS
from lvida.errors import InputError, LimitError
from lvida.files.disk import decode

WHITESPACE = " "
BLOCK_SIZE = 4_000_000
_SEPARATORS = "\t;|,"
_GLANCE_ROWS = 60
_LONGEST_LINE = 200 * MAX_COLUMNS
_WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+)')
_QUOTED = re.compile(r'"(?<![^\t;|, \n]")[^"]*(?:""[^"]*)*"')
_COMMENT = re.compile(r"#(?! *[\t;|,])[ #]|#\r?$|//|```")
_STATED_SEPARATOR = re.compile(r'"?sep=([\t;|, ])"?[\t;|,]*\r?$', re.IGNORECASE | re.MULTILINE)


class Text:
    """A text with its separator. Comments are made blank, so that rows keep their numbers.

    It is walked in blocks of whole lines, since a copy of a large file costs as much as parsing it.
    """

    def __init__(self, source: str | Path, commented_header: int | None = None) -> None:
        self.source = source
        self.size = len(source) if isinstance(source, str) else source.stat().st_size
        self._comment_counts: dict[int, int] = {}
        top = _checked(next(self._source_blocks(), "")).removeprefix("\ufeff")
        if stated := _STATED_SEPARATOR.match(top):
            top = top[stated.end() :]
        if commented_header:
            *above, line = top.split("\n", commented_header - 1)
            top = "\n".join([*above, re.sub(r"^(?:#+|//)(?! of ) *", "", line, count=1)])
        self._commented_top = top
        self._top = self._without_comments(0, top, kept=commented_header)
        self.separator = stated[1] if stated else _find_separator(self._top)

    @property
    def comment_count(self) -> int:
        """In the blocks walked so far."""
        return sum(self._comment_counts.values())

    def is_padded(self) -> bool:
        """Whether spaces come before cells, as far as the first block shows."""
        spaced = self.separator != WHITESPACE and " " in self._top
        return spaced and (f"{self.separator} " in self._top or "\n " in self._top)

    def is_comment(self, number: int) -> bool:
        line = next(islice(_lines(self._commented_top), max(number - 1, 0), None), "")
        return number > 0 and bool(_COMMENT.match(line))

    def rows(self) -> Iterator[Row]:
        """Every row, empty ones included, with its cells trimmed."""
        return _split(chain.from_iterable(map(_lines, self.blocks())), self.separator)

    def split(self, block: str, number: int) -> Iterator[Row]:
        """The rows of a block that starts at row `number`."""
        return _split(_lines(block), self.separator, number)

    def blocks(self) -> Iterator[str]:
        yield self._top
        if self.size > BLOCK_SIZE:
            for index, block in enumerate(islice(self._source_blocks(), 1, None), 1):
                yield self._without_comments(index, _checked(block))

    def blocks_from(self, number: int) -> Iterator[str]:
        """The text from the start of a row on. A quoted cell above it can span lines."""
        offset = 0

        def counted() -> Iterator[str]:
            nonlocal offset
            for line in chain.from_iterable(map(_lines, self.blocks())):
                offset += len(line)
                yield line

        for _ in islice(_split(counted(), self.separator), number - 1):
            pass
        for block in self.blocks():
            if offset < len(block):
                yield block[offset:]
            offset = max(0, offset - len(block))

    def _source_blocks(self) -> Iterator[str]:
        if isinstance(self.source, str):
            yield from _lines(self.source, BLOCK_SIZE, longest=self.size)
            return
        with self.source.open("rb") as file:
            while block := file.read(BLOCK_SIZE):
                yield decode(block + file.readline())

    def _without_comments(self, index: int, block: str, kept: int | None = None) -> str:
        starts = [start for start in ("#", "//", "```") if start[0] in block]
        if not any(block.startswith(start) or f"\n{start}" in block for start in starts):
            return block
        lines = block.split("\n")
        found = [i for i, line in enumerate(lines) if _COMMENT.match(line) and i + 1 != kept]
        for position in found:
            lines[position] = ""
        self._comment_counts[index] = len(found)
        return "\n".join(lines)


def _checked(block: str) -> str:
    if "\0" in block:
        raise InputError(
            "This is not a table in a known format. Save it as CSV, Excel, SPSS or Stata."
        )
    # Windows line ends can stay, which saves time in a large file.
    if "\r" in block and (len(block) < BLOCK_SIZE or "\r\n" not in block):
        return block.replace("\r\n", "\n").replace("\r", "\n")
    return block


def _lines(content: str, shortest: int = 0, longest: int = _LONGEST_LINE) -> Iterator[str]:
    """One line at a time, or as many as make up `shortest` characters."""
    start = 0
    while start < len(content):
        stop = content.find("\n", start + shortest) + 1 or len(content)
        if stop - start > longest:
            raise LimitError(f"A line is longer than the limit of {longest:,} characters.")
        yield content[start:stop]
        start = stop


def _split(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[Row]:
    if separator == WHITESPACE:
        for number, line in enumerate(lines, first):
            words = _WORD.findall(line.rstrip("\r\n"))
            yield Row(
                number,
                [bare.strip() or quoted.replace('""', '"').strip() for quoted, bare in words],
            )
        return
    number = first - 1
    try:
        for number, cells in enumerate(
            csv.reader(lines, delimiter=separator, skipinitialspace=True), first
        ):
            yield Row(number, list(map(str.strip, cells)))
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} cannot be split into cells. Look for a quote that is never closed."
        ) from error


def _find_separator(content: str) -> str:
    """The first separator that splits both a row of names and most other rows."""
    glance = "".join(islice(filter(str.strip, _lines(content)), _GLANCE_ROWS))
    lines = list(_lines(_QUOTED.sub("text", glance)))
    for separator in _SEPARATORS:
        if 2 * sum(separator in line for line in lines) < max(1, len(lines) - 1):
            continue
        rows = (row for row in _split(lines, separator) if len(row.cells) > 1)
        header = next(filter(_could_be_names, rows), None)
        if header and not (separator == "\t" and _is_aligned(lines[header.number - 1 :])):
            return separator
    return WHITESPACE


def _could_be_names(row: Row) -> bool:
    if row.number == 1 or not row.cells[0]:
        return True
    if str(row.cells[0])[-1].isdigit() and str(row.cells[1])[:1].isdigit():
        return False  # a number was cut at its decimal comma
    return all(kind_of(cell) is not Kind.NUMBER for cell in row.cells[:2])


def _is_aligned(lines: list[str]) -> bool:
    """Whether tabs only line the columns up, in runs or mixed with spaces."""
    tabs = {line.count("\t") for line in lines}
    return len(tabs) > 1 and len({len(line.split()) for line in lines}) == 1
