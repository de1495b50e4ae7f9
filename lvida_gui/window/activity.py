"""The part of the status bar that shows background work and lets the user cancel it."""

from __future__ import annotations

import time

from PySide6.QtWidgets import QProgressBar, QWidget

from lvida_gui.dialogs import Button, ask_question
from lvida_gui.widgets import button, hbox, label, timer
from lvida_gui.worker import Job, Worker

_QUIET = 0.25
"""Seconds before a job is shown, so that quick ones do not make the bar flicker."""


class Activity(QWidget):
    """Shows the latest job. Cancel stops that one alone, not a long one behind it."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self._job: Job | None = None
        self._stage = label(role="muted", wrap=False)
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(140)
        self.cancel_button = button("Cancel", self.cancel)
        hbox(None, self._stage, self._bar, self.cancel_button, on=self, margins=(0, 0, 8, 0))
        self._timer = timer(self, 100, self._show)
        worker.changed.connect(self._show)
        self.hide()

    def cancel(self) -> None:
        if job := self._job or next(reversed(self._worker.jobs), None):
            job.cancel()

    def may_abandon(self, *expendable: Job | None) -> bool:
        """Whether the window may close. An export that is under way would never be written."""
        jobs = [job for job in self._worker.jobs if job not in expendable]
        if not jobs:
            return True
        question = f"A job is still running ({jobs[0].stage}). Stop it and quit?"
        return (
            ask_question(self.window(), question, Button.Yes | Button.No, Button.No) == Button.Yes
        )

    def _show(self) -> None:
        slow = [job for job in self._worker.jobs if time.monotonic() - job.submitted > _QUIET]
        if len(slow) < len(self._worker.jobs):
            self._timer.start()
        self._job = job = next(reversed(slow), None)
        if job:
            others = f" (and {len(slow) - 1} more)" if len(slow) > 1 else ""
            self._stage.setText(f"{job.stage[:1].upper()}{job.stage[1:]}…{others}")
            self._bar.setMaximum(0 if job.fraction is None else 100)
            self._bar.setValue(round(100 * (job.fraction or 0)))
        self.setVisible(job is not None)
