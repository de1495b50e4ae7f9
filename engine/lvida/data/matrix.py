"""A covariance or correlation matrix in rows of cells, square or either triangle."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

import numpy as np

from lvida.arrays import Floats
from lvida.data import cells
from lvida.data.cells import COMMA, POINT, Cell, Kind, Row
from lvida.data.dataset import Covariance
from lvida.data.limits import check_variable_count
from lvida.data.matrix_outline import (
    MOST_EXTRA_ROWS,
    Outline,
    breadth,
    find_outline,
    holds_entries,
    span,
    unstarred,
)
from lvida.data.names import match_columns, plain_name
from lvida.errors import InputError
from lvida.phrases import excerpt, listing
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd


def read_matrix(
    rows: Iterable[Row],
    mark: str | None = None,
    point_is_decimal: bool = False,
    progress: Progress = silent,
) -> Covariance:
    """Read the names, sample size and entries. `mark` settles numbers such as 1,234."""
    outline = find_outline(rows)
    names = _names(outline)
    size = len(names)
    counts = [breadth(outline.entries(row)) for row in outline.top[: min(size, 3)]]
    lower = counts[0] == 1
    upper = not lower and max(counts[1:], default=size) < size
    entries = _Entries(names)
    labels = []
    source = chain(outline.top, outline.rest)
    for index, row in enumerate(islice(source, size)):
        progress("Reading the matrix", index / size)
        line = outline.entries(row)
        start, stop = span(line)
        line = line[start:stop] if upper else line[:stop]
        expected = index + 1 if lower else size - index if upper else size
        if len(line) != expected:
            shape = "a lower triangle" if lower else "an upper triangle" if upper else "a square"
            raise InputError(
                f"Row {row.number}, for {excerpt(names[index])}, has {len(line):,} entries, "
                f"but {shape} with {size:,} names needs {expected:,} there."
            )
        entries.add(Row(row.number, line), index, index if upper else 0)
        labels.append(row.cells[0])
    if len(labels) < size:
        raise InputError(
            f"The matrix has {size:,} names but {len(labels):,} rows: "
            f"there is none for {listing(names[len(labels) :])}."
        )
    if (extra := next(source, None)) and holds_entries(extra):
        raise InputError(
            f"Row {extra.number} is one more than a matrix with {size:,} names has. "
            "A covariance matrix has one row for each name, and nothing else."
        )
    # Tetrad's format, known by its sample size, has no thousands separators.
    matrix = entries.finish(mark, point_is_decimal or outline.samples is not None)
    if outline.labelled:
        matrix = _in_order_of_names(matrix, labels, names, square=not (lower or upper))
    return Covariance(tuple(names), _mirrored(matrix), outline.samples)


def is_near_square(frame: pd.DataFrame) -> bool:
    """Whether a frame is worth a closer look as a matrix."""
    return abs(len(frame) - len(frame.columns)) <= MOST_EXTRA_ROWS


def rows_of_frame(frame: pd.DataFrame) -> Iterator[Row]:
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
    yield Row(1, [""] * labelled + [*map(str, frame.columns)])
    start = 0
    while start < len(frame):  # in growing blocks, since most frames are told by their top
        block = frame.iloc[start : 2 * start + 8]
        for label, row in zip(block.index, block.to_numpy(object).tolist(), strict=True):
            line = [cell if type(cell) in (str, float) else str(cell) for cell in row]
            yield Row(start + 2, [str(label), *line] if labelled else line)
            start += 1


def _names(outline: Outline) -> list[str]:
    if not outline.top:
        raise InputError("There is no covariance matrix: no rows of numbers were found.")
    names = outline.names
    if not names and outline.labelled:
        outline.top = [*filter(holds_entries, chain(outline.top, outline.rest))]
        names = [cells.text_of(row.cells[0]) for row in outline.top]
    if not names:
        raise InputError(
            "The matrix has no names. Variables are matched by name, so add a row of names "
            f"above row {outline.top[0].number}."
        )
    check_variable_count(len(names))
    return names


class _Entries:
    """Fills a matrix, holding back rows until one shows which decimal mark it uses."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._matrix = np.full((len(names), len(names)), np.nan)
        self._mark: str | None = None
        self._waiting: list[tuple[Row, int, int]] = []

    def add(self, row: Row, index: int, offset: int) -> None:
        self._mark = self._mark or cells.proven_mark(row.cells)
        marked = (isinstance(c, str) and (POINT in c or COMMA in c) for c in row.cells)
        if self._mark is None and any(marked):
            self._waiting.append((row, index, offset))
        else:
            self._fill(row, index, offset)

    def finish(self, chosen: str | None, point_is_decimal: bool) -> Floats:
        self._mark = self._mark or chosen
        for row, index, offset in self._waiting:
            for column, cell in enumerate(() if self._mark else row.cells, offset):
                if (COMMA in str(cell) or not point_is_decimal) and cells.is_ambiguous(cell):
                    raise cells.decimal_question(self._place(row, column), str(cell))
            self._fill(row, index, offset)
        return self._matrix

    def _fill(self, row: Row, index: int, offset: int) -> None:
        line = row.cells
        try:
            if self._mark == COMMA:
                line = [_with_point(cell) for cell in line]
            values = list(map(float, line))
        except ValueError:
            values = [self._entry(row, cell, at) for at, cell in enumerate(row.cells, offset)]
        self._matrix[index, offset : offset + len(values)] = values

    def _entry(self, row: Row, cell: Cell, column: int) -> float:
        if cells.kind_of(cell) in (Kind.EMPTY, Kind.MISSING):
            return np.nan
        found = cells.readings(unstarred(cell))
        if (self._mark or POINT) not in found:
            fault = "but other entries use another decimal mark" if found else "not a number"
            raise InputError(f"{self._place(row, column)} has {excerpt(str(cell))!r}, {fault}.")
        return found[self._mark or POINT]

    def _place(self, row: Row, column: int) -> str:
        return f"Row {row.number}, column {excerpt(self._names[column])},"


def _with_point(cell: Cell) -> Cell:
    """Swap the marks, so that `float` reads a decimal comma and turns away a point."""
    return cell.replace(POINT, "?").replace(COMMA, POINT) if isinstance(cell, str) else cell


def _in_order_of_names(
    matrix: Floats, labels: Sequence[Cell], names: list[str], square: bool
) -> Floats:
    """Hold the labels of the rows against the names of the columns."""
    texts = [*map(cells.text_of, labels)]
    counting = [[str(first + index) for index in range(len(names))] for first in (0, 1)]
    if texts == names or (texts in counting and set(texts) != set(names)):
        return matrix
    position = {text: index for index, text in enumerate(texts)}
    matched = match_columns(names, texts)
    order = [position[matched[name]] if name in matched else -1 for name in names]
    if len(set(order) - {-1}) < len(names) or not (square or order == sorted(order)):
        index = order.index(-1) if -1 in order else next(i for i, j in enumerate(order) if i != j)
        raise InputError(
            f"The matrix's rows and columns differ: its column {index + 1} is "
            f"{excerpt(names[index])}, but its row {index + 1} is {excerpt(texts[index])}."
        )
    return matrix[order]


def _mirrored(matrix: Floats) -> Floats:
    """Fill a triangle that is left out, whether blank or written as zeros."""
    for half in matrix, matrix.T:
        above = ~np.tri(len(half), dtype=bool)
        unwritten = half[above]
        if np.isnan(unwritten).all() or not (unwritten.any() or np.isnan(half).any()):
            return np.where(above, half.T, half)
    return matrix
