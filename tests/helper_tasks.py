"""Tasks for helper processes, which must be able to import them."""

import os
import time
from pathlib import Path


def square_or_die(task, progress):
    """End the process abruptly on meeting a number for which a file exists, and remove it."""
    number, folder, always = task
    if (trap := folder / str(number)).exists():
        if not always:
            trap.unlink()
        os._exit(3)
    return number * number


def divide(number, progress):
    return 1 / number


def wait(number, progress):
    time.sleep(60)


def spin(folder, progress):
    """Name a file after this process and one after its parent, and keep a core busy."""
    for process in os.getpid(), os.getppid():
        Path(folder, str(process)).touch()
    end = time.monotonic() + 120
    while time.monotonic() < end:
        pass
