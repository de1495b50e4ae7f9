"""The table of the graph's variables and the spare columns, where the two are matched."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from enum import IntEnum
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QRect, QRectF, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import (
    QComboBox,
    QFrame,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from lvida import Covariance, Transform
from lvida.data import match_columns
from lvida.phrases import excerpt
from lvida_gui.panes.data.summaries import ColumnSummary, Key
from lvida_gui.state.document import Document
from lvida_gui.widgets.controls import (
    ALIGNMENT,
    COLOR,
    DISPLAY,
    LEFT,
    RIGHT,
    ROOT,
    TOOLTIP,
    Index,
    breakable,
    plain_tip,
)
from lvida_gui.widgets.theme import theme

NO_TRANSFORM = "none"
BY_NAME = "(match by name)"


class Field(IntEnum):
    VARIABLE = 0
    COLUMN = 1
    TRANSFORM = 2
    MISSING = 3
    HISTOGRAM = 4
    SUMMARY = 5


_WIDTHS = {Field.TRANSFORM: 7, Field.MISSING: 4.4, Field.HISTOGRAM: 6, Field.SUMMARY: 11.8}
"""In line heights. The names share what is left."""
_MOST_LINES = 3


class Row(NamedTuple):
    """A node with its column. Either may be absent."""

    node: str | None
    column: str | None
    transform: Transform | None = None


class VariablesModel(QAbstractTableModel):
    """The nodes in the graph's order, then the columns that no node uses."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.rows: list[Row] = []
        self.summaries: dict[Key, ColumnSummary] = {}

    def refresh(self) -> None:
        study = self._document.study
        columns = study.data.names if study.data else ()
        matched = match_columns(study.variables, columns, study.preparation)
        transforms, used = study.preparation.transforms, set(matched.values())
        rows = [Row(node, matched.get(node), transforms.get(node)) for node in study.variables]
        rows += [Row(None, column) for column in columns if column not in used]
        if len(rows) != len(self.rows):
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif rows:  # this keeps the selection and the scroll position
            self.rows = rows
            self.dataChanged.emit(self.index(0, 0), self.index(len(rows) - 1, len(Field) - 1))

    def summary(self, row: Row) -> ColumnSummary | None:
        return self.summaries.get((row.column, row.transform)) if row.column else None

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(Field)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation is Qt.Orientation.Horizontal and role == DISPLAY:
            return Field(section).name.title()
        return RIGHT if role == ALIGNMENT and section == Field.MISSING else None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if self.is_choice(index) else flags

    def is_choice(self, index: Index) -> bool:
        choosable = index.column() in (Field.COLUMN, Field.TRANSFORM)
        return choosable and self.rows[index.row()].node is not None

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == ALIGNMENT:
            return RIGHT if index.column() == Field.MISSING else None
        if role not in (DISPLAY, TOOLTIP, COLOR):
            return None
        row, field = self.rows[index.row()], index.column()
        summary = self.summary(row)
        if role == COLOR:
            if row.node is None:
                return QColor(theme.colors.muted)
            unusable = field == Field.SUMMARY and summary and not summary.usable
            absent = field == Field.COLUMN and row.column is None
            return QColor(theme.colors.error) if unusable or absent else None
        text = (
            row.node or "unused",
            row.column or "no column",
            (row.transform or NO_TRANSFORM) if row.node else "",
            f"{summary.missing:,}" if summary and summary.missing is not None else "",
            "",
            summary.text if summary else "",
        )[field]
        return plain_tip(text) if role == TOOLTIP else excerpt(text, 200)

    def transforms(self) -> list[Transform | None]:
        """Those that the data allow."""
        if isinstance(self._document.study.data, Covariance):
            return [None, Transform.STANDARDIZE]
        return [None, *Transform]

    def columns(self) -> list[str | None]:
        data = self._document.study.data
        return [None, *(data.names if data else ())]

    def set_column(self, node: str, column: str | None) -> None:
        """None goes back to matching by name."""
        study = self._document.study
        columns = {n: c for n, c in (dict(study.preparation.columns) | {node: column}).items() if c}
        preparation = replace(study.preparation, columns=columns)
        self._document.change(f"Choose the column of {node}", preparation=preparation)

    def set_transform(self, nodes: Iterable[str], transform: Transform | None) -> None:
        study = self._document.study
        chosen = dict(study.preparation.transforms) | dict.fromkeys(nodes, transform)
        preparation = replace(study.preparation, transforms={n: t for n, t in chosen.items() if t})
        name = f"Apply the {transform} transform" if transform else "Remove the transform"
        self._document.change(name, preparation=preparation)


