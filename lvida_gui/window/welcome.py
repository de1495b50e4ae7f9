"""The page that an empty window shows: ways to start, worked examples and recent files."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from lvida_gui.dialogs import APPLICATION
from lvida_gui.icons import application_icon
from lvida_gui.widgets import button, label, menu_text, plain_tip
from lvida_gui.window.profile import Profile
from lvida_resources.examples import EXAMPLES, Example

_WIDTH = 900
_RECENT_SHOWN = 6


class WelcomePage(QScrollArea):
    """`set_starts` gives it the actions that it offers."""

    example_chosen = Signal(str)
    file_chosen = Signal(object)

    def __init__(self, profile: Profile) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._profile = profile
        self.cards = {example.name: _Card(example) for example in EXAMPLES}
        self.recent_links: list[QPushButton] = []
        cards = QHBoxLayout()
        cards.setSpacing(14)
        for name, card in self.cards.items():
            card.clicked.connect(partial(self._choose, name))
            cards.addWidget(card, 1)
        self._starts, self._recent = _column("Start"), _column("Recent")
        self._none_yet = label("Files that you open or save will be listed here.", "muted")
        self._recent.insertWidget(1, self._none_yet)
        lists = QHBoxLayout()
        lists.setSpacing(14)
        lists.addLayout(self._starts, 1)
        lists.addLayout(self._recent, 2)

        content = QWidget(maximumWidth=_WIDTH)
        column = QVBoxLayout(content)
        column.addStretch(2)
        column.addLayout(_masthead())
        column.addSpacing(22)
        column.addWidget(label("Try a worked example", "heading"))
        column.addLayout(cards)
        column.addSpacing(22)
        column.addLayout(lists)
        column.addSpacing(18)
        column.addWidget(
            label(
                "Or drop files anywhere in this window: graphs from Tetrad, pcalg, causal-learn "
                "or DAGitty, and data from CSV, Excel, SPSS or Stata.",
                "muted",
            )
        )
        column.addStretch(3)
        page = QWidget()
        QHBoxLayout(page).addWidget(content)
        self.setWidget(page)
        profile.recent_changed.connect(self._list_recent)
        self._list_recent()

    def set_starts(self, actions: Sequence[QAction]) -> None:
        for place, start in enumerate(actions, 1):
            link = button(start.text().replace("&", ""), start.trigger)
            _add_link(self._starts, place, link)

    def _choose(self, name: str) -> None:
        self.example_chosen.emit(name)

    def _list_recent(self) -> None:
        for link in self.recent_links:
            link.hide()
            link.deleteLater()
        self.recent_links = []
        for place, path in enumerate(self._profile.recent[:_RECENT_SHOWN], 1):
            text = f"{path.name}  ·  {path.parent}"
            text = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, _WIDTH // 2)
            link = button(menu_text(text), partial(self.file_chosen.emit, path))
            link.setToolTip(plain_tip(str(path)))
            _add_link(self._recent, place, link)
            self.recent_links.append(link)
        self._none_yet.setVisible(not self.recent_links)


def _masthead() -> QHBoxLayout:
    emblem = QLabel()
    emblem.setPixmap(application_icon().pixmap(64))
    words = QVBoxLayout()
    words.setSpacing(0)
    words.addWidget(label(APPLICATION, "title"))
    words.addWidget(
        label("Bounds on causal effects when some common causes were never measured", "muted")
    )
    row = QHBoxLayout()
    row.setSpacing(14)
    row.addWidget(emblem)
    row.addLayout(words, 1)
    return row


def _column(heading: str) -> QVBoxLayout:
    column = QVBoxLayout()
    column.setSpacing(2)
    column.addWidget(label(heading, "heading"))
    column.addStretch()
    return column


def _add_link(column: QVBoxLayout, place: int, link: QPushButton) -> None:
    link.setObjectName("link")
    link.setCursor(Qt.CursorShape.PointingHandCursor)
    column.insertWidget(place, link, alignment=Qt.AlignmentFlag.AlignLeft)


class _Card(QPushButton):
    def __init__(self, example: Example) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(example.title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(14, 12, 14, 12)
        self._column.addWidget(label(example.title, "heading"))
        self._column.addWidget(label(example.summary, "muted"))
        self._column.addStretch()
        policy = self.sizePolicy()
        policy.setVerticalPolicy(policy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return self._column.sizeHint()
