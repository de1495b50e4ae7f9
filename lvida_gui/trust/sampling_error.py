"""The answer to "how much of this is chance?"."""

from __future__ import annotations

from dataclasses import replace

from lvida.data.resampling import NO_SAMPLE_SIZE
from lvida.options import USUAL_BOOTSTRAP
from lvida.phrases import counted
from lvida.plotting import results as charts
from lvida.results.interval_notes import failure_notes
from lvida.results.values import Value
from lvida.results.wording import sampling_error
from lvida.study import Study
from lvida_gui.panes.results import highlights
from lvida_gui.panes.results.tab import Showing
from lvida_gui.trust.view import TrustView
from lvida_gui.widgets import button, label


def obstacle(study: Study) -> str:
    """Why a study cannot be resampled, if it cannot."""
    if study.data is None:
        return "Load data, so that there is something to resample."
    return "" if study.can_resample else f"{NO_SAMPLE_SIZE.removesuffix('.')} on the Data page."


class SamplingErrorView(TrustView):
    title = "Sampling error"
    shows_intervals = True

    def build(self) -> None:
        super().build()
        self.made = label(role="muted", wrap=False)
        self.turn_on = button("Compute intervals", self._turn_on)
        for part in self.made, self.turn_on:
            self.control_row.addWidget(part)
        self.made.setMinimumWidth(1)
        self.view.picked.connect(self._show_value)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        result, study = showing.result, showing.study
        self.turn_on.setVisible(study.can_resample and not study.options.bootstrap)
        self.made.clear()
        if result.intervals is None:
            waiting = "The intervals are turned off."
            if study.options.bootstrap:
                waiting = "The intervals will appear when the resampling ends."
            self.answer(obstacle(study) or waiting)
            return
        plot = charts.intervals(result, *showing.pair)
        self.answer(sampling_error(result, *showing.pair), plot)
        self.made.setText(f"{counted(result.intervals.resamples, 'resample')}, graph held fixed")
        self.notice.say(" ".join(failure_notes(result)), "warning")

    def clear_highlight(self) -> None:
        self.view.select(None)

    def _turn_on(self) -> None:
        options = replace(self.document.study.options, bootstrap=USUAL_BOOTSTRAP)
        self.edit("Compute intervals", options=options)

    def _show_value(self, item: object) -> None:
        if self.showing and isinstance(item, Value):
            self.highlighted.emit(highlights.of_value(item, self.showing.result, False))
