"""A linear axis with round ticks."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF

from lvida_gui.plots.ink import CENTRE, RIGHT, SMALL, Ink, fitted

HEIGHT = 40.0
"""The room that a horizontal axis and its title take below a plot."""


class Axis:
    """Maps a range that holds all finite `values`, and as a rule zero, onto `start` to `stop`."""

    def __init__(
        self,
        values: ArrayLike,
        start: float,
        stop: float,
        margin: float = 0.05,
        *,
        with_zero: bool = True,
    ) -> None:
        numbers = np.asarray(values, dtype=float)
        numbers = numbers[np.isfinite(numbers)]
        held = 0.0 if with_zero else numbers[0]
        low, high = float(numbers.min(initial=held)), float(numbers.max(initial=held))
        if low == high:
            low, high = -1.0, 1.0
        self.low, self.high = low - margin * (high - low), high + margin * (high - low)
        self.start, self.stop = start, stop

    def __call__(self, value: float) -> float:
        return self.start + (value - self.low) / (self.high - self.low) * (self.stop - self.start)

    def ticks(self, spacing: float) -> list[float]:
        """Multiples of 1, 2 or 5 times a power of ten, at least `spacing` apart if two can be."""
        rough = (self.high - self.low) / max(abs(self.stop - self.start) / spacing, 2.5)
        power = 10.0 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 5, 10, 20) if power * factor >= rough)
        first, last = math.ceil(self.low / step - 1e-9), math.floor(self.high / step + 1e-9)
        return [multiple * step for multiple in range(first, last + 1)]

    def draw_below(self, ink: Ink, body: QRectF, title: str) -> None:
        """As the horizontal axis of `body`, with a grid and a stronger line at zero."""
        colors, bottom = ink.colors, body.bottom()
        for tick in self.ticks(46):
            x = self(tick)
            color, width = (colors.border, 0.6) if tick else (colors.muted, 1.0)
            ink.line((x, body.top(), x, bottom + 3), color, width)
            ink.text(x, bottom + 12, f"{tick:g}", CENTRE, SMALL, colors.muted)
        ink.line((self.start, bottom, self.stop, bottom), colors.muted)
        title = fitted(title, body.width(), SMALL)
        ink.text(body.center().x(), bottom + 29, title, CENTRE, SMALL, colors.muted)

    def draw_beside(
        self, ink: Ink, body: QRectF, label: Callable[[float], str] = "{:g}".format
    ) -> None:
        """As the vertical axis of `body`, with a grid."""
        for tick in self.ticks(28):
            y = self(tick)
            ink.line((body.left(), y, body.right(), y), ink.colors.border, 0.6)
            ink.text(body.left() - 5, y, label(tick), RIGHT, SMALL, ink.colors.muted)
