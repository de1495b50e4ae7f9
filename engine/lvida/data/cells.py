"""What one cell holds: nothing, a missing value, a number in some spelling, or text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from lvida.errors import AmbiguityError, InputError

Cell = str | float
"""Text as it was written, or a value that a spreadsheet or a frame already holds as a number."""


class RawRow(NamedTuple):
    number: int
    """As the user sees it in the file, counting from 1."""
    cells: Sequence[Cell]


class CellKind(Enum):
    EMPTY = auto()
    MISSING = auto()
    NUMBER = auto()
    TEXT = auto()


POINT, COMMA = ".", ","
DECIMAL_MARKS = {"point": POINT, "comma": COMMA}

_SHEET_ERRORS = "#N/A", "#NA", "#NV", "#NULL!", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?"
MISSING = ("", "*", ".", "?", "NA", "N/A", "n.a.", "NaN", "<NA>", "NULL", "\\N", *_SHEET_ERRORS)
"""Markers of a missing value, in any case. "None" is not one: it often means zero, or a level."""
_MISSING = frozenset(marker.lower() for marker in MISSING)
# Among text these can be a level, as in a column of + and -.
_MISSING_NUMBER = _MISSING | {"-", "--", "–", "—", "..", "-nan", "missing"}

_PLAIN_SIGNS = str.maketrans("−–－＋．，’\u00a0\u202f\u2009", "---+.,'   ")
CURRENCY = "$¢£¤¥฿\u20a0-\u20c0＄￡￥"
_ORNAMENT = re.compile(rf"[%{CURRENCY}]")


def _not_a_number(mark: str, group: str) -> re.Pattern[str]:
    """Finds a line that is not a number with this decimal mark."""
    fraction = rf"[{mark}]\d*"
    plain = rf"(?:\d++(?:{fraction})?|[{mark}]\d+)(?:[eE][+-]?\d+)?"
    grouped = rf"[1-9]\d{{0,2}}(?:[{group} ']\d{{3}})+(?:{fraction})?"
    indian = rf"|[1-9]\d?(?:,\d\d)+,\d{{3}}(?:{fraction})?" if mark == POINT else ""
    return re.compile(rf"^(?![+-]?(?:{plain}|{grouped}{indian})$).*", re.MULTILINE)


_NOT_A_NUMBER = {POINT: _not_a_number(POINT, COMMA), COMMA: _not_a_number(COMMA, POINT)}


def read_numbers(texts: Sequence[str], mark: str) -> list[float]:
    """The number that each trimmed text spells with this decimal mark, or else NaN."""
    # One pass over all the cells is several times faster than a match for each.
    lines = "\n".join(text.replace("\n", "?") for text in texts)
    if not lines.isascii():
        lines = lines.translate(_PLAIN_SIGNS)
    lines = _NOT_A_NUMBER[mark].sub("nan", lines)
    for group in " ", "'", COMMA if mark == POINT else POINT:
        lines = lines.replace(group, "")
    return list(map(float, lines.replace(COMMA, POINT).split("\n"))) if texts else []


def readings(cell: Cell) -> dict[str, float]:
    """The cell's value under each decimal mark that makes it a number."""
    if not isinstance(cell, str):
        return dict.fromkeys(_NOT_A_NUMBER, cell)
    found = {mark: read_numbers([cell.strip()], mark)[0] for mark in _NOT_A_NUMBER}
    return {mark: number for mark, number in found.items() if number == number}


def is_missing(text: str, among_numbers: bool = True) -> bool:
    return text.strip().lower() in (_MISSING_NUMBER if among_numbers else _MISSING)


def kind_of(cell: Cell) -> CellKind:
    if not isinstance(cell, str):
        return CellKind.NUMBER if cell == cell else CellKind.MISSING
    text = cell.strip()
    if not text:
        return CellKind.EMPTY
    if is_missing(text):
        return CellKind.MISSING
    if _ORNAMENT.search(text):
        text = _ORNAMENT.sub("", text).strip("() ")
    if text[:1].isalpha():
        return CellKind.TEXT
    numeric = not _NOT_A_NUMBER[POINT].match(text) and "\n" not in text
    return CellKind.NUMBER if numeric or readings(text) else CellKind.TEXT


def text_of(cell: object) -> str:
    """A cell as trimmed text, with the number 3 as "3"."""
    if isinstance(cell, float):
        return repr(float(cell)).removesuffix(".0")
    return str(cell).strip()


def proven_mark(cells: Iterable[Cell]) -> str | None:
    """The decimal mark of the first cell that is a number under only one."""
    for cell in cells:
        doubtful = isinstance(cell, str) and (POINT in cell or COMMA in cell)
        if doubtful and len(found := readings(cell)) == 1:
            return next(iter(found))
    return None


def is_ambiguous(cell: Cell) -> bool:
    return len(set(readings(cell).values())) > 1


def chosen_mark(decimal: str | None) -> str | None:
    """The mark that the `decimal` option names."""
    if decimal is None or decimal in DECIMAL_MARKS.values():
        return decimal
    if decimal not in DECIMAL_MARKS:
        raise InputError(f"The decimal mark is 'point' or 'comma', not {decimal!r}.")
    return DECIMAL_MARKS[decimal]


def decimal_question(place: str, cell: str) -> AmbiguityError:
    values = readings(cell)
    return AmbiguityError(
        f"{place} has {cell.strip()}, and nothing shows whether that mark is a decimal mark or "
        "separates thousands. With which decimal mark should the data be read?",
        "decimal",
        {
            name: f"{cell.strip()} is {text_of(values[mark])}"
            for name, mark in DECIMAL_MARKS.items()
        },
    )
