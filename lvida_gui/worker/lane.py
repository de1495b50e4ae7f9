"""One job at a time, for a view that wants only the answer to its latest question."""

from __future__ import annotations

from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal

from lvida_gui.worker.jobs import Job, Slot
from lvida_gui.worker.pool import Worker


class Lane(QObject):
    """A job that is replaced or stopped ends without a word."""

    failed = Signal(object)
    cancelled = Signal()
    """The user has cancelled the job, from the status bar."""

    def __init__(
        self,
        parent: QObject,
        worker: Worker,
        failed: Slot | None = None,
        cancelled: Slot | None = None,
    ) -> None:
        super().__init__(parent)
        self._worker = worker
        for signal, slot in (self.failed, failed), (self.cancelled, cancelled):
            if slot:
                signal.connect(slot)
        self.job: Job | None = None
        """The latest one, running or not, until `stop`."""

    @property
    def busy(self) -> bool:
        return bool(self.job and self.job.active)

    def start(self, stage: str, take: Slot, /, *call: Any, **named: Any) -> Job:
        """Pass `take` what a call returns in the engine process."""
        self.stop()
        job = self.job = self._worker.run(stage, take, self.failed, *call, **named)
        job.cancelled.connect(partial(self._note_cancelled, job))
        return job

    def stop(self) -> None:
        job, self.job = self.job, None
        if job:
            job.cancel()

    def _note_cancelled(self, job: Job) -> None:
        if job is self.job:
            self.cancelled.emit()
