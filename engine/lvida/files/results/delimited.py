"""Comma- and tab-separated text that R, pandas and spreadsheets read alike."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import chain

from lvida.progress import Progress, silent
from lvida.results.result import Result
from lvida.results.sheets import FLAGS, Cell, Sheet, constants, note_column, pair_columns, pair_grid
from lvida.results.table import Table
from lvida.results.uncertainty import RELEARNED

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


def _line(cells: Iterable[Cell], separator: str, decimal: str = ".") -> str:
    return separator.join([_field(cell, decimal) for cell in cells]) + "\n"


def sheet_lines(sheet: Sheet, separator: str, decimal: str = ".") -> Iterator[str]:
    return (_line(row, separator, decimal) for row in chain([sheet.header], sheet.rows))


def _pair_texts(
    result: Result, keys: Sequence[str], separator: str, end: str, table: Table
) -> list[str]:
    """Some fields of each pair, made a column at a time for speed."""
    columns = pair_columns(result, table)
    for key in keys:
        if key in FLAGS:
            columns[key] = [_FLAG_WORDS[flag] for flag in columns[key]]
        elif key != "status":
            columns[key] = _numbers(columns[key])
    fields = (columns[key] for key in keys)
    return [separator.join(row) + end for row in zip(*fields, strict=True)]


def every_pair(result: Result, separator: str, progress: Progress = silent) -> Iterator[str]:
    """The lines of `pairs_sheet` for all requested pairs, without building their table."""
    keys, same = list(pair_columns(result, result.table.take(slice(0)))), constants(result)
    end = _line([None, *same.values()], separator)
    texts = partial(_pair_texts, result, keys[2:], separator, end)
    labels = [text_field(name) + separator for name in result.outcomes]
    yield _line([*keys, *same], separator)
    for name, row in pair_grid(result, texts, progress, labels=labels):
        yield (text_field(name) + separator).join(["", *row])


def matrix_lines(result: Result, separator: str, progress: Progress = silent) -> Iterator[str]:
    """Several columns for each outcome, so that bounds stay numbers and keep their status."""
    interval = "ci_lower", "ci_upper", *["all_values"] * bool(result.table.proved.any())
    keys = "lower", "upper", "status", *interval * bool(result.intervals)
    keys += RELEARNED * bool(result.relearning)
    note = note_column(result)
    end = _line([None, *note.values()], separator)
    texts = partial(_pair_texts, result, keys, separator, "")
    headings = (f"{name} {key}" for name in result.outcomes for key in keys)
    yield _line(["treatment", *headings, *note], separator)
    for name, row in pair_grid(result, texts, progress, itself=[separator * (len(keys) - 1)]):
        yield separator.join([text_field(name), *row]) + end
