"""A table view whose columns share its width, and wrap or give way when they must."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence

from PySide6.QtCore import QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QFocusEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QTableView

from lvida_gui.panes.results.lines import Column, Line, Lines
from lvida_gui.widgets import breakable

_MOST_LINES, _PADDING = 3, 8


class Grid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.lines = Lines()
        self.taking_focus = self._revealing = False
        self._hidden: Collection[int] = ()
        self.setModel(self.lines)
        self.setAccessibleName(name)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 7)
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        # A header that shares the selection walks every selected row each time it is painted.
        header.setSelectionModel(QItemSelectionModel(self.lines, self))

    def fill(
        self,
        columns: Sequence[Column],
        count: int,
        line: Callable[[int], Line],
        hidden: Collection[int] = (),
    ) -> None:
        """Show other rows at the same scroll position."""
        top = self.verticalScrollBar().value()
        self.lines.fill(columns, count, line)
        self._hidden = hidden
        self._size_columns()
        self.updateGeometries()
        self.verticalScrollBar().setValue(top)
        self.viewport().update()

    def reveal(self, index: QModelIndex) -> None:
        """Bring a row to the middle, unless it is in view already."""
        self._revealing = not self.isVisible()
        if not self.viewport().rect().contains(self.visualRect(index)):
            self.scrollTo(index, QAbstractItemView.ScrollHint.PositionAtCenter)

    def showEvent(self, event: QShowEvent) -> None:
        # Until now the view did not know its size.
        super().showEvent(event)
        if self._revealing:
            self.scrollToTop()
            self.reveal(self.currentIndex())

    def focusInEvent(self, event: QFocusEvent) -> None:
        self.taking_focus = True
        super().focusInEvent(event)
        self.taking_focus = False

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._size_columns()

    def _size_columns(self) -> None:
        """Share the spare width among the flexible columns, whose text wraps if it still must."""
        metrics, columns = self.fontMetrics(), self.lines.columns
        shown = {place: c for place, c in enumerate(columns) if place not in self._hidden}
        widths, lines = self._fit(shown)
        for most in sorted({column.optional for column in columns} - {0}):
            if lines > most or sum(widths.values()) > self.viewport().width():
                shown = {place: c for place, c in shown.items() if c.optional != most}
                widths, lines = self._fit(shown)
        lines = min(lines, _MOST_LINES)
        for place in range(len(columns)):
            self.setColumnHidden(place, place not in widths)
            if place in widths:
                self.setColumnWidth(place, widths[place])
        if (height := lines * metrics.height() + 7) != self.verticalHeader().defaultSectionSize():
            self.lines.wrapped = lines > 1
            self.setWordWrap(lines > 1)
            self.verticalHeader().setDefaultSectionSize(height)

    def _fit(self, columns: Mapping[int, Column]) -> tuple[dict[int, int], int]:
        """The widths of these columns, and how many lines their longest text then takes."""
        metrics = self.fontMetrics()
        width = metrics.horizontalAdvance
        widths = {
            place: max(width(column.sample), width(column.title) + 4)
            + width(self.lines.gap_after(place))
            + _PADDING
            + 20 * (place == self.lines.symbol_column)
            for place, column in columns.items()
        }
        flexible = [place for place, column in columns.items() if not column.sample]
        room = self.viewport().width() - sum(widths[p] for p in widths if p not in flexible)
        lines = 1
        for place in flexible:
            widths[place] = max(widths[place], room // len(flexible))
            text, wrap = breakable(columns[place].longest), Qt.TextFlag.TextWordWrap
            inner = widths[place] - _PADDING
            box = metrics.boundingRect(0, 0, inner, 0, wrap, text)
            # A word is not broken, so one that is too long calls for all the room there is.
            taken = round(box.height() / metrics.lineSpacing())
            lines = max(lines, taken, 2 * (box.width() > inner))
        # Numbers stand further apart if the text can spare the room.
        numbers = [place for place, column in columns.items() if column.numeric]
        needed = {p: max(width(columns[p].longest), width(columns[p].title)) for p in flexible}
        spare = min((widths[p] - needed[p] - 2 * _PADDING for p in flexible), default=0)
        extra = min(max(spare, 0) * len(flexible) // max(len(numbers), 1), _PADDING + 4)
        for place in numbers:
            widths[place] += extra
        for place in flexible:
            widths[place] -= math.ceil(extra * len(numbers) / len(flexible))
        return widths, lines

    def selected_rows(self) -> list[range]:
        selection = self.selectionModel().selection()
        parts = map(selection.at, range(selection.count()))
        return [range(part.top(), part.bottom() + 1) for part in parts]
