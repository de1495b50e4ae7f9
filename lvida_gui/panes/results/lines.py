"""The columns and rows of a table, in a model that stays quick at any length."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache, lru_cache
from heapq import nlargest
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPixmap
from PySide6.QtWidgets import QWidget

from lvida.arrays import Floats
from lvida.phrases import number
from lvida.results.table import Status
from lvida_gui.panes.item_models import (
    ALIGNMENT,
    COLOR,
    DISPLAY,
    ICON,
    LEFT,
    RIGHT,
    ROOT,
    TOOLTIP,
    Index,
)
from lvida_gui.plots.symbols import status_icon
from lvida_gui.theme import theme
from lvida_gui.widgets import breakable, plain_tip


class Line(NamedTuple):
    cells: Sequence[str]
    status: Status | None = None
    """Its symbol goes in the model's `symbol_column`."""
    tip: str = ""
    muted: bool = False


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
    sizes = [np.abs(column[column != 0]) for column in columns]
    ends = [pick.reduce(s) for s in sizes if len(s) for pick in (np.fmin, np.fmax)]
    return max(["-0.000", *(number(-end) for end in ends)], key=len)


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


class Lines(QAbstractTableModel):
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
            status = self.line(index.row()).status
            return status and status_icon(status, theme.colors)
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
