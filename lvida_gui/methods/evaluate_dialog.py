"""Running a simulation study, and showing its table and plots."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from lvida.errors import InputError
from lvida.files.simulation import METRICS, evaluation_display, write_summaries, write_trials
from lvida.plotting.chart import PICTURE_FORMATS
from lvida.plotting.methods import CURVE, evaluated
from lvida.simulation.evaluation import Evaluation, evaluate
from lvida_gui.dialogs import report_failure
from lvida_gui.methods.experiment_form import ExperimentForm
from lvida_gui.methods.saving import ask_to_write
from lvida_gui.panes.results.grid import Grid
from lvida_gui.panes.results.lines import Column, Line
from lvida_gui.plots.view import PlotView
from lvida_gui.widgets import Banner, button, combo, hbox, label, vbox
from lvida_gui.worker import Lane, Worker

_CURVE = "Precision and recall"


class EvaluateDialog(QDialog):
    """It has nothing to do with the open study, so it can run while that is edited."""

    def __init__(self, parent: QWidget | None, worker: Worker) -> None:
        super().__init__(parent)
        self.setWindowTitle("Evaluate the methods")
        self._worker = worker
        self.evaluation: Evaluation | None = None
        self.form, self.notice, self.view = ExperimentForm(), Banner(), PlotView()
        self._lane = Lane(self, worker, partial(report_failure, self.notice))
        self.form.setFixedWidth(290)
        self.run, self.stop = button("Run", self._start), button("Cancel", self._lane.stop)
        self.run.setDefault(True)
        self.bar, self.stage = QProgressBar(maximum=1000, textVisible=False), label(role="muted")
        self.description = label("Run compares the methods on models whose true effects are known.")
        self.grid, self.notes = Grid("Results"), label(role="muted")
        self.plotted = combo("What to plot", [*(title for title, _, _ in METRICS.values()), _CURVE])
        self.plotted.currentIndexChanged.connect(self._draw)
        self.exports = [
            button("Export table…", lambda: self._export("evaluation", write_summaries)),
            button("Export each model…", lambda: self._export("trials", write_trials)),
            button("Export plot…", self._export_plot),
        ]
        left = vbox(self.form, None, self.stage, self.bar, hbox(self.run, self.stop))
        below = hbox(self.plotted, None, *self.exports, button("Close", self.reject))
        right = vbox(
            self.notice, self.description, (self.grid, 1), self.notes, (self.view, 1), below
        )
        hbox(left, (right, 1), on=self, spacing=12)
        self._enable()
        self.resize(QSize(1180, 680).boundedTo(self.screen().availableSize()))

    def reject(self) -> None:
        self._lane.stop()
        super().reject()

    def _enable(self) -> None:
        running = self._lane.busy
        for widget in self.run, self.form:
            widget.setEnabled(not running)
        self.stop.setEnabled(running)
        for shown in self.bar, self.stage:
            shown.setVisible(running)
        for item in [self.plotted, *self.exports]:
            item.setEnabled(self.evaluation is not None)

    def _start(self) -> None:
        self.notice.clear()
        try:
            experiment = self.form.experiment()
        except InputError as error:
            report_failure(self.notice, error)
            return
        job = self._lane.start("Evaluating", self._show, evaluate, experiment)
        job.progressed.connect(self._advance)
        job.ended.connect(self._enable)
        self._advance("Starting", 0.0)
        self._enable()

    def _advance(self, stage: str, fraction: float) -> None:
        self.stage.setText(stage)
        self.bar.setValue(round(fraction * self.bar.maximum()))

    def _show(self, evaluation: Evaluation) -> None:
        self.evaluation, shown = evaluation, evaluation_display(evaluation)
        columns = [
            Column(title, max(cells, key=len, default="") + " ", place in shown.numeric)
            for place, (title, *cells) in enumerate(zip(shown.header, *shown.rows, strict=True))
        ]
        self.grid.fill(columns, len(shown.rows), lambda row: Line(shown.rows[row]))
        self.description.setText(evaluation.description)
        self.notes.setText(" ".join(shown.notes))
        self.notice.say(" ".join(evaluation.warnings), "warning")
        if len(evaluation.experiment.sizes) == 1:
            self.plotted.setCurrentText(_CURVE)
        self._draw()

    def _draw(self) -> None:
        if self.evaluation:
            metric = [*METRICS, CURVE][self.plotted.currentIndex()]
            self.view.set_plot(evaluated(self.evaluation, metric))

    def _export(self, name: str, write: Callable[..., object]) -> None:
        ask_to_write(self, self._worker, name, write, [self.evaluation])

    def _export_plot(self) -> None:
        if plot := self.view.plot:
            ask_to_write(self, self._worker, "evaluation", plot.write, formats=PICTURE_FORMATS)
