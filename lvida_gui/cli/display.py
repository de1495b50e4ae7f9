"""The check that a window can open. Without it, Qt aborts the process."""

from __future__ import annotations

import os
import sys

from lvida.errors import InputError

_DISPLAY_SETTINGS = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, _DISPLAY_SETTINGS))


def require_display() -> None:
    if not has_display():
        raise InputError(
            "There is no display for the window. 'lvida --help' lists the commands that need none."
        )
