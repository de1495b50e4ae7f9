"""The widget that shows a plot, scrolls it, and lets mouse or keys choose an item."""

from __future__ import annotations

import math
from collections.abc import Hashable

from PySide6.QtCore import QEvent, QPointF, QSizeF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from lvida_gui.plots.ink import Ink
from lvida_gui.plots.plot import Plot
from lvida_gui.theme import theme
from lvida_gui.widgets import plain_tip

_ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class PlotView(QAbstractScrollArea):
    picked = Signal(object)
    """The key of the item that the user chose."""

    def __init__(self) -> None:
        super().__init__()
        self.plot: Plot | None = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        for bar in (self.horizontalScrollBar(), self.verticalScrollBar()):
            bar.setSingleStep(22)
        theme.changed.connect(self._repaint)

    def _repaint(self) -> None:
        self.viewport().update()

    def set_plot(self, plot: Plot | None) -> None:
        """Show another plot at the same scroll position."""
        self.plot = plot
        self.setAccessibleName(plot.title if plot else "")
        self._arrange()

    def select(self, key: Hashable | None, *, reveal: bool = True) -> None:
        if self.plot:
            self.plot.selected = key
            if reveal and key is not None:
                target = self.plot.scroll_to(key)
                self.horizontalScrollBar().setValue(round(target.x()))
                self.verticalScrollBar().setValue(round(target.y()))
            self._repaint()

    def _arrange(self) -> None:
        if plot := self.plot:
            # The bars' room is always kept, or their coming and going would change the layout.
            bar = self.verticalScrollBar().sizeHint().width()
            size = self.maximumViewportSize()
            plot.resize(QSizeF(size.width() - bar + 4, size.height() - bar + 4))
            for scroller, overflow, page in (
                (self.horizontalScrollBar(), plot.overflow.width(), size.width()),
                (self.verticalScrollBar(), plot.overflow.height(), size.height()),
            ):
                scroller.setRange(0, math.ceil(overflow - 0.01))
                scroller.setPageStep(page // 2)
        self.scrollContentsBy(0, 0)

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        if self.plot:
            across, down = self.horizontalScrollBar(), self.verticalScrollBar()
            self.plot.scroll = QPointF(across.value(), down.value())
        self._repaint()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), QColor(theme.colors.surface))
            if self.plot:
                self.plot.paint(Ink(painter, theme.colors))

    def _choose(self, key: Hashable | None) -> None:
        if key is not None:
            self.select(key)
            self.picked.emit(key)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.plot and event.button() == Qt.MouseButton.LeftButton:
            self._choose(self.plot.pick(event.position()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.plot and event.key() in _ARROWS:
            self._choose(self.plot.neighbour(self.plot.selected, *_ARROWS[event.key()]))
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.plot:
            key = self.plot.pick(QPointF(event.pos()))
            tip = "" if key is None else self.plot.tip(key)
            QToolTip.showText(event.globalPos(), plain_tip(tip), self)
            return True
        return super().viewportEvent(event)
