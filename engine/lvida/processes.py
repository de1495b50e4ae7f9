"""Independent tasks on several cores, none of which is lost when a process dies.

The standard pools do not serve: one death breaks every pending task, a running task cannot be
stopped, and each process runs the caller's script again unless that has a `__main__` guard. Loky
needs no guard, but its processes cannot start in a frozen program, and outlive a killed parent.
"""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections import Counter, deque
from collections.abc import Callable, Generator
from multiprocessing.connection import wait
from types import ModuleType
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from lvida.errors import InputError
from lvida.progress import Progress, part, silent
from lvida.threads import available_cores

_Task = TypeVar("_Task")
_Answer = TypeVar("_Answer")

TRIES = 3
_POLL = 0.05
_starting = threading.Lock()


def run_tasks(
    work: Callable[[_Task, Progress], _Answer],
    task: Callable[[int], _Task],
    count: int,
    cores: int | None,
    stage: str,
    progress: Progress,
) -> Generator[tuple[int, _Answer], None, None]:
    """Each number below `count` with `work(task(number))`, in the order in which they finish.

    `work` must be picklable. It runs with one BLAS thread, so its rounding is the same anywhere.
    """
    if cores is not None and cores < 1:
        raise InputError("The number of cores must be at least 1.")
    cores = min(cores or count, available_cores(), count)
    # A worker of the caller's own pool may not start processes.
    if cores <= 1 or multiprocessing.current_process().daemon:
        with threadpool_limits(1):
            for number in range(count):
                report = part(progress, stage, number / count, number / count)
                report(stage, 0.0)
                yield number, work(task(number), report)
        return
    waiting, deaths, done = deque(range(count)), Counter[int](), 0
    workers: dict[Any, _Worker] = {}
    try:
        with threadpool_limits(1):
            while done < count:
                progress(stage, done / count)
                if waiting and len(workers) < cores:
                    worker = _Worker(work)
                    workers[worker.link] = worker
                for link in wait(list(workers), _POLL):
                    worker = workers[link]
                    try:
                        answer, error = worker.link.recv()
                    except (EOFError, OSError):
                        workers.pop(link).end()
                        _note_death(worker.number, deaths, waiting, cores)
                        continue
                    if error:
                        raise error
                    finished, worker.number = worker.number, None
                    if waiting:
                        worker.give(waiting[0], task(waiting.popleft()))
                    else:
                        workers.pop(link).end()
                    if finished is not None:
                        done += 1
                        yield finished, answer
    finally:
        for worker in workers.values():
            worker.end()


def follow_parent() -> None:
    """In a worker process: end with the parent, however it ends, and leave Ctrl+C to it."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def _note_death(number: int | None, deaths: Counter[int], waiting: deque[int], cores: int) -> None:
    """Put back the task of a dead process, unless it keeps killing them, or none will start."""
    key = -1 if number is None else number
    deaths[key] += 1
    if deaths[key] >= (TRIES * cores if number is None else TRIES):
        raise InputError(
            "The helper processes keep stopping, perhaps for lack of memory. Try it on one core."
        )
    if number is not None:
        waiting.appendleft(number)


class _Worker:
    """A process that answers once when it is ready, and then once for each task."""

    def __init__(self, work: Callable[..., object]) -> None:
        context = multiprocessing.get_context("spawn")
        self.link, far_end = context.Pipe()
        self.number: int | None = None
        self._work: Callable[..., object] | None = work
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        with _starting, far_end:
            # The process would import the caller's script, of which it needs nothing.
            script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
            try:
                self._process.start()
            finally:
                sys.modules["__main__"] = script

    def give(self, number: int, task: object) -> None:
        self.number, work, self._work = number, self._work, None
        with contextlib.suppress(OSError):  # its death shows when its answer is awaited
            self.link.send((work, task))

    def end(self) -> None:
        self._process.kill()
        self._process.join()
        self.link.close()


def _serve(link: Any) -> None:
    follow_parent()
    work: Any = None
    reply: tuple[object, Exception | None]
    with contextlib.suppress(EOFError, OSError):
        link.send((None, None))
        while True:
            first, task = link.recv()
            if first:
                work = first
                threadpool_limits(1)
            try:
                reply = work(task, silent), None
            except Exception as error:
                error.add_note(traceback.format_exc())
                reply = None, error
            link.send(reply)
