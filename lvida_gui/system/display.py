"""Checks that Qt can start. Without them it aborts the process, or names one library at a time."""

from __future__ import annotations

import ctypes
import importlib
import os
import sys

from lvida import InputError
from lvida_gui.system.libraries import advice, missing_libraries


def has_display() -> bool:
    settings = "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"
    return sys.platform != "linux" or any(map(os.environ.get, settings))


def require_display() -> None:
    if not has_display():
        raise InputError(
            "There is no display for the window. 'lvida --help' lists the commands that need none."
        )
    default = "wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb"
    on_x = sys.platform == "linux" and os.environ.get("QT_QPA_PLATFORM", default) == "xcb"
    require_qt(window=on_x)
    if on_x and not _x_answers():
        raise InputError(
            f"The display {os.environ.get('DISPLAY', '')!r} does not answer, so no window can open."
        )


def _x_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    # It is left open: an X server resets, and turns others away, when its last client leaves.
    connection = ctypes.c_void_p(xcb.xcb_connect(None, None))
    return not xcb.xcb_connection_has_error(connection)


def require_qt(window: bool = False) -> None:
    """Load Qt and, with `window`, its X plugin. If that fails, say which packages to install."""
    try:
        importlib.import_module("PySide6.QtGui")
        if window:
            from PySide6.QtCore import QLibraryInfo

            plugins = QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)
            ctypes.CDLL(f"{plugins}/platforms/libqxcb.so")
    except (ImportError, OSError) as error:
        missing = missing_libraries(window)
        raise InputError(advice(missing) if missing else f"Qt cannot start: {error}") from error
