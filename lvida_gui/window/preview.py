"""A look at a graph or a table before it is opened."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QStackedWidget, QWidget

from lvida.data.dataset import Data
from lvida.graph.drawing import Drawing
from lvida.phrases import counted
from lvida_gui.canvas.figure import Figure
from lvida_gui.panes.data.preview import DataPreview, describe_size
from lvida_gui.widgets import FLUSH, label, panel, set_text, vbox
from lvida_gui.window.incoming import Content

_EDGES_LISTED = 500
_PARTS_DRAWN = 200  # a picture of more nodes and edges is too small to read


class Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = label()
        self._table, self._figure = DataPreview(), _FigureView()
        self._edges = QPlainTextEdit(readOnly=True)
        self._graph = panel(vbox((self._figure, 4), (self._edges, 1), margins=FLUSH))
        self._pages = QStackedWidget()
        for page in (QFrame(frameShape=QFrame.Shape.StyledPanel), self._table, self._graph):
            self._pages.addWidget(page)
        vbox(self.caption, (self._pages, 1), on=self, margins=FLUSH)

    def say(self, text: str, role: str = "muted") -> None:
        set_text(self.caption, text, role)
        self._pages.setCurrentIndex(0)

    def show_content(self, content: Content) -> None:
        if isinstance(content, Drawing):
            graph = content.graph
            self.say(f"{counted(len(graph), 'node')} and {counted(len(graph.edges), 'edge')}", "")
            listed = [str(edge) for edge in graph.edges[:_EDGES_LISTED]]
            self._edges.setPlainText("\n".join(listed + ["…"] * (len(graph.edges) > len(listed))))
            drawable = len(graph) + len(graph.edges) <= _PARTS_DRAWN
            self._figure.setVisible(drawable)
            self._figure.figure = Figure(content) if drawable else None
            self._pages.setCurrentWidget(self._graph)
        elif isinstance(content, Data):
            self.say(describe_size(content), "")
            self._table.set_data(content)
            self._pages.setCurrentWidget(self._table)


class _FigureView(QWidget):
    figure: Figure | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            if self.figure:
                self.figure.paint(painter, QRectF(self.rect()).adjusted(8, 8, -8, -8))
