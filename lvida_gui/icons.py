"""Line icons, drawn in the theme's colours."""

from __future__ import annotations

from importlib import resources
from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtGui import QAction, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton

from lvida_gui.theme import theme

FOLDER = Path(str(resources.files("lvida_resources"))) / "icons"

# SVG paths on a grid of 20 by 20.
_PATHS = {
    "new": "M5 2.5h6.5l4 4v11H5z M11.5 2.5v4h4",
    "open": "M2.5 16V4h5l2 2h6v3 M2.5 16l2.5-7h13l-2.5 7z",
    "save": "M3.5 3.5h10.5l2.5 2.5v10.5h-13z M6.5 3.5v4h6v-4 M6.5 16.5v-5.5h7v5.5",
    "undo": "M7 4L3 8l4 4 M3 8h9.5a4 4 0 0 1 0 8H9",
    "redo": "M13 4l4 4-4 4 M17 8H7.5a4 4 0 0 0 0 8H11",
    "data": "M2.5 4h15v12h-15z M2.5 8h15 M2.5 12h15 M8 4v12",
    "graph": "M2.5 5a2.5 2.5 0 1 0 0-.01 M12.5 5a2.5 2.5 0 1 0 0-.01 M7.5 15a2.5 2.5 0 1 0 0-.01"
    " M6.2 7.3l2.6 5.4 M13.8 7.3l-2.6 5.4",
    "fold": "M3 4h14v12H3z M3 12h14",
    "export": "M10 12.5v-10 M6.5 6L10 2.5L13.5 6 M3.5 11v6h13v-6",
    "options": "M3 6h7 M14 6h3 M3 14h3 M10 14h7 M10 6a2 2 0 1 0 0-.01 M6 14a2 2 0 1 0 0-.01",
    "node": "M3 10a7 7 0 1 0 0-.01 M10 7v6 M7 10h6",
    "treatment": "M3 10a7 7 0 1 0 0-.01 M8.5 7l4.5 3-4.5 3z",
    "outcome": "M3 10a7 7 0 1 0 0-.01 M7.5 10a2.5 2.5 0 1 0 0-.01",
    "layout": "M7.5 2.5h5v4h-5z M2.5 13.5h5v4h-5z M12.5 13.5h5v4h-5z M10 6.5V10 M5 13.5V10h10v3.5",
    "more": "M4 10a.7 .7 0 1 0 0-.01 M9.3 10a.7 .7 0 1 0 0-.01 M14.6 10a.7 .7 0 1 0 0-.01",
    "force": "M8 10a2 2 0 1 0 0-.01 M2.5 4.5a1.7 1.7 0 1 0 0-.01 M14 4.5a1.7 1.7 0 1 0 0-.01"
    " M8.3 16.5a1.7 1.7 0 1 0 0-.01 M5.5 5.8l3 2.8 M14.5 5.8l-3 2.8 M10 12v2.8",
    "directed": "M1.5 10h17 M14.5 6.5l4 3.5-4 3.5",
    "partial": "M1.2 10a2.4 2.4 0 1 0 0-.01 M6 10h12.5 M14.5 6.5l4 3.5-4 3.5",
    "circles": "M1.2 10a2.4 2.4 0 1 0 0-.01 M6 10h8 M14 10a2.4 2.4 0 1 0 0-.01",
    "bidirected": "M1.5 10h17 M14.5 6.5l4 3.5-4 3.5 M5.5 6.5l-4 3.5 4 3.5",
    "fit": "M3 7.5V3h4.5 M12.5 3H17v4.5 M17 12.5V17h-4.5 M7.5 17H3v-4.5",
    "find": "M3 8.5a5.5 5.5 0 1 0 0-.01 M12.5 12.5L17 17",
    "learn": "M8.5 4l1.7 4.8L15 10.5l-4.8 1.7L8.5 17l-1.7-4.8L2 10.5l4.8-1.7z"
    " M15.5 2.5v4 M13.5 4.5h4",
    "close": "M5.5 5.5l9 9 M14.5 5.5l-9 9",
}


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Give an action or a button an icon that follows the theme."""
    _IconKeeper(target, name)


def application_icon() -> QIcon:
    return QIcon(_render((FOLDER / "lvida.svg").read_bytes(), 256))


class _IconKeeper(QObject):
    def __init__(self, target: QAction | QAbstractButton, name: str) -> None:
        super().__init__(target)
        self._path = _PATHS[name]
        theme.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        icon = QIcon()
        colors = theme.colors
        for mode, color in (QIcon.Mode.Normal, colors.text), (QIcon.Mode.Disabled, colors.faint):
            drawing = (
                f'<svg viewBox="0 0 20 20"><path d="{self._path}" fill="none" stroke="{color}" '
                'stroke-width="1.3" stroke-linecap="round" stroke-linejoin="round"/></svg>'
            )
            for side in (20, 40, 60):  # for each density of screen
                icon.addPixmap(_render(drawing.encode(), side), mode)
        if target := self.parent():
            target.setProperty("icon", icon)


def _render(drawing: bytes, side: int) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter)
    return pixmap
