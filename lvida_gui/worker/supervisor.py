"""The thread that keeps one engine process alive and talks to it."""

from __future__ import annotations

import contextlib
import multiprocessing
import queue
import select
import socket
import time
import traceback

from PySide6.QtCore import QThread, Signal

from lvida_gui.engine_process import Link, Reply, serve
from lvida_gui.worker.jobs import EngineStoppedError, Job

_POLL = 0.01
_GRACE = 2.0
"""Seconds for a cancelled job to stop by itself, which keeps the process warm."""


class Supervisor(QThread):
    """Takes jobs from `inbox` one at a time, and starts a new process whenever one has died."""

    replied = Signal(object, object, object)
    """The job, a `Reply` and its value."""

    def __init__(self) -> None:
        super().__init__()
        self.inbox: queue.SimpleQueue[Job | None] = queue.SimpleQueue()
        self.pid: int | None = None
        self.running_since: float | None = None
        self._ready = False
        self._context = multiprocessing.get_context("spawn")
        self._stop = self._context.RawValue("b", 0)

    def close(self) -> None:
        self.requestInterruption()
        self.inbox.put(None)
        self.wait()

    def run(self) -> None:
        with contextlib.suppress(OSError):  # the first job tries again, and reports it
            self._spawn()
        while (job := self.inbox.get()) and not self.isInterruptionRequested():
            reply: tuple[Reply, object]
            try:
                reply = self._attend(job)
            except OSError:
                self._end_process()
                reply = (
                    Reply.REFUSED,
                    EngineStoppedError(
                        "The calculation stopped unexpectedly, perhaps for lack of memory. "
                        "Your work is safe, and you can try again."
                    ),
                )
            except Exception:
                self._end_process()
                reply = Reply.FAULT, traceback.format_exc()
            self.running_since = None
            self.replied.emit(job, *reply)
            del job, reply  # they may hold a large table
        self._end_process()

    def _spawn(self) -> None:
        near_end, far_end = socket.socketpair()
        self._link = Link(near_end)
        with far_end:
            # Not a daemon, which could start no pool of its own.
            self._process = self._context.Process(target=serve, args=(far_end, self._stop))
            self._process.start()
        self.pid, self._ready = self._process.pid, False

    def _end_process(self) -> None:
        if self.pid is not None:
            self._process.kill()  # any pool that its job has started follows it
            self._process.join()
            self._link.socket.close()
            self.pid = None

    def _attend(self, job: Job) -> tuple[Reply, object]:
        if self.pid is None or not self._process.is_alive():
            self._end_process()
            self._spawn()
        self._stop.value = 0
        self._link.send(job.call)
        wanted_at = time.monotonic()
        while not self.isInterruptionRequested() and time.monotonic() - wanted_at < _GRACE:
            if self._ready and self.running_since is None:
                self.running_since = time.monotonic()
            if select.select([self._link.socket], [], [], _POLL)[0]:
                kind, value = self._link.receive()
                if kind in (Reply.PROGRESS, Reply.INTERIM):
                    self.replied.emit(job, kind, value)
                elif kind is Reply.READY:
                    self._ready = True
                else:
                    return kind, value
            elif not self._process.is_alive():
                raise ConnectionResetError
            if job.active:
                wanted_at = time.monotonic()
            else:
                self._stop.value = 1
        self._end_process()
        return Reply.CANCELLED, None
