"""Work on several threads, for steps that NumPy and pandas take without Python's lock."""

from __future__ import annotations

import os
import sys
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from functools import cache
from itertools import islice
from typing import Any, TypeVar

from lvida.errors import Cancelled
from lvida.progress import Progress

_Task = TypeVar("_Task")
_Answer = TypeVar("_Answer")

MOST_THREADS = 4
"""More would mostly wait for Python's lock."""
_POLL = 0.04
_NAME = "lvida-work"


def available_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    # Windows can wait for no more than 63 handles.
    return min(os.cpu_count() or 1, 60)


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def in_threads(
    work: Callable[[_Task, Progress], _Answer],
    tasks: Iterable[_Task],
    tick: Callable[[], None],
    most: int = MOST_THREADS,
) -> Generator[_Answer, None, None]:
    """Each task's answer, in order. Tasks are taken only a few ahead of the answers.

    `tick` is called on the caller's thread while it waits, and may raise to cancel. Work that is
    under way then stops at its next report of progress. BLAS has one thread until the answers end
    or are closed.
    """
    from concurrent.futures import ThreadPoolExecutor, wait

    if threading.current_thread().name.startswith(_NAME):  # the cores are in use already
        for task in tasks:
            yield work(task, lambda *_: tick())
        return
    stopped = threading.Event()

    def check(stage: str, fraction: float) -> None:
        if stopped.is_set():
            raise Cancelled

    count = min(most, available_cores())
    pool = ThreadPoolExecutor(count, _NAME)
    started = (pool.submit(work, task, check) for task in tasks)
    try:
        # With threads of its own fighting for the same cores, BLAS can be twenty times slower.
        with _blas().limit(limits=1, user_api="blas"):
            waiting = deque(islice(started, count))
            while waiting:
                waiting += islice(started, 1)
                tick()
                while not wait([waiting[0]], _POLL).done:
                    tick()
                yield waiting.popleft().result()
    finally:
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
