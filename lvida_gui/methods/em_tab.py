"""EM's convergence report, and the parameters that it fitted."""

from __future__ import annotations

from PySide6.QtWidgets import QCheckBox

from lvida.estimation.gaussian.em import EmFit
from lvida.estimation.gaussian.em_estimator import convergence_note
from lvida.files.results.writing import write_em
from lvida.graphics.picture import Highlight
from lvida.identification.formulas import Case
from lvida.options import Fit
from lvida.phrases import number
from lvida.plotting.methods import convergence
from lvida.results import em_fits as em
from lvida.results.em_fits import fits_behind, fitted_dag
from lvida.results.result import Result
from lvida_gui.methods.saving import ask_to_write
from lvida_gui.panes.results.grid import Grid
from lvida_gui.panes.results.lines import Column, Line
from lvida_gui.panes.results.tab import Showing, Tab
from lvida_gui.plots.view import PlotView
from lvida_gui.widgets import button, hbox, label, set_role

_FITS = (
    Column(em.HEADER[0]),
    Column(
        em.HEADER[1], "NOT converged", tip="At the boundary, some node has no noise of its own."
    ),
    Column("Steps", "000", True, "The iterations of the best start"),
    Column("Starts", "0 of 0", True, "How many random starts reached the best likelihood"),
    Column("Log-lik.", "-000.000000", True, "The district's log-likelihood per row"),
)
_PARAMETERS = (
    Column("Parameter", "latent variance "),
    Column("Of"),
    Column(
        "Value", "-0.00000", True, "The data determine only the product of a latent's loadings."
    ),
)


class EmTab(Tab):
    title = "EM"

    def build(self) -> None:
        self.summary, self.view = label(), PlotView()
        self.fits, self.parameters = Grid("EM's fits"), Grid("The fitted parameters")
        self.narrowed = QCheckBox("Only the fits behind this pair's extreme values")
        self.export = button("Export…", self._export)
        self._places: list[int] = []
        self.add_row(self.summary)
        self.column.addWidget(self.fits, 3)
        self.column.addLayout(hbox((self.parameters, 6), (self.view, 5)), 5)
        self.add_row(self.narrowed, self.export)
        self.fits.selectionModel().selectionChanged.connect(self._show_selected)
        self.narrowed.toggled.connect(self._list)

    def title_for(self, result: Result) -> str:
        return self.title if result.options.fit is Fit.EM and result.data else ""

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        result = showing.result
        self.summary.setText(convergence_note(result.em, result.options))
        set_role(self.summary, "" if all(fit.converged for fit in result.em) else "error")
        if new_result or self.narrowed.isChecked():
            self._list()

    def set_stale(self, stale: bool) -> None:
        self.export.setEnabled(not stale and bool(self.showing and self.showing.result.em))

    def clear_highlight(self) -> None:
        self.fits.clearSelection()

    def _list(self) -> None:
        if not self.showing:
            return
        result, places = self.showing.result, em.by_concern(self.showing.result)
        if self.narrowed.isChecked():
            values = [value for value in self.showing.values if value.case is Case.UNIDENTIFIED]
            behind = {at for value in values[:1] + values[-1:] for at in fits_behind(result, value)}
            places = [place for place in places if place in behind]

        def line(row: int) -> Line:
            cells = em.fit_cells(result, result.em[places[row]])
            return Line(cells, tip=cells[0])

        self._places = places
        self.fits.clearSelection()
        self.fits.fill(_FITS, len(places), line)
        self._show_fit(result, result.em[places[0]] if places else None)

    def _show_fit(self, result: Result, fit: EmFit | None) -> None:
        cells = em.parameter_cells(result, fit) if fit else []
        self.parameters.fill(
            _PARAMETERS, len(cells), lambda row: Line(cells[row], tip=cells[row][1])
        )
        self.view.set_plot(convergence(fit) if fit else None)

    def _show_selected(self) -> None:
        if self.showing and (rows := self.fits.selected_rows()):
            result = self.showing.result
            fit = result.em[self._places[rows[0].start]]
            self._show_fit(result, fit)
            dag, weights, _ = fitted_dag(result, fit)
            caption = f"One district of a canonical DAG, as EM fitted it ({em.verdict(fit)})."
            labels = {edge: number(weight) for edge, weight in weights.items()}
            self.highlighted.emit(Highlight(dag, caption=caption, edge_labels=labels))

    def _export(self) -> None:
        if self.showing:
            ask_to_write(self, self.worker, "em", write_em, self.showing.result)
