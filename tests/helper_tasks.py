"""Tasks for helper processes, which must be able to import them."""

import os
import time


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
