"""Where the names and entries of a matrix stand in rows of cells, and whether it is one."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np

from lvida.data.cells import Cell, Kind, Row, kind_of, readings, text_of
from lvida.data.names import plain_name

_SAMPLE_SIZE = re.compile(r"(?:(?:n|samples?|sample size)\s*[=:]?\s*)?(\d{1,15})(?:\.0*)?", re.I)
_CORNER = 6
"""How many rows and columns are looked at to tell a matrix from a table."""
MOST_EXTRA_ROWS = 4
_MOST_HEADING_ROWS = 100


@dataclass
class Outline:
    """What stands above the numbers, and the rows from there on."""

    names: list[str]
    samples: int | None
    declared: bool
    """The text begins with Tetrad's /covariance."""
    labelled: bool
    """Each row starts with a label."""
    top: list[Row]
    rest: Iterator[Row]

    def entries(self, row: Row) -> Sequence[Cell]:
        return row.cells[1:] if self.labelled else row.cells


def is_matrix(rows: Iterable[Row]) -> bool:
    """Whether the rows are meant as a matrix, even a faulty one, and not as observations."""
    outline = find_outline(rows)
    if outline.declared:
        return True
    size = len(outline.names)
    top = [*filter(holds_entries, outline.top)][: size or None]
    if len(top) < 2:
        return False
    labels = [plain_name(text_of(row.cells[0])) for row in top]
    known = set(labels) & set(map(plain_name, outline.names))
    named = outline.labelled and len(known) == len(top)
    if named and (size > 2 or len(outline.top) == 2) and kind_of(labels[0]) is Kind.TEXT:
        return True
    entries = [outline.entries(row) for row in top]
    triangle = _is_triangle(entries, size)
    if not size:
        return triangle and len(top) > 2
    if not (outline.samples or named or triangle or _is_mirrored(entries, strictly=False)):
        return False
    rows_left = filter(holds_entries, chain(outline.top, outline.rest))
    extra = sum(1 for _ in islice(rows_left, size + MOST_EXTRA_ROWS + 1)) - size
    if extra <= 0:
        return extra == 0 or triangle
    # Means or deviations may follow a matrix, but so may rows follow a chance likeness.
    sure = bool(outline.samples) or triangle or _is_mirrored(entries, strictly=True)
    return sure and size > 2 and extra <= MOST_EXTRA_ROWS


def find_outline(rows: Iterable[Row]) -> Outline:
    source = (row for row in rows if any(cell != "" for cell in row.cells))
    header: Sequence[Cell] = ()
    samples, declared = None, False
    top = []
    coming = next(source, None)
    for _ in range(_MOST_HEADING_ROWS):
        if coming is None:
            break
        row, coming = coming, next(source, None)
        line = _short_line(row)
        size = _SAMPLE_SIZE.fullmatch(line)
        if line.lower() == "/covariance":
            declared = True
        elif breadth(row.cells) > 1 and all(str(cell).strip("-") == "" for cell in row.cells):
            continue
        elif size and coming and samples is None and _states_size(size, header, coming):
            samples = int(size[1])
            header = () if line[0].isdigit() else header
        elif not _starts_entries(row, coming) or _are_numbered_names(row, header):
            # A lone remark between the names and the numbers does not replace the names,
            # and nor do units, if the first row's label is among the names.
            remark = breadth(row.cells) < 2 <= breadth(header)
            units = _has_label_in(coming, header) > _has_label_in(coming, row.cells)
            header = header if remark or units else row.cells
        else:
            top = [row, coming, *islice(source, _CORNER - 2)] if coming else [row]
            break
    margin = min((span(row.cells)[0] for row in top), default=0)
    if margin:
        top = [Row(row.number, row.cells[margin:]) for row in top]
        source = (Row(row.number, row.cells[margin:]) for row in source)
    start, stop = span(header)
    names = [text_of(cell) for cell in header[start:stop]]
    labelled = bool(top) and _is_labelled(top, names, corner=start > margin)
    if labelled and len(names) == 1 < len(top):
        names = []  # a title over a matrix whose names are on its rows
    elif labelled and start <= margin and _has_corner(names, top):
        names = names[1:]
    return Outline(names, samples, declared, labelled, top, source)


def _has_label_in(row: Row | None, names: Sequence[Cell]) -> bool:
    return row is not None and row.cells[0] != "" and row.cells[0] in names and holds_entries(row)


def _short_line(row: Row) -> str:
    start, stop = span(row.cells)
    return " ".join(map(text_of, row.cells[start:stop])) if stop - start <= 3 else ""


