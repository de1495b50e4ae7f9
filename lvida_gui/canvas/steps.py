"""Doing long work a slice at a time, between the window's events."""

from __future__ import annotations

from time import perf_counter

from PySide6.QtCore import QObject, QTimer, Signal

from lvida.graphics.steps import Steps

SLICE = 0.008


def advance(steps: Steps[None], seconds: float) -> bool:
    """Work for a while, and say whether that finished it."""
    deadline = perf_counter() + seconds
    return all(perf_counter() < deadline for _ in steps)


class Runner(QObject):
    """Does one piece of work between events. Starting another abandons it."""

    busy_changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._steps: Steps[None] | None = None
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._work)

    @property
    def busy(self) -> bool:
        return self._timer.isActive()

    def start(self, steps: Steps[None], seconds: float = SLICE) -> None:
        """Work for `seconds` at once, and leave the rest for later."""
        self._steps = steps
        self._work(seconds)

    def stop(self) -> None:
        self._steps = None
        self._follow()

    def _work(self, seconds: float = SLICE) -> None:
        steps = self._steps
        if steps and advance(steps, seconds) and steps is self._steps:
            self._steps = None
        self._follow()

    def _follow(self) -> None:
        if self.busy != (self._steps is not None):
            if self._steps:
                self._timer.start()
            else:
                self._timer.stop()
            self.busy_changed.emit()
