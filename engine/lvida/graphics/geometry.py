"""The outline of a node, and other plane geometry.

A point is a complex number, x + yj, with y growing downward.
"""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterable, Sequence
from itertools import repeat
from typing import NamedTuple

CLEARANCE, ROOMY = 7.0, 17.0
"""How near an edge may pass to a node that it does not join, and what also clears its marks."""


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1 + 0j


def whole(point: complex) -> complex:
    return complex(round(point.real), round(point.imag))


def distance_to_segment(point: complex, start: complex, end: complex) -> float:
    along = ((point - start) / (end - start)).real if end != start else 0.0
    return abs(point - start - min(max(along, 0.0), 1.0) * (end - start))


def spread(
    wanted: Sequence[float], widths: Sequence[float], weights: Sequence[float] | None = None
) -> list[float]:
    """The centres nearest to `wanted` at which items, in this order, do not overlap."""
    offsets: list[float] = []
    runs: list[tuple[float, float, int]] = []  # isotonic regression: mean, weight and length
    used = 0.0
    for place, width, weight in zip(wanted, widths, weights or repeat(1.0), strict=False):
        offsets.append(used + width / 2)
        used += width
        mean, count = place - offsets[-1], 1
        while runs and runs[-1][0] > mean:
            before, more, others = runs.pop()
            mean = (mean * weight + before * more) / (weight + more)
            weight, count = weight + more, count + others
        runs.append((mean, weight, count))
    shifts = (mean for mean, _, count in runs for _ in range(count))
    return [offset + shift for offset, shift in zip(offsets, shifts, strict=True)]


class Box(NamedTuple):
    """A node's outline: half circles of `radius` on the ends of a level line, its spine."""

    centre: complex
    spine: float  # half of that line's length
    radius: float

    @property
    def half(self) -> complex:
        """From the centre to the bottom right corner."""
        return complex(self.spine + self.radius, self.radius)

    @property
    def perimeter(self) -> float:
        return 4 * self.spine + math.tau * self.radius

    def at(self, centre: complex) -> Box:
        return Box(centre, self.spine, self.radius)

    def depth(self, point: complex) -> float:
        """How far inside the outline a point is. It is negative outside."""
        offset = point - self.centre
        return self.radius - math.hypot(max(abs(offset.real) - self.spine, 0.0), offset.imag)

    def rim(self, toward: complex) -> complex:
        """Where an edge to a point leaves. A shallow one leaves by the end, not along the side."""
        level = unit(toward - self.centre).real
        origin = self.spine * level * abs(level)
        way = unit(toward - self.centre - origin)
        past_cap = origin - math.copysign(self.spine, way.real)
        if abs(way.real) * self.radius <= abs(past_cap * way.imag):
            return self.centre + origin + way * self.radius / abs(way.imag)
        reach = math.sqrt(self.radius**2 - (past_cap * way.imag) ** 2) - past_cap * way.real
        return self.centre + origin + way * reach

    def around(self, point: complex) -> float:
        """How far along the outline a point of it lies, clockwise from the top left."""
        offset = point - self.centre
        lower = offset.real < -self.spine or (offset.real <= self.spine and offset.imag > 0)
        if lower:
            offset = -offset
        length = min(offset.real, self.spine) + self.spine
        if offset.real > self.spine:
            length += self.radius * (cmath.phase(offset - self.spine) + math.pi / 2)
        return length + lower * self.perimeter / 2

    def point_around(self, length: float) -> complex:
        """The inverse of `around`."""
        halves, length = divmod(length, self.perimeter / 2)
        turn = max(length - 2 * self.spine, 0.0) / self.radius
        offset = min(length - self.spine, self.spine) + cmath.rect(self.radius, turn - math.pi / 2)
        return self.centre + (-offset if halves % 2 else offset)

    def squared(self, point: complex) -> complex:
        """A point of the outline, moved out to the rectangle that encloses it."""
        offset, half = point - self.centre, self.half
        return self.centre + offset / max(
            abs(offset.real / half.real), abs(offset.imag / half.imag)
        )

    def blocks(self, start: complex, end: complex, clearance: float = CLEARANCE) -> bool:
        """Whether a segment passes too near."""
        centre, spine, radius = self
        radius += clearance
        way, near = end - start, centre - start
        across = abs(way.real * near.imag - way.imag * near.real)
        if across >= abs(way.imag) * spine + radius * abs(way):
            return False
        middle = near - way / 2
        return (
            abs(middle.real) < abs(way.real) / 2 + spine + radius
            and abs(middle.imag) < abs(way.imag) / 2 + radius
        )

    def span(self, start: complex, way: complex) -> tuple[float, float]:
        """How far along a line it enters and leaves the clear rectangle around the outline."""
        near, half = self.centre - start, self.half + CLEARANCE * (1 + 1j)
        first, last = -math.inf, math.inf
        for axis in 1, 1j:
            if pace := (way / axis).real:
                middle, spare = (near / axis).real / pace, (half / axis).real / abs(pace)
                first, last = max(first, middle - spare), min(last, middle + spare)
        return first, last


def bounds(boxes: Iterable[Box]) -> tuple[complex, complex]:
    """The top left and bottom right corners of some nodes."""
    corners = [box.centre + side * box.half for box in boxes for side in (-1, 1)] or [0j]
    xs, ys = [corner.real for corner in corners], [corner.imag for corner in corners]
    return complex(min(xs), min(ys)), complex(max(xs), max(ys))
