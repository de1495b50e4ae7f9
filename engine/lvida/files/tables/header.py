"""Where the names and the data stand among the first rows of a table."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from lvida.data.cells import Kind, Row, kind_of, text_of
from lvida.data.limits import check_table_size
from lvida.errors import InputError
from lvida.phrases import excerpt

_HEAD_ROWS = 200
_FEWEST_HEAD_ROWS = 20
_HEAD_CELLS = 20_000
_COLUMNS_SEEN = 60
_MOST_DETAIL_ROWS = 30
_MOST_UNIT_ROWS = 2


class NoHeaderError(InputError):
    """The first row of the table holds data."""


@dataclass(frozen=True)
class Heading:
    names: list[str]
    number: int
    """Of the row of names."""
    body: list[Row]
    """The first rows of data."""
    notes: tuple[str, ...]


def head_of(rows: Iterable[Row], header: int | None = None) -> list[Row]:
    """Enough rows that are not empty to show the layout, from row `header` on."""
    head, cells = [], 0
    for row in rows:
        check_table_size(1, len(row.cells))
        if row.number >= (header or 0) and any(cell != "" for cell in row.cells):
            head.append(row)
            cells += len(row.cells)
        if len(head) >= (_FEWEST_HEAD_ROWS if cells > _HEAD_CELLS else _HEAD_ROWS):
            break
    return head


def find_heading(head: list[Row], header: int | None = None) -> Heading:
    """Tell the names from titles above them and units below. `header` gives their row."""
    if header is not None and header < 1:
        raise InputError(f"Rows count from 1, so the names cannot be in row {header}.")
    if header is not None and (not head or head[0].number != header):
        raise InputError(f"There are no names in row {header}: it is empty.")
    if not head:
        raise InputError("There is no table: it is empty.")
    table = _Kinds(head)
    index = 0 if header else _names_row(head, table)
    units: list[Row] = []
    for row, kinds in zip(head[index + 1 :], table.rows[index + 1 :], strict=True):
        if len(units) == _MOST_UNIT_ROWS or not (table.is_wording(kinds) or _is_rule(row)):
            break
        if _repeats_a_level(row, table, head[index + 2 + len(units) :]):
            break
        units.append(row)
    body = head[index + 1 + len(units) :]
    if not body:
        raise InputError(f"There are no rows of data below the names in row {head[index].number}.")
    notes = [
        f"Row {row.number} ({_shown(row)}) was skipped as units or descriptions."
        for row in units
        if not _is_rule(row)
    ]
    if not header and head[index].cells[0] != "" and table.is_data(table.rows[index]):
        notes.insert(0, f"The numbers in row {head[index].number} were taken as names.")
    if index:
        notes.insert(0, f"The names are in row {head[index].number}; what is above was skipped.")
    return Heading([*map(text_of, head[index].cells)], head[index].number, body, tuple(notes))


class _Kinds:
    """The kind of each cell, and which columns hold numbers further down."""

    def __init__(self, head: list[Row]) -> None:
        width = min(_COLUMNS_SEEN, max(len(row.cells) for row in head))
        self.rows = [
            [*map(kind_of, row.cells[:width]), *[Kind.EMPTY] * (width - len(row.cells))]
            for row in head
        ]
        # Titles and footnotes do not vote: they fill few cells, or run on in words.
        fills = [width - row.count(Kind.EMPTY) for row in self.rows]
        usual = sorted(fills)[3 * len(fills) // 4]
        length = sorted(len(row.cells) for row in head)[len(head) // 2]
        full = [
            kinds
            for row, kinds, fill in zip(head, self.rows, fills, strict=True)
            if 2 * fill > usual and not (len(row.cells) > length + 1 and kinds[0] is Kind.TEXT)
        ]
        columns = list(zip(*full[len(full) // 2 :], strict=True))
        self.used = [i for i, column in enumerate(columns) if set(column) != {Kind.EMPTY}]
        self.numeric = [
            i for i, c in enumerate(columns) if c.count(Kind.NUMBER) >= max(1, c.count(Kind.TEXT))
        ]

    def count(self, kinds: list[Kind], kind: Kind) -> int:
        return sum(kinds[column] is kind for column in self.numeric)

    def is_full(self, kinds: list[Kind]) -> bool:
        return 2 * sum(kinds[column] is not Kind.EMPTY for column in self.used) > len(self.used)

    def is_data(self, kinds: list[Kind]) -> bool:
        return self.count(kinds, Kind.NUMBER) > self.count(kinds, Kind.TEXT)

    def is_wording(self, kinds: list[Kind]) -> bool:
        return self.count(kinds, Kind.TEXT) > 0 == self.count(kinds, Kind.NUMBER)


def _names_row(head: list[Row], table: _Kinds) -> int:
    start = _past_details(head, table)
    first = start
    for first in range(start, len(head)):
        kinds = table.rows[first]
        if table.is_data(kinds) and table.is_full(kinds):
            break
    else:
        first = len(head)

    widest = max(len(row.cells) for row in head[first:] or head)

    def merit(index: int) -> tuple[float, bool]:
        cells = head[index].cells[:_COLUMNS_SEEN]
        kinds = table.rows[index]
        named = {c for c, kind in zip(cells, kinds, strict=False) if kind is not Kind.EMPTY}
        # Where spaces separate, the words of a title are cells too, often more than the data have.
        fit = min(len(named), len(table.used)) - 1.5 * (len(named) > widest)
        return fit, index + 1 == len(head) or head[index + 1].number == head[index].number + 1

    above = [index for index in range(start, first) if not table.is_data(table.rows[index])]
    if not table.numeric:
        above = [i for i in above if table.is_full(table.rows[i])][:1]
    best = max(above, key=merit, default=None)
    if best is not None and table.is_full(table.rows[best]):
        return best
    if first < len(head) and _are_names(head[first], head[first + 1 :]):
        return first
    if best is not None and (merit(best)[0] > 1 or len(table.used) <= 2):
        return best
    raise NoHeaderError(
        f"Row {head[min(first, len(head) - 1)].number} holds data, and no row above it names the "
        "columns. Variables are matched by name, so add a row of names. If these are the names, "
        "give that row as the header."
    )


def _past_details(head: list[Row], table: _Kinds) -> int:
    """Skip a block of "Rows: 120" and the like, which an empty row parts from the table."""
    start = 0
    for index, (row, following) in enumerate(pairwise(head[:_MOST_DETAIL_ROWS])):
        kinds = [kind for kind in table.rows[index] if kind is not Kind.EMPTY]
        if len(kinds) > 2 or kinds[:1] != [Kind.TEXT]:
            break
        after = table.rows[index + 1]
        if following.number > row.number + 1 and table.is_full(after) and table.is_wording(after):
            start = index + 1
    return start


def _are_names(row: Row, below: Sequence[Row]) -> bool:
    """Whether numbers are names, as years or the 0, 1, 2 of an array are."""
    names = [*map(text_of, row.cells)]
    numbered = [i for i, cell in enumerate(row.cells) if kind_of(cell) is Kind.NUMBER]
    values = [names[column] for column in numbered]
    if not all(value.isdecimal() and len(value) < 10 for value in values):
        return False
    steps = {int(after) - int(before) for before, after in pairwise(values)}
    data = [text_of(r.cells[i]) for r in below[:20] for i in numbered if i < len(r.cells)]
    fractions = 2 * sum("." in text or "," in text for text in data) > len(data)
    regular = len(steps) == 1 and min(steps) > 0 and len(values) > 2
    row_names = not names[0] and all(other.cells[0] != "" for other in below)
    return len(set(values)) == len(values) and (fractions or regular or row_names)


def _repeats_a_level(row: Row, table: _Kinds, below: list[Row]) -> bool:
    """Whether a text column shows this to be a row of data, with slips in its numbers."""
    return any(
        kind_of(cell) is Kind.TEXT and any(cell in r.cells[column : column + 1] for r in below)
        for column, cell in enumerate(row.cells[:_COLUMNS_SEEN])
        if column not in table.numeric
    )


def _is_rule(row: Row) -> bool:
    """A line such as |---|---| under the names."""
    line = "".join(map(str, row.cells))
    return not line.strip("-=:+") and any(str(cell).count("-") > 2 for cell in row.cells)


def _shown(row: Row) -> str:
    return excerpt(", ".join(text_of(cell) for cell in row.cells[:30] if cell != ""), 30)
