"""The numbers in one column of a table, however they are spelled."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from lvida.arrays import Floats, Indices
from lvida.data import cells
from lvida.data.cells import COMMA, POINT, Cell, CellKind
from lvida.data.doubts import text_question
from lvida.data.types import MAX_LEVELS
from lvida.errors import InputError
from lvida.phrases import excerpt, listing

_GLANCE = 200
_SIGN = rf"[A-Z]{{0,2}}[%{cells.CURRENCY}]"
_UNIT = re.compile(rf"{_SIGN}|(?<=\d\s)[^\W\d]{{1,4}}\.?$|^(?:[A-Z]{{3}}|Rs\.?)(?=\s.*\d[.,]\d)")


@dataclass(frozen=True, eq=False)
class ParsedColumn:
    """A column of numbers, of which some cells may be text."""

    values: dict[str, Floats]
    """Under each decimal mark that could be meant, with NaN for text."""
    is_text: NDArray[np.bool_]
    doubt: tuple[str, str] | None = None
    """The place and text of a cell whose value depends on the mark."""
    unlikely: str | None = None
    """A mark that would put such cells on another scale than the rest, as 1.308 is beside 986."""
    unit: str = ""
    """What the numbers carry, such as a percent or currency sign."""


class Numbers(NamedTuple):
    values: Floats
    """NaN where a value is missing."""
    levels: tuple[str, ...] = ()
    """If the column is text, its levels, which the values number from 0."""
    ordered: bool = False


def holds_numbers(column: pd.Series[Any]) -> bool:
    return column.dtype.kind in "fiu"


def rough_numbers(column: pd.Series[Any]) -> Floats | None:
    """The column with NaN for any text, unless it is a column of text."""
    if holds_numbers(column):
        return column.to_numpy(np.float64, na_value=np.nan)
    reading = read_column(column)
    return next(iter(reading.values.values())) if reading else None


def column_numbers(
    column: pd.Series[Any],
    missing: Collection[str] = (),
    variable: str | None = None,
    groups: bool = False,
) -> Numbers:
    """The column as estimation sees it, or an error that names the cell at fault.

    Text among numbers is a slip, unless the column is known to hold `groups`, such as 1, 2 and 3+.
    """
    if holds_numbers(column):
        values = column.to_numpy(np.float64, na_value=np.nan)
    else:
        if missing:
            declared = {code.casefold() for code in missing}
            column = column.mask(
                column.map(lambda c: cells.text_of(c).casefold() in declared).astype(bool)
            )
        if not (reading := read_column(column)) or (groups and reading.is_text.any()):
            return _coded(column, groups)
        if reading.doubt:
            raise cells.decimal_question(*reading.doubt)
        if reading.is_text.any():
            texts = column[reading.is_text].map(cells.text_of)
            first = f"{_place(texts, 0)} has {excerpt(texts.iloc[0])!r}"
            raise text_question(first, variable or str(column.name), texts.tolist())
        values = next(iter(reading.values.values()))
    if missing:
        values = np.where(np.isin(values, code_values(missing)), np.nan, values)
    if (infinite := np.isinf(values)).any():
        raise InputError(
            f"{_place(column, int(infinite.argmax()))} has an infinite value. "
            "Correct it, or make it blank."
        )
    return Numbers(values)


def code_values(codes: Collection[str]) -> list[float]:
    """Those of some codes that are numbers."""
    return [next(iter(found.values())) for found in map(cells.readings, codes) if found]


def read_column(column: pd.Series[Any]) -> ParsedColumn | None:
    """Read a column of text or of mixed cells as numbers, if most of them are."""
    if column.dtype.kind in "bmMc" or _has_own_order(column):
        return None
    glance = column.iloc[:: len(column) // _GLANCE + 1]
    if len(glance) < len(column) and glance.notna().any() and not read_column(glance):
        return None
    codes, levels = _levels(column)
    written = [i for i, c in enumerate(levels) if isinstance(c, str) and not cells.is_missing(c)]
    known = np.array([*(np.nan if isinstance(c, str) else c for c in levels), np.nan])
    texts, unit = _plain([str(levels[i]).strip() for i in written], np.isnan(known).all())
    found = {mark: known.copy() for mark in (POINT, COMMA)}
    for mark, values in found.items():
        values[written] = cells.read_numbers(texts, mark)
    rows = np.bincount(codes % len(known), minlength=len(known))
    counts = {mark: rows[values == values].sum() for mark, values in found.items()}
    best, other = sorted(found, key=lambda mark: -counts[mark])
    mixed = np.isnan(found[best]) & ~np.isnan(found[other])
    found[best][mixed] = found[other][mixed]
    is_text = np.zeros(len(known), bool)
    is_text[written] = np.isnan(found[best][written])
    # Many different numbers are measurements even if most cells say "<0.05".
    if rows[is_text].sum() > counts[best] and is_text.sum() * 2 >= np.isfinite(found[best]).sum():
        return None
    differs = (found[best] != found[other]) & ~np.isnan(found[other])
    unlikely = None
    if differs.any() and (rest := np.abs(found[best][~differs & np.isfinite(found[best])])).any():
        distance = {
            m: abs(np.log(np.median(abs(v[differs])) / rest.max())) for m, v in found.items()
        }
        unlikely = max(distance, key=distance.__getitem__)
    first = texts[written.index(int(differs.argmax()))] if differs.any() else ""
    # Among 0.5 and 2.25, the cell 1,234 may have the wrong decimal mark, not thousands.
    stray = mixed.any() or (unlikely == best and best not in first)
    if counts[best] > counts[other] and not stray:
        return ParsedColumn({best: found[best][codes]}, is_text[codes], unit=unit)
    found[other] = np.where(differs, found[other], found[best])
    doubt = (_place(column, int(differs[codes].argmax())), first) if first else None
    return ParsedColumn(
        {m: v[codes] for m, v in found.items()}, is_text[codes], doubt, unlikely, unit
    )


def _has_own_order(column: pd.Series[Any]) -> bool:
    """Whether this is an ordered categorical whose levels are anything but rising numbers."""
    if not (isinstance(column.dtype, pd.CategoricalDtype) and column.dtype.ordered):
        return False
    numbers = cells.read_numbers([*map(cells.text_of, column.cat.categories)], POINT)
    return not (np.diff(numbers) > 0).all()


def _levels(column: pd.Series[Any]) -> tuple[Indices, list[Cell]]:
    """The distinct cells in order of appearance, and each row's index in them: -1 for none."""
    try:
        codes, levels = pd.factorize(column.to_numpy(object))
    except TypeError as error:
        raise InputError(f"{_title(column)} holds lists or other objects, not numbers.") from error
    return codes, [level if type(level) in (str, float) else _cell(level) for level in levels]


