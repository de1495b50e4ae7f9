"""The plots of widened bounds, ranked causes and ranked circles."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPolygonF

from lvida.effects.result import Result
from lvida.effects.rounding import interval
from lvida.effects.status import Status
from lvida.files.advice import causes_notes
from lvida.knowledge import Statement
from lvida.phrases import counted, excerpt
from lvida.trust.circles import CircleRanking
from lvida.trust.confounding import Confounding, share_below
from lvida.trust.interventions import CauseRanking
from lvida.trust.widening import bias_factor, equal_strength
from lvida_gui.plots import axis
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.ink import LEFT, RIGHT, SIZE, SMALL, Ink, fitted, measure, widest
from lvida_gui.plots.pairs import effect_tip, plot_note
from lvida_gui.plots.plot import LINE, Plot
from lvida_gui.plots.rows import RowsPlot
from lvida_gui.plots.symbols import KEYS, draw_bounds, draw_symbols, status_color

_SPANS = 0.1, 0.25, 0.5, 0.8, 0.95
_MOST_TICKS = 60


def _keys(statuses: Iterable[Status]) -> dict[Status, str]:
    present = set(statuses)
    return {status: KEYS[status] for status in Status if status in present}


def shortened(statement: Statement, room: float, size: int = SIZE) -> str:
    """Only the names give way, so that a circle's two answers never read alike."""
    a, relation, b = statement
    room -= measure(f" {relation} ", size)
    a = fitted(a, max(room / 2, room - measure(excerpt(b, 1000), size)), size)
    return f"{a} {relation} {fitted(b, room - measure(a, size), size)}"


class WideningPlot(Plot):
    """The bounds against the strength of hidden causes. Its items are whole percentages."""

    def __init__(self, found: Confounding, strength: float, outcome_strength: float) -> None:
        self._found, effect = found, found.effect
        self._bounds = found.bounds(strength, outcome_strength) or ()
        self._chosen = equal_strength(float(bias_factor(strength, outcome_strength)))
        self._flip = found.flip if found.flip is not None and found.flip < 1 else None
        reach = max(self._chosen, 1.1 * (self._flip or 0.0))
        span = next((span for span in _SPANS if span >= reach), max(self._chosen, _SPANS[-1]))
        self._strengths = np.linspace(0, span, 33)
        self._ends = found.curve(self._strengths)
        self._label = f"Effect of {excerpt(effect.treatment)} on {excerpt(effect.outcome)}"
        note = "Sampling error is not included."
        if strength != outcome_strength:
            note += f" The two strengths widen as much as {self._chosen:.1%} on both sides."
        super().__init__(self._label, {}, note)

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, 230)

    def arrange(self) -> None:
        frame = self.frame
        top, bottom = frame.top() + LINE, frame.bottom() - axis.HEIGHT
        self._y = Axis(np.concatenate(self._ends), bottom, top)
        left = frame.left() + widest([f"{tick:g}" for tick in self._y.ticks(28)], SMALL) + 8
        self.body = QRectF(QPointF(left, top), QPointF(frame.right() - 8, bottom))
        self._x = Axis(100 * self._strengths, left, self.body.right(), 0)

    def draw(self, ink: Ink) -> None:
        body, colors = self.body, ink.colors
        xs = [self._x(100 * strength) for strength in self._strengths]
        lower, upper = ([*zip(xs, map(self._y, end), strict=True)] for end in self._ends)
        ink.painter.setPen(Qt.PenStyle.NoPen)
        ink.painter.setBrush(QColor(colors.warning_soft))
        ink.painter.drawPolygon(QPolygonF([QPointF(*point) for point in lower + upper[::-1]]))
        self._y.draw_beside(ink, body)
        self._x.draw_below(ink, body, "Partial R² of the hidden causes on both sides, in percent")
        ink.line((body.left(), self._y(0), body.right(), self._y(0)), colors.muted)
        for edge in lower, upper:
            ink.polyline(edge, colors.warning, 1.8, Qt.PenStyle.DashLine)
        if self._flip is not None and self._flip <= self._strengths[-1]:
            x = self._x(100 * self._flip)
            ink.line((x, body.top(), x, body.bottom()), colors.error, 1.2, Qt.PenStyle.DotLine)
            text = f"the sign can flip above {share_below(self._flip)}"
            self._beside(ink, x, body.top() - LINE / 2, text, colors.error)
        x, (low, high) = self._x(100 * self._chosen), map(self._y, self._bounds)
        ink.line((x, low, x, high), colors.accent, 2.5)
        for y in low, high:
            ink.line((x - 4, y, x + 4, y), colors.accent, 2)
        self._beside(ink, x, (low + high) / 2, interval(*self._bounds), colors.accent)

    def _beside(self, ink: Ink, x: float, y: float, text: str, color: str) -> None:
        fits = x + 7 + measure(text, SMALL) <= self.body.right()
        ink.text(x + (7 if fits else -7), y, text, LEFT if fits else RIGHT, SMALL, color)

    def pick(self, point: QPointF) -> int | None:
        along = (point.x() - self.body.left()) / self.body.width()
        percent = min(round(100 * along * float(self._strengths[-1])), 99)
        return percent if self.body.contains(point) else None

    def tip(self, key: int) -> str:
        return f"At {key}%: {interval(*self._found.bounds(key / 100) or ())}"


