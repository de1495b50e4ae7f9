"""The queue of jobs, and the choice of an engine process for each."""

from __future__ import annotations

import atexit
import logging
import time
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from lvida_gui.engine_process import Reply
from lvida_gui.worker.jobs import EngineError, Job, Slot
from lvida_gui.worker.supervisor import Supervisor

MAX_ENGINES = 4
_IDLE_MS = 60_000
_PATIENCE = 0.75
"""Seconds that a job may hold up the queue before those behind it get another process."""


class Worker(QObject):
    """Runs functions in a warm engine process. A long job does not hold up the others."""

    changed = Signal()
    """A job has been submitted, has reported progress or has ended."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs: list[Job] = []
        """The jobs that have not ended, oldest first."""
        self._engines: dict[Supervisor, Job | None] = {}
        self._retry = QTimer(self, singleShot=True, interval=50)
        self._retry.timeout.connect(self._dispatch)
        self._rest = QTimer(self, singleShot=True, interval=_IDLE_MS)
        self._rest.timeout.connect(self._retire_spares)
        # Python waits at exit for child processes that are not daemons.
        atexit.register(self.shutdown)

    @property
    def process_ids(self) -> list[int]:
        return [engine.pid for engine in self._engines if engine.pid is not None]

    def warm_up(self) -> None:
        """Start the engine process ahead of the first job."""
        if not self._engines:
            self._new_engine()

    def submit(self, function: Callable[..., object], /, *args: Any, **kwargs: Any) -> Job:
        """Call an importable function, or a method of a picklable object, in the background.

        If it has a parameter named `progress`, the worker supplies it.
        """
        job = Job((function, args, kwargs))
        job.ended.connect(self._forget_ended)
        self.jobs.append(job)
        self._dispatch()
        self.changed.emit()
        return job

    def run(self, stage: str, take: Slot, refuse: Slot, /, *call: Any, **named: Any) -> Job:
        """Submit a call, and pass its value to `take` or its error to `refuse`."""
        job = self.submit(*call, **named)
        job.stage = stage
        job.finished.connect(take)
        job.failed.connect(refuse)
        return job

    def cancel_all(self) -> None:
        for job in list(self.jobs):
            job.cancel()

    def shutdown(self) -> None:
        """Drop every job and end the processes."""
        atexit.unregister(self.shutdown)
        for job in self.jobs:
            job.active = False
        self.jobs = []
        while self._engines:
            self._engines.popitem()[0].close()

    def _forget_ended(self) -> None:
        self.jobs = [job for job in self.jobs if job.active]
        self.changed.emit()

    def _retire_spares(self) -> None:
        """Each process may hold a copy of the data, so only the first is kept for long."""
        while len(self._engines) > 1 and not any(self._engines.values()):
            self._engines.popitem()[0].close()

    def _dispatch(self) -> None:
        for job in self.jobs:
            if job.active and job not in self._engines.values():
                if (engine := self._free_engine()) is None:
                    self._retry.start()
                    return
                self._engines[engine] = job
                engine.inbox.put(job)

    def _free_engine(self) -> Supervisor | None:
        """The first idle engine, unless an earlier one, which holds the data, is soon free."""
        for engine, job in self._engines.items():
            if job is None:
                return engine
            since = engine.running_since
            if not job.active or since is None or time.monotonic() - since < _PATIENCE:
                return None
        return self._new_engine() if len(self._engines) < MAX_ENGINES else None

    def _new_engine(self) -> Supervisor:
        engine = Supervisor()
        self._engines[engine] = None
        engine.replied.connect(self._deliver)
        engine.start()
        return engine

    def _deliver(self, job: Job, kind: Reply, value: Any) -> None:
        if kind is Reply.INTERIM:
            if job.active:
                job.yielded.emit(value)
            return
        if kind is Reply.PROGRESS:
            if job.active:
                job.stage, job.fraction = value
                job.progressed.emit(*value)
                self.changed.emit()
            return
        for engine, running in self._engines.items():
            if running is job:
                self._engines[engine] = None
        if kind is Reply.CANCELLED:
            job.cancel()
        self._rest.start()
        wanted, job.active = job.active, False
        self._dispatch()
        if wanted:
            if kind is Reply.FAULT:
                logging.getLogger(__name__).error("A job failed.\n%s", value)
                cause = value.strip().splitlines()[-1]
                value = EngineError(f"The calculation met an internal error. {cause}", value)
            (job.finished if kind is Reply.VALUE else job.failed).emit(value)
            job.ended.emit()
