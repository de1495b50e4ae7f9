"""The plots' symbol for each status, for tables and text that Qt paints."""

from __future__ import annotations

from functools import cache

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPen, QPixmap

from lvida.graphics.colors import Colors
from lvida.plotting.legend import LOOKS
from lvida.results.table import Status

_OUTLINES: dict[str, list[list[tuple[float, float]]]] = {
    "_": [[(-3.5, 0), (3.5, 0)]],
    "D": [[(0, -4.8), (4.8, 0), (0, 4.8), (-4.8, 0)]],
    "s": [[(-3.6, -3.6), (3.6, -3.6), (3.6, 3.6), (-3.6, 3.6)]],
    "x": [[(-3.6, -3.6), (3.6, 3.6)], [(-3.6, 3.6), (3.6, -3.6)]],
    "^": [[(0, -4.6), (4.6, 3.6), (-4.6, 3.6)]],
    "v": [[(0, 4.6), (4.6, -3.6), (-4.6, -3.6)]],
}
"""Matplotlib's markers, apart from the circle."""


def draw_symbol(painter: QPainter, status: Status, colors: Colors, x: float, y: float) -> None:
    """It is about ten units across."""
    marker, line = LOOKS[status].marker, QColor(LOOKS[status].color(colors))
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(QPen(line, 1.4, j=Qt.PenJoinStyle.RoundJoin))
    painter.setBrush(line if marker == "o" else QColor(colors.surface))
    if marker == "o":
        painter.drawEllipse(QPointF(x, y), 3.4, 3.4)
    for outline in _OUTLINES.get(marker, ()):
        painter.drawPolygon([QPointF(x + right, y + down) for right, down in outline])


@cache
def status_icon(status: Status, colors: Colors) -> QIcon:
    pixmap = QPixmap(48, 48)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.scale(3.4, 3.4)
        draw_symbol(painter, status, colors, 7, 7)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon
