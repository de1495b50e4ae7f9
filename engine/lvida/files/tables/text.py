"""Delimited text as rows of cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice, takewhile

from lvida.data.cells import CellKind, RawRow, kind_of
from lvida.data.dataset import MAX_COLUMNS
from lvida.errors import InputError, LimitError

WHITESPACE = " "
_SEPARATORS = "\t;|,"
_GLANCE_ROWS = 60
_LONGEST_LINE = 200 * MAX_COLUMNS
_WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+)')
_QUOTED = re.compile(r'"(?<![^\t;|, \n]")[^"]*(?:""[^"]*)*"')
_COMMENT = re.compile(r"^(?:#(?! *[\t;|,])[ #]|#$|//|```).*", re.MULTILINE)
_STATED_SEPARATOR = re.compile(r'"?sep=([\t;|, ])"?[\t;|,]*\r?$', re.IGNORECASE | re.MULTILINE)


class DelimitedText:
    """A text with its separator. Comments are made blank, so that rows keep their numbers."""

    def __init__(self, content: str) -> None:
        if "\0" in content:
            raise InputError("This is not a table in a known format. Save it as CSV or Excel.")
        content = content.removeprefix("\ufeff").removesuffix("\x1a")
        # Windows line ends can stay in a large file, which saves a copy of it.
        if "\r" in content and (len(content) < 10**7 or "\r\n" not in content[: 10**7]):
            content = content.replace("\r\n", "\n").replace("\r", "\n")
        if stated := _STATED_SEPARATOR.match(content):
            content = content[stated.end() :]
        plain = (line for line in _lines(content) if line.strip() and not _COMMENT.match(line))
        glance = "".join(islice(plain, _GLANCE_ROWS))
        self.separator = stated[1] if stated else _find_separator(glance)
        self.content, self.comments = content, 0
        if any(
            start[0] in content and (content.startswith(start) or f"\n{start}" in content)
            for start in ("#", "//", "```")
        ):
            self._blank_comments([*self.split(glance)])

    def _blank_comments(self, plain: list[RawRow]) -> None:
        """The names, or a row with such a label, may only start like a comment."""
        rows = [row.cells for row in plain if CellKind.NUMBER in map(kind_of, row.cells)]
        width = len(rows[len(rows) // 2] if rows else plain[-1].cells if plain else ())
        labelled = 2 * sum(kind_of(row[0]) is CellKind.NUMBER for row in rows) <= len(rows)
        numbers_first = bool(rows) and rows[0] is plain[0].cells
        nameless = numbers_first and CellKind.TEXT not in map(kind_of, rows[0][1:])
        lead = takewhile(
            lambda line: not line.strip() or _COMMENT.match(line), _lines(self.content)
        )
        start = sum(map(len, lead))

        def judged(comment: re.Match[str]) -> str:
            bare = re.sub(r"^(?:#+|//)(?! of ) *", "", comment[0])
            line = next(self.split(bare), RawRow(0, ())).cells
            if len(line) == width and nameless and comment.end() + 1 == start:
                return bare  # NumPy and many instruments write the names as a comment
            is_row = len(line) == width and CellKind.NUMBER in map(kind_of, line[1:])
            if is_row and labelled and comment.start() > start:
                return comment[0]
            self.comments += 1
            return ""

        self.content = _COMMENT.sub(judged, self.content)

    def rows(self) -> Iterator[RawRow]:
        """Every row, empty ones included, with its cells trimmed."""
        return self.split(self.content)

    def split(self, part: str, first: int = 1) -> Iterator[RawRow]:
        return _split(_lines(part), self.separator, first)

    def offset(self, number: int) -> int:
        """Where a row starts. A quoted cell above it can span lines."""
        lengths: list[int] = []
        lines = (lengths.append(len(line)) or line for line in _lines(self.content))  # type: ignore[func-returns-value]
        for _ in islice(_split(lines, self.separator), number - 1):
            pass
        return sum(lengths)


def _lines(content: str) -> Iterator[str]:
    start = 0
    while start < len(content):
        stop = content.find("\n", start) + 1 or len(content)
        if stop - start > _LONGEST_LINE:
            raise LimitError(f"A line is longer than the limit of {_LONGEST_LINE:,} characters.")
        yield content[start:stop]
        start = stop


def _split(lines: Iterable[str], separator: str, first: int = 1) -> Iterator[RawRow]:
    if separator == WHITESPACE:
        for number, line in enumerate(lines, first):
            words = _WORD.findall(line.rstrip("\r\n"))
            yield RawRow(
                number, [(bare or quoted.replace('""', '"')).strip() for quoted, bare in words]
            )
        return
    number, reader = first - 1, csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for number, cells in enumerate(reader, first):
            yield RawRow(number, list(map(str.strip, cells)))
    except csv.Error as error:
        raise InputError(
            f"Row {number + 1} cannot be split into cells. Look for a quote that is never closed."
        ) from error


def _find_separator(glance: str) -> str:
    """The first separator that splits both a row of names and most other rows."""
    lines = list(_lines(_QUOTED.sub("text", glance)))
    for separator in _SEPARATORS:
        if 2 * sum(separator in line for line in lines) < max(1, len(lines) - 1):
            continue
        rows = (row for row in _split(lines, separator) if len(row.cells) > 1)
        header = next(filter(_could_be_names, rows), None)
        if header and not (separator == "\t" and _is_aligned(lines[header.number - 1 :])):
            return separator
    return WHITESPACE


def _could_be_names(row: RawRow) -> bool:
    if row.number == 1 or not row.cells[0]:
        return True
    if str(row.cells[0])[-1].isdigit() and str(row.cells[1])[:1].isdigit():
        return False  # a number was cut at its decimal comma
    return all(kind_of(cell) is not CellKind.NUMBER for cell in row.cells[:2])


def _is_aligned(lines: list[str]) -> bool:
    """Whether tabs only line the columns up, in runs or mixed with spaces."""
    tabs = {line.count("\t") for line in lines}
    return len(tabs) > 1 and len({len(line.split()) for line in lines}) == 1
