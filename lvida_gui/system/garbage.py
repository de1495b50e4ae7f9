"""The garbage collector's settings for the application's own processes."""

import atexit
import gc


def collect_rarely() -> None:
    """Libraries, searches and drawings are made of many small objects that all stay in use.

    Looking among them for garbage as often as Python would, and again at exit, takes a fifth of a
    short command's time.
    """
    gc.set_threshold(30_000)
    atexit.register(gc.freeze)
