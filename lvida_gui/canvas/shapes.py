"""The look of nodes and edges, as paths and text that a scene or a painter can draw.

Whatever colour says, shape says too: a treatment is solid, an outcome has a double outline, an
adjusted node is square, a latent one is dashed, and a visible edge is heavy.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from enum import IntEnum, auto
from functools import cache
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QPainter, QPainterPath, QPen

from lvida.graph.marks import Mark
from lvida_gui.canvas.geometry import Box
from lvida_gui.canvas.labels import LINE_HEIGHT, NAME_SIZE, NOTE_SIZE, font, text_width
from lvida_gui.canvas.picture import EdgeStyle, NodeStyle, Tone
from lvida_gui.canvas.routing import MARK, Route
from lvida_gui.theme import Colors

_LINE, _HEAVY_LINE = 1.3, 3.0
_CIRCLE = 4.4


class Layer(IntEnum):
    """From back to front."""

    GLOW = auto()
    LINE = auto()
    MARK = auto()
    LIT_LINE = auto()
    LIT_MARK = auto()
    NODE = auto()
    TEXT = auto()
    OVERLAY = auto()


class Stroke(NamedTuple):
    layer: Layer
    path: QPainterPath
    line: str | None = None
    width: float = 0.0
    fill: str | None = None
    dashed: bool = False


class Text(NamedTuple):
    layer: Layer
    text: str
    centre: complex
    size: int
    colour: str


Shape = Stroke | Text


def qpoint(point: complex) -> QPointF:
    return QPointF(point.real, point.imag)


def qrect(low: complex, high: complex) -> QRectF:
    return QRectF(qpoint(low), qpoint(high)).normalized()


@cache
def blend(colour: str, ground: str, share: float) -> str:
    """`share` of a colour on a ground. It is opaque, which is quick to paint and safe to print."""
    top, under = bytes.fromhex(colour[1:]), bytes.fromhex(ground[1:])
    return "#" + bytes(round(u + (t - u) * share) for t, u in zip(top, under, strict=True)).hex()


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
            painter.drawPath(shape.path)
        else:
            painter.setPen(pen(shape.colour, 1.0, False))
            painter.setFont(font(shape.size))
            start = shape.centre + complex(
                -text_width(shape.text, shape.size) / 2, shape.size * 0.35
            )
            painter.drawText(qpoint(start), shape.text)


def outline(box: Box, grow: float = 0.0, square: bool = False) -> QPainterPath:
    half = box.half + grow * (1 + 1j)
    radius = max(2.0 + grow, 0.0) if square else half.imag
    path = QPainterPath()
    path.addRoundedRect(qrect(box.centre - half, box.centre + half), radius, radius)
    return path


def polyline(*points: complex) -> QPainterPath:
    path = QPainterPath(qpoint(points[0]))
    for point in points[1:]:
        path.lineTo(point.real, point.imag)
    return path


def course(route: Route, start: complex, end: complex) -> QPainterPath:
    path = QPainterPath(qpoint(start))
    for before, corner, after in route.curves():
        path.lineTo(before.real, before.imag)
        path.quadTo(corner.real, corner.imag, after.real, after.imag)
    for stop, resume in route.gaps:
        path.lineTo(stop.real, stop.imag)
        path.moveTo(resume.real, resume.imag)
    path.lineTo(end.real, end.imag)
    return path


def _arrowhead(path: QPainterPath, tip: complex, way: complex, wing: float) -> None:
    path.moveTo(tip.real, tip.imag)
    for corner in (complex(MARK + 0.5, wing), MARK - 2, complex(MARK + 0.5, -wing)):
        point = tip + way * corner
        path.lineTo(point.real, point.imag)
    path.closeSubpath()


def _lit(tone: Tone, colors: Colors) -> str | None:
    return {Tone.LIT: colors.warning, Tone.FAULT: colors.error}.get(tone)


def node_shapes(
    box: Box, lines: Sequence[str], style: NodeStyle, colors: Colors, selected: bool = False
) -> list[Shape]:
    line, fill, text, width = colors.muted, colors.raised, colors.text, 1.2
    if not lines:  # seen from too far to read, a node is a blot
        fill = colors.accent if selected else _lit(style.tone, colors) or blend(line, fill, 0.55)
    if style.latent:
        fill, text = colors.surface, colors.muted
    for has_role, colour in ((style.adjusted, colors.adjusted), (style.outcome, colors.outcome)):
        if has_role:
            line, fill, width = colour, blend(colour, colors.surface, 0.12), 1.6
    if style.treatment:
        line, fill, text = colors.treatment, colors.treatment, colors.on_accent
    if style.tone is Tone.FADED:
        line, fill = blend(line, colors.surface, 0.45), blend(fill, colors.surface, 0.3)
        text = blend(colors.text, colors.surface, 0.55)
    shapes: list[Shape] = []
    if glow := colors.accent if selected else _lit(style.tone, colors):
        halo = outline(box, 4.5, style.adjusted)
        shapes.append(Stroke(Layer.GLOW, halo, glow, 1.0, blend(glow, colors.surface, 0.3)))
    body = outline(box, square=style.adjusted)
    shapes.append(Stroke(Layer.NODE, body, line, width, fill, style.latent))
    if style.outcome:
        ring = outline(box, -min(3.2, box.radius / 3), style.adjusted)
        shapes.append(Stroke(Layer.NODE, ring, text if style.treatment else line, 1.0))
    for number, words in enumerate(lines):
        centre = box.centre + 1j * LINE_HEIGHT * (number - (len(lines) - 1) / 2)
        shapes.append(Text(Layer.TEXT, words, centre, NAME_SIZE, text))
    return shapes


def edge_shapes(
    route: Route, marks: tuple[Mark, Mark], style: EdgeStyle, colors: Colors, selected: bool = False
) -> list[Shape]:
    glow = colors.accent if selected else _lit(style.tone, colors)
    strength = 0.45 if style.tone is Tone.FADED and not selected else 1.0
    ink = glow or blend(colors.text, colors.surface, 0.78 * strength)
    heads, circles, ghosts = QPainterPath(), QPainterPath(), QPainterPath()
    stops = []
    for port, way, mark, implied in zip(
        (route.start, route.end), route.ways, marks, style.implied, strict=True
    ):
        if mark is Mark.ARROW:
            _arrowhead(heads, port + way * 0.8, way, 5.6 if style.visible else 4.6)
            port += way * (MARK - 2)
        elif mark is Mark.CIRCLE:
            circles.addEllipse(qpoint(port + way * (_CIRCLE + 1.4)), _CIRCLE, _CIRCLE)
            if implied is Mark.ARROW:
                _arrowhead(ghosts, port + way * MARK, way, 5.6)
            elif implied is Mark.TAIL:
                bar = (3 + 6j, 6.2 + 6j, 6.2 - 6j, 3 - 6j, 3 + 6j)
                ghosts.addPath(polyline(*(port + way * (MARK + corner) for corner in bar)))
            port += way * (MARK - 1)
        stops.append(port)
    shapes: list[Shape] = []
    # In a dense graph, the faded edges would hide the few that are lit.
    lit = style.tone in (Tone.LIT, Tone.FAULT)
    lines, tips = (Layer.LIT_LINE, Layer.LIT_MARK) if lit else (Layer.LINE, Layer.MARK)
    if glow:
        band = course(route, route.start, route.end)
        shapes.append(Stroke(Layer.GLOW, band, blend(glow, colors.surface, 0.24), 9.0))
    width = _HEAVY_LINE if style.visible else _LINE
    shapes.append(Stroke(lines, course(route, *stops), ink, width))
    if not ghosts.isEmpty():
        shapes.append(
            Stroke(tips, ghosts, fill=blend(colors.accent, colors.surface, 0.6 * strength))
        )
    if not circles.isEmpty():
        shapes.append(Stroke(tips, circles, ink, _LINE, colors.surface))
    if not heads.isEmpty():
        shapes.append(Stroke(tips, heads, fill=ink))
    tags = [(style.label, route.point_at(0.5))] if style.label else []
    if any(style.mark_labels):
        ports = route.start, route.end
        for words, port, way in zip(style.mark_labels, ports, route.ways, strict=True):
            # On the line just past the mark or, where the two would meet, on either side of it.
            half, room = 10 + 10 * abs(way.real), abs(route.end - route.start) / 2
            place = complex(MARK + half)
            if MARK + 2 * half > room:
                place = complex(min(MARK + half, 0.7 * room), 12 + 12 * abs(way.imag))
            tags.append((words, port + way * place))
    for words, middle in tags:
        tag = Box(middle, max(text_width(words, NOTE_SIZE) / 2 - 4, 0.0), 8.5)
        text = glow or blend(colors.text, colors.surface, max(strength, 0.55))
        shapes.append(Stroke(Layer.TEXT, outline(tag), colors.border, 0.8, colors.surface))
        shapes.append(Text(Layer.TEXT, words, middle, NOTE_SIZE, text))
    return shapes
