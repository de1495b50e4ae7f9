"""A line of text typed over the canvas: a node's name, or the name of one to find."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QPoint, QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit, QToolTip, QWidget

from lvida.errors import InputError
from lvida_gui.widgets import plain_tip


def matching(names: Sequence[str], text: str) -> list[str]:
    """The names that contain the text in any case, the closest first."""
    wanted = text.strip().casefold()
    found = [name for name in names if wanted and wanted in name.casefold()]
    return sorted(found, key=lambda name: (name != text, name.casefold().index(wanted), len(name)))


class Field(QLineEdit):
    """Enter accepts and Esc abandons. If the text is refused, the field stays open and says why."""

    refused = Signal(str)

    def __init__(self, view: QWidget, title: str, *, accept_on_leaving: bool) -> None:
        super().__init__(view)
        self.setAccessibleName(title)
        self.hide()
        self._view, self._accept_on_leaving = view, accept_on_leaving
        self._accept: Callable[[str], None] | None = None
        self._suggestions = QStringListModel(self)
        completer = QCompleter(self._suggestions, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        completer.activated.connect(self._submit, Qt.ConnectionType.QueuedConnection)

    def ask(self, text: str, suggestions: Sequence[str], accept: Callable[[str], None]) -> None:
        self._accept = accept
        self._suggestions.setStringList(list(suggestions))
        self.setText(text)
        self.selectAll()
        self.show()
        self.raise_()
        self.setFocus()

    def dismiss(self) -> None:
        self._accept = None
        if self.hasFocus():
            self._view.setFocus()
        self.hide()

    def _submit(self) -> bool:
        accept, self._accept = self._accept, None
        text = self.text()
        if text not in self._suggestions.stringList():
            text = " ".join(text.split())
        try:
            if accept and text:
                accept(text)
        except InputError as error:
            self._accept = accept
            QToolTip.showText(
                self.mapToGlobal(QPoint(0, self.height())), plain_tip(str(error)), self
            )
            self.refused.emit(str(error))
            return False
        self.dismiss()
        return True

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._submit()
        elif event.key() == Qt.Key.Key_Escape:
            self.dismiss()
        else:
            super().keyPressEvent(event)
        event.accept()  # or arrows at the end of the text would move the selection beneath

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        passing = (Qt.FocusReason.PopupFocusReason, Qt.FocusReason.ActiveWindowFocusReason)
        if self._accept and event.reason() not in passing:
            if self._accept_on_leaving:
                self._submit()
            self.dismiss()
