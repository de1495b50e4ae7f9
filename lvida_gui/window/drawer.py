"""The tabs under the canvas, which fold away to give it their room."""

from __future__ import annotations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QTabWidget, QToolButton

from lvida_gui.icons import set_icon

_UNLIMITED = 2**24 - 1


class Drawer(QTabWidget):
    def __init__(self) -> None:
        super().__init__()
        self.folded = False
        self._sizes: list[int] = []
        self.fold_button = QToolButton(autoRaise=True, toolTip="Fold or unfold these panes")
        set_icon(self.fold_button, "fold")
        self.fold_button.clicked.connect(lambda: self.fold(not self.folded))
        self.setCornerWidget(self.fold_button, Qt.Corner.TopRightCorner)
        self.tabBarClicked.connect(lambda _: self.fold(False))

    def fold(self, folded: bool) -> None:
        splitter = self.parentWidget()
        if folded == self.folded or not isinstance(splitter, QSplitter):
            return
        self.folded = folded
        if folded:
            self._sizes = splitter.sizes()
            self.setFixedHeight(self.tabBar().sizeHint().height())
        else:
            self.setMinimumHeight(0)
            self.setMaximumHeight(_UNLIMITED)
            splitter.setSizes(self._sizes)
