"""Where the names and the data stand among the first rows of a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from lvida.data.cells import CellKind, RawRow, kind_of, text_of
from lvida.data.dataset import check_table_size
from lvida.errors import InputError
from lvida.phrases import excerpt

_COLUMNS_SEEN = 60
_MOST_UNIT_ROWS = 2


@dataclass(frozen=True)
class Heading:
    names: list[str]
    body: list[RawRow] = field(default_factory=list)
    """The first rows of data."""
    notes: list[str] = field(default_factory=list)
    skipped: list[RawRow] = field(default_factory=list)
    """The titles above the names, and the units below."""


def head_of(rows: Iterable[RawRow], header: int | None = None) -> list[RawRow]:
    """Enough rows that are not empty to show the layout, from row `header` on."""
    head: list[RawRow] = []
    for row in rows:
        check_table_size(1, len(row.cells))
        if row.number >= (header or 0) and any(cell != "" for cell in row.cells):
            head.append(row)
        if len(head) >= (20 if len(row.cells) > 100 else 200):
            break
    return head


def find_heading(rows: Iterable[RawRow], header: int | None = None) -> Heading:
    """The names are the fullest row of words above the first full row of numbers.

    What stands above them is a title, and words directly below them are units. `header` gives
    their row.
    """
    head = head_of(rows, header)
    if header is not None and header < 1:
        raise InputError(f"Rows count from 1, so the names cannot be in row {header}.")
    if header is not None and (not head or head[0].number != header):
        raise InputError(f"There are no names in row {header}: it is empty.")
    if not head:
        raise InputError("There is no table: it is empty.")
    width = min(_COLUMNS_SEEN, max(len(row.cells) for row in head))
    kinds = np.full((len(head), width), CellKind.EMPTY)
    for line, row in zip(kinds, head, strict=True):
        line[: len(row.cells)] = [*map(kind_of, row.cells[:_COLUMNS_SEEN])]
    filled = kinds != CellKind.EMPTY
    is_number, is_text = kinds == CellKind.NUMBER, kinds == CellKind.TEXT
    # The lower half of the full rows shows which columns are in use, and which hold numbers.
    fills, lengths = filled.sum(axis=1), np.array([len(row.cells) for row in head])
    prose = is_text[:, 0] & (lengths > np.median(lengths) + 1)
    voters = np.flatnonzero((2 * fills > np.sort(fills)[3 * len(head) // 4]) & ~prose)
    voters = voters[len(voters) // 2 :]
    used = filled[voters].any(axis=0)
    numeric = is_number[voters].sum(axis=0) >= np.maximum(1, is_text[voters].sum(axis=0))
    numbers, words = is_number[:, numeric].sum(axis=1), is_text[:, numeric].sum(axis=1)
    full = 2 * filled[:, used].sum(axis=1) > used.sum()
    is_data, is_wording = numbers > words, (words > 0) & (numbers == 0)

    # Details such as "Rows: 120" are parted from the table by an empty row.
    start = 0
    for i in range(1, min(30, len(head))):
        if fills[i - 1] > 2 or not is_text[i - 1, filled[i - 1].argmax()]:
            break
        if head[i].number > head[i - 1].number + 1 and full[i] and is_wording[i]:
            start = i
    first = next((i for i in range(start, len(head)) if is_data[i] and full[i]), len(head))

    def merit(i: int) -> tuple[float, bool]:
        count = len({*head[i].cells[:_COLUMNS_SEEN]} - {""})
        # Where spaces separate, the words of a title are cells too, often more than the data have.
        fit = min(count, used.sum()) - 1.5 * (count > max(lengths[first:], default=count))
        return fit, i + 1 == len(head) or head[i + 1].number == head[i].number + 1

    above = [i for i in range(start, first) if not is_data[i]]
    index = max(
        above if numeric.any() else [i for i in above if full[i]][:1], key=merit, default=None
    )
    unnamed = (index is None or not full[index]) and first < len(head)
    if header:
        index = 0
    elif unnamed and _are_names(head[first], head[first + 1 :]):
        index = first
    elif index is None or not (full[index] or merit(index)[0] > 1 or used.sum() <= 2):
        raise InputError(
            f"Row {head[min(first, len(head) - 1)].number} holds data, and no row above it names "
            "the columns. Variables are matched by name, so add a row of names. If these are the "
            "names, give that row as the header (--header)."
        )
    names, notes, end = head[index], [], index + 1
    if index:
        notes.append(f"The names are in row {names.number}; what is above was skipped.")
    if not header and names.cells[0] != "" and is_data[index]:
        notes.append(f"The numbers in row {names.number} were taken as names.")
    for row in head[end : end + _MOST_UNIT_ROWS]:
        # A label that later rows have too marks a row of data, with slips in its numbers.
        labels = np.flatnonzero(is_text[end] & ~numeric).tolist()
        if any(row.cells[c] in later.cells[c : c + 1] for c in labels for later in head[end + 1 :]):
            break
        if is_wording[end] and not _is_rule(row):
            notes.append(f"Row {row.number} ({shown(row)}) was skipped as units or descriptions.")
        elif not _is_rule(row):
            break
        end += 1
    if end == len(head):
        raise InputError(f"There are no rows of data below the names in row {names.number}.")
    return Heading(
        [*map(text_of, names.cells)], head[end:], notes, head[:index] + head[index + 1 : end]
    )


def _are_names(row: RawRow, below: Sequence[RawRow]) -> bool:
    """Whether numbers are names, as years or the 0, 1, 2 of an array are."""
    numbered = [i for i, cell in enumerate(row.cells) if kind_of(cell) is CellKind.NUMBER]
    values = [text_of(row.cells[column]) for column in numbered]
    if not all(value.isdecimal() and len(value) < 10 for value in values):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(values)}
    data = [text_of(r.cells[i]) for r in below[:20] for i in numbered if i < len(r.cells)]
    fractions = 2 * sum("." in text or "," in text for text in data) > len(data)
    regular = len(steps) == 1 and min(steps) > 0 and len(values) > 2
    row_names = row.cells[0] == "" and all(other.cells[0] != "" for other in below)
    return len(set(values)) == len(values) and (fractions or regular or row_names)


def _is_rule(row: RawRow) -> bool:
    """A line such as |---|---| under the names."""
    return "---" in (line := " ".join(map(str, row.cells))) and not line.strip("-=:+ ")


def shown(row: RawRow) -> str:
    return excerpt(", ".join(text_of(cell) for cell in row.cells[:30] if cell != ""), 30)
