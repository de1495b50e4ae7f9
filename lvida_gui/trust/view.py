"""What the answers in the Trust tab share: a sentence, a plot, and a job that finds them."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from lvida.advisor import Found, find, present
from lvida.errors import InputError
from lvida.phrases import excerpt
from lvida.plotting.chart import Chart
from lvida_gui.dialogs import offer_details
from lvida_gui.panes.results.tab import Tab
from lvida_gui.plots.view import PlotView
from lvida_gui.widgets import FLUSH, Banner, hbox, label, panel
from lvida_gui.worker import Lane


class TrustView(Tab):
    """The answer to one question. A subclass adds its own rows below the plot."""

    replotted = Signal()
    fits = False
    """Whether the plot takes only the height that it needs."""

    def build(self) -> None:
        self.stale = False
        self._lane = Lane(self, self.worker, self._failed, self._cancelled)
        self.controls = QWidget()
        """Shown to the right of the choice of question. Add to `control_row`."""
        self.control_row = hbox(None, on=self.controls, margins=FLUSH)
        self.notice, self.sentence = Banner(), label(selectable=True)
        self.view = PlotView(fits=self.fits)
        self.sentence.setContentsMargins(10, 2, 8, 6)
        self.sentence.setMinimumWidth(1)
        for part in self.notice, self.sentence, self.view:
            self.column.addWidget(part, int(part is self.view))

    def add_footer(self, *widgets: QWidget) -> QWidget:
        """A row below the plot, which takes no room while it is hidden."""
        footer = panel(hbox(*widgets, margins=(8, 5, 8, 5)))
        self.column.addWidget(footer)
        return footer

    def answer(self, sentence: str, plot: Chart | None = None) -> None:
        self.notice.clear()
        self.sentence.setText(sentence)
        self.view.set_plot(plot)
        self.replotted.emit()

    def ask(self, stage: str, take: Callable[[Any], None], about: str) -> None:
        """Find some advice on the pair on show, in the background."""
        assert self.showing is not None
        self.answer(f"{stage}…")
        self._lane.start(stage, take, find, self.showing.result, *self.showing.pair, about)

    def advise(self, found: Found, chart: int = 0, **how: Any) -> None:
        """Show what was found, as the command and the report do."""
        assert self.showing is not None
        advice = present(self.showing.result, found, **how)
        self.answer(advice.sentence, advice.charts[chart] if advice.charts else None)

    def edit(self, name: str, **fields: Any) -> None:
        """Change the study in one undo step, unless the answer on show is out of date."""
        if not self.stale:
            self.document.change(name, **fields)

    def set_stale(self, stale: bool) -> None:
        self.stale = stale

    def plot(self) -> Chart | None:
        return self.view.plot

    def _failed(self, error: Exception) -> None:
        if isinstance(error, InputError):
            self.answer(excerpt(str(error), 600))
        else:
            self.answer("")
            offer_details(self.notice, error)

    def _cancelled(self) -> None:
        if self.showing:
            self.answer("")
            again = partial(self.refresh, self.showing, True, True)
            self.notice.say("It was cancelled.", "warning", {"Try again": again})
