"""A diagram's shapes in Qt's terms."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen

from lvida.graphics.shapes import Contour, Rounded, Shape, Stroke
from lvida_gui.canvas.labels import font, text_width


def qpoint(point: complex) -> QPointF:
    return QPointF(point.real, point.imag)


def qrect(low: complex, high: complex) -> QRectF:
    return QRectF(qpoint(low), qpoint(high)).normalized()


def qpath(parts: Contour) -> QPainterPath:
    path = QPainterPath()
    for part in parts:
        if isinstance(part, Rounded):
            path.addRoundedRect(qrect(part.low, part.high), part.radius, part.radius)
            continue
        for index, step in enumerate(part):
            if isinstance(step, tuple):
                path.quadTo(step[0].real, step[0].imag, step[1].real, step[1].imag)
            else:
                (path.lineTo if index else path.moveTo)(step.real, step.imag)
    return path


@cache
def pen(colour: str | None, width: float, dashed: bool) -> QPen:
    if colour is None:
        return QPen(Qt.PenStyle.NoPen)
    made = QPen(QColor(colour), width)
    made.setCapStyle(Qt.PenCapStyle.FlatCap)
    if dashed:
        made.setDashPattern([3.2, 2.4])
    return made


@cache
def brush(colour: str | None) -> QBrush:
    return QBrush(QColor(colour)) if colour else QBrush()


def paint(painter: QPainter, shapes: Iterable[Shape]) -> None:
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for shape in sorted(shapes, key=lambda shape: shape.layer):
        if isinstance(shape, Stroke):
            painter.setPen(pen(shape.line, shape.width, shape.dashed))
            painter.setBrush(brush(shape.fill))
            painter.drawPath(qpath(shape.path))
        else:
            painter.setPen(pen(shape.colour, 1.0, False))
            painter.setFont(font(shape.size))
            start = shape.centre + complex(
                -text_width(shape.text, shape.size) / 2, shape.size * 0.35
            )
            painter.drawText(qpoint(start), shape.text)
