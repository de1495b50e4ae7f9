"""What the pages of the knowledge pane have in common."""

from __future__ import annotations

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from lvida.knowledge import Knowledge
from lvida.study import Study
from lvida_gui.document import Document


class Page(QWidget):
    """It follows the study only while it can be seen."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        document.changed.connect(self._follow_study)

    @property
    def knowledge(self) -> Knowledge:
        return self._document.study.knowledge

    @property
    def variables(self) -> tuple[str, ...]:
        return self._document.study.variables

    def edit(self, label: str, knowledge: Knowledge) -> None:
        self._document.change(label, knowledge=knowledge)

    def refresh(self) -> None:
        """Show the study's knowledge and variables."""

    def _follow_study(self, old: Study, new: Study) -> None:
        if self.isVisible() and (old.knowledge, old.variables) != (new.knowledge, new.variables):
            self.refresh()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
