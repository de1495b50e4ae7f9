"""The numbers in one column of a table, however they are spelled."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvida.arrays import Floats
from lvida.data import cells
from lvida.data.cells import COMMA, POINT, Kind
from lvida.errors import InputError
from lvida.phrases import excerpt, listing

_UNIT = re.compile(r"[%$€£¥]")
_GLANCE = 20


@dataclass(frozen=True, eq=False)
class Reading:
    """A column in which every cell is a number or missing."""

    values: dict[str, Floats]
    """For each decimal mark that fits."""
    doubt: tuple[int, str] | None = None
    """The position and text of a cell whose value depends on the mark."""
    stray: bool = False
    """That cell is so far from the rest that it may be a slip, which only the user can tell."""
    unit: str = ""
    """A percent or currency sign that every cell carries."""


class Numbers(NamedTuple):
    values: Floats
    """NaN where a value is missing."""
    coding: tuple[str, str] | None = None
    """The levels coded 0 and 1, if the column is text."""


def holds_numbers(column: pd.Series[Any]) -> bool:
    return column.dtype.kind in "fiu"


def column_numbers(column: pd.Series[Any]) -> Numbers:
    """The column as estimation sees it, or an error that names the cell at fault."""
    if holds_numbers(column):
        numbers = Numbers(column.to_numpy(np.float64, na_value=np.nan))
    elif reading := read_column(column):
        if reading.doubt:
            raise doubt_about(column, reading.doubt)
        numbers = Numbers(next(iter(reading.values.values())))
    else:
        numbers = _coded(column)
    if (infinite := np.isinf(numbers.values)).any():
        raise InputError(
            f"{_place(column, int(infinite.argmax()))} has an infinite value. "
            "Correct it, or make it blank to drop the row."
        )
    return numbers


def doubt_about(column: pd.Series[Any], doubt: tuple[int, str]) -> InputError:
    return cells.decimal_question(_place(column, doubt[0]), doubt[1])


def row_name(column: pd.Series[Any] | pd.DataFrame, position: int) -> str:
    return f"row {excerpt(str(column.index[position]))}"


def read_column(column: pd.Series[Any]) -> Reading | None:
    """Read a column of text or of mixed cells as numbers, unless some cell is not one."""
    glance = [_UNIT.sub("", cell) for cell in column.iloc[:_GLANCE] if isinstance(cell, str)]
    if column.dtype.kind in "bmMc" or Kind.TEXT in map(cells.kind_of, glance):
        return None
    codes, levels = _levels(column)
    known = np.array([*(np.nan if isinstance(c, str) else c for c in levels), np.nan])
    written = [i for i, c in enumerate(levels) if isinstance(c, str) and not cells.is_missing(c)]
    texts, unit = _without_unit([str(levels[i]).strip() for i in written])
    if unit and not np.isnan(known).all():
        return None
    found = {}
    for mark in POINT, COMMA:
        if (numbers := cells.read_numbers(texts, mark)) is not None:
            found[mark] = np.array(numbers)
    if not found:
        return None
    stray = len(found) == 1 and _add_stray_reading(found, texts)
    doubt = None
    if len(found) == 2 and (differs := found[POINT] != found[COMMA]).any():
        first = int(differs.argmax())
        doubt = int((codes == written[first]).argmax()), texts[first]
    values = {}
    for mark, read in found.items():
        known[written] = read
        values[mark] = known[codes]
    return Reading(values, doubt, stray, unit)


def _levels(column: pd.Series[Any]) -> tuple[NDArray[np.intp], list[cells.Cell]]:
    """The distinct cells in order of appearance, and each row's index in them: -1 for none."""
    try:
        codes, levels = pd.factorize(column.to_numpy(object))
    except TypeError as error:
        raise InputError(f"{_title(column)} holds lists or other objects, not numbers.") from error
    return codes, [level if type(level) in (str, float) else _cell(level) for level in levels]


def _cell(value: object) -> cells.Cell:
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return float(str(value) if isinstance(value, int) else value)
    return str(value)


def _without_unit(texts: list[str]) -> tuple[list[str], str]:
    found = _UNIT.search(texts[0]) if texts else None
    if found and all(text.count(found[0]) == 1 for text in texts):
        edge = re.compile(rf"^([+-]?)[{found[0]}]\s*|\s*[{found[0]}]$")
        return [edge.sub(r"\1", text) for text in texts], found[0]
    return texts, ""


