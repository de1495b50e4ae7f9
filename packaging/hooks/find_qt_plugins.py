"""Runs first in the Linux bundle, in place of PyInstaller's hook for PySide6.

That hook loads Qt, which would slow every command and stop it on a server without Qt's libraries.
"""

import os
import sys

os.environ["QT_PLUGIN_PATH"] = os.path.join(sys.prefix, "PySide6", "Qt", "plugins")
