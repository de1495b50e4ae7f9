"""Asking for a file's name, and writing it in the background."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from lvida_gui.choosers import ask_save_path
from lvida_gui.dialogs import show_error
from lvida_gui.worker import Job, Worker

CSV = {"CSV": ".csv"}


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
