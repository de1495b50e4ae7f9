"""Replacing the study's data by data simulated from its graph."""

from __future__ import annotations

from functools import partial

from PySide6.QtWidgets import QCheckBox, QFormLayout, QSpinBox, QWidget

from lvida.data.preparation import Preparation
from lvida.simulation.designs import Simulation, simulate
from lvida_gui.dialogs import Dialog, report_failure
from lvida_gui.document import Document
from lvida_gui.widgets import Banner, label
from lvida_gui.worker import Lane, Worker


class SimulateDialog(Dialog):
    """It is accepted once the data are in the study, as one undo step."""

    def __init__(self, parent: QWidget, document: Document, worker: Worker) -> None:
        super().__init__(parent, "Simulate data")
        self._document = document
        study = document.study
        self.rows = QSpinBox(minimum=10, maximum=10**7, value=1000, singleStep=100)
        self.seed = QSpinBox(maximum=2**31 - 1)
        self.confounded = QCheckBox(
            "Hide causes behind invisible edges, which LV-IDA+ assumes away"
        )
        self.confounded.setEnabled(not study.graph.latent)
        self.notice = Banner()
        self._lane = Lane(self, worker, partial(report_failure, self.notice))
        self.rejected.connect(self._lane.stop)
        source = "the DAG as drawn" if study.graph.latent else "the canonical DAG of a random MAG"
        text = (
            f"Rows are drawn from {source}, with random weights. The true effects then show beside "
            "the bounds, in the Compare tab."
        )
        if study.data is not None:
            self.notice.say("This replaces the study's data. Undo brings them back.", "warning")
        self.start = self.main_button("Simulate", self._submit)
        form = QFormLayout(self)
        form.addRow(label(text))
        form.addRow("&Rows", self.rows)
        form.addRow("&Seed", self.seed)
        for part in self.confounded, self.notice, self.buttons:
            form.addRow(part)

    def _submit(self) -> None:
        study = self._document.study
        self.start.setEnabled(False)
        job = self._lane.start(
            "Simulating",
            self._take,
            simulate,
            study.graph,
            self.rows.value(),
            self.seed.value(),
            knowledge=study.knowledge,
            confounded=self.confounded.isChecked(),
        )
        job.ended.connect(self._enable)

    def _enable(self) -> None:
        self.start.setEnabled(True)

    def _take(self, simulation: Simulation) -> None:
        self._document.change("Simulate data", data=simulation.data, preparation=Preparation())
        self.accept()
