"""Plots that set methods beside each other."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

import numpy as np
from PySide6.QtCore import QRectF, QSizeF, Qt

from lvida.effects.options import Method
from lvida.effects.result import Effect
from lvida.effects.rounding import interval, number
from lvida.effects.status import Status
from lvida.gaussian.sample import Floats
from lvida.phrases import excerpt
from lvida_gui.plots import axis
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.ink import CENTRE, RIGHT, SMALL, Ink, measure, widest
from lvida_gui.plots.plot import Plot
from lvida_gui.plots.symbols import KEYS, LINES, draw_symbols, status_color

_ROW = 20.0
_STYLES = Qt.PenStyle.SolidLine, Qt.PenStyle.DashLine, Qt.PenStyle.DotLine
_MOST_MARKED = 60


class PairPlot(Plot):
    """One pair's bounds by each method, with a line at the true effect if it is known."""

    def __init__(
        self, effects: Mapping[Method, Effect], truth: float, notes: Sequence[str]
    ) -> None:
        self._effects, self._truth = effects, truth
        x, y = map(excerpt, effects[Method.LV_IDA_PLUS][:2])
        self._axis_title = f"Effect of {x} on {y}"
        self._texts = [interval(effect.lower, effect.upper) for effect in effects.values()]
        self._top = 14.0 * math.isfinite(truth)
        statuses = {effect.status for effect in effects.values()}
        super().__init__("", {s: KEYS[s] for s in Status if s in statuses}, " ".join(notes))

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, self._top + _ROW * len(self._effects) + axis.HEIGHT)

    def arrange(self) -> None:
        self.frame.setHeight(self.natural_frame(0).height())
        self.body = body = self.frame.adjusted(0, self._top, 0, -axis.HEIGHT)
        ends = [self._truth, *(end for effect in self._effects.values() for end in effect[2:4])]
        left = body.left() + widest([method.label for method in self._effects]) + 16
        self.axis = Axis(ends, left, max(body.right() - widest(self._texts, SMALL) - 20, left + 30))

    def draw(self, ink: Ink) -> None:
        body = self.body
        self.axis.draw_below(ink, body, self._axis_title)
        if self._top:
            x, color = self.axis(self._truth), ink.colors.accent
            ink.line((x, body.top(), x, body.bottom()), color, 2)
            ink.text(x, body.top() - 8, f"truth {number(self._truth)}", CENTRE, SMALL, color)
        for row, (method, effect) in enumerate(self._effects.items()):
            y, status = body.top() + _ROW * (row + 0.5), effect.status
            ink.text(self.axis.start - 12, y, method.label, RIGHT)
            ink.text(body.right() - 2, y, self._texts[row], RIGHT, SMALL)
            if math.isnan(
                effect.lower
            ):  # at the edge, because on the axis it would read as a value
                draw_symbols(ink, status, [(self.axis.stop + 8, y)])
                continue
            low, high = self.axis(effect.lower), self.axis(effect.upper)
            style = LINES.get(status, Qt.PenStyle.SolidLine)
            ink.line((low, y, high, y), status_color(status, ink.colors), 2, style)
            draw_symbols(ink, status, [(low, y), (high, y)])


class LinePlot(Plot):
    """Up to three named series, each as rows of x and y, and optionally a spread about y."""

    def __init__(
        self, title: str, series: Mapping[str, Floats], across: str, note: str = ""
    ) -> None:
        self.series = {name: rows[np.isfinite(rows[:, 1])] for name, rows in series.items()}
        self._across = across
        super().__init__(title, {}, note)

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, 260)

    def arrange(self) -> None:
        legend = 20 * (len(self.series) > 1)
        self.body = body = self.frame.adjusted(50, legend + 4, -10, -axis.HEIGHT)
        rows = list(self.series.values())
        tops = [np.nansum(own[:, 1:], axis=1) for own in rows]
        self._x = Axis(
            np.concatenate([[], *(own[:, 0] for own in rows)]), body.left(), body.right()
        )
        self._y = Axis(np.concatenate([[], *tops]), body.bottom(), body.top(), 0.03)

    def draw(self, ink: Ink) -> None:
        body, colors, left = self.body, ink.colors, self.body.left()
        self._y.draw_beside(ink, body)
        self._x.draw_below(ink, body, self._across)
        looks = zip((colors.accent, colors.warning, colors.adjusted), _STYLES, strict=True)
        for place, ((name, rows), (color, style)) in enumerate(
            zip(self.series.items(), looks, strict=False)
        ):
            if len(self.series) > 1:
                y = self.frame.top() + 8
                ink.line((left, y, left + 28, y), color, 2, style)
                ink.text(left + 33, y, name, size=SMALL)
                left += 50 + measure(name, SMALL)
            # Bars of spread at one x would hide each other.
            shift = 4 * (place - (len(self.series) - 1) / 2) * (rows.shape[1] > 2)
            points = [(self._x(x) + shift, self._y(y)) for x, y in rows[:, :2].tolist()]
            ink.polyline(points, color, 2, style)
            for (x, y), (_, value, *spread) in zip(points, rows.tolist(), strict=True):
                if spread and math.isfinite(spread[0]):
                    ends = self._y(max(value - spread[0], 0)), self._y(value + spread[0])
                    ink.line((x, ends[0], x, ends[1]), color)
                if len(points) <= _MOST_MARKED:
                    ink.fill(QRectF(x - 2.5, y - 2.5, 5, 5), color)
