"""The Trust tab: one question at a time about the chosen pair."""

from __future__ import annotations

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from lvida.plotting.chart import Chart
from lvida_gui.panes.results.tab import Showing, Tab
from lvida_gui.trust.checks import ModelChecksView
from lvida_gui.trust.graph_error import GraphErrorView
from lvida_gui.trust.hidden_causes import ConfoundingView
from lvida_gui.trust.next_steps import CircleView, InterventionView
from lvida_gui.trust.sampling_error import SamplingErrorView
from lvida_gui.trust.view import TrustView
from lvida_gui.widgets import combo

VIEWS: tuple[type[TrustView], ...] = (
    SamplingErrorView,
    GraphErrorView,
    ConfoundingView,
    ModelChecksView,
    InterventionView,
    CircleView,
)


class TrustTab(Tab):
    """Only the view in front is kept up to date, since each may start a job."""

    title = "Trust"
    replotted = Signal()

    def build(self) -> None:
        self.views = [kind(self.worker, self.document) for kind in VIEWS]
        self.question = combo("Question", (view.title for view in self.views))
        self._controls, self._pages = QStackedWidget(), QStackedWidget()
        self.add_row(self.question, self._controls, stretch=1)
        self.column.addWidget(self._pages, 1)
        for view in self.views:
            self._controls.addWidget(view.controls)
            self._pages.addWidget(view)
            view.chosen.connect(self.chosen)
            view.highlighted.connect(self.highlighted)
            view.message.connect(self.message)
            view.replotted.connect(self.replotted)
        self.question.currentIndexChanged.connect(self._turn)

    @property
    def view(self) -> TrustView:
        """The view in front."""
        return self.views[self.question.currentIndex()]

    def ask(self, title: str) -> TrustView:
        """Turn to the view with this title."""
        self.question.setCurrentText(title)
        return self.view

    def _turn(self, index: int) -> None:
        self._controls.setCurrentIndex(index)
        self._pages.setCurrentIndex(index)
        if self.showing:
            self.view.present(self.showing)
        self.replotted.emit()

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        self.view.present(showing)

    def set_stale(self, stale: bool) -> None:
        for view in self.views:
            view.set_stale(stale)

    def clear_highlight(self) -> None:
        for view in self.views:
            view.clear_highlight()

    def plot(self) -> Chart | None:
        return self.view.plot()
