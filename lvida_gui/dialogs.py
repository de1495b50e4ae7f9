"""Messages and errors. None of them reads the user's text as markup."""

from __future__ import annotations

import platform
import traceback

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QMessageBox,
    QPlainTextEdit,
    QVBoxLayout,
    QWidget,
)

from lvida.errors import InputError
from lvida.phrases import excerpt
from lvida.version import __version__
from lvida_gui.widgets import Banner, button, label
from lvida_gui.worker import EngineError, EngineStoppedError

APPLICATION = "LV-IDA Studio"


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


class FaultDialog(QDialog):
    """Says that the program went wrong, and offers what a bug report needs."""

    def __init__(self, parent: QWidget | None, error: BaseException) -> None:
        super().__init__(parent)
        self.setWindowTitle(APPLICATION)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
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
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.addButton(self.copy_button, QDialogButtonBox.ButtonRole.ActionRole)
        buttons.rejected.connect(self.reject)
        advice = (
            "This is a fault in the program, not in your study. Your work is still open and can "
            "be saved. The details are also in the log, under Help > Show log."
        )
        column = QVBoxLayout(self)
        for part in (label("Something went wrong", "heading"), label(advice), text, buttons):
            column.addWidget(part)
        self.resize(680, 400)
