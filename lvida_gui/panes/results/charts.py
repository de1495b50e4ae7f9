"""The tabs that plot many pairs: the heat map and the forest plot."""

from __future__ import annotations

from PySide6.QtWidgets import QCheckBox

from lvida.plotting.heat_map import HeatMap
from lvida.plotting.results import forest
from lvida_gui.panes.results.tab import Showing, Tab
from lvida_gui.plots.view import PlotView

_ALWAYS_FITS = 12


class _PairsTab(Tab):
    """A plot whose items are pairs, with one option below it."""

    shows_intervals = True

    option_text = ""

    def build(self) -> None:
        self.view = PlotView()
        self.option = QCheckBox(self.option_text)
        self.column.addWidget(self.view, 1)
        self.add_row(self.option)
        self.view.picked.connect(lambda pair: self.chosen.emit(*pair))
        self.option.toggled.connect(self._redraw)

    def _redraw(self) -> None:
        if self.showing:
            self.refresh(self.showing, True, True)


class HeatMapTab(_PairsTab):
    title = "Heat map"
    option_text = "Fit all pairs in view, by status alone"

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        if new_result:
            large = len(showing.result.graph) > _ALWAYS_FITS
            self.option.setEnabled(large)
            self.view.set_plot(HeatMap(showing.result, overview=large and self.option.isChecked()))
        self.view.select(showing.pair, reveal=new_pair)


class ForestTab(_PairsTab):
    title = "Forest"
    option_text = "In standard deviations, so that causes can be compared"
    _outcome = ""

    def refresh(self, showing: Showing, new_result: bool, new_pair: bool) -> None:
        result, outcome = showing.result, showing.pair[1]
        if new_result or outcome != self._outcome:
            self._outcome = outcome
            self.option.setEnabled(result.data is not None)
            self.view.set_plot(forest(result, outcome, standardized=self.option.isChecked()))
        self.view.select(showing.pair, reveal=new_pair)
