"""One pair's intervals as bars: value by value, and with and without graph error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSizeF

from lvida.data.names import excerpt, listing
from lvida.effects.multiset import Value
from lvida.effects.resampling_notes import level
from lvida.effects.result import Effect, Result
from lvida.effects.rounding import counted, interval, number
from lvida.effects.status import Case, Status
from lvida.effects.wording import explain
from lvida_gui.plots import axis
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.ink import RIGHT, SMALL, Ink, fitted, widest
from lvida_gui.plots.pairs import plot_note
from lvida_gui.plots.plot import Plot
from lvida_gui.plots.symbols import KEYS, OF_CASE, draw_bounds, draw_interval

ROW = 22.0
_MOST_VALUES = 6


class Bar(NamedTuple):
    label: str
    status: Status
    bounds: tuple[float, float]
    interval: tuple[float | None, float | None]
    tip: str = ""

    @property
    def ends(self) -> list[float]:
        """Those of the interval, or none if there is none."""
        return [end for end in self.interval if end is not None and math.isfinite(end)]


class _Bars(Plot):
    """Its items are positions in `bars`."""

    def __init__(self, result: Result, effect: Effect, bars: Sequence[Bar], *notes: str) -> None:
        self.bars = bars
        self._texts = [interval(*bar.ends) if bar.ends else "none" for bar in bars]
        self._axis_title = f"Effect of {excerpt(effect.treatment)} on {excerpt(effect.outcome)}"
        keys = {bar.status: KEYS[bar.status] for bar in bars}
        lines = f"Thin lines and figures are {level(result)} intervals."
        super().__init__("", keys, plot_note(result, lines, *notes))

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, ROW * len(self.bars) + axis.HEIGHT)

    def arrange(self) -> None:
        frame = self.frame
        frame.setHeight(min(frame.height(), ROW * len(self.bars) + axis.HEIGHT))
        self.body = frame.adjusted(0, 0, 0, -axis.HEIGHT)
        self._label_width = min(widest([b.label for b in self.bars]) + 1, 0.34 * frame.width())
        left = frame.left() + self._label_width + 14
        right = frame.right() - widest(self._texts, SMALL) - 14
        extent = [end for bar in self.bars for end in (*bar.bounds, *bar.ends)]
        self.axis = Axis(extent, left, max(right, left + 30))
        self.overflow = QSizeF(0, ROW * len(self.bars) - self.body.height())

    def draw(self, ink: Ink) -> None:
        body, top = self.body, self.body.top() - self.scroll.y()
        if self.selected is not None:
            band = QRectF(body.left(), top + ROW * self.selected, body.width(), ROW)
            ink.fill(band.intersected(body), ink.colors.accent_soft)
        self.axis.draw_below(ink, body, self._axis_title)
        with ink.clipped(body):
            for row, (bar, text) in enumerate(zip(self.bars, self._texts, strict=True)):
                y, label = top + ROW * (row + 0.5), fitted(bar.label, self._label_width)
                ink.text(body.left() + self._label_width + 4, y, label, RIGHT)
                ink.text(body.right() - 2, y, text, RIGHT, SMALL)
                if bar.ends:
                    draw_interval(ink, *map(self.axis, bar.ends), y)
                if not math.isnan(bar.bounds[0]):
                    draw_bounds(ink, bar.status, *map(self.axis, bar.bounds), y)

    def pick(self, point: QPointF) -> int | None:
        row = int((point.y() - self.body.top() + self.scroll.y()) // ROW)
        return row if self.body.contains(point) and row < len(self.bars) else None

    def neighbour(self, key: int | None, right: int, down: int) -> int | None:
        row = 0 if key is None else key + down
        return row if 0 <= row < len(self.bars) else None

    def tip(self, key: int) -> str:
        bar = self.bars[key]
        return f"{interval(*bar.bounds)}, with the interval {self._texts[key]}\n{bar.tip}".strip()


def _whole(label: str, effect: Effect) -> Bar:
    return Bar(label, effect.status, effect[2:4], (effect.ci_lower, effect.ci_upper))


class SamplingPlot(_Bars):
    """The pair's interval, and under it those of its values. `values` go with the bars."""

    def __init__(self, result: Result, treatment: str, outcome: str) -> None:
        effect = result.effect(treatment, outcome)
        values = [v for v in result.values(treatment, outcome) if not math.isnan(v.estimate)]
        shown = _leading(values)
        bars = [_value_bar(value) for value in shown]
        self.values: list[Value | None] = [*shown]
        if len(values) != 1 or bars[0].status is not effect.status:
            bars.insert(
                0,
                _whole(
                    f"All {result.member}s" + " examined" * (effect.status is Status.SAMPLED),
                    effect,
                ),
            )
            self.values.insert(0, None)
        notes = []
        if more := len(values) - len(shown):
            notes.append(f"Not shown: {counted(more, 'rarer value')} within the first line.")
        super().__init__(result, effect, bars, *notes)


def _leading(values: list[Value]) -> list[Value]:
    """The values that set the ends of the bounds and the interval, then the commonest."""
    places = range(len(values))
    if len(values) <= _MOST_VALUES:
        return values
    lowest = min(places, key=lambda place: values[place].ci_lower or 0.0)
    highest = max(places, key=lambda place: values[place].ci_upper or 0.0)
    common = sorted(places, key=lambda place: -values[place].share)
    kept = list(dict.fromkeys([0, places[-1], lowest, highest, *common]))[:_MOST_VALUES]
    return [values[place] for place in sorted(kept)]


def _value_bar(value: Value) -> Bar:
    label = "no causal path" if value.case is Case.ZERO else "canonical DAG"
    if value.adjustment is not None:
        label = f"given {listing(value.adjustment, 3)}" if value.adjustment else "no adjustment"
    tip = explain(value)
    if value.standard_error is not None:
        tip += f" The standard error is {number(value.standard_error)}."
    point = value.estimate, value.estimate
    return Bar(label, OF_CASE[value.case], point, (value.ci_lower, value.ci_upper), tip)


class GraphErrorPlot(_Bars):
    """The pair's interval with the graph held fixed, and with it learned anew."""

    def __init__(self, result: Result, treatment: str, outcome: str) -> None:
        fixed = _whole("Graph held fixed", result.effect(treatment, outcome))
        found = result.stability(treatment, outcome)
        relearned = fixed._replace(label="Graph relearned", interval=found[:2])
        super().__init__(result, result.effect(treatment, outcome), [fixed, relearned])
