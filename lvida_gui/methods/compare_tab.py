"""IDA, LV-IDA and LV-IDA+ side by side, and beside the truth if the data were simulated."""

from __future__ import annotations

from functools import partial

import numpy as np

from lvida import comparison as tables
from lvida.comparison import Comparison, compare
from lvida.files.results.writing import write_comparison
from lvida.phrases import excerpt
from lvida.plotting.methods import compared
from lvida.results.table import Table
from lvida_gui.dialogs import offer_details
from lvida_gui.methods.saving import ask_to_write
from lvida_gui.panes.results.grid import Grid
from lvida_gui.panes.results.lines import Column, Line, longest_name, number_sample
from lvida_gui.panes.results.tab import Showing, Tab
from lvida_gui.plots.view import PlotView
from lvida_gui.widgets import Banner, button, label, plain_tip
from lvida_gui.worker import Lane


class CompareTab(Tab):
    title = "Compare"

    def build(self) -> None:
        self.comparison: Comparison | None = None
        self._selecting = self._stale = False
        self.notice, self.view = Banner(), PlotView(fits=True)
        self._lane = Lane(self, self.worker, partial(offer_details, self.notice), self._cancelled)
        self.grid = Grid("The methods side by side")
        self.key = label(role="muted")
        self.export = button("Export…", self._export)
        for part in self.notice, self.view, self.grid:
            self.column.addWidget(part, int(part is self.grid))
        self.add_row(self.key, self.export)
        self.grid.selectionModel().selectionChanged.connect(self._choose)

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        if new_result:
            self._start()
        else:
            self._show_pair()

    def set_stale(self, stale: bool) -> None:
        self._stale = stale
        self.export.setEnabled(self.comparison is not None and not stale)

    def _start(self) -> None:
        assert self.showing is not None
        self._lane.stop()
        self._show(None)
        study, result = self.showing.study, self.showing.result
        if study.data is None:
            self.notice.say("Load or simulate data to compare the methods.")
            return
        self.notice.say("Running the three methods…")
        self._lane.start(
            "Comparing methods",
            self._show,
            compare,
            result.graph,
            study.data,
            outcomes=result.outcomes,
            knowledge=study.knowledge,
            preparation=study.preparation,
            options=result.options,
            known=result,
        )

    def _cancelled(self) -> None:
        self.notice.say("It was cancelled.", "warning", {"Compare again": self._start})

    def _show(self, comparison: Comparison | None) -> None:
        self.comparison = comparison
        self.notice.clear()
        self.set_stale(self._stale)
        if comparison is None:
            self.grid.fill((), 0, lambda row: Line(()))
            self.key.clear()
        else:
            tip = "\n".join([*comparison.notes, *tables.key(comparison)])
            titles = tables.header(comparison)
            samples = [_sample(table) for table in comparison.tables.values()]
            if comparison.truth is not None:
                samples.insert(0, number_sample(comparison.truth))
            longest = longest_name(comparison.main.graph.names, self.grid)
            columns = [Column(title, longest=longest) for title in titles[:2]]
            columns += [Column(*own, True, tip) for own in zip(titles[2:], samples, strict=True)]
            self.grid.fill(columns, len(comparison), partial(_line, comparison))
            self.key.setText("; ".join(line.partition(":")[0] for line in tables.key(comparison)))
            self.key.setToolTip(plain_tip(tip))
        self._show_pair()

    def _show_pair(self) -> None:
        comparison, plot = self.comparison, None
        if comparison is not None and self.showing:
            pair, table = self.showing.pair, next(iter(comparison.tables.values()))
            x, y = map(comparison.main.graph.index, pair)
            rows = np.flatnonzero((table.treatment == x) & (table.outcome == y))
            plot = compared(comparison, *pair)
            self._selecting = True
            self.grid.selectRow(int(rows[0])) if len(rows) else self.grid.clearSelection()
            self._selecting = False
        self.view.set_plot(plot)
        self.view.setVisible(plot is not None)
        self.column.activate()
        self.grid.reveal(self.grid.currentIndex().siblingAtColumn(0))

    def _choose(self) -> None:
        if self.comparison and not self._selecting and (rows := self.grid.selected_rows()):
            line = next(tables.lines(self.comparison, slice(rows[0].start, rows[0].stop)))
            self.chosen.emit(*line[0][:2])

    def _export(self) -> None:
        if self.comparison is not None:
            ask_to_write(self, self.worker, "comparison", write_comparison, self.comparison)


def _sample(table: Table) -> str:
    """The longest text that these bounds need."""
    wide = table.lower < table.upper
    ends = [
        number_sample(end[wide]) if end[wide].any() else "0" for end in (table.lower, table.upper)
    ]
    return max(f"[{ends[0]}, {ends[1]}] a", f"{number_sample(table.lower)} a", key=len)


def _line(comparison: Comparison, row: int) -> Line:
    effects = next(tables.lines(comparison, slice(row, row + 1)))
    cells = [excerpt(cell, 200) for cell in tables.cells(comparison, row, effects)]
    tip = "\n".join(map(": ".join, zip(tables.header(comparison), cells, strict=True)))
    return Line(cells, tip=tip)
