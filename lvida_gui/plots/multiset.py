"""A pair's multiset: each distinct value as a stem as tall as its share of the MAGs."""

from __future__ import annotations

import math
from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt

from lvida.effects.multiset import Value
from lvida.effects.result import Effect, Result
from lvida.effects.rounding import number, percents
from lvida.effects.status import Case, Status
from lvida.effects.wording import explain
from lvida.phrases import excerpt
from lvida_gui.plots import axis
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.ink import Ink
from lvida_gui.plots.pairs import plot_note
from lvida_gui.plots.plot import Plot
from lvida_gui.plots.symbols import KEYS, LINES, OF_CASE, draw_symbols, status_color

_KEYS = {
    Case.ZERO: "no causal path",
    Case.ADJUSTED: "adjusted",
    Case.UNIDENTIFIED: KEYS[Status.APPROXIMATE],
}


class MultisetPlot(Plot):
    """Its items are positions in `values`."""

    def __init__(self, result: Result, effect: Effect, values: Sequence[Value]) -> None:
        self.values, self._member = values, result.member
        self._shares = percents([value.share for value in values], effect.exact_shares)
        self._shown = [i for i, value in enumerate(values) if math.isfinite(value.estimate)]
        self._axis_title = f"Effect of {excerpt(effect.treatment)} on {excerpt(effect.outcome)}"
        cases = {values[index].case for index in self._shown}
        kind = "shares" if effect.exact_shares else "estimated shares"
        notes = [f"Heights are {kind} of the {result.member}s, not probabilities."]
        if len(self._shown) < len(values):
            notes.append("Some MAGs give no value.")
        if effect.status is Status.SAMPLED:
            notes.append("Sampled: there may be other values.")
        elif not effect.all_values:
            notes.append("There may be other values between these bounds.")
        if effect.status is Status.UNCONVERGED:
            notes.append("EM did not converge, so the approximate values are not to be relied on.")
        keys = {OF_CASE[case]: text for case, text in _KEYS.items() if case in cases}
        super().__init__("", keys, plot_note(result, *notes))

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, 150)

    def arrange(self) -> None:
        self.body = body = self.frame.adjusted(46, 6, -8, -axis.HEIGHT)
        values = [self.values[index] for index in self._shown]
        self.axis = Axis([value.estimate for value in values], body.left(), body.right())
        self._heights = Axis([0.01, *(v.share for v in values)], body.bottom(), body.top(), 0)
        points = [(self.axis(value.estimate), self._heights(value.share)) for value in values]
        self._points = dict(zip(self._shown, points, strict=True))
        # Of thousands of values, most lie behind a taller one.
        self._stems: dict[Status, dict[float, tuple[float, float]]] = {s: {} for s in self.keys}
        for value, (x, y) in zip(values, points, strict=True):
            stems = self._stems[OF_CASE[value.case]]
            if x // 4 not in stems or y < stems[x // 4][1]:
                stems[x // 4] = x, y

    def draw(self, ink: Ink) -> None:
        body = self.body
        if self.selected in self._points:
            left = self._points[self.selected][0] - 8
            ink.fill(QRectF(left, body.top() - 8, 16, body.height() + 8), ink.colors.accent_soft)
        self._heights.draw_beside(ink, body, lambda share: f"{100 * share:g}%")
        self.axis.draw_below(ink, body, self._axis_title)
        for status, stems in self._stems.items():
            color, style = (
                status_color(status, ink.colors),
                LINES.get(status, Qt.PenStyle.SolidLine),
            )
            for x, y in stems.values():
                ink.line((x, body.bottom(), x, y), color, 1.8, style)
            draw_symbols(ink, status, list(stems.values()))

    def pick(self, point: QPointF) -> int | None:
        def distance(index: int) -> float:
            x, y = self._points[index]
            return abs(x - point.x()) + abs(y - point.y()) / 50

        nearest = min(self._points, key=distance, default=None)
        return nearest if nearest is not None and distance(nearest) < 14 else None

    def neighbour(self, key: int | None, right: int, down: int) -> int | None:
        index = 0 if key is None else key + right + down
        return index if index in self._points else None

    def tip(self, key: int) -> str:
        value = self.values[key]
        share = f"{self._shares[key]} of the {self._member}s"
        return f"{number(value.estimate)} in {share}\n{explain(value)}"