def _cell(value: object) -> Cell:
    if isinstance(value, Real | Decimal) and not isinstance(value, bool):
        return float(str(value) if isinstance(value, int) else value)
    return str(value)


def _plain(texts: list[str], may_have_unit: bool) -> tuple[list[str], str]:
    """Without the unit that most of them carry, and with a minus for an accountant's brackets."""
    glance = texts[:_GLANCE] if may_have_unit else []
    units = Counter(found[0] for text in glance if (found := _UNIT.search(text)))
    unit = next((unit for unit, count in units.items() if 2 * count > len(glance)), "")
    if unit:  # a number without it may be on another scale, as 0.12 is among percentages
        edge = re.compile(rf"^([-−+(]?)\s*{re.escape(unit)}\s*|\s*{re.escape(unit)}(\)?)$")
        texts = [edge.sub(r"\1\2", text) if unit in text else "?" for text in texts]
    if unit or not all(text.startswith("(") for text in texts):
        texts = [f"-{t[1:-1].strip()}" if t[:1] + t[-1:] == "()" else t for t in texts]
    return texts, unit


def missing_levels(levels: Collection[str]) -> set[str]:
    """The markers among a column's texts. NA is a level beside one other, or beside EU and AS."""
    markers = {level for level in levels if cells.is_missing(level, among_numbers=False)}
    others = {level.strip() for level in levels if level not in markers}
    if len(others) == 1 or (others and all(re.fullmatch("[A-Z]{2}", level) for level in others)):
        return {marker for marker in markers if marker.strip() != "NA"}
    return markers


def _coded(column: pd.Series[Any], groups: bool) -> Numbers:
    """Number the levels of text: in the order of a categorical, else of the alphabet."""
    codes, levels = _levels(column)
    texts = [*map(cells.text_of, levels)]
    markers = missing_levels(texts)
    keys = [None if text in markers else text.casefold() for text in texts]
    spelling = {key: text for key, text in zip(keys[::-1], texts[::-1], strict=True) if key}
    rows: Counter[str] = Counter()
    for key, count in zip(keys, np.bincount(codes[codes >= 0]).tolist(), strict=True):
        if key:
            rows[key] += count
    ranked = [key for key, _ in rows.most_common()]
    numbers = [key for key in ranked if cells.kind_of(key) is CellKind.NUMBER]
    ordered = _has_own_order(column)
    if len(ranked) > MAX_LEVELS or (numbers and len(ranked) == 2 and not (groups or ordered)):
        odd = (numbers or ranked[2:])[0]
        raise InputError(
            f"{_place(column, int((codes == keys.index(odd)).argmax()))} has "
            f"{excerpt(spelling[odd])!r}, one of {len(ranked):,} levels of text "
            f"({listing(map(spelling.__getitem__, ranked), 4)}). A category has at most "
            f"{MAX_LEVELS} levels: recode the column, declare a level missing (--missing), or "
            "leave the column out."
        )
    if len(ranked) == 1:
        raise InputError(
            f"{_title(column)} is constant: its only value is {listing(spelling.values())}. "
            "A variable that never varies has no effects; leave it out."
        )
    order = sorted(spelling)
    if isinstance(column.dtype, pd.CategoricalDtype):
        order.sort(key=[cells.text_of(c).casefold() for c in column.cat.categories].index)
    values = np.array([*(order.index(key) if key else np.nan for key in keys), np.nan])
    return Numbers(values[codes], tuple(map(spelling.__getitem__, order)), ordered)


def _title(column: pd.Series[Any]) -> str:
    return f"Column {excerpt(str(column.name))}"


def _place(column: pd.Series[Any], position: int) -> str:
    return f"{_title(column)}, row {excerpt(str(column.index[position]))},"
