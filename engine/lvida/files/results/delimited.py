"""Comma- and tab-separated text that R, pandas and spreadsheets read alike."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from lvida.progress import Progress, silent
from lvida.results.result import Result
from lvida.results.sheets import (
    FLAGS,
    STATUSES,
    Cell,
    Sheet,
    constants,
    labelled,
    pair_columns,
    pair_lines,
)
from lvida.results.table import Table

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
# Any of these may be the separator that a spreadsheet's locale expects.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]|^\s|\s$')
_FLAG_WORDS = "FALSE", "TRUE"
_WHOLE = {0.0: "0", 1.0: "1"}


@lru_cache(maxsize=1 << 15)
def text_field(text: str) -> str:
    """Text as one field. An apostrophe keeps a spreadsheet from running it as a formula."""
    if _FORMULA.match(text):
        text = f"'{text}"
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _numbers(values: list[float]) -> list[str]:
    """The shortest digits that read back as the same number; nothing for NaN."""
    whole = _WHOLE.get
    return [whole(value) or (repr(value) if value == value else "") for value in values]


def _field(cell: Cell, decimal: str) -> str:
    if isinstance(cell, str):
        return text_field(cell)
    if isinstance(cell, bool):
        return _FLAG_WORDS[cell]
    return "" if cell is None else _WHOLE.get(cell) or _numbers([cell])[0].replace(".", decimal)


def sheet_lines(sheet: Sheet, separator: str, decimal: str = ".") -> Iterator[str]:
    yield separator.join(map(text_field, sheet.header)) + "\n"
    for row in sheet.rows:
        yield separator.join([_field(cell, decimal) for cell in row]) + "\n"


def every_pair(result: Result, separator: str, progress: Progress = silent) -> Iterator[str]:
    """The lines of `pairs_sheet` for all requested pairs, without building their table."""
    same = constants(result)
    last = labelled(result, list(same), [list(same.values())])
    headings, end = (separator + line for line in sheet_lines(last, separator))

    def tails(table: Table) -> list[str]:
        columns = []
        for name, column in list(pair_columns(result, table).items())[2:]:
            words = _FLAG_WORDS if name in FLAGS else STATUSES if name == "status" else None
            cells = column.tolist()
            columns.append([words[cell] for cell in cells] if words else _numbers(cells))
        return [separator.join(row) + end for row in zip(*columns, strict=True)]

    def field(name: str) -> str:
        return text_field(name) + separator

    yield separator.join(pair_columns(result, result.table)) + headings
    yield from pair_lines(result, field, field, tails, progress)
