"""What the pane expects of a tab."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from lvida.graphics.picture import Pair
from lvida.plotting.chart import Chart
from lvida.results.result import Effect, Result
from lvida.results.values import Value
from lvida.study import Study
from lvida_gui.document import Document
from lvida_gui.plots.view import PlotView
from lvida_gui.widgets import hbox, stack
from lvida_gui.worker import Worker


@dataclass(frozen=True, eq=False)
class Showing:
    """A result, the study that it answers, and the chosen pair."""

    result: Result
    study: Study
    pair: Pair

    @cached_property
    def effect(self) -> Effect:
        return self.result.effect(*self.pair)

    @cached_property
    def values(self) -> tuple[Value, ...]:
        return self.result.values(*self.pair)

    @property
    def awaits_intervals(self) -> bool:
        """The bounds come first, and then the same result again with its intervals."""
        wanted = self.study.options.bootstrap and self.study.can_resample
        return bool(wanted) and self.result.intervals is None


class Tab(QWidget):
    """One view of a result. Only the tab in front is kept up to date."""

    title = ""
    shows_intervals = False
    """Whether a result counts as new when all that it has gained is from resampling."""
    chosen = Signal(str, str)
    """The treatment and outcome that the user picked here."""
    highlighted = Signal(object)
    message = Signal(str)

    def __init__(self, worker: Worker, document: Document) -> None:
        super().__init__()
        self.worker, self.document = worker, document
        self.showing: Showing | None = None
        self.column = stack(self)
        self.build()

    def build(self) -> None:
        """Make the tab's parts, and add them to `column`."""

    def add_row(self, *widgets: QWidget, stretch: int = 0) -> None:
        """A row of controls, of which the one at `stretch` takes the spare width."""
        parts = ((widget, int(place == stretch)) for place, widget in enumerate(widgets))
        self.column.addLayout(hbox(*parts, margins=(8, 5, 8, 5), spacing=6))

    def title_for(self, result: Result) -> str:
        """The tab's title. It is hidden for a result that gives it none."""
        return self.title

    def present(self, showing: Showing) -> None:
        before, self.showing = self.showing, showing
        if before is not showing:
            new_result = before is None or before.result.estimands is not showing.result.estimands
            if before and self.shows_intervals:
                new_result = before.result is not showing.result
            self.refresh(showing, new_result, before is None or before.pair != showing.pair)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        raise NotImplementedError

    def set_stale(self, stale: bool) -> None:
        """Turn off, or on again, whatever would pass the result on as current."""

    def clear_highlight(self) -> None:
        """The canvas no longer shows what this tab asked for."""

    def plot(self) -> Chart | None:
        """What Export Plot writes while this tab is in front."""
        view = self.findChild(PlotView)
        return view.plot if view else None
