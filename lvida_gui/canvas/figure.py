"""A drawing as a figure with a legend, for a file or a report. It needs no display."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QRectF, QSizeF
from PySide6.QtGui import QPainter

from lvida.graph.drawing import Drawing
from lvida.graph.graph import Edge, Graph
from lvida_gui.canvas.highlight import Highlight
from lvida_gui.canvas.labels import NOTE_SIZE, label, text_width, wrapped
from lvida_gui.canvas.legend import entries, legend_shapes
from lvida_gui.canvas.picture import Picture, implied_marks
from lvida_gui.canvas.placement import placing_picture
from lvida_gui.canvas.shapes import Layer, Shape, Stroke, Text, edge_shapes, node_shapes, paint
from lvida_gui.canvas.sketch import Sketch
from lvida_gui.canvas.steps import finish
from lvida_gui.theme import LIGHT

_MARGIN, _NARROWEST = 10.0, 420.0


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
        sketch = sketch or Sketch()
        places = finish(placing_picture(drawing, picture.graph))
        finish(sketch.update(picture.graph, places, picture.adjusted))
        finish(sketch.settle())
        self._graph: list[Shape] = []
        for pair, edge in sorted(sketch.edges.items()):
            self._graph += edge_shapes(sketch.route(pair), edge[2:], picture.edge(pair), LIGHT)
        for name, box in sorted(sketch.boxes.items()):
            self._graph += node_shapes(box, label(name).lines, picture.node(name), LIGHT)
        self._frame = QRectF()
        for shape in self._graph:
            if isinstance(shape, Stroke):
                self._frame |= shape.path.boundingRect()

        # The key grows with a large graph, so that it can be read when the whole is on one page.
        self._key_scale = max(1.0, self._frame.width() / 800, self._frame.height() / 1000)
        width = max(self._frame.width() / self._key_scale, _NARROWEST)
        self._key, self._key_size = legend_shapes(entries(picture), 0j, width, LIGHT)
        caption = " ".join(highlight.caption.split()) if highlight else ""
        for line in wrapped(caption, NOTE_SIZE, width) if caption else ():
            across = text_width(line.strip(), NOTE_SIZE)
            centre = complex(across / 2, self._key_size.imag + 11)
            self._key.append(Text(Layer.TEXT, line.strip(), centre, NOTE_SIZE, LIGHT.text))
            self._key_size = complex(max(self._key_size.real, across), self._key_size.imag + 18)
        key = (self._key_size + 14j * bool(self._key)) * self._key_scale
        self.size = QSizeF(
            max(self._frame.width(), key.real) + 2 * _MARGIN,
            self._frame.height() + key.imag + 2 * _MARGIN,
        )

    def paint(self, painter: QPainter, area: QRectF) -> None:
        """Paint it as large as fits, in the middle of an area."""
        width, height = self.size.width(), self.size.height()
        scale = min(area.width() / width, area.height() / height)
        painter.save()
        painter.translate(area.center())
        painter.scale(scale, scale)
        painter.save()
        painter.translate(-self._frame.center().x(), _MARGIN - height / 2 - self._frame.top())
        paint(painter, self._graph)
        painter.restore()
        painter.translate(0, height / 2 - _MARGIN)
        painter.scale(self._key_scale, self._key_scale)
        painter.translate(-self._key_size.real / 2, -self._key_size.imag)
        paint(painter, self._key)
        painter.restore()
