"""Jobs for the worker's tests. The engine process can import them only from a plain module."""

import multiprocessing
import os
import time
from pathlib import Path

from lvida import InputError, Study


def forever(progress):
    while True:
        progress("Waiting", 0.5)
        time.sleep(0.005)


class EndlessStudy(Study):
    def bounds(self, progress):
        forever(progress)


def deaf(marker):
    """Start a child process, write down its id and never look up again."""
    child = multiprocessing.get_context("spawn").Process(target=time.sleep, args=(600,))
    child.start()
    Path(marker).write_text(str(child.pid))
    time.sleep(600)


def refuse():
    raise InputError("Column dose has text in row 14.")


def crash():
    os._exit(9)


def count_calls(data):
    """Tells whether two calls were given the very same copy of the data."""
    vars(data)["calls"] = vars(data).get("calls", 0) + 1
    return vars(data)["calls"]
