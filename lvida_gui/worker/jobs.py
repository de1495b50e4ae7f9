"""One call made in the background, and the ways in which it can end."""

from __future__ import annotations

import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, Signal, SignalInstance

Call = tuple[Callable[..., object], tuple[Any, ...], dict[str, Any]]
Slot = Callable[..., object] | SignalInstance


class EngineError(Exception):
    """A fault of the program and not of the input. `details` holds the traceback."""

    def __init__(self, message: str, details: str = "") -> None:
        super().__init__(message)
        self.details = details


class EngineStoppedError(EngineError):
    """The engine process ended in the middle of a job."""


class Job(QObject):
    """Exactly one of `finished`, `failed` and `cancelled` is emitted, and then `ended`.

    Signals come on the GUI thread, and never before control has returned to the event loop.
    """

    finished = Signal(object)
    failed = Signal(object)
    """An `InputError` when the input is at fault, else an `EngineError`."""
    cancelled = Signal()
    ended = Signal()
    progressed = Signal(str, float)
    yielded = Signal(object)
    """What a generator gives on the way to the value that it returns."""

    def __init__(self, call: Call) -> None:
        super().__init__()
        self.call = call
        self.submitted = time.monotonic()
        self.active = True
        self.stage = "Working"
        """What the status bar says. Each progress report replaces it."""
        self.fraction: float | None = None

    def cancel(self) -> None:
        """Give up at once; no result will arrive. Harmless if the job has ended."""
        if self.active:
            self.active = False
            self.cancelled.emit()
            self.ended.emit()
