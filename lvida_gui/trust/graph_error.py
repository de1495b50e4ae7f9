"""The answer to "would other data have given another graph?"."""

from __future__ import annotations

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker

from lvida.errors import InputError
from lvida.files.results.writing import write_edge_frequencies
from lvida.graph.marks import Mark
from lvida.graphics.picture import Highlight
from lvida.options import USUAL_RELEARN
from lvida.phrases import counted, excerpt
from lvida.plotting import results as charts
from lvida.results.interval_notes import relearning_notes
from lvida.results.result import Result
from lvida.results.rounded import EDGE_HEADER, edge_cells, notable_edges, percent
from lvida.results.uncertainty import EdgeFrequency
from lvida.results.wording import graph_error
from lvida_gui.methods.saving import ask_to_write
from lvida_gui.panes.results.grid import Grid
from lvida_gui.panes.results.lines import Column, Line
from lvida_gui.panes.results.tab import Showing
from lvida_gui.trust.frequencies import Shown, frequencies
from lvida_gui.trust.sampling_error import obstacle
from lvida_gui.trust.view import TrustView
from lvida_gui.widgets import button, combo, plain_tip

_COLUMNS = (
    Column(EDGE_HEADER[0]),
    Column(EDGE_HEADER[1], "100%", True, "The relearned graphs that join the two variables"),
    Column(EDGE_HEADER[2], "100%", True, "Those that also have both marks as they are drawn"),
    Column(EDGE_HEADER[3]),
)


class GraphErrorView(TrustView):
    title = "Graph error"
    shows_intervals = fits = True

    def build(self) -> None:
        super().build()
        self.edges: list[EdgeFrequency] = []
        self._awaited = False
        """The user asked for the relearning here, so its answer may take over the canvas."""
        self.switch = button("Relearn", self._switch)
        self.export = button("Export…", self._export)
        choices = "Show on graph…", *(shown.value for shown in Shown)
        self.on_graph = combo("Frequencies to show on the graph", choices)
        self.on_graph.setMinimumWidth(60)
        for part in self.on_graph, self.export, self.switch:
            self.control_row.addWidget(part)
            part.hide()
        self.grid = Grid("How often the relearned graphs have each edge")
        self.grid.lines.symbol_column = -1
        self.column.addWidget(self.grid, 100)
        self.column.addStretch(1)
        self.on_graph.currentIndexChanged.connect(self._light)
        self.grid.selectionModel().selectionChanged.connect(self._light_selected)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        result, study = showing.result, showing.study
        found, count = result.relearning, study.options.relearn
        self.switch.setText("Turn off" if count else "Relearn")
        self.switch.setVisible(study.can_resample)
        for part in self.on_graph, self.export, self.view, self.grid:
            part.setVisible(found is not None)
        self.sentence.setToolTip(plain_tip(" ".join(relearning_notes(result))))
        if found is None:
            text = (
                f"Relearn finds the graph again in each of {USUAL_RELEARN} resamples, on all "
                "cores. It shows how often each edge, mark and effect comes back, and gives "
                "intervals that include this."
            )
            if count:
                text = f"The answer will appear when {counted(count, 'graph')} have been learned."
            self.answer(obstacle(study) or text)
            return
        plot = charts.relearned_interval(result, *showing.pair)
        self.answer(graph_error(result, *showing.pair), plot)
        if found.singular:
            self.notice.say(relearning_notes(result)[-1], "warning")
        if new_result:
            self._list(result)
        if self._awaited:
            self._awaited = False
            self.on_graph.setCurrentIndex(1)

    def _list(self, result: Result) -> None:
        edges = self.edges = notable_edges(result)

        def line(row: int) -> Line:
            return Line([excerpt(c, 200) for c in edge_cells(edges[row])], tip=_marks(edges[row]))

        self.grid.fill(_COLUMNS, len(edges), line)

    def set_stale(self, stale: bool) -> None:
        super().set_stale(stale)
        self.controls.setEnabled(not stale)

    def clear_highlight(self) -> None:
        with QSignalBlocker(self.on_graph):
            self.on_graph.setCurrentIndex(0)
        self.grid.clearSelection()

    def _switch(self) -> None:
        count = 0 if self.document.study.options.relearn else USUAL_RELEARN
        name = "Relearn the graph" if count else "Turn off relearning"
        try:
            self.edit(name, options=replace(self.document.study.options, relearn=count))
        except InputError as error:
            self.notice.say(str(error), "error")
        else:
            self._awaited = bool(count)

    def _light(self, index: int) -> None:
        if self.showing and self.showing.result.relearning:
            shown = frequencies(self.showing.result, tuple(Shown)[index - 1]) if index else None
            self.highlighted.emit(shown)

    def _light_selected(self) -> None:
        if self.showing and (rows := self.grid.selected_rows()):
            edge, graph = self.edges[rows[0].start], self.showing.result.graph
            pair = edge.a, edge.b
            with QSignalBlocker(self.on_graph):
                self.on_graph.setCurrentIndex(0)
            self.highlighted.emit(
                Highlight(
                    None if edge.drawn else graph.with_edges([next(iter(edge.kinds))]),
                    edges=(pair,),
                    edge_labels={pair: percent(edge.present)},
                    caption=_marks(edge),
                )
            )

    def _export(self) -> None:
        if self.showing:
            ask_to_write(self, self.worker, "edges", write_edge_frequencies, self.showing.result)


def _marks(edge: EdgeFrequency) -> str:
    """How often each end has each mark."""
    if not edge.kinds:
        return "No relearned graph has this edge."
    ends = []
    for name in edge.a, edge.b:
        shares = sorted(((edge.mark(name, mark), mark) for mark in Mark), reverse=True)
        listed = ", ".join(f"{mark} {percent(share)}" for share, mark in shares if share)
        ends.append(f"At {excerpt(name)}: {listed}.")
    return " ".join([f"In {percent(edge.present)} of the relearned graphs.", *ends])