class CausesPlot(RowsPlot):
    """Each cause's values, with its symbol on the one nearest to zero."""

    label_share = 0.26

    def __init__(self, result: Result, ranking: CauseRanking, most: int | None = None) -> None:
        self._result, self.causes = result, ranking.causes[:most]
        self._values = [c.values * (c.scale if ranking.standardized else 1) for c in self.causes]
        columns = {
            "Least, raw": [cause.size(False) for cause in self.causes],
            "in SDs": [cause.size(True) for cause in self.causes],
            "Sign": [cause.sign_note for cause in self.causes],
        }
        unit = "in standard deviations" if ranking.standardized else "per unit of each cause"
        notes = ["Ticks are values; the symbol is on the least in size."]
        notes += causes_notes(self.causes)
        if weaker := len(ranking.causes) - len(self.causes):
            notes.append(f"Not shown: {counted(weaker, 'weaker possible cause')}.")
        super().__init__(
            [cause.name for cause in self.causes],
            columns,
            np.concatenate([[], *self._values]),
            f"Effect on {excerpt(ranking.outcome)}, {unit}",
            _keys(cause.effect.status for cause in self.causes),
            plot_note(result, *notes),
        )

    def draw_row(self, ink: Ink, row: int, y: float) -> None:
        values, status = self._values[row], self.causes[row].effect.status
        if not len(values):  # at the edge, because on the axis it would read as a value
            draw_symbols(ink, status, [(self.axis.stop + 4, y)])
            return
        color = status_color(status, ink.colors)
        ink.line((self.axis(values[0]), y, self.axis(values[-1]), y), ink.colors.faint)
        if len(values) > _MOST_TICKS:
            pixel = (self.axis.high - self.axis.low) / (self.axis.stop - self.axis.start)
            values = values[np.unique(np.round(values / pixel), return_index=True)[1]]
        for x in map(self.axis, values.tolist()):
            ink.line((x, y - 4, x, y + 4), color, 1.4)
        least = min(self._values[row].tolist(), key=abs)
        draw_symbols(ink, status, [(self.axis(least), y)])

    def tip(self, key: int) -> str:
        return effect_tip(self.causes[key].effect, self._result)


class CirclesPlot(RowsPlot):
    """Two rows for each circle: the bounds under either answer, over those of today."""

    row_height = 18.0
    rows_per_item = 2
    label_share = 0.48

    def __init__(self, ranking: CircleRanking, most: int | None = None) -> None:
        self._effect, self.circles = ranking.effect, ranking.circles[:most]
        self._answers = [answer for circle in self.circles for answer in circle.answers]
        notes = [f"Shaded: the bounds now, {interval(*self._effect[2:4])}."]
        if weaker := len(ranking.circles) - len(self.circles):
            notes.append(f"Not shown: {counted(weaker, 'less telling circle')}.")
        super().__init__(
            [str(answer.statement) for answer in self._answers],
            {"": [interval(answer.lower, answer.upper) for answer in self._answers]},
            self._effect[2:4],
            f"Effect of {excerpt(self._effect.treatment)} on {excerpt(self._effect.outcome)}",
            _keys(answer.status for answer in self._answers),
            " ".join(notes),
        )

    def label(self, row: int, room: float) -> str:
        return shortened(self._answers[row].statement, room + 1)

    def draw_row(self, ink: Ink, row: int, y: float) -> None:
        answer, (left, right) = self._answers[row], map(self.axis, self._effect[2:4])
        ink.fill(QRectF(left, y - 5, right - left, 10), ink.colors.window)
        if math.isnan(answer.lower):
            draw_symbols(ink, answer.status, [(self.axis.stop + 4, y)])
        else:
            draw_bounds(ink, answer.status, self.axis(answer.lower), self.axis(answer.upper), y)

    def tip(self, key: int) -> str:
        circle = self.circles[key]
        lines = [f"If {excerpt(str(a.statement), 300)}: {a.outcome}" for a in circle.answers]
        return "\n".join([*lines, f"On average, {circle.narrowing:.0%} narrower."])
