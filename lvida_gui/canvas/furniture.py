"""What surrounds the drawing: the legend beneath it, and the hints on an empty canvas."""

from __future__ import annotations

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from lvida.graphics.figure import Entry, legend_shapes
from lvida.graphics.shapes import Shape
from lvida_gui.canvas.labels import RULER
from lvida_gui.canvas.painting import paint
from lvida_gui.theme import theme
from lvida_gui.widgets import label

_INSET = 12 + 3j
_HINTS = {
    "Double-click": "to add a node, or press N",
    "Drag from a node's rim": "to draw an edge",
    "Click the end of an edge": "to change its mark",
    "Point and press E or O": "to set the treatment or the outcome",
}


class LegendBar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[Entry] = []
        self._shapes: list[Shape] = []
        self.setAccessibleName("Legend")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        theme.changed.connect(self._lay_out)

    def show_entries(self, entries: list[Entry]) -> None:
        if entries != self.entries:
            self.entries = entries
            self.setAccessibleDescription(", ".join(entry.text for entry in entries))
            self._lay_out()

    def _lay_out(self) -> None:
        width = self.width() - 2 * _INSET.real
        self._shapes, size = legend_shapes(self.entries, _INSET, width, theme.colors, RULER)
        self.setFixedHeight(max(round(size.imag + 2 * _INSET.imag), self.sizeHint().height()))
        self.update()

    def sizeHint(self) -> QSize:
        return QSize(200, 25)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme.colors.surface))
            if self.entries:
                painter.fillRect(0, 0, self.width(), 1, QColor(theme.colors.window))
            paint(painter, self._shapes)


def hints() -> QWidget:
    """How to begin. Clicks pass through it."""
    sheet = QWidget()
    sheet.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
    grid = QGridLayout(sheet)
    grid.setHorizontalSpacing(6)
    grid.setVerticalSpacing(8)
    grid.addWidget(label("Draw your graph", "heading"), 0, 0, 1, 2, Qt.AlignmentFlag.AlignCenter)
    for row, (gesture, outcome) in enumerate(_HINTS.items(), 1):
        grid.addWidget(label(gesture, wrap=False), row, 0, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(label(outcome, "muted", wrap=False), row, 1)
    return sheet
