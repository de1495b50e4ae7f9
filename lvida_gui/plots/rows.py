"""A plot of labelled rows along one axis, with columns of figures at the right."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF, QSizeF

from lvida.effects.status import Status
from lvida_gui.plots import axis
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.ink import RIGHT, SMALL, Ink, fitted_name, widest
from lvida_gui.plots.plot import LINE, Plot, nearest_scroll

_GAP = 12.0


class RowsPlot(Plot):
    """Each of its `items` is `rows_per_item` rows, which are selected together."""

    row_height = 22.0
    rows_per_item = 1
    label_share = 0.34
    """The most of the width that the labels may take."""

    def __init__(
        self,
        labels: Sequence[str],
        columns: Mapping[str, Sequence[str]],
        extent: ArrayLike,
        axis_title: str,
        keys: Mapping[Status, str],
        note: str,
        title: str = "",
    ) -> None:
        """`columns` holds each column of figures under its heading, which may be empty."""
        self.labels, self.columns = tuple(labels), columns
        self.items: Sequence[Any] = range(len(labels) // self.rows_per_item)
        self._extent, self._axis_title = extent, axis_title
        self._head = LINE * any(columns)
        self._step = self.row_height * self.rows_per_item
        super().__init__(title, keys, note)

    @abstractmethod
    def draw_row(self, ink: Ink, row: int, y: float) -> None:
        """Draw a row's marks along `axis`, at the height `y`."""

    def label(self, row: int, room: float) -> str:
        return fitted_name(self.labels[row], self.labels, room)

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, self._head + self.row_height * max(len(self.labels), 1) + axis.HEIGHT)

    def arrange(self) -> None:
        frame = self.frame
        frame.setHeight(min(frame.height(), self.natural_frame(0).height()))
        self.body = frame.adjusted(0, self._head, 0, -axis.HEIGHT)
        self._label_width = min(widest(self.labels) + 1, self.label_share * frame.width())
        left, right = frame.left() + self._label_width + 14, frame.right() - 2
        self._rights: list[float] = []
        for heading, texts in reversed(list(self.columns.items())):
            self._rights.insert(0, right)
            right -= widest([heading, *texts], SMALL) + _GAP
        self.axis = Axis(self._extent, left, max(right, left + 30))
        self.overflow = QSizeF(0, self.row_height * len(self.labels) - self.body.height())

    def draw(self, ink: Ink) -> None:
        body, top, height = self.body, self.body.top() - self.scroll.y(), self.row_height
        if self.selected in self.items:
            start = top + self._step * self.items.index(self.selected)
            band = QRectF(body.left(), start, body.width(), self._step)
            ink.fill(band.intersected(body), ink.colors.accent_soft)
        self.axis.draw_below(ink, body, self._axis_title)
        for heading, right in zip(self.columns, self._rights, strict=True):
            ink.text(right, body.top() - LINE / 2, heading, RIGHT, SMALL, ink.colors.muted)
        first = int(self.scroll.y() // height)
        with ink.clipped(body):
            for row in range(len(self.labels))[first : first + int(body.height() // height) + 2]:
                y, label = top + height * (row + 0.5), self.label(row, self._label_width)
                if self.rows_per_item > 1 and row and not row % self.rows_per_item:
                    rule = y - height / 2
                    ink.line((body.left(), rule, body.right(), rule), ink.colors.border, 0.6)
                ink.text(body.left() + self._label_width + 4, y, label, RIGHT)
                for texts, right in zip(self.columns.values(), self._rights, strict=True):
                    ink.text(right, y, texts[row], RIGHT, SMALL)
                self.draw_row(ink, row, y)

    def _item(self, number: int) -> Any:
        return self.items[number] if 0 <= number < len(self.items) else None

    def pick(self, point: QPointF) -> Any:
        number = int((point.y() - self.body.top() + self.scroll.y()) // self._step)
        return self._item(number) if self.body.contains(point) else None

    def neighbour(self, key: Any, right: int, down: int) -> Any:
        return self._item(self.items.index(key) + down if key in self.items else 0)

    def scroll_to(self, key: Any) -> QPointF:
        if key not in self.items:
            return self.scroll
        start = self._step * self.items.index(key)
        return QPointF(0, nearest_scroll(self.scroll.y(), start, self._step, self.body.height()))
