"""Messages and errors. None of them reads the user's text as markup."""

from __future__ import annotations

import platform
import traceback
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from lvida.errors import InputError
from lvida.phrases import excerpt
from lvida.version import __version__
from lvida_gui.widgets import Banner, button, label, vbox
from lvida_gui.worker import EngineError, EngineStoppedError

APPLICATION = "LV-IDA Studio"
Button = QMessageBox.StandardButton


def message_box(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(parent, icon=icon, textFormat=Qt.TextFormat.PlainText, text=text)
    box.setWindowTitle(APPLICATION)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def show_error(parent: QWidget | None, error: BaseException) -> None:
    """Bad input gets its message, and a fault of the program gets details to copy."""
    if isinstance(error, InputError | EngineStoppedError):
        message_box(parent, QMessageBox.Icon.Warning, str(error)).open()
    else:
        FaultDialog(parent, error).open()


def report_failure(notice: Banner, error: BaseException) -> None:
    """As `show_error`, but the message for bad input stays beside the fields that caused it."""
    if isinstance(error, InputError):
        notice.say(excerpt(str(error), 400), "error")
    else:
        show_error(notice.window(), error)


def offer_details(notice: Banner, error: BaseException) -> None:
    """Say what went wrong in a banner, with a button for the whole of it."""
    details = {"Details": partial(show_error, notice.parentWidget(), error)}
    notice.say(excerpt(str(error), 300), "error", details)


def ask_question(
    parent: QWidget, question: str, answers: Button, default: Button = Button.NoButton
) -> int:
    box = message_box(parent, QMessageBox.Icon.Question, question)
    box.setStandardButtons(answers)
    box.setDefaultButton(default)
    return box.exec()


class Dialog(QDialog):
    """It is deleted when it closes. A subclass puts `buttons` in its layout."""

    def __init__(self, parent: QWidget | None, title: str, leave: str = "Cancel") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton[leave])
        self.buttons.rejected.connect(self.reject)

    def main_button(self, text: str, slot: Callable[[], object]) -> QPushButton:
        """Add the button that Enter presses."""
        made = self.buttons.addButton(text, QDialogButtonBox.ButtonRole.AcceptRole)
        made.setDefault(True)
        self.buttons.accepted.connect(slot)
        return made


class FaultDialog(Dialog):
    """Says that the program went wrong, and offers what a bug report needs."""

    def __init__(self, parent: QWidget | None, error: BaseException) -> None:
        super().__init__(parent, APPLICATION, "Close")
        trace = error.details if isinstance(error, EngineError) else ""
        self.details = (
            f"{APPLICATION} {__version__}, Python {platform.python_version()}, Qt {qVersion()}, "
            f"{platform.platform()}\n\n{trace or ''.join(traceback.format_exception(error))}"
        )
        text = QPlainTextEdit(self.details, readOnly=True)
        text.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy_button = button(
            "Copy details", lambda: QGuiApplication.clipboard().setText(self.details)
        )
        self.buttons.addButton(self.copy_button, QDialogButtonBox.ButtonRole.ActionRole)
        advice = (
            "This is a fault in the program, not in your study. Your work is still open and can "
            "be saved. The details are also in the log, under Help > Show log."
        )
        vbox(label("Something went wrong", "heading"), label(advice), text, self.buttons, on=self)
        self.resize(680, 400)
