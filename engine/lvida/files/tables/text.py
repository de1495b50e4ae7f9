"""Delimited text as rows of cells."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from lvida.data.cells import Kind, Row, kind_of
from lvida.data.limits import MAX_COLUMNS
from lvida.errors import InputError, LimitError

WHITESPACE = " "
_SEPARATORS = "\t;|,"
_GLANCE_ROWS = 60
_LONGEST_LINE = 200 * MAX_COLUMNS
_WORD = re.compile(r'"((?:[^"]|"")*)"(?![^ \t])|([^ \t]+)')
_QUOTED = re.compile(r'"(?<![^\t;|, \n]")[^"]*(?:""[^"]*)*"')
_COMMENT = re.compile(r"^(?:#[ #\t]|#$|//|```).*", re.MULTILINE)
_STATED_SEPARATOR = re.compile(r'"?sep=([\t;|, ])"?[\t;|,]*$', re.IGNORECASE | re.MULTILINE)


class Text:
    """A text with its separator. Comments are made blank, so that rows keep their numbers."""

    def __init__(self, content: str, commented_header: int | None = None) -> None:
        if "\0" in content:
            raise InputError(
                "This is not a table in a known format. Save it as CSV, Excel, SPSS or Stata."
            )
        self.original = content = content.removeprefix("\ufeff")
        # A Windows line end can stay, which saves a copy of a large file.
        if "\r" in content and (len(content) < 10**7 or "\r\n" not in content[:_LONGEST_LINE]):
            content = content.replace("\r\n", "\n").replace("\r", "\n")
        if stated := _STATED_SEPARATOR.match(content):
            content = content[stated.end() :]
        if commented_header:
            *above, line = content.split("\n", commented_header - 1)
            content = "\n".join([*above, re.sub(r"^(?:#+|//)(?! of ) *", "", line, count=1)])
        self.comments: list[int] = []
        """The numbers of the rows that were comments."""
        self.content = self._without_comments(content, commented_header)
        self.separator = stated[1] if stated else _find_separator(self.content)

    def rows(self) -> Iterator[Row]:
        """Every row, empty ones included, with its cells trimmed."""
        return _split(_lines(self.content), self.separator)

    def offset_of(self, number: int) -> int:
        """Where a row starts in the content. A quoted cell can span lines."""
        offset = 0

        def counted() -> Iterator[str]:
            nonlocal offset
            for line in _lines(self.content):
                offset += len(line)
                yield line

        for _ in islice(_split(counted(), self.separator), number - 1):
            pass
        return offset

    def split(self, line: str) -> list[str]:
        return [str(cell) for row in _split([line], self.separator) for cell in row.cells]

    def _without_comments(self, content: str, kept: int | None) -> str:
        starts = [start for start in ("#", "//", "```") if start[0] in content]
        if not any(content.startswith(start) or f"\n{start}" in content for start in starts):
            return content
        number, counted = 1, 0

        def blank(comment: re.Match[str]) -> str:
            nonlocal number, counted
            number += content.count("\n", counted, comment.start())
            counted = comment.start()
            if number == kept:
                return comment[0]
            self.comments.append(number)
            return ""

        return _COMMENT.sub(blank, content)


def _lines(content: str) -> Iterator[str]:
    start = 0
    while start < len(content):
        stop = content.find("\n", start) + 1 or len(content)
        if stop - start > _LONGEST_LINE:
            raise LimitError(f"A line is longer than the limit of {_LONGEST_LINE:,} characters.")
        yield content[start:stop]
        start = stop


def _split(lines: Iterable[str], separator: str) -> Iterator[Row]:
    if separator == WHITESPACE:
        for number, line in enumerate(lines, 1):
            words = _WORD.findall(line.rstrip("\r\n"))
            yield Row(number, [bare or quoted.replace('""', '"') for quoted, bare in words])
        return
    number = 0
    try:
        for number, cells in enumerate(
            csv.reader(lines, delimiter=separator, skipinitialspace=True), 1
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
