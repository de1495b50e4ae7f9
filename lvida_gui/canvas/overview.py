"""A small map of a graph too large to be read all at once. A click or a drag moves the view."""

from __future__ import annotations

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QTransform
from PySide6.QtWidgets import QWidget

from lvida.graphics.shapes import blend
from lvida_gui.canvas.painting import brush, pen, qpoint, qrect
from lvida_gui.canvas.viewport import Viewport
from lvida_gui.theme import theme
from lvida_gui.widgets import timer

_WIDTH, _HEIGHT, _INSET = 148, 108, 6
_MOST_EDGES = 1500
"""More would only blacken the map."""


class Overview(QWidget):
    def __init__(self, view: Viewport) -> None:
        super().__init__(view)
        self._view = view
        self._frame = QRectF()
        self._map: QPixmap | None = None
        self.setFixedSize(_WIDTH, _HEIGHT)
        # Not marked opaque: clipping around it would double the time that the view takes to paint.
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName("Overview")
        self.setToolTip("The whole graph. Click or drag to look elsewhere.")
        self.hide()
        # The scene is redrawn at every step of a drag, and the map need not keep up.
        self._pause = timer(self, 150, self._follow_graph)
        view.stage.arranged.connect(self._follow_graph)
        view.stage.redrawn.connect(self._pause.start)
        view.moved.connect(self._follow_view)

    def _follow_graph(self) -> None:
        self._frame, self._map = self._view.frame_of(self._view.stage.sketch.boxes), None
        self._follow_view()

    def _follow_view(self) -> None:
        view = self._view
        self.setVisible(not (view.legible(self._frame) or view.in_sight.contains(self._frame)))
        self.update()

    @property
    def _to_map(self) -> QTransform:
        frame = self._frame
        scale = min((_WIDTH - 2 * _INSET) / frame.width(), (_HEIGHT - 2 * _INSET) / frame.height())
        shift = QPointF(_WIDTH, _HEIGHT) / 2 - frame.center() * scale
        return QTransform(scale, 0, 0, scale, shift.x(), shift.y())

    def _draw_map(self) -> QPixmap:
        sketch, picture, colors = self._view.stage.sketch, self._view.stage.picture, theme.colors
        drawn = QPixmap(self.size() * self.devicePixelRatioF())
        drawn.setDevicePixelRatio(self.devicePixelRatioF())
        drawn.fill(colors.window)
        with QPainter(drawn) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setTransform(self._to_map)
            painter.setPen(pen(blend(colors.muted, colors.window, 0.3), 0.0, False))
            for pair in sketch.edges if len(sketch.edges) <= _MOST_EDGES else ():
                painter.drawLine(QLineF(*(qpoint(sketch.boxes[name].centre) for name in pair)))
            for names, colour, pixels in (
                (sketch.boxes, colors.muted, 0.5),
                (picture.focus, colors.warning, 1.0),
                (picture.outcomes, colors.outcome, 1.5),
                (picture.treatments, colors.treatment, 1.5),
            ):
                grow = pixels / painter.transform().m11() * (1 + 1j)
                for box in filter(None, map(sketch.boxes.get, names)):
                    half = box.half + grow
                    painter.fillRect(qrect(box.centre - half, box.centre + half), brush(colour))
        return drawn

    def paintEvent(self, event: QPaintEvent) -> None:
        self._map = self._map or self._draw_map()
        border = QRectF(self.rect()).adjusted(0, 0, -1, -1)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._map)
            painter.setPen(pen(theme.colors.faint, 1.0, False))
            painter.drawRect(border)
            painter.setPen(pen(theme.colors.accent, 1.5, False))
            painter.setBrush(brush("#24" + theme.colors.accent[1:]))
            painter.drawRect(self._to_map.mapRect(self._view.in_sight) & border)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        view, point = self._view, self._to_map.inverted()[0].map(event.position())
        view.pan(view.middle - view.viewportTransform().map(point))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
