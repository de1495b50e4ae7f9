"""The course of an edge: straight if it can be, else an arc, else a way round each node in turn.

In a crowded drawing a long edge passes beneath the nodes instead, with a gap at each. Edges grow
longer with the graph, so going round every node would take far more than proportional time.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

from lvida.graphics.geometry import CELL, CLEARANCE, ROOMY, Box, Cell, NodeGrid, cells_along, unit

MARK = 11.0
"""The length of line that an arrowhead or a circle takes."""
_ARC_HEIGHTS = (18, 28, 40, 54, 72, 96, 128)
_LONGEST_ARC = 900
_LONGEST_IN_A_CROWD = 500
_MOST_STEPS = 120
"""An edge that has tried this many legs goes straight on, beneath whatever is left in its way."""


class Corner(NamedTuple):
    """A corner, rounded off from `reach` before it to `reach` after it."""

    point: complex
    reach: float


class Route(NamedTuple):
    """A course from the rim of one node to the rim of another."""

    start: complex
    bends: tuple[Corner, ...]
    end: complex
    gaps: tuple[tuple[complex, complex], ...] = ()
    """Where a straight course breaks off and resumes, so that it does not seem to join a node."""

    @classmethod
    def straight(cls, a: Box, b: Box) -> Route:
        return cls(a.rim(b.centre), (), b.rim(a.centre))

    @property
    def is_aligned(self) -> bool:
        """Whether it is a level or upright line."""
        way = self.end - self.start
        return not self.bends and min(abs(way.real), abs(way.imag)) < 0.5

    @property
    def ways(self) -> tuple[complex, complex]:
        """The direction in which the edge leaves each of its nodes."""
        if not self.bends:
            way = unit(self.end - self.start)
            return way, -way
        return unit(self.bends[0].point - self.start), unit(self.bends[-1].point - self.end)

    def curves(self) -> Iterator[tuple[complex, complex, complex]]:
        """Each bend as a quadratic curve. They leave a straight piece at each end for the mark."""
        if not self.bends:
            return
        first, last = self.ways
        corners = [
            self.start + MARK * first,
            *(b.point for b in self.bends),
            self.end + MARK * last,
        ]
        for index, (corner, reach) in enumerate(self.bends):
            before, after = corners[index] - corner, corners[index + 2] - corner
            # A leg between two bends is shared by them.
            back = min(reach, abs(before) / (2 if index else 1))
            on = min(reach, abs(after) / (2 if index < len(self.bends) - 1 else 1))
            yield corner + back * unit(before), corner, corner + on * unit(after)

    def points(self) -> list[complex]:
        """The course as a polyline."""
        return [self.start, *(p for curve in self.curves() for p in _flattened(curve)), self.end]

    def point_at(self, share: float) -> complex:
        legs = list(pairwise(self.points()))
        left = share * sum(abs(end - start) for start, end in legs)
        for start, end in legs:
            if left <= abs(end - start):
                return start + left * unit(end - start)
            left -= abs(end - start)
        return self.end


def _flattened(curve: tuple[complex, complex, complex]) -> list[complex]:
    start, control, end = curve
    lead, bow = 2 * (control - start), start - 2 * control + end
    pieces = 2 + int(abs(bow) ** 0.5 / 3)
    return [start + (lead + bow * (k / pieces)) * (k / pieces) for k in range(pieces + 1)]


class Router:
    """Finds one edge's route. It depends only on the nodes in the cells noted in `seen`."""

    def __init__(self, grid: NodeGrid, a: str, b: str, crowded: bool) -> None:
        self._cells = grid.cells
        self._a, self._b = grid.boxes[a], grid.boxes[b]
        self._beneath = crowded and abs(self._a.centre - self._b.centre) > _LONGEST_IN_A_CROWD
        self._ignored = {a, b}
        # Edges keep different distances from a node that they both pass, or they would merge there.
        self._margin = CLEARANCE + 3 + zlib.crc32(ascii((a, b)).encode()) % 4 * 3
        self.seen: set[Cell] = set()

    def route(self) -> Route:
        line = Route.straight(self._a, self._b)
        blocker = None if self._beneath else self._blocker(line.start, line.end)
        if blocker is None:
            return line
        return self._arc(line, blocker[1]) or self._detour(line)

    def slid(self, route: Route, start: complex, end: complex) -> Route:
        """A route with its ends in new places, except where that would take it through a node."""
        if self._beneath:
            return Route(start, (), end, self._gaps(start, end))
        ahead, behind = start - route.start, end - route.end
        if max(abs(ahead), abs(behind)) < CLEARANCE - 2:
            return Route(start, route.bends, end)
        for first, last in ((1, 1), (1, 0), (0, 1)):
            moved = Route(route.start + first * ahead, route.bends, route.end + last * behind)
            if self._is_clear(moved.points(), 2.0):
                return moved
        return route

    def _gaps(self, start: complex, end: complex) -> tuple[tuple[complex, complex], ...]:
        nearby: dict[str, Box] = {}
        for cell in cells_along(start, end):
            self.seen.add(cell)
            nearby.update(self._cells.get(cell, ()))
        way, length = unit(end - start), abs(end - start)
        spans = sorted(
            box.span(start, way)
            for name, box in nearby.items()
            if box.blocks(start, end, CLEARANCE / 2) and name not in self._ignored
        )
        gaps, reached = [], MARK
        for first, last in spans:
            first, last = max(first, reached), min(last, length - MARK)
            if first < last:
                gaps.append((start + first * way, start + last * way))
                reached = last
        return tuple(gaps)

    def _blocker(
        self, start: complex, end: complex, clearance: float = CLEARANCE
    ) -> tuple[str, Box] | None:
        """The first node in the way of a segment."""
        for cell in cells_along(start, end):
            self.seen.add(cell)
            if nodes := self._cells.get(cell):
                hits = [
                    (abs(box.centre - start), name)
                    for name, box in nodes.items()
                    if name not in self._ignored and box.blocks(start, end, clearance)
                ]
                if hits:
                    name = min(hits)[1]
                    return name, nodes[name]
        return None

    def _is_clear(self, points: Sequence[complex], clearance: float = CLEARANCE) -> bool:
        return not any(self._blocker(start, end, clearance) for start, end in pairwise(points))

    def _bent(self, middle: complex, rise: complex) -> Route:
        control = middle + 2 * rise
        return Route(self._a.rim(control), (Corner(control, 1e9),), self._b.rim(control))

    def beside(self, arrow: Route, ports: Sequence[complex]) -> Route:
        """An arc for the <-> beside an arrow: clear of nodes, and then of the ends at `ports`."""
        chord = self._b.centre - self._a.centre
        middle, taken = self._a.centre + chord / 2, arrow.point_at(0.5)
        least = min(max(0.2 * abs(chord), 24.0), 80.0)
        arcs = [
            self._bent(middle, least * scale * side * unit(chord))
            for scale, side in product((1, 1.35, 1.8, 0.7), (-1j, 1j))
        ]

        def fault(arc: Route) -> tuple[bool, bool, float]:
            gap = min(abs(end - port) for end in (arc.start, arc.end) for port in ports)
            return (
                abs(arc.point_at(0.5) - taken) < 16,
                not self._is_clear(arc.points()),
                -min(gap, 10),
            )

        best = min(arcs, key=fault)
        for start, end in pairwise(best.points()):
            self.seen.update(cells_along(start, end))
        return best

    def _arc(self, line: Route, blocker: Box) -> Route | None:
        """The flattest arc that is clear, or one a little higher if that leaves room for marks."""
        chord = line.end - line.start
        if not 0 < abs(chord) <= _LONGEST_ARC:
            return None
        middle = line.start + chord / 2
        away = unit(chord) * (-1j if ((blocker.centre - line.start) / chord).imag > 0 else 1j)

        arc = partial(self._bent, middle)
        heights = [height for height in _ARC_HEIGHTS if height <= 0.4 * abs(chord)]
        for (index, height), side in product(enumerate(heights), (away, -away)):
            if blocker.depth(middle + height * side) < 0 and self._is_clear(
                arc(height * side).points()
            ):
                arcs = [arc(higher * side) for higher in heights[index : index + 3]]
                return next((a for a in arcs if self._is_clear(a.points(), ROOMY)), arcs[0])
        return None

    def _detour(self, line: Route) -> Route:
        path, goals = [line.start], [line.end]
        tried: set[complex] = set()
        for _ in range(_MOST_STEPS):
            blocker = self._blocker(path[-1], goals[-1])
            if blocker is None:
                path.append(goals.pop())
                while len(path) > 2 and self._is_clear((path[-3], path[-1])):
                    del path[-2]
                if not goals:
                    break
            elif (corner := self._corner(blocker[1], path[-1], goals[-1], tried)) is not None:
                tried.add(corner)
                goals.append(corner)
            elif len(goals) > 1:
                goals.pop()
            else:
                self._ignored.add(blocker[0])  # hemmed in, as when nodes overlap
        else:
            self.seen.update(cells_along(path[-1], line.end))
            path.append(line.end)
        return self._rounded(path)

    def _corner(
        self, box: Box, start: complex, goal: complex, tried: set[complex]
    ) -> complex | None:
        """The corner of a node by which the way to the goal is shortest."""
        half = box.half + self._margin * (1 + 1j)
        options = []
        for offset in (half, -half, half.conjugate(), -half.conjugate()):
            corner = box.centre + offset
            if corner in tried or box.blocks(start, corner):
                continue
            cell = int(corner.real // CELL), int(corner.imag // CELL)
            self.seen.add(cell)
            if all(
                other.depth(corner) < -CLEARANCE for other in self._cells.get(cell, {}).values()
            ):
                length = abs(corner - start) + abs(goal - corner)
                options.append((length + box.radius * box.blocks(corner, goal), corner))
        return min(options, key=lambda option: option[0])[1] if options else None

    def _rounded(self, path: list[complex]) -> Route:
        """The polyline with each corner as gentle as the nodes allow."""
        for box, last, following in ((self._a, 0, 1), (self._b, -1, -2)):
            rim = box.rim(path[following])
            if len(path) > 2 and self._is_clear((rim, path[following])):
                path[last] = rim
        route = Route(path[0], tuple(Corner(corner, 400.0) for corner in path[1:-1]), path[-1])
        bends = []
        for start, corner, end in route.curves():
            back, on = start - corner, end - corner
            reach = max(abs(back), abs(on))
            while reach > 14 and not self._is_clear(_flattened((start, corner, end))):
                reach /= 2
                start = corner + min(reach, abs(back)) * unit(back)
                end = corner + min(reach, abs(on)) * unit(on)
            bends.append(Corner(corner, reach))
        return route._replace(bends=tuple(bends))
