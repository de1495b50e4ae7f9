"""Runs as the bundle starts, in place of PyInstaller's hook, which lists all fonts at every start.

The list has a folder of its own. It lacks some fonts that a user's own Matplotlib would look for.
"""

import os
import sys

if sys.platform == "win32":
    _caches = os.environ.get("LOCALAPPDATA") or "~/AppData/Local"
elif sys.platform == "darwin":
    _caches = "~/Library/Caches"
else:
    _caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
os.environ["MPLCONFIGDIR"] = os.path.expanduser(os.path.join(_caches, "lvida-studio", "matplotlib"))
