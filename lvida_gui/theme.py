"""The theme in use.

Views read `theme.colors` when they draw and follow `theme.changed`. Exports use `LIGHT`.
"""

from __future__ import annotations

from PySide6.QtCore import QObject, Signal

from lvida.graphics.colors import LIGHT, Colors


class Theme(QObject):
    """The colours in use."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colors = LIGHT

    def use(self, colors: Colors) -> None:
        if colors != self.colors:
            self.colors = colors
            self.changed.emit()


theme = Theme()
