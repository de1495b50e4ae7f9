"""A covariance or correlation matrix in rows of cells, square or either triangle."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from lvida.arrays import Floats
from lvida.data import cells
from lvida.data.cells import COMMA, POINT, Cell, CellKind, RawRow, kind_of, text_of
from lvida.data.dataset import Covariance, check_variable_count
from lvida.data.names import match_columns, plain_name
from lvida.errors import InputError
from lvida.phrases import excerpt, listing
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

_SAMPLE_SIZE = re.compile(r"(?:(?:n|samples?|sample size)\s*[=:]?\s*)?(\d{1,15})(?:\.0*)?", re.I)
_CORNER = 6
"""How many rows and columns are looked at to tell a matrix from a table."""
_MOST_EXTRA_ROWS = 4
_MOST_HEADING_ROWS = 100


class Outline:
    """Where the names, the sample size and the entries would stand if the rows were a matrix."""

    def __init__(self, rows: Iterable[RawRow]) -> None:
        source = (row for row in rows if any(cell != "" for cell in row.cells))
        header: Sequence[Cell] = ()
        self.samples: int | None = None
        self.declared = False
        top: list[RawRow] = []
        coming = next(source, None)
        for _ in range(_MOST_HEADING_ROWS):
            if coming is None:
                break
            row, coming = coming, next(source, None)
            line, named = _short_line(row), len(_trimmed(header)) > 1
            # A lone whole number is the sample size above the names, and a variance below them.
            names_next = coming and (
                not _holds_entries(coming) or (not named and _is_numbering(coming))
            )
            size = _SAMPLE_SIZE.fullmatch(line) if coming and self.samples is None else None
            if line.lower() == "/covariance":
                self.declared = True
            elif size and int(size[1]) > 1 and (names_next or not (named or line[0].isdigit())):
                self.samples, header = int(size[1]), ()
            elif _starts_entries(row, coming) and (named or not _is_numbering(row)):
                top = [row, coming, *islice(source, _CORNER - 2)] if coming else [row]
                break
            # A remark, a rule or a row of units does not replace the names above it.
            elif not named or not (
                len({*row.cells} - {"", "-", "---"}) < 2
                or (coming and coming.cells[0] in {*header} - {"", *row.cells})
            ):
                header = row.cells
        margin = min((_indent(row.cells) for row in top), default=0)
        self.top = [RawRow(row.number, row.cells[margin:]) for row in top]
        self._rest = (RawRow(row.number, row.cells[margin:]) for row in source)
        self.names = [*map(text_of, _trimmed(header))]
        corner = _indent(header) > margin
        self.labelled = bool(top) and self._is_labelled(corner)
        if self.labelled and len(self.names) == 1 < len(top):
            self.names = []  # a title over a matrix whose names are on its rows
        elif self.labelled and not corner and self._has_corner():
            self.names = self.names[1:]

    def _is_labelled(self, corner: bool) -> bool:
        labels = [text_of(row.cells[0]) for row in self.top[: max(len(self.names) - 1, 2)]]
        if all(kind_of(label) is CellKind.TEXT for label in labels):
            return True
        widths = [len(self.names) + 1] + [2] * (corner or labels == self.names[: len(labels)])
        numbered = labels == self.names[: len(labels)] or _counts(labels)
        return numbered and len(_trimmed(self.top[0].cells)) in widths

    def _has_corner(self) -> bool:
        """Whether the first name heads the labels."""
        first = _trimmed(self.top[0].cells)
        second = [*map(plain_name, self.names[1:2])] == [plain_name(text_of(first[0]))]
        return (second and len(first) == 2) or len(first) == len(self.names) > 2

    def _entries(self, row: RawRow) -> Sequence[Cell]:
        return row.cells[self.labelled :]

    def is_matrix(self) -> bool:
        """Whether the rows are meant as a matrix, even a faulty one. This uses the outline up."""
        size = len(self.names)
        top = [*filter(_holds_entries, self.top)][: size or None]
        if self.declared or len(top) < 2:
            return self.declared
        labels = [plain_name(text_of(row.cells[0])) for row in top]
        named = self.labelled and len(set(labels) & set(map(plain_name, self.names))) == len(top)
        if named and (size > 2 or len(self.top) == 2) and kind_of(labels[0]) is CellKind.TEXT:
            return True
        corner = np.full((len(top), _CORNER + 1), np.nan)
        for index, row in enumerate(top):
            for column, cell in enumerate(self._entries(row)[: _CORNER + 1]):
                numbers = cells.readings(_unstarred(cell))
                corner[index, column] = next(iter(numbers.values()), np.nan)
        steps = set(np.diff(np.isfinite(corner).sum(axis=1)).tolist())
        lengths = [len(_trimmed(self._entries(row))) for row in top]
        triangle = (steps == {1} and np.isfinite(corner[0]).sum() == 1) or (
            lengths[0] == size and (steps == {-1} or set(np.diff(lengths).tolist()) == {-1})
        )
        if not size:
            return triangle and len(top) > 2
        symmetry = _symmetry(corner[:, : len(top)])
        if not (self.samples or named or triangle or symmetry):
            return False
        left = filter(_holds_entries, chain(self.top, self._rest))
        extra = sum(1 for _ in islice(left, size + _MOST_EXTRA_ROWS + 1)) - size
        if extra <= 0:
            return extra == 0 or triangle
        # Means or deviations may follow a matrix, but so may rows follow a chance likeness.
        likely = bool(self.samples or triangle or symmetry > 1)
        return likely and size > 2 and extra <= _MOST_EXTRA_ROWS

    def read(
        self, mark: str | None, point_is_decimal: bool, progress: Progress = silent
    ) -> Covariance:
        """`mark` settles numbers such as 1,234."""
        if not self.top:
            raise InputError("There is no covariance matrix: no rows of numbers were found.")
        names, source = self.names, chain(self.top, self._rest)
        if not names and self.labelled:
            rows = [*filter(_holds_entries, source)]
            names, source = [text_of(row.cells[0]) for row in rows], chain(rows)
        if not names:
            raise InputError(
                "The matrix has no names. Variables are matched by name, so add a row of names "
                f"above row {self.top[0].number}."
            )
        check_variable_count(size := len(names))
        counts = [len(_trimmed(self._entries(row))) for row in self.top[: min(size, 3)]]
        lower = counts[0] == 1
        upper = not lower and max(counts[1:], default=size) < size
        shape = "a lower triangle" if lower else "an upper triangle" if upper else "a square"
        mark = cells.proven_mark(cell for row in self.top[:size] for cell in row.cells) or mark
        matrix, labels = np.full((size, size), np.nan), []
        for index, row in enumerate(islice(source, size)):
            progress("Reading the matrix", index / size)
            line = _trimmed(self._entries(row), left=upper)
            if len(line) != (expected := index + 1 if lower else size - index if upper else size):
                raise InputError(
                    f"Row {row.number}, for {excerpt(names[index])}, has {len(line):,} entries, "
                    f"but {shape} with {size:,} names needs {expected:,} there."
                )
            mark, start = mark or cells.proven_mark(line), index * upper
            # Tetrad's format, known by its sample size, has no thousands separators.
            sure = point_is_decimal or self.samples is not None
            matrix[index, start : start + expected] = _numbers(
                RawRow(row.number, line), names[start:], mark, sure
            )
            labels.append(text_of(row.cells[0]))
        if len(labels) < size:
            raise InputError(
                f"The matrix has {size:,} names but {len(labels):,} rows: "
                f"there is none for {listing(names[len(labels) :])}."
            )
        if (extra := next(source, None)) and _holds_entries(extra):
            raise InputError(
                f"Row {extra.number} is one more than a matrix with {size:,} names has. "
                "A covariance matrix has one row for each name, and nothing else."
            )
        if self.labelled and labels != names and not (_counts(labels) and {*labels} != {*names}):
            matrix = matrix[_row_order(labels, names, square=not (lower or upper))]
        return Covariance(tuple(names), _mirrored(matrix), self.samples)


def matrix_in(
    frame: pd.DataFrame, mark: str | None = None, point_is_decimal: bool = False
) -> Covariance | None:
    """The matrix that a frame is, if it is one."""
    near_square = abs(len(frame) - len(frame.columns)) <= _MOST_EXTRA_ROWS
    if near_square and Outline(rows_of_frame(frame)).is_matrix():
        return Outline(rows_of_frame(frame)).read(mark, point_is_decimal)
    if 2 < len(frame) <= frame.shape[1] <= 2 * len(frame) + _MOST_EXTRA_ROWS:
        # Each row of a symmetric matrix holds all the values of one column, in whatever order.
        top = frame.iloc[:_CORNER].select_dtypes("number").to_numpy(float, na_value=np.nan)
        varied = top[:, (np.nan_to_num(top) % 1 > 0).any(axis=0) & (top != top[0]).any(axis=0)]
        if all(np.isin(varied, row).all(axis=0).any() for row in top):
            raise InputError(
                "This looks like a covariance matrix whose columns are not those of its rows, in "
                "the same order. Name its rows in a first column, and remove any other columns."
            )
    return None


def rows_of_frame(frame: pd.DataFrame) -> Iterator[RawRow]:
    """A frame as it would be saved, led by the column or index that labels its rows."""
    names = {plain_name(str(name)) for name in frame.columns}
    for position, dtype in enumerate(frame.dtypes):
        texts = frame.iloc[:, position] if dtype.kind == "O" else ()
        labels = {plain_name(text) for text in texts if isinstance(text, str)}
        if 4 * len(labels & names) > 3 * min(len(frame), len(names) - 1):
            others = [index for index in range(frame.shape[1]) if index != position]
            frame = frame.iloc[:, others].set_axis([*map(str, texts)]).dropna(how="all")
            break
    labelled = frame.index.dtype.kind not in "iu"
    yield RawRow(1, [""] * labelled + [*map(str, frame.columns)])
    for number, (label, row) in enumerate(zip(frame.index, frame.to_numpy(), strict=True), 2):
        line = [cell if type(cell) in (str, float) else str(cell) for cell in row.tolist()]
        yield RawRow(number, [str(label), *line] if labelled else line)


def _indent(line: Sequence[Cell]) -> int:
    return next((index for index, cell in enumerate(line) if cell != ""), 0)


def _trimmed(line: Sequence[Cell], left: bool = True) -> Sequence[Cell]:
    stop = next((i for i in range(len(line), 0, -1) if line[i - 1] != ""), 0)
    return line[_indent(line) * left : stop]


def _short_line(row: RawRow) -> str:
    return " ".join(map(text_of, line)) if len(line := _trimmed(row.cells)) <= 3 else ""


def _unstarred(cell: Cell) -> Cell:
    """Papers star their significant correlations."""
    return cell.rstrip("*") or cell if isinstance(cell, str) else cell


def _counts(labels: list[str]) -> bool:
    return any(labels == [str(first + i) for i in range(len(labels))] for first in (0, 1))


def _holds_entries(row: RawRow) -> bool:
    """Whether a row is mostly numbers, after any label."""
    kinds = [kind_of(_unstarred(cell)) for cell in _trimmed(row.cells)[:_CORNER]]
    gaps = set(kinds[1:]) == {CellKind.MISSING} and kinds[0] is not CellKind.MISSING
    return gaps or kinds.count(CellKind.NUMBER) >= max(1, kinds[1:].count(CellKind.TEXT))


def _starts_entries(row: RawRow, coming: RawRow | None) -> bool:
    """A title such as "Table 2" looks like a label with an entry, but no more of them follow."""
    if coming and kind_of(_trimmed(row.cells)[0]) is CellKind.TEXT:
        sized = _SAMPLE_SIZE.fullmatch(_short_line(coming))
        return _holds_entries(row) and _holds_entries(coming) and not sized
    return _holds_entries(row)


def _is_numbering(row: RawRow) -> bool:
    """Whether a row could be names, although it starts with a number."""
    names = [text_of(cell) for cell in row.cells if cell != ""]
    plain = all(name.isdigit() or kind_of(name) is CellKind.TEXT for name in names)
    return plain and names[0].isdigit() and len(set(names)) == len(names) > 1


def _symmetry(corner: Floats) -> int:
    """2 if a square could be a covariance; 1 if mostly symmetric, or zero on one side; else 0."""
    diagonal, lower = corner.diagonal(), np.tril_indices(len(corner), -1)
    below, above = corner[lower], corner.T[lower]
    if not ((diagonal > 0).all() or np.isnan(diagonal).all()):
        return 0
    matching = np.isclose(below, above, rtol=1e-3, atol=0)[(below != 0) | (above != 0)]
    possible = np.abs(corner) <= 1.001 * np.sqrt(diagonal) * np.sqrt(diagonal)[:, None]
    if ((diagonal == 1).all() and (np.abs(below) < 1).all()) or (matching.all() and possible.all()):
        return 2
    return int(not (below.any() and above.any()) or matching.mean() > 0.6)


def _numbers(
    row: RawRow, names: Sequence[str], mark: str | None, point_is_decimal: bool
) -> list[float]:
    if mark == POINT or (point_is_decimal and not mark):
        try:
            return list(map(float, row.cells))
        except ValueError:
            pass
    values = cells.read_numbers([str(_unstarred(cell)) for cell in row.cells], mark or POINT)
    for index, (name, cell) in enumerate(zip(names, row.cells, strict=False)):
        place = f"Row {row.number}, column {excerpt(name)},"
        if not isinstance(cell, str):
            values[index] = cell
        elif not mark and (COMMA in cell or not point_is_decimal) and cells.is_ambiguous(cell):
            raise cells.decimal_question(place, cell)
        elif values[index] != values[index] and not cells.is_missing(cell):
            other = "but other entries use another decimal mark"
            fault = other if cells.readings(cell) else "not a number"
            raise InputError(f"{place} has {excerpt(cell)!r}, {fault}.")
    return values


def _row_order(labels: list[str], names: list[str], square: bool) -> list[int]:
    """Hold the labels of the rows against the names of the columns."""
    position = {label: index for index, label in enumerate(labels)}
    matched = match_columns(names, labels)
    order = [position[matched[name]] if name in matched else -1 for name in names]
    if len(set(order) - {-1}) < len(names) or not (square or order == sorted(order)):
        index = order.index(-1) if -1 in order else next(i for i, j in enumerate(order) if i != j)
        raise InputError(
            f"The matrix's rows and columns differ: its column {index + 1} is "
            f"{excerpt(names[index])}, but its row {index + 1} is {excerpt(labels[index])}."
        )
    return order


def _mirrored(matrix: Floats) -> Floats:
    """Fill a triangle that is left out, whether blank or written as zeros."""
    for half in matrix, matrix.T:
        above = ~np.tri(len(half), dtype=bool)
        unwritten = half[above]
        if np.isnan(unwritten).all() or not (unwritten.any() or np.isnan(half).any()):
            return np.where(above, half.T, half)
    return matrix
