"""The shape, line and colour of each status. Only an identified bound is drawn solid."""

from __future__ import annotations

from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPainterPath, QPen, QPixmap, QPolygonF

from lvida.effects.status import Case, Status
from lvida_gui.plots.ink import Ink
from lvida_gui.theme import Colors

KEYS = {
    Status.NO_EFFECT: "no effect",
    Status.IDENTIFIED: "identified",
    Status.APPROXIMATE: "approximate: assumes no hidden cause behind an invisible edge",
    Status.INCOMPLETE: "incomplete: leaves out some MAGs",
    Status.UNIDENTIFIED: "unidentified: no bounds",
    Status.SAMPLED: "sampled: may be too narrow, and approximate",
    Status.UNCONVERGED: "unconverged: EM stopped short, so not to be relied on",
}
"""What a legend says of each status."""
LINES = {
    Status.APPROXIMATE: Qt.PenStyle.DashLine,
    Status.INCOMPLETE: Qt.PenStyle.DashDotLine,
    Status.SAMPLED: Qt.PenStyle.DotLine,
    Status.UNCONVERGED: Qt.PenStyle.DashDotDotLine,
}
OF_CASE = {
    Case.ZERO: Status.NO_EFFECT,
    Case.ADJUSTED: Status.IDENTIFIED,
    Case.UNIDENTIFIED: Status.APPROXIMATE,
}
"""A single value borrows the symbol of the status that it would give a pair by itself."""

_STROKES: dict[Status, list[list[tuple[float, float]]]] = {
    Status.NO_EFFECT: [[(-3.5, 0), (3.5, 0)]],
    Status.APPROXIMATE: [[(0, -4.8), (4.8, 0), (0, 4.8), (-4.8, 0)]],
    Status.INCOMPLETE: [[(-3.6, -3.6), (3.6, -3.6), (3.6, 3.6), (-3.6, 3.6)]],
    Status.UNIDENTIFIED: [[(-3.6, -3.6), (3.6, 3.6)], [(-3.6, 3.6), (3.6, -3.6)]],
    Status.SAMPLED: [[(0, -4.6), (4.6, 3.6), (-4.6, 3.6)]],
    Status.UNCONVERGED: [[(0, 4.6), (4.6, -3.6), (-4.6, -3.6)]],
}


def status_color(status: Status, colors: Colors) -> str:
    return {
        Status.NO_EFFECT: colors.muted,
        Status.IDENTIFIED: colors.good,
        Status.UNIDENTIFIED: colors.error,
        Status.UNCONVERGED: colors.error,
        Status.SAMPLED: colors.adjusted,
    }.get(status, colors.warning)


@cache
def _path(status: Status) -> QPainterPath:
    path = QPainterPath()
    if status is Status.IDENTIFIED:
        path.addEllipse(QRectF(-3.4, -3.4, 6.8, 6.8))
    for stroke in _STROKES.get(status, ()):
        path.addPolygon(QPolygonF([QPointF(*point) for point in stroke]))
        if len(stroke) > 2:
            path.closeSubpath()
    return path


def draw_symbols(
    ink: Ink, status: Status, places: list[tuple[float, float]], color: str = ""
) -> None:
    """The status's symbol at each place, about ten units across."""
    line = QColor(color or status_color(status, ink.colors))
    ink.painter.setPen(QPen(line, 1.4, j=Qt.PenJoinStyle.RoundJoin))
    ink.painter.setBrush(line if status is Status.IDENTIFIED else QColor(ink.colors.surface))
    path = _path(status)
    for x, y in places:
        ink.painter.drawPath(path.translated(x, y))


def draw_interval(ink: Ink, start: float, stop: float, y: float) -> None:
    """A confidence interval, for the bounds to be drawn over."""
    ink.line((start, y, stop, y), ink.colors.muted)
    for x in start, stop:
        ink.line((x, y - 3, x, y + 3), ink.colors.muted)


def draw_bounds(
    ink: Ink, status: Status, start: float, stop: float, y: float, *, both_ends: bool = True
) -> None:
    """A line in the status's style, with its symbol at the ends."""
    color, style = status_color(status, ink.colors), LINES.get(status, Qt.PenStyle.SolidLine)
    ink.line((start, y, stop, y), ink.colors.surface, 2)
    ink.line((start, y, stop, y), color, 3 if status is Status.IDENTIFIED else 1.8, style)
    draw_symbols(ink, status, [(start, y)] * both_ends + [(stop, y)])


@cache
def status_icon(status: Status, colors: Colors) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.scale(3.4, 3.4)
        draw_symbols(Ink(painter, colors), status, [(7, 7)])
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
