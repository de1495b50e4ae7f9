"""A forest plot: the bounds of each possible cause of an outcome, one to a line."""

from __future__ import annotations

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF

from lvida.data.names import excerpt
from lvida.effects.ranking import by_importance, standardized
from lvida.effects.resampling_notes import level
from lvida.effects.result import Effect, Result
from lvida.effects.rounding import counted, interval, percents
from lvida.files.results.sheets import effects
from lvida_gui.canvas.highlight import Pair
from lvida_gui.plots import axis
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.ink import CENTRE, RIGHT, SMALL, Ink, fitted, widest
from lvida_gui.plots.pairs import effect_tip, plot_note, status_keys
from lvida_gui.plots.plot import Plot, nearest_scroll
from lvida_gui.plots.symbols import draw_bounds, draw_interval, draw_symbols

ROW = 22.0


class ForestPlot(Plot):
    """Its items are pairs. Without data, bars show the share of MAGs with a causal path.

    `scaled` gives effects in standard deviations, and `most` keeps only the leading causes.
    """

    def __init__(
        self, result: Result, outcome: str, *, scaled: bool = False, most: int | None = None
    ) -> None:
        self.result = result
        causes = result.table.take(result.table.outcome == result.graph.index(outcome))
        table = causes.take(by_importance(result, causes)[:most])
        table = standardized(result, table) if scaled else table
        if result.data:
            table = table.take(np.argsort(-table.lower - table.upper, kind="stable"))
        self.rows = list(effects(result, table))
        self._places = {(e.treatment, e.outcome): row for row, e in enumerate(self.rows)}
        self._texts = [self._figures(effect) for effect in self.rows]
        name = excerpt(outcome)
        if result.data is None:
            self._axis_title = f"Percent of {result.member}s with a causal path (not a probability)"
            self._extent = np.array([100.0])
        else:
            deviations = scaled or result.data.standardized
            unit = "in standard deviations" if deviations else "per unit of each cause"
            self._axis_title = f"Bounds on the effect on {name}, {unit}"
            ends = table.lower, table.upper, table.ci_lower, table.ci_upper
            self._extent = np.concatenate([end for end in ends if end is not None])
        notes = [f"Thin lines are {level(result)} confidence intervals."] * bool(result.intervals)
        if weaker := len(causes) - len(table):
            notes.append(f"Not shown: {counted(weaker, 'weaker possible cause')}.")
        if others := len(result.treatments) - (outcome in result.treatments) - len(causes):
            notes.append(f"No effect in any {result.member}: {counted(others, 'other variable')}.")
        keys = status_keys(result, table)
        super().__init__(f"Possible causes of {name}", keys, plot_note(result, *notes))

    def _figures(self, effect: Effect) -> str:
        if self.result.data:
            return interval(effect.lower, effect.upper)
        return percents([_with_path(effect), effect.share_zero], effect.exact_shares)[0]

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, ROW * max(len(self.rows), 1) + axis.HEIGHT)

    def arrange(self) -> None:
        frame, needed = self.frame, ROW * max(len(self.rows), 1)
        frame.setHeight(min(frame.height(), needed + axis.HEIGHT))
        self.body = frame.adjusted(0, 0, 0, -axis.HEIGHT)
        names = [effect.treatment for effect in self.rows]
        self._name_width = min(widest(names) + 1, 0.32 * frame.width())
        left, right = (
            frame.left() + self._name_width + 14,
            frame.right() - widest(self._texts, SMALL),
        )
        self.axis = Axis(self._extent, left, max(right - 14, left + 30))
        self.overflow = QSizeF(0, needed - self.body.height())

    def draw(self, ink: Ink) -> None:
        body = self.body
        if not self.rows:
            text = "No variable can be a cause of this outcome."
            ink.text(body.center().x(), body.top() + ROW, text, CENTRE, color=ink.colors.muted)
            return
        top = body.top() - self.scroll.y()
        if self.selected in self._places:
            band = QRectF(body.left(), top + ROW * self._places[self.selected], body.width(), ROW)
            ink.fill(band.intersected(body), ink.colors.accent_soft)
        self.axis.draw_below(ink, body, self._axis_title)
        first = int(self.scroll.y() // ROW)
        with ink.clipped(body):
            for row in range(first, min(first + int(body.height() // ROW) + 2, len(self.rows))):
                effect, y = self.rows[row], top + ROW * (row + 0.5)
                name = fitted(effect.treatment, self._name_width)
                ink.text(body.left() + self._name_width + 4, y, name, RIGHT)
                ink.text(body.right() - 2, y, self._texts[row], RIGHT, SMALL)
                self._draw_bounds(ink, effect, y)

    def _draw_bounds(self, ink: Ink, effect: Effect, y: float) -> None:
        status = effect.status
        if self.result.data is None:
            ends = [self.axis(0), self.axis(100 * _with_path(effect))]
        elif math.isnan(effect.lower):
            # At the edge, because on the axis it would read as a value.
            draw_symbols(ink, status, [(self.axis.stop + 7, y)])
            return
        else:
            ends = [self.axis(effect.lower), self.axis(effect.upper)]
        low, high = effect.ci_lower, effect.ci_upper
        if low is not None and high is not None and math.isfinite(high - low):
            draw_interval(ink, self.axis(low), self.axis(high), y)
        draw_bounds(ink, status, ends[0], ends[1], y, both_ends=bool(self.result.data))

    def _pair(self, row: int) -> Pair | None:
        return self.rows[row][:2] if 0 <= row < len(self.rows) else None

    def pick(self, point: QPointF) -> Pair | None:
        row = int((point.y() - self.body.top() + self.scroll.y()) // ROW)
        return self._pair(row) if self.body.contains(point) else None

    def neighbour(self, key: Pair, right: int, down: int) -> Pair | None:
        return self._pair(self._places[key] + down if key in self._places else 0)

    def scroll_to(self, key: Pair) -> QPointF:
        if key not in self._places:
            return self.scroll
        start = ROW * self._places[key]
        return QPointF(0, nearest_scroll(self.scroll.y(), start, ROW, self.body.height()))

    def tip(self, key: Pair) -> str:
        return effect_tip(self.result.effect(*key), self.result)


def _with_path(effect: Effect) -> float:
    return effect.share_adjusted + effect.share_unidentified
