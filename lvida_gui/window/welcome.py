"""The page that an empty window shows: ways to start, worked examples and recent files."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QBoxLayout, QLabel, QPushButton, QWidget

from lvida_gui.state.profile import Profile
from lvida_gui.widgets.controls import Scroller, button, hbox, label, menu_text, plain_tip, vbox
from lvida_gui.widgets.dialogs import APPLICATION
from lvida_gui.widgets.theme import application_icon
from lvida_resources.examples import EXAMPLES, Example

_WIDTH = 900
_RECENT_SHOWN = 6


class WelcomePage(Scroller):
    """`set_starts` gives it the actions that it offers."""

    example_chosen = Signal(str)
    file_chosen = Signal(object)

    def __init__(self, profile: Profile) -> None:
        super().__init__(page := QWidget())
        self._profile = profile
        self.cards = {example.name: _Card(example) for example in EXAMPLES}
        self.recent_links: list[QPushButton] = []
        for name, card in self.cards.items():
            card.clicked.connect(partial(self._choose, name))
        self._starts, self._recent = _column("Start"), _column("Recent")
        self._none_yet = label("Files that you open or save will be listed here.", "muted")
        self._recent.insertWidget(1, self._none_yet)
        shared = [(card, 1) for card in self.cards.values()]
        cards = vbox(hbox(*shared[:2], spacing=14), hbox(*shared[2:], spacing=14), spacing=14)
        lists = hbox((self._starts, 1), (self._recent, 2), spacing=14)
        examples = label("Try a worked example", "heading")
        hint = label(
            "Or drop files anywhere in this window: graphs from Tetrad, pcalg, causal-learn "
            "or DAGitty, and data from CSV, Excel, SPSS or Stata.",
            "muted",
        )
        content = QWidget(maximumWidth=_WIDTH)
        vbox(
            (None, 2), _masthead(), 22, examples, cards, 22, lists, 18, hint, (None, 3), on=content
        )
        hbox(content, on=page)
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


def _masthead() -> QBoxLayout:
    emblem = QLabel()
    emblem.setPixmap(application_icon().pixmap(64))
    motto = label("Bounds on causal effects when some common causes were never measured", "muted")
    return hbox(emblem, (vbox(label(APPLICATION, "title"), motto, spacing=0), 1), spacing=14)


def _column(heading: str) -> QBoxLayout:
    return vbox(label(heading, "heading"), None, spacing=2)


def _add_link(column: QBoxLayout, place: int, link: QPushButton) -> None:
    link.setObjectName("link")
    link.setCursor(Qt.CursorShape.PointingHandCursor)
    column.insertWidget(place, link, alignment=Qt.AlignmentFlag.AlignLeft)


class _Card(QPushButton):
    def __init__(self, example: Example) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName(example.title)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        texts = label(example.title, "heading"), label(example.summary, "muted")
        self._column = vbox(*texts, None, on=self, margins=(14, 12, 14, 12))
        policy = self.sizePolicy()
        policy.setVerticalPolicy(policy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def sizeHint(self) -> QSize:
        return self._column.sizeHint()
