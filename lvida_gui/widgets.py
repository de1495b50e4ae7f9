"""Small parts that every pane uses. All of them show the user's text as plain text."""

from __future__ import annotations

import html
from collections.abc import Callable, Iterable, Mapping

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QMenu,
    QPushButton,
    QToolBar,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from lvida_gui.icons import set_icon

Entry = QAction | QMenu | None
"""A part of a menu or a tool bar. None is a separator."""


def label(text: str = "", role: str = "", *, wrap: bool = True, selectable: bool = False) -> QLabel:
    """A plain-text label. Roles: title, heading, muted, good, warning and error."""
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    if selectable:
        made.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    return made


def set_role(widget: QWidget, role: str) -> None:
    """Change which of the style sheet's looks a widget has."""
    if widget.property("role") != role:
        widget.setProperty("role", role)
        widget.style().unpolish(widget)
        widget.style().polish(widget)


def plain_tip(text: str) -> str:
    """A tooltip that shows `text` as it is. Qt would take `<b>dose</b>` for markup."""
    return f'<p style="white-space: pre-wrap">{html.escape(text)}</p>' if text else ""


def menu_text(text: str) -> str:
    """The user's text for a menu or button, where & makes a mnemonic and a tab a shortcut."""
    return " ".join(text.replace("&", "&&").split())


def breakable(text: str) -> str:
    """A name that can be wrapped at its underscores and dots, for display only."""
    return text.replace("_", "_\u200b").replace(".", ".\u200b")


def action(
    parent: QObject,
    text: str,
    slot: Callable[[], object],
    shortcut: str | QKeySequence.StandardKey = "",
    icon: str = "",
) -> QAction:
    made = QAction(text, parent)
    made.triggered.connect(lambda: slot())
    made.setShortcut(QKeySequence(shortcut))
    if keys := made.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
        made.setToolTip(f"{made.iconText().removesuffix('…')} ({keys})")
    if icon:
        set_icon(made, icon)
        made.setIconVisibleInMenu(False)
    return made


def fill(target: QMenu | QToolBar, entries: Iterable[Entry]) -> None:
    for entry in entries:
        if entry is None:
            target.addSeparator()
        else:
            target.addAction(entry.menuAction() if isinstance(entry, QMenu) else entry)


def button(text: str, slot: Callable[[], object]) -> QPushButton:
    made = QPushButton(text, autoDefault=False)
    made.clicked.connect(lambda: slot())
    return made


def stack(parent: QWidget, *parts: QWidget | QLayout, grows: QWidget | None = None) -> QVBoxLayout:
    """Fill a widget with parts, one below another and with no room between or around them."""
    column = QVBoxLayout(parent)
    column.setContentsMargins(0, 0, 0, 0)
    column.setSpacing(0)
    for part in parts:
        if isinstance(part, QLayout):
            column.addLayout(part)
        else:
            column.addWidget(part, int(part is grows))
    return column


class Banner(QFrame):
    """An inline message with buttons, hidden while there is nothing to say."""

    def __init__(self, *, closable: bool = False) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._label = label(selectable=True)
        self.buttons: dict[str, QPushButton] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 5, 6, 5)
        self._row.addWidget(self._label, 1)
        if closable:
            close = QToolButton(autoRaise=True)
            close.setToolTip("Dismiss")
            set_icon(close, "close")
            close.clicked.connect(self.clear)
            self._row.addWidget(close)
        self.hide()

    @property
    def text(self) -> str:
        return self._label.text()

    def say(
        self,
        text: str,
        role: str = "info",
        buttons: Mapping[str, Callable[[], object]] | None = None,
    ) -> None:
        """Show a message, whose role is info, warning or error."""
        for old in self.buttons.values():
            old.hide()
            old.deleteLater()
        self.buttons = {name: button(name, slot) for name, slot in (buttons or {}).items()}
        for place, new in enumerate(self.buttons.values(), 1):
            self._row.insertWidget(place, new)
        self._label.setText(text)
        set_role(self, role)
        self.setVisible(bool(text))

    def clear(self) -> None:
        self.say("")
