"""What the answers in the Trust tab share: a sentence, a plot, and a job that finds them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QWidget

from lvida.advisor import Found, find, present
from lvida.errors import InputError
from lvida.phrases import excerpt
from lvida.plotting.chart import Chart
from lvida.study import Study
from lvida_gui.dialogs import show_error
from lvida_gui.document import Document
from lvida_gui.panes.results.tab import Tab
from lvida_gui.plots.view import PlotView
from lvida_gui.widgets import Banner, label
from lvida_gui.worker import Job, Lane, Worker


class TrustView(Tab):
    """The answer to one question. A subclass adds its own rows below the plot."""

    replotted = Signal()
    fits = False
    """Whether the plot takes only the height that it needs."""

    def __init__(self, worker: Worker, document: Document) -> None:
        super().__init__(worker)
        self.document = document
        self.stale = False
        self._lane = Lane(self, worker)
        self._lane.failed.connect(self._failed)
        self._lane.cancelled.connect(self._cancelled)
        self.controls = QWidget()
        """Shown to the right of the choice of question. Add to `control_row`."""
        self.control_row = QHBoxLayout(self.controls)
        self.control_row.setContentsMargins(0, 0, 0, 0)
        self.control_row.addStretch()
        self.notice, self.sentence, self.view = Banner(), label(), PlotView(fits=self.fits)
        self.sentence.setContentsMargins(10, 2, 8, 6)
        self.sentence.setMinimumWidth(1)
        self.sentence.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        for part in self.notice, self.sentence, self.view:
            self.column.addWidget(part, int(part is self.view))

    def add_footer(self, *widgets: QWidget) -> QWidget:
        """A row below the plot, which takes no room while it is hidden."""
        footer = QWidget()
        row = QHBoxLayout(footer)
        row.setContentsMargins(8, 5, 8, 5)
        for widget in widgets:
            row.addWidget(widget)
        self.column.addWidget(footer)
        return footer

    def answer(self, sentence: str, plot: Chart | None = None) -> None:
        self.notice.clear()
        self.sentence.setText(sentence)
        self.view.set_plot(plot)
        self.replotted.emit()

    def run(self, stage: str, take: Callable[[Any], None], *call: Any, **keywords: Any) -> Job:
        """Clear the answer, and pass `take` what a call returns in the engine process."""
        self.answer(f"{stage}…")
        return self._lane.start(stage, take, *call, **keywords)

    def ask(self, stage: str, take: Callable[[Any], None], about: str) -> None:
        """Find some advice on the pair on show, in the background."""
        assert self.showing is not None
        self.run(stage, take, find, self.showing.result, *self.showing.pair, about)

    def advise(self, found: Found, chart: int = 0, **how: Any) -> None:
        """Show what was found, as the command and the report do."""
        assert self.showing is not None
        advice = present(self.showing.result, found, **how)
        self.answer(advice.sentence, advice.charts[chart] if advice.charts else None)

    def stop(self) -> None:
        """Give up the running job without a word."""
        self._lane.stop()

    def edit(self, name: str, change: Callable[[Study], Study]) -> None:
        """Change the study in one undo step, unless the answer on show is out of date."""
        if not self.stale:
            self.document.edit(name, change(self.document.study))

    def set_stale(self, stale: bool) -> None:
        self.stale = stale

    def plot(self) -> Chart | None:
        return self.view.plot

    def _failed(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.answer(excerpt(str(error), 600))
        else:
            self.answer("")
            details = {"Details": partial(show_error, self, error)}
            self.notice.say(excerpt(str(error), 300), "error", details)

    def _cancelled(self) -> None:
        if self.showing:
            self.answer("")
            again = partial(self.refresh, self.showing, True, True)
            self.notice.say("It was cancelled.", "warning", {"Try again": again})
