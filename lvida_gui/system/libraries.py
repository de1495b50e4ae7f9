"""The Linux libraries that Qt needs and its wheel does not carry, and how to install them.

The set-up script reads this module before anything is installed, so it uses only the standard
library.
"""

from __future__ import annotations

import ctypes
import shlex
import shutil
import sys
from collections.abc import Iterable
from typing import NamedTuple


class Package(NamedTuple):
    """A package's name under each package manager. openSUSE shares Fedora's capabilities."""

    apt: str
    rpm: str
    pacman: str


_ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd"),
    "libGL.so.1": ("libgl1", "libglvnd"),
    "libX11.so.6": ("libx11-6", "libx11"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
_FOR_A_WINDOW = {
    "libX11-xcb.so.1": ("libx11-xcb1", "libx11"),
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-image.so.0": ("libxcb-image0", "xcb-util-image"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-render-util.so.0": ("libxcb-render-util0", "xcb-util-renderutil"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-sync.so.1": ("libxcb-sync1", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxcb-xkb.so.1": ("libxcb-xkb1", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def missing_libraries(window: bool) -> list[Package]:
    """The packages that Qt still needs to draw off screen or, with `window`, on an X display."""
    missing = []
    if sys.platform == "linux":
        for library, (apt, pacman) in (_ALWAYS | _FOR_A_WINDOW if window else _ALWAYS).items():
            try:
                ctypes.CDLL(library)
            except OSError:
                missing.append(Package(apt, f"{library}()(64bit)", pacman))
    return missing


def install_commands(packages: Iterable[Package]) -> list[list[str]]:
    """The commands, to be run as root, that install packages. Debian's if no manager is known."""
    apt, rpm, pacman = (list(dict.fromkeys(names)) for names in zip(*packages, strict=True))
    if not shutil.which("apt-get"):
        for command in (
            ["dnf", "install", "-y", *rpm],
            ["zypper", "install", "-y", *rpm],
            ["pacman", "-S", "--needed", "--noconfirm", *pacman],
        ):
            if shutil.which(command[0]):
                return [command]
    return [["apt-get", "update"], ["apt-get", "install", "-y", "--no-install-recommends", *apt]]


def advice(packages: Iterable[Package]) -> str:
    """What to tell a user who must install packages."""
    commands = (shlex.join(["sudo", *command]) for command in install_commands(packages))
    return f"Some system packages are missing. Install them with:\n  {' && '.join(commands)}"
