"""A list of sentences, each wrapped to the width of its pane."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QListWidget

from lvida.phrases import excerpt

_LONGEST = 600


class MessageList(QListWidget):
    def __init__(self, title: str) -> None:
        super().__init__()
        self.rows: list[str] = []
        self.setAccessibleName(title)
        self.setWordWrap(True)
        # Qt wraps without regard to padding at the sides, and would then cut off the last line.
        self.setStyleSheet("QListWidget::item { padding: 3px 0; }")
        self.setViewportMargins(7, 0, 4, 0)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setResizeMode(QListWidget.ResizeMode.Adjust)
        self.setMinimumHeight(40)

    def show_rows(self, rows: Iterable[object]) -> None:
        """The selection stays only if the rows are the same."""
        texts = [excerpt(str(row), _LONGEST) for row in rows]
        if texts != self.rows:
            self.clearSelection()
            self.clear()
            self.rows = texts
            self.addItems(texts)
