"""The menu commands that list a class, simulate data and evaluate the methods."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QInputDialog, QWidget

from lvida.equivalence.counting import magnitude
from lvida.equivalence.listing import MAX_LISTED
from lvida_gui.document import Document
from lvida_gui.methods.compare_tab import CompareTab
from lvida_gui.methods.jobs import export_members
from lvida_gui.methods.saving import ask_to_write
from lvida_gui.panes.results.pane import ResultsPane
from lvida_gui.widgets import action
from lvida_gui.worker import Worker

if TYPE_CHECKING:
    from lvida_gui.methods.evaluate_dialog import EvaluateDialog

_LIST_FORMATS = {"A row of edges for each": ".csv", "Tetrad graphs": ".txt"}


class MethodCommands(QObject):
    message = Signal(str)

    def __init__(
        self, window: QWidget, document: Document, worker: Worker, results: ResultsPane
    ) -> None:
        super().__init__(window)
        self._window, self._document = window, document
        self._worker, self._results = worker, results
        self._evaluation: EvaluateDialog | None = None
        self.compare = action(self, "Compare the &methods", self._show_comparison)
        self.simulate = action(self, "&Simulate data from the graph…", self._simulate)
        self.evaluate = action(self, "&Evaluate the methods…", self._evaluate)
        self.export_list = action(self, "&List of MAGs…", self._export_list)

    def _show_comparison(self) -> None:
        tab = self._results.findChild(CompareTab)
        assert tab is not None
        self._results.tabs.setCurrentWidget(tab)

    def _simulate(self) -> None:
        from lvida_gui.methods.simulate_dialog import SimulateDialog

        dialog = SimulateDialog(self._window, self._document, self._worker)
        dialog.accepted.connect(self._show_comparison)
        dialog.open()

    def _evaluate(self) -> None:
        from lvida_gui.methods.evaluate_dialog import EvaluateDialog

        self._evaluation = self._evaluation or EvaluateDialog(self._window, self._worker)
        self._evaluation.show()
        self._evaluation.raise_()

    def _export_list(self) -> None:
        result, first = None if self._results.stale else self._results.result, None
        if result is not None and result.class_size.count > MAX_LISTED:
            question = (
                f"There are {magnitude(result.class_size)} {result.member}s, and a list holds at "
                f"most {MAX_LISTED:,}. How many should it have?"
            )
            first, agreed = QInputDialog.getInt(
                self._window, "Export", question, 1000, 1, MAX_LISTED
            )
            if not agreed:
                return
        study = replace(self._document.study, data=None)
        write = partial(export_members, study, first)
        ask_to_write(
            self._window, self._worker, "list", write, formats=_LIST_FORMATS, then=self.message.emit
        )
