"""Plain text and lines on a painter, measured the same way on every device."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QGuiApplication, QPainter, QPen

from lvida.graphics.colors import LIGHT
from lvida.results.table import Status
from lvida_gui.canvas.labels import BOLD_RULER, RULER, font
from lvida_gui.plots.symbols import draw_symbol

SIZE, SMALL = 12, 11
LEFT, RIGHT = 0.0, 1.0


def require_fonts() -> None:
    """Start Qt if it is not running, since text cannot be measured before. No display is needed."""
    if QGuiApplication.instance() is None:
        # On Windows the offscreen platform finds no fonts, and the usual one always starts.
        platform = () if sys.platform == "win32" else ("-platform", "offscreen")
        QGuiApplication(["lvida", *platform])


class Ink:
    """A painter, in the light theme."""

    def __init__(self, painter: QPainter) -> None:
        self.painter = painter
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def text(
        self,
        x: float,
        y: float,
        text: str,
        align: float = LEFT,
        size: int = SIZE,
        color: str = "",
        *,
        bold: bool = False,
    ) -> None:
        """A line of text whose middle is at the height `y`."""
        self.painter.setFont(font(size, bold))
        self.painter.setPen(QColor(color or LIGHT.text))
        shift = align * (BOLD_RULER if bold else RULER).width(text, size) if align else 0.0
        self.painter.drawText(QPointF(x - shift, y + 0.35 * size), text)

    def line(self, ends: tuple[float, float, float, float], color: str, width: float) -> None:
        self.painter.setPen(QPen(QColor(color), width, c=Qt.PenCapStyle.FlatCap))
        self.painter.drawLine(QLineF(*ends))

    def symbol(self, status: Status, x: float, y: float) -> None:
        draw_symbol(self.painter, status, LIGHT, x, y)

    def fill(self, area: QRectF, color: str) -> None:
        self.painter.fillRect(area, QColor(color))

    @contextmanager
    def moved(self, x: float, y: float, scale: float = 1.0) -> Iterator[None]:
        self.painter.save()
        self.painter.translate(x, y)
        self.painter.scale(scale, scale)
        try:
            yield
        finally:
            self.painter.restore()