def _starts_entries(row: Row, coming: Row | None) -> bool:
    """A title such as "Table 2" looks like a label with an entry, but no more of them follow."""
    if not holds_entries(row):
        return False
    if coming is None or kind_of(row.cells[span(row.cells)[0]]) is not Kind.TEXT:
        return True
    return holds_entries(coming) and not _SAMPLE_SIZE.fullmatch(_short_line(coming))


def _states_size(size: re.Match[str], header: Sequence[Cell], coming: Row) -> bool:
    """A lone whole number is the sample size above the names, and the first variance below."""
    if not size[0][0].isdigit():
        return breadth(header) < 2 or not holds_entries(coming)
    named = not holds_entries(coming) or _are_numbered_names(coming, header)
    return named and int(size[1]) > 1


def _are_numbered_names(row: Row, header: Sequence[Cell]) -> bool:
    if breadth(header) > 1 or breadth(row.cells) < 2:
        return False
    names = [text_of(cell) for cell in row.cells if cell != ""]
    plain = all(name.isdigit() or kind_of(name) is Kind.TEXT for name in names[1:])
    return plain and names[0].isdigit() and len(set(names)) == len(names)


def holds_entries(row: Row) -> bool:
    """Whether a row is mostly numbers, after any label."""
    start, stop = span(row.cells)
    kinds = [kind_of(unstarred(cell)) for cell in row.cells[start : min(stop, start + _CORNER)]]
    numbers = kinds.count(Kind.NUMBER)
    return numbers >= max(1, kinds[1:].count(Kind.TEXT)) or set(kinds[1:]) == {Kind.MISSING}


def unstarred(cell: Cell) -> Cell:
    """Papers star their significant correlations."""
    return cell.rstrip("*") or cell if isinstance(cell, str) else cell


def _is_labelled(top: list[Row], names: list[str], corner: bool) -> bool:
    labels = [row.cells[0] for row in top[: max(len(names) - 1, 2)]]
    if all(kind_of(label) is Kind.TEXT for label in labels):
        return True
    texts = [*map(text_of, labels)]
    counted = any(texts == [str(start + i) for i in range(len(texts))] for start in (0, 1))
    if texts == names[: len(texts)] or (corner and counted):
        return breadth(top[0].cells) in (2, len(names) + 1)
    return counted and breadth(top[0].cells) == len(names) + 1


def _has_corner(names: list[str], top: list[Row]) -> bool:
    """Whether the first name heads the labels."""
    label = plain_name(text_of(top[0].cells[0]))
    second = len(names) > 1 and label == plain_name(names[1]) and breadth(top[0].cells) == 2
    return second or span(top[0].cells)[1] == len(names) > 2


def span(cells: Sequence[Cell]) -> tuple[int, int]:
    """From the first cell that is not empty to just past the last."""
    start, stop = 0, len(cells)
    while stop and cells[stop - 1] == "":
        stop -= 1
    while start < stop and cells[start] == "":
        start += 1
    return start, stop


def breadth(cells: Sequence[Cell]) -> int:
    start, stop = span(cells)
    return stop - start


def _is_triangle(entries: list[Sequence[Cell]], size: int) -> bool:
    counts = [
        sum(kind_of(unstarred(cell)) is Kind.NUMBER for cell in row[: _CORNER + 1])
        for row in entries
    ]
    if counts == list(range(1, len(entries) + 1)):
        return True
    if size <= _CORNER + 1:
        return counts == list(range(size, size - len(entries), -1))
    lengths = [breadth(row) for row in entries]
    narrowing = lengths == list(range(size, size - len(entries), -1))
    return narrowing or counts == list(range(_CORNER + 1, _CORNER + 1 - len(entries), -1))


def _is_mirrored(entries: list[Sequence[Cell]], strictly: bool) -> bool:
    """Whether a square corner is mostly symmetric, or zero on one side of a positive diagonal."""
    size = len(entries)
    if min(map(len, entries)) < size:
        return False
    corner = np.array(
        [[next(iter(readings(cell).values()), np.nan) for cell in row[:size]] for row in entries]
    )
    below, above = corner[np.tril_indices(size, -1)], corner.T[np.tril_indices(size, -1)]
    if not ((corner.diagonal() > 0).all() or np.isnan(corner.diagonal()).all()):
        return False
    if (corner.diagonal() == 1).all() and (np.abs(below) < 1).all():
        return True
    matching = np.isclose(below, above, rtol=1e-3, atol=0)[(below != 0) | (above != 0)]
    if strictly:
        deviations = np.sqrt(corner.diagonal())
        possible = np.abs(corner) <= 1.001 * deviations * deviations[:, None]
        return bool(matching.all() and possible.all())
    return not (below.any() and above.any()) or bool(matching.mean() > 0.6)