class VariablesTable(QTableView):
    def __init__(self, model: VariablesModel) -> None:
        super().__init__(showGrid=False)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setModel(model)
        self.setItemDelegate(_Delegate(self, model))
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(self.SelectionBehavior.SelectRows)
        self.setEditTriggers(self.EditTrigger.EditKeyPressed | self.EditTrigger.AnyKeyPressed)
        self.clicked.connect(lambda index: model.is_choice(index) and self.edit(index))
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setDefaultAlignment(LEFT)
        header.setHighlightSections(False)
        for field, ems in _WIDTHS.items():
            header.resizeSection(field, round(ems * self.fontMetrics().height()))
        for field in (Field.VARIABLE, Field.COLUMN):
            header.setSectionResizeMode(field, header.ResizeMode.Stretch)
        self._model = model
        for change in (model.modelReset, model.dataChanged, header.sectionResized):
            change.connect(self._fit_rows)

    def _fit_rows(self) -> None:
        """Make the rows tall enough for the longest name, within reason."""
        names = (name for row in self._model.rows for name in row[:2] if name)
        longest = breakable(excerpt(max(names, key=len, default=""), 200)) + " ▾"
        room = QRect(0, 0, self.columnWidth(Field.COLUMN) - 10, 0)
        metrics = self.fontMetrics()
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, longest).height()
        height = min(needed, _MOST_LINES * metrics.lineSpacing())
        self.verticalHeader().setDefaultSectionSize(height + 12)


class _Delegate(QStyledItemDelegate):
    """Draws the histograms, and edits a choice in a list that drops down at once."""

    def __init__(self, parent: QTableView, model: VariablesModel) -> None:
        super().__init__(parent)
        self._model = model

    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.column() <= Field.COLUMN:
            option.text = breakable(option.text)
        if self._model.is_choice(index):
            option.text = f"{option.text}\u00a0▾"

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        super().paint(painter, option, index)
        if index.column() != Field.HISTOGRAM:
            return
        row = self._model.rows[index.row()]
        if (summary := self._model.summary(row)) and (counts := summary.histogram):
            area = QRectF(option.rect).adjusted(8, 4, -4, -4)
            width, most = area.width() / len(counts), max(counts)
            color = QColor(theme.colors.accent if row.node else theme.colors.faint)
            for place, count in enumerate(counts):
                height = max(area.height() * count / most, min(count, 1))
                left = area.left() + place * width
                bar = QRectF(left, area.bottom() - height, width - (width > 5), height)
                painter.fillRect(bar, color)

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        editor = QComboBox(parent)
        row = self._model.rows[index.row()]
        if index.column() == Field.COLUMN:
            columns = self._model.columns()
            editor.addItems([excerpt(column or BY_NAME) for column in columns])
            editor.setCurrentIndex(columns.index(row.column))
        else:
            editor.addItems([str(each or NO_TRANSFORM) for each in self._model.transforms()])
            editor.setCurrentText(row.transform or NO_TRANSFORM)
        editor.view().setMinimumWidth(editor.sizeHint().width())
        field, node = index.column(), row.node or ""

        def choose(place: int) -> None:
            self.closeEditor.emit(editor)
            if field == Field.COLUMN:
                self._model.set_column(node, self._model.columns()[place])
            else:
                self._model.set_transform([node], self._model.transforms()[place])

        editor.activated.connect(choose)
        QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """`createEditor` has done it."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        """Only picking an item counts, and not merely leaving the editor."""
