"""The tabs under the canvas, which fold away to give it their room."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget

from lvida_gui.widgets import icon_button, set_role

_UNLIMITED = 2**24 - 1
_SHARE, _TALLEST = 0.32, 260


class Drawer(QTabWidget):
    """The lower part of a splitter. A click on the tab in front folds or unfolds it."""

    def __init__(self) -> None:
        super().__init__()
        self.folded = False
        self._height = 0
        """The height it had when it was folded, if it has ever been open."""
        tip = "Fold or unfold these panes (F6)"
        self.fold_button = icon_button("fold", tip, lambda: self.fold(not self.folded))
        self.setCornerWidget(self.fold_button, Qt.Corner.TopRightCorner)
        self.tabBarClicked.connect(self._click)

    def fold(self, folded: bool) -> None:
        splitter = self.parentWidget()
        if folded == self.folded or not isinstance(splitter, QSplitter):
            return
        self.folded = folded
        set_role(self.tabBar(), "folded" if folded else "")
        # A folded pane is hidden, so that it neither takes the keyboard nor computes.
        if pages := self.currentWidget().parentWidget():
            pages.setVisible(not folded)
        if folded:
            self._height = self.height() if self.isVisible() else self._height
            self.setFixedHeight(height := self.tabBar().sizeHint().height())
        else:
            self.setMinimumHeight(0)
            self.setMaximumHeight(_UNLIMITED)
            height = self._height or min(round(_SHARE * splitter.height()), _TALLEST)
        splitter.setSizes([splitter.height() - height, height])

    def offer(self) -> None:
        """Unfold, unless it was the user who folded it."""
        if not self._height:
            self.fold(False)

    def _click(self, index: int) -> None:
        self.fold(index == self.currentIndex() and not self.folded)
