"""Messages, errors and file choosers. None of them reads the user's text as markup."""

from __future__ import annotations

import platform
import re
import traceback
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, qVersion
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QMessageBox,
    QPlainTextEdit,
    QPushButton,
    QWidget,
)

from lvida import InputError, __version__
from lvida.phrases import excerpt
from lvida_gui.widgets.controls import Banner, button, label, vbox
from lvida_gui.worker.pool import EngineError, EngineStoppedError, Job, Worker

APPLICATION = "LV-IDA Studio"
Button = QMessageBox.StandardButton
CSV = {"CSV": ".csv"}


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


def ask_open_path(parent: QWidget, title: str, filters: Mapping[str, Iterable[str]]) -> Path | None:
    """One existing file."""
    dialog = _chooser(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.setNameFilters([*map(_filter, filters, filters.values()), "All files (*)"])
    return next(iter(_run(dialog)), None)


def ask_save_path(
    parent: QWidget, title: str, filters: Mapping[str, str], name: str
) -> Path | None:
    """A file to write, which ends in one of the suffixes of `filters`. `name` has no suffix."""
    suffixes = {_filter(kind, [suffix]): suffix for kind, suffix in filters.items()}
    dialog = _chooser(parent, title)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    first = next(iter(filters.values()))
    dialog.setDefaultSuffix(first)
    dialog.filterSelected.connect(lambda chosen: dialog.setDefaultSuffix(suffixes[chosen]))
    dialog.selectFile(re.sub(r'[\x00-\x1f\\/:*?"<>|]', "_", name) + first)
    for path in _run(dialog):
        if path.suffix.lower() in filters.values():
            return path
        # A name with a dot in it, such as "trial 2.1", is not given the default suffix.
        path = path.with_name(path.name + suffixes[dialog.selectedNameFilter()])
        question = f"{path.name} exists. Replace it?"
        if (
            not path.exists()
            or ask_question(parent, question, Button.Yes | Button.No) == Button.Yes
        ):
            return path
    return None


def ask_folder(parent: QWidget, title: str) -> Path | None:
    """One existing folder."""
    dialog = _chooser(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return next(iter(_run(dialog)), None)


def start_choosers_in(parent: QWidget, folder: Path) -> None:
    parent.window().setProperty("folder", str(folder))


def _filter(kind: str, suffixes: Iterable[str]) -> str:
    return f"{kind} ({' '.join(f'*{suffix}' for suffix in suffixes)})"


def _chooser(parent: QWidget, title: str) -> QFileDialog:
    return QFileDialog(parent, title, parent.window().property("folder") or "")


def _run(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    if paths and (parent := dialog.parentWidget()):
        start_choosers_in(parent, paths[0].parent)
    dialog.deleteLater()
    return paths


def ask_to_write(
    parent: QWidget,
    worker: Worker,
    name: str,
    write: Callable[..., object],
    *content: object,
    formats: Mapping[str, str] = CSV,
    then: Callable[[Any], object] = lambda value: None,
) -> Job | None:
    """Call `write(*content, path)` with the path that the user chooses, if any."""
    if (path := ask_save_path(parent, "Export", formats, name)) is None:
        return None
    return worker.run("Exporting", then, partial(show_error, parent), write, *content, path)