def _add_stray_reading(found: dict[str, Floats], texts: list[str]) -> bool:
    """Among 0.5 and 2.25, the cell 1,234 may have the wrong decimal mark, not thousands."""
    ((mark, numbers),) = found.items()
    other = COMMA if mark == POINT else POINT
    grouped = [index for index, text in enumerate(texts) if other in text]
    if not 0 < len(grouped) < len(texts) or np.abs(np.delete(numbers, grouped)).max() >= 100:
        return False
    slips = cells.read_numbers([texts[index] for index in grouped], other)
    if slips is not None:
        found[other] = numbers.copy()
        found[other][grouped] = slips
    return slips is not None


def _coded(column: pd.Series[Any]) -> Numbers:
    """Code two levels of text as 0 and 1: in the order of a categorical, else of the alphabet."""
    codes, levels = _levels(column)
    texts = [cells.text_of(level) for level in levels]
    keys = [None if cells.is_missing(t, among_numbers=False) else t.casefold() for t in texts]
    spelling = {key: text for key, text in zip(keys[::-1], texts[::-1], strict=True) if key}
    if len(spelling) > 2 or any(cells.kind_of(key) is Kind.NUMBER for key in spelling):
        raise _misfit(column, codes, levels)
    if len(spelling) == 1:
        raise InputError(
            f"{_title(column)} is constant: its only value is {listing(spelling.values())}. "
            "A variable that never varies has no effects; leave it out."
        )
    order = sorted(spelling)
    if isinstance(column.dtype, pd.CategoricalDtype):
        order.sort(key=[cells.text_of(c).casefold() for c in column.cat.categories].index)
    values = np.array([*(order.index(key) if key else np.nan for key in keys), np.nan])
    return Numbers(values[codes], (spelling[order[0]], spelling[order[1]]) if order else None)


def _misfit(
    column: pd.Series[Any], codes: NDArray[np.intp], levels: list[cells.Cell]
) -> InputError:
    """Why a column is neither numbers nor two levels of text."""
    kinds = [cells.kind_of(level) for level in levels]
    rows = np.bincount(codes[codes >= 0])
    counts = {k: rows[[found is k for found in kinds]].sum() for k in (Kind.NUMBER, Kind.TEXT)}

    def first(level: int) -> str:
        place = _place(column, int((codes == level).argmax()))
        return f"{place} has {excerpt(cells.text_of(levels[level]))!r}"

    if counts[Kind.TEXT] > counts[Kind.NUMBER]:
        present = [i for i, kind in enumerate(kinds) if kind is not Kind.EMPTY]
        present = [i for i in present if not cells.is_missing(str(levels[i]), among_numbers=False)]
        present.sort(key=lambda level: -rows[level])
        spelled = {cells.text_of(levels[level]).casefold(): level for level in present[::-1]}
        ranked = sorted(spelled.values(), key=lambda level: (-rows[level], level))
        if len(ranked) > 2:
            return InputError(
                f"{first(ranked[2])}, one of {len(ranked):,} levels of text "
                f"({listing((cells.text_of(levels[level]) for level in ranked), 4)}). Only text "
                "with two levels can be coded 0 and 1: recode the column, or leave it out."
            )
        return InputError(f"{first(kinds.index(Kind.NUMBER))} in a column of text. Correct it.")
    if counts[Kind.TEXT]:
        others = f" ({counts[Kind.TEXT]:,} rows have text)" * int(counts[Kind.TEXT] > 1)
        return InputError(
            f"{first(kinds.index(Kind.TEXT))}, which is text in a column of numbers{others}. "
            "Correct it, or make it blank to drop the row."
        )
    marks = [cells.proven_mark([level]) for level in levels]
    rarest = Counter(filter(None, marks)).most_common()[-1:]
    return InputError(
        f"{first(marks.index(rarest[0][0]) if rarest else 0)}, but other rows use another "
        "decimal mark. Use the same one in the whole column."
    )


def _title(column: pd.Series[Any]) -> str:
    return f"Column {excerpt(str(column.name))}"


def _place(column: pd.Series[Any], position: int) -> str:
    return f"{_title(column)}, {row_name(column, position)},"
