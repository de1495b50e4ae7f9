"""An index of where the nodes are, by the square cells of a grid."""

from __future__ import annotations

import cmath
from collections.abc import Iterator

from lvida.graphics.geometry import ROOMY, Box

Cell = tuple[int, int]
CELL = 112.0


def cells_around(centre: complex, half: complex) -> list[Cell]:
    low, high = centre - half, centre + half
    rows = range(int(low.imag // CELL), int(high.imag // CELL) + 1)
    return [(i, j) for i in range(int(low.real // CELL), int(high.real // CELL) + 1) for j in rows]


def cells_of(box: Box) -> list[Cell]:
    return cells_around(box.centre, box.half + ROOMY * (1 + 1j))


def cells_along(start: complex, end: complex) -> Iterator[Cell]:
    """The cells that a segment crosses, in order."""
    i, j = int(start.real // CELL), int(start.imag // CELL)
    last_i, last_j = int(end.real // CELL), int(end.imag // CELL)
    yield i, j
    way = end - start
    step_i, step_j = (1 if way.real > 0 else -1), (1 if way.imag > 0 else -1)
    # The distances to the next column and row, each times the other's speed, say which comes first.
    lead = abs(((i + (step_i > 0)) * CELL - start.real) * way.imag) - abs(
        ((j + (step_j > 0)) * CELL - start.imag) * way.real
    )
    per_column, per_row = CELL * abs(way.imag), CELL * abs(way.real)
    while i != last_i or j != last_j:
        if j == last_j or (i != last_i and lead < 0):
            i += step_i
            lead += per_column
        else:
            j += step_j
            lead -= per_row
        yield i, j


class Grid:
    """Nodes filed by the square cells that they cover."""

    def __init__(self) -> None:
        self.boxes: dict[str, Box] = {}
        self.cells: dict[Cell, dict[str, Box]] = {}

    def put(self, name: str, box: Box) -> None:
        self.boxes[name] = box
        for cell in cells_of(box):
            self.cells.setdefault(cell, {})[name] = box

    def take(self, name: str) -> Box:
        box = self.boxes.pop(name)
        for cell in cells_of(box):
            del self.cells[cell][name]
        return box

    def near(self, centre: complex, half: complex) -> dict[str, Box]:
        """The nodes in a rectangle, and perhaps some beside it."""
        found: dict[str, Box] = {}
        for cell in cells_around(centre, half):
            found.update(self.cells.get(cell, ()))
        return found

    def free_spot(self, box: Box, gap: complex, ignoring: str | None = None) -> Box:
        """The box, moved along a spiral until `gap` separates it from every node."""
        half = box.half + gap
        blocker: Box | None = None

        def touches(centre: complex, other: Box) -> bool:
            apart = other.centre - centre
            return (
                abs(apart.imag) < half.imag + other.radius
                and abs(apart.real) < half.real + other.spine + other.radius
            )

        centre, turn = box.centre, 0.0
        while True:
            if not (blocker and touches(centre, blocker)):
                nearby = (b for name, b in self.near(centre, half).items() if name != ignoring)
                blocker = next((other for other in nearby if touches(centre, other)), None)
                if blocker is None:
                    return box.at(centre)
            reach = 8 + turn * (3 + turn / 16)  # the turns widen, so a crowd is soon left behind
            turn += min(0.8, (24 + reach / 6) / reach)
            centre = box.centre + cmath.rect(reach, turn)
