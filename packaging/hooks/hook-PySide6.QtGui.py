"""Only the Qt plugins that a desktop uses. The others would pull in QML, GTK and the network."""

import re
from pathlib import Path

from PyInstaller.utils.hooks.qt import add_qt6_dependencies

_USED = re.compile(
    r"platforms/(lib)?q(xcb|wayland|offscreen|windows|cocoa)\b"
    r"|platformthemes/libqxdgdesktopportal"
    r"|platforminputcontexts/lib(compose|ibus)"
    r"|wayland-decoration-client/"
    r"|wayland-shell-integration/libxdg-shell"
    r"|(iconengines|imageformats)/(lib)?q(svg|ico)"
)

hiddenimports, _plugins, datas = add_qt6_dependencies(__file__)
binaries = [entry for entry in _plugins if _USED.search(Path(entry[0]).as_posix())]
