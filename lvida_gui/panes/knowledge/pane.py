"""The knowledge pane: its three pages, and knowledge files."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget, QMessageBox, QPushButton, QStackedWidget, QWidget

from lvida.errors import InputError
from lvida.files.knowledge import read_knowledge, write_knowledge
from lvida.knowledge import Knowledge
from lvida.phrases import listing
from lvida_gui.choosers import ask_open_path, ask_save_path
from lvida_gui.dialogs import message_box, show_error
from lvida_gui.document import Document
from lvida_gui.panes.knowledge.statements import RandomizedPage, StatementsPage
from lvida_gui.panes.knowledge.tiers import TiersPage
from lvida_gui.widgets import FLUSH, action, hbox, menu_of, named, vbox

_TITLES = ("Tiers", "Statements", "Randomized")
_KIND = "Tetrad knowledge"


class KnowledgePane(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self.tiers = TiersPage(document)
        self.statements = StatementsPage(document)
        self.randomized = RandomizedPage(document)
        pages = QStackedWidget()
        for page in (self.tiers, self.statements, self.randomized):
            pages.addWidget(page)
        self.sections = named(QListWidget(), "Kinds of knowledge")
        self.sections.setFrameShape(QFrame.Shape.NoFrame)
        self.sections.setSpacing(2)
        self.sections.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.sections.setStyleSheet("QListWidget { background: transparent; }")
        self.sections.addItems(_TITLES)
        self.sections.setFixedWidth(self.fontMetrics().horizontalAdvance("Randomized (000)") + 14)
        self.sections.setMinimumHeight(40)
        self.sections.setCurrentRow(0)
        self.sections.currentRowChanged.connect(pages.setCurrentIndex)

        self.import_action = action(self, "Import Tetrad knowledge…", self.import_file)
        self.export_action = action(self, "Export Tetrad knowledge…", self.export_file)
        clear = partial(document.change, "Clear knowledge", knowledge=Knowledge())
        self.clear_action = action(self, "Clear all knowledge", clear)
        files = QPushButton("File")
        files.setMenu(menu_of(self, [self.import_action, self.export_action, self.clear_action]))
        side = vbox((self.sections, 1), files, margins=(6, 4, 0, 6))
        hbox(side, (pages, 1), on=self, margins=FLUSH)
        self.setFocusProxy(self.sections)
        document.changed.connect(self._count)
        self._count()

    def import_file(self, path: Path | None = None) -> None:
        """Replace the knowledge with a file's."""
        if path := path or ask_open_path(self, "Import knowledge", {_KIND: [".txt"]}):
            try:
                knowledge = read_knowledge(path, self._document.study.variables)
            except InputError as error:
                show_error(self, error)
            else:
                self._document.change(f"Import {path.name}", knowledge=knowledge)

    def export_file(self, path: Path | None = None) -> None:
        if path := path or ask_save_path(self, "Export knowledge", {_KIND: ".txt"}, "knowledge"):
            try:
                write_knowledge(self._document.study.knowledge, path)
            except InputError as error:
                show_error(self, error)
            else:
                self._tell_of_spaces()

    def _tell_of_spaces(self) -> None:
        if spaced := [name for name in self._document.study.knowledge.names if " " in name]:
            text = (
                f"Tetrad cannot read a name with a space, so the file has _ in {listing(spaced)}. "
                "Name the columns that way for Tetrad. Here the file opens with the true names."
            )
            message_box(self, QMessageBox.Icon.Information, text).open()

    def _count(self) -> None:
        study = self._document.study
        known = study.knowledge
        counts = len(known.tiers), len(known.statements), len(known.randomized)
        for row, (title, count) in enumerate(zip(_TITLES, counts, strict=True)):
            self.sections.item(row).setText(f"{title} ({count:,})" if count else title)
        self.import_action.setEnabled(len(study.graph) > 0)
        self.export_action.setEnabled(any(counts))
        self.clear_action.setEnabled(any(counts))
