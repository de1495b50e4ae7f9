"""File choosers, each of which starts where the last one ended."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from PySide6.QtWidgets import QFileDialog, QWidget

from lvida_gui.dialogs import Button, ask_question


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
