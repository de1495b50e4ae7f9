"""A table that stays quick at any length, and whose columns share its width."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, lru_cache
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelectionModel, QModelIndex, Qt
from PySide6.QtGui import QColor, QFocusEvent, QPixmap, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QTableView, QWidget

from lvida import Status
from lvida.arrays import Floats
from lvida.phrases import number
from lvida_gui.painting.shapes import status_icon
from lvida_gui.widgets.controls import (
    ALIGNMENT,
    COLOR,
    DISPLAY,
    ICON,
    LEFT,
    RIGHT,
    ROOT,
    TOOLTIP,
    Index,
    breakable,
    plain_tip,
)
from lvida_gui.widgets.theme import theme

_MOST_LINES, _PADDING = 3, 8


class Line(NamedTuple):
    cells: Sequence[str]
    status: Status | None = None
    """Its symbol goes in the model's `symbol_column`."""
    tip: str = ""
    muted: bool = False
    doubted: bool = False


class Column(NamedTuple):
    title: str
    sample: str = ""
    """The widest usual text. A column without one shares the spare width."""
    numeric: bool = False
    tip: str = ""
    longest: str = ""
    """In a column without a sample, the text that should fit, on several lines if need be."""
    optional: int = 0
    """If positive, it gives way rather than let the others' text take more lines than this."""

    def over(self, member: str) -> Column:
        """The same column for a class of DAGs, if that is what `member` names."""
        title, tip = (text.replace("MAG", member) for text in (self.title, self.tip))
        return self._replace(title=title, tip=tip)


def number_sample(*columns: Floats) -> str:
    """The longest text that these numbers need, since one cut short would be misread."""
    sizes = [np.abs(column[(column != 0) & ~np.isinf(column)]) for column in columns]
    sizes += [own[own >= 1e-3] for own in sizes]  # the least that is written without a power
    ends = [pick.reduce(s) for s in sizes if len(s) for pick in (np.fmin, np.fmax)]
    texts = "-0.000", *(number(-end) for end in ends)
    return max(texts, key=lambda text: (len(text), sum(map(str.isdigit, text))))


def longest_name(names: Sequence[str], widget: QWidget) -> str:
    """The name that a column should fit. One odd name does not make every row tall."""
    width = widget.fontMetrics().horizontalAdvance
    *_, second, longest = sorted((name[:200] for name in nlargest(12, names, len)), key=width)
    return second if width(longest) > 2 * max(width(second), 100) else longest


@cache
def _blank_icon() -> QPixmap:
    blank = QPixmap(22, 16)
    blank.fill(Qt.GlobalColor.transparent)
    return blank


class LinesModel(QAbstractTableModel):
    """Rows of text that are made only when they come into view."""

    def __init__(self) -> None:
        super().__init__()
        self.columns: Sequence[Column] = ()
        self.symbol_column: int | None = None
        self.wrapped = False
        self._count = 0
        self.line: Callable[[int], Line] = lambda row: Line(())

    def fill(self, columns: Sequence[Column], count: int, line: Callable[[int], Line]) -> None:
        """Show other rows. The view keeps its state if there are as many as before."""
        reset = (len(columns), count) != (len(self.columns), self._count)
        if reset:
            self.beginResetModel()
        self.columns, self._count, self.line = columns, count, lru_cache(maxsize=256)(line)
        if reset:
            self.endResetModel()

    def gap_after(self, place: int) -> str:
        """Room between a number, which is set right, and any words that follow it."""
        words = place + 1 < len(self.columns) and not self.columns[place + 1].numeric
        apart = self.columns[place].numeric and words and place + 1 != self.symbol_column
        return "\N{EM SPACE}" if apart else ""

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = DISPLAY) -> object:
        if role == DISPLAY:
            text = self.line(index.row()).cells[index.column()]
            wrapped = self.wrapped and self.columns[index.column()].longest
            return breakable(text) if wrapped else text + self.gap_after(index.column())
        if role == ALIGNMENT:
            return RIGHT if self.columns[index.column()].numeric else LEFT
        if role == ICON and index.column() == self.symbol_column:
            line = self.line(index.row())
            return line.status and status_icon(line.status, theme.colors, line.doubted)
        if role == COLOR and self.line(index.row()).muted:
            return QColor(theme.colors.muted)
        if role == TOOLTIP:
            return plain_tip(self.line(index.row()).tip)
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation is not Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        if role == ICON and section == self.symbol_column:
            return _blank_icon()  # so that the title stands over the words
        column = self.columns[section]
        title = column.title + self.gap_after(section)
        alignment = RIGHT if column.numeric else LEFT
        return {DISPLAY: title, TOOLTIP: plain_tip(column.tip), ALIGNMENT: alignment}.get(role)


class Grid(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAlternatingRowColors(True)
        self.lines = LinesModel()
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
