"""A drawing's figure, painted by Qt for a file or the report. It needs no display."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from lvida.graph.drawing import Drawing
from lvida.graph.graph import Edge, Graph
from lvida.graphics.colors import LIGHT
from lvida.graphics.figure import compose
from lvida.graphics.picture import Highlight, Picture, implied_marks
from lvida.graphics.sketch import Sketch
from lvida.graphics.steps import finish
from lvida_gui.canvas.labels import RULER
from lvida_gui.canvas.painting import paint
from lvida_gui.canvas.placement import placing_picture


class Figure:
    """The canvas's picture in the light theme. `size` is in pixels at 96 to the inch."""

    def __init__(
        self,
        drawing: Drawing,
        highlight: Highlight | None = None,
        visible: Iterable[Edge] | None = None,
        implied: Graph | None = None,
        sketch: Sketch | None = None,
    ) -> None:
        """`visible` and `implied` are a `Check`'s. A `sketch` saves routing the edges again."""
        picture = Picture(drawing, highlight, visible or (), implied_marks(drawing.graph, implied))
        places = finish(placing_picture(drawing, picture.graph))
        caption = highlight.caption if highlight else ""
        size, self._parts = compose(picture, places, sketch or Sketch(RULER), LIGHT, caption)
        self.size = QSizeF(size.real, size.imag)

    def paint(self, painter: QPainter, area: QRectF) -> None:
        """Paint it as large as fits, in the middle of an area."""
        width, height = self.size.width(), self.size.height()
        scale = min(area.width() / width, area.height() / height)
        for part in self._parts:
            painter.save()
            painter.translate(area.center())
            painter.scale(scale, scale)
            painter.translate(part.corner.real - width / 2, part.corner.imag - height / 2)
            painter.scale(part.scale, part.scale)
            paint(painter, part.shapes)
            painter.restore()
