"""Statements about pairs, and the variables that were randomized."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QAbstractListModel, Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QComboBox, QListView, QListWidget, QListWidgetItem

from lvida.knowledge import Relation, Statement
from lvida.phrases import counted
from lvida_gui.canvas.editor import describe
from lvida_gui.document import Document
from lvida_gui.panes.item_models import DISPLAY, ROOT, Index
from lvida_gui.panes.knowledge.page import Page
from lvida_gui.widgets import button, combo, hbox, label, named, vbox

_TIPS = {
    Relation.CAUSES: "Directly or through other variables",
    Relation.DOES_NOT_CAUSE: "Neither directly nor through other variables",
    Relation.REQUIRED_EDGE: "The edge --> is required",
    Relation.FORBIDDEN_EDGE: "The edge --> is forbidden",
}


class _Statements(QAbstractListModel):
    """A file's groups can stand for very many statements, so rows are worded on demand."""

    rows: tuple[Statement, ...] = ()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def data(self, index: Index, role: int = DISPLAY) -> str | None:
        return str(self.rows[index.row()]) if role == DISPLAY else None


def _chooser(title: str) -> QComboBox:
    box = combo(title, letters=5)
    box.setMaxVisibleItems(16)
    return box


class StatementsPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._choices: tuple[str, ...] = ()
        self.first, self.second = _chooser("First variable"), _chooser("Second variable")
        self.relation = _chooser("Relation")
        self.relation.setMinimumContentsLength(max(map(len, Relation)) * 2 // 3)  # in X's
        for row, (relation, tip) in enumerate(_TIPS.items()):
            self.relation.addItem(relation)
            self.relation.setItemData(row, tip, Qt.ItemDataRole.ToolTipRole)
        self.add_button = button("Add", self._add)
        self.remove_button = button("Remove", self._remove)
        self._model = _Statements(self)
        self.list = named(
            QListView(uniformItemSizes=True, layoutMode=QListView.LayoutMode.Batched), "Statements"
        )
        self.list.setModel(self._model)
        self.list.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.list.setMinimumHeight(30)
        for key in ("Del", "Backspace"):
            QShortcut(key, self.list, self._remove, context=Qt.ShortcutContext.WidgetShortcut)
        self.list.selectionModel().selectionChanged.connect(self._enable)
        boxes = self.first, self.relation, self.second
        for box in boxes:
            box.currentIndexChanged.connect(self._enable)
        form = hbox(*((box, 1) for box in boxes), self.add_button, self.remove_button)
        vbox(form, self.list, on=self, margins=(6, 6, 6, 6))

    def refresh(self) -> None:
        if self.variables != self._choices:
            self._choices = names = self.variables
            for default, box in enumerate((self.first, self.second)):
                chosen = box.currentText()
                box.clear()
                box.addItems(names)
                box.setCurrentIndex(names.index(chosen) if chosen in names else default)
        if self._model.rows != self.knowledge.statements:
            self._model.beginResetModel()
            self._model.rows = self.knowledge.statements
            self._model.endResetModel()
        self._enable()

    def _statement(self) -> Statement:
        relation = Relation(self.relation.currentText())
        return Statement(self.first.currentText(), relation, self.second.currentText())

    def _enable(self) -> None:
        a, _, b = statement = self._statement()
        self.add_button.setEnabled(bool(a and b) and a != b and statement not in self._model.rows)
        self.remove_button.setEnabled(self.list.selectionModel().hasSelection())

    def _add(self) -> None:
        statement = self._statement()
        self.edit(f"State that {statement}", self.knowledge.adding(statement))
        self.list.scrollToBottom()

    def _remove(self) -> None:
        rows = {index.row() for index in self.list.selectedIndexes()}
        kept = tuple(said for row, said in enumerate(self._model.rows) if row not in rows)
        self.edit(
            f"Remove {counted(len(rows), 'statement')}", replace(self.knowledge, statements=kept)
        )


class RandomizedPage(Page):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.list = named(QListWidget(), "Randomized variables")
        self.list.setWrapping(True)
        self.list.setSpacing(1)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setMinimumHeight(30)
        self.list.itemChanged.connect(self._toggle)
        hint = label("Tick what was assigned at random: nothing else causes it.", "muted")
        vbox(hint, self.list, on=self, margins=(6, 6, 6, 6))

    def refresh(self) -> None:
        names, ticked = self.variables, set(self.knowledge.randomized)
        self.list.blockSignals(True)
        if names != tuple(self.list.item(row).text() for row in range(self.list.count())):
            self.list.clear()
            self.list.addItems(names)
        for row, name in enumerate(names):
            state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
            self.list.item(row).setCheckState(state)
        self.list.blockSignals(False)

    def _toggle(self, item: QListWidgetItem) -> None:
        name, ticked = item.text(), item.checkState() is Qt.CheckState.Checked
        others = tuple(other for other in self.knowledge.randomized if other != name)
        text = f"Mark {describe([name])} as {'' if ticked else 'not '}randomized"
        self.edit(text, replace(self.knowledge, randomized=others + (name,) * ticked))
