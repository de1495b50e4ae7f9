"""Plain text and lines on a painter, measured the same way on every device."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QGuiApplication, QPainter, QPen

from lvida.phrases import excerpt
from lvida_gui.canvas.labels import font
from lvida_gui.elision import elided
from lvida_gui.theme import Colors

SIZE, SMALL = 12, 11
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0


def require_fonts() -> None:
    """Start Qt if it is not running, since text cannot be measured before. No display is needed."""
    if QGuiApplication.instance() is None:
        # On Windows the offscreen platform finds no fonts, and the usual one always starts.
        platform = () if sys.platform == "win32" else ("-platform", "offscreen")
        QGuiApplication(["lvida", *platform])


@cache
def _face(size: int, bold: bool) -> tuple[QFont, QFontMetricsF]:
    chosen = QFont(font(size))
    chosen.setBold(bold)
    return chosen, QFontMetricsF(chosen)


@lru_cache(maxsize=1 << 14)
def measure(text: str, size: int = SIZE, bold: bool = False) -> float:
    return _face(size, bold)[1].horizontalAdvance(text)


@lru_cache(maxsize=1 << 12)
def fitted(text: str, room: float, size: int = SIZE, bold: bool = False) -> str:
    """One printable line no wider than `room`. Its middle goes, since names differ at the ends."""
    text = excerpt(text, 1000)
    if measure(text, size, bold) <= room:
        return text
    return _face(size, bold)[1].elidedText(text, Qt.TextElideMode.ElideMiddle, room)


def fitted_name(name: str, among: tuple[str, ...], room: float, size: int = SIZE) -> str:
    """As `fitted`, but it keeps the word that sets a name apart from some others."""
    if measure(text := excerpt(name, 1000), size) <= room:
        return text
    return elided(text, among, room, _face(size, False)[1])


def widest(texts: tuple[str, ...] | list[str], size: int = SIZE, bold: bool = False) -> float:
    """The width of the widest text. Only the longest few are measured, in bytes for CJK's sake."""
    longest = sorted(texts, key=lambda text: len(text.encode(errors="replace")))[-40:]
    return max((measure(excerpt(text, 1000), size, bold) for text in longest), default=0.0)


class Ink:
    """A painter with the colours to use."""

    def __init__(self, painter: QPainter, colors: Colors) -> None:
        self.painter = painter
        self.colors = colors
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
        self.painter.setFont(_face(size, bold)[0])
        self.painter.setPen(QColor(color or self.colors.text))
        shift = align * measure(text, size, bold) if align else 0.0
        self.painter.drawText(QPointF(x - shift, y + 0.35 * size), text)

    def line(
        self,
        ends: tuple[float, float, float, float],
        color: str,
        width: float = 1.0,
        style: Qt.PenStyle = Qt.PenStyle.SolidLine,
    ) -> None:
        self.painter.setPen(QPen(QColor(color), width, style, Qt.PenCapStyle.FlatCap))
        self.painter.drawLine(QLineF(*ends))

    def polyline(
        self, points: list[tuple[float, float]], color: str, width: float, style: Qt.PenStyle
    ) -> None:
        self.painter.setPen(QPen(QColor(color), width, style, j=Qt.PenJoinStyle.RoundJoin))
        self.painter.drawPolyline([QPointF(*point) for point in points])

    def fill(self, area: QRectF, color: str) -> None:
        self.painter.fillRect(area, QColor(color))

    def outline(self, area: QRectF, color: str, width: float = 1.0) -> None:
        self.painter.setPen(QPen(QColor(color), width))
        self.painter.setBrush(Qt.BrushStyle.NoBrush)
        self.painter.drawRect(area)

    @contextmanager
    def moved(self, x: float, y: float, angle: float = 0.0, scale: float = 1.0) -> Iterator[None]:
        self.painter.save()
        self.painter.translate(x, y)
        self.painter.rotate(angle)
        self.painter.scale(scale, scale)
        try:
            yield
        finally:
            self.painter.restore()

    @contextmanager
    def clipped(self, area: QRectF) -> Iterator[None]:
        with self.moved(0, 0):
            self.painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
            yield
