"""The views of the published methods, and the simulation dialogs."""

from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtWidgets import QLabel

import lvida
from lvida import Fit, Method
from lvida_gui.results.mags import MagsTab
from lvida_gui.results.methods import CompareTab, EmTab
from lvida_gui.state.live import State
from lvida_gui.widgets.plot_view import PlotView
from lvida_gui.window.simulation import EvaluateDialog, SimulateDialog


def opened(driver, example, **choices):
    """The results pane, once an example is open and these options have been picked."""
    driver.window.opener.open_example(example)
    driver.result()
    for name, text in choices.items():
        driver.window.workspace.options.editors[name].setCurrentText(text)
    driver.settle()
    return driver.window.workspace.results


def front(driver, kind):
    pane = driver.window.workspace.results
    pane.tabs.setCurrentWidget(tab := pane.findChild(kind))
    driver.settle()
    return tab


def cells(grid):
    return [list(grid.lines.line(row).cells) for row in range(grid.lines.rowCount())]


@pytest.fixture
def save_as(monkeypatch, tmp_path):
    def choose(name):
        monkeypatch.setattr("lvida_gui.widgets.dialogs.ask_save_path", lambda *_: tmp_path / name)
        return tmp_path / name

    return choose


def test_every_view_of_ida_speaks_of_dags_and_carries_the_assumption(driver, save_as):
    pane = opened(driver, "sleep", fit="EM on each", method="IDA")
    assert driver.result().options.fit is Fit.ML
    assert "no hidden causes" in pane.conditions.text
    assert driver.window.readout.count.text() == "2 DAGs"
    tab = front(driver, MagsTab)
    for button in tab.next, tab.next, tab.random:
        driver.click(button)
        driver.settle()
        assert all(edge.token == "-->" for edge in tab.visited.mag.edges)
    for index in range(pane.tabs.indexOf(tab) + 1):
        pane.tabs.setCurrentIndex(index)
        texts = [label.text() for label in pane.findChildren(QLabel) if label.isVisible()]
        assert "MAG" not in " ".join([*texts, pane.tabs.tabText(index)])
        assert not pane.tab.plot() or "no hidden causes" in pane.tab.plot().note
    path = save_as("dags.csv")
    driver.window.menus.methods.export_list.trigger()
    driver.settle()
    assert list(pd.read_csv(path).dag) == [1, 2]


def test_the_em_tab_shows_the_fits_and_their_failure(driver, save_as):
    pane = opened(driver, "farm")
    assert not pane.tabs.isTabVisible(pane.tabs.indexOf(pane.findChild(EmTab)))
    editors, lit = driver.window.workspace.options.editors, []
    editors["fit"].setCurrentText("EM on each")
    result, tab = driver.result(), front(driver, EmTab)
    assert [row[1] for row in cells(tab.fits)] == ["converged"] * len(result.em)
    pane.highlighted.connect(lit.append)
    pane.choose("fertilizer", "leaf_area")
    tab.narrowed.setChecked(True)
    assert 0 < len(cells(tab.fits)) < len(result.em)
    tab.fits.selectRow(0)
    weight = lit[-1].edge_labels["fertilizer", "leaf_area"]
    assert ["coefficient", "fertilizer --> leaf_area", weight] in cells(tab.parameters)
    assert lit[-1].graph.latent
    editors["iterations"].setValue(2)
    driver.result()
    assert "did not converge" in pane.conditions.text
    assert "did not converge" in pane.headline.finding.verdict
    assert {row[1] for row in cells(tab.fits)} == {"NOT converged"}
    path = save_as("em.csv")
    driver.click(tab.export)
    driver.settle()
    assert not pd.read_csv(path).converged.any()


def test_the_blanket_follows_the_marked_outcome(driver):
    pane, document = opened(driver, "sleep", blanket="Markov blanket"), driver.window.document
    assert driver.result().treatments == ("alertness",)
    assert "Markov blanket of test_score" in pane.conditions.text
    for outcomes in ("caffeine",), ():
        drawing = lvida.Drawing(document.study.graph, outcomes=outcomes)
        document.edit("Mark", replace(document.study, drawing=drawing))
        driver.settle()
    assert driver.window.live.state is State.REFUSED
    assert "Choose an outcome" in driver.window.workspace.obstacle.text
    document.undo_stack.undo()
    assert driver.result().treatments == ("workload", "screen_time", "sleep")


def test_simulating_shows_the_truth_until_it_is_undone(driver, save_as):
    pane, document = opened(driver, "farm"), driver.window.document
    driver.window.menus.methods.simulate.trigger()
    driver.click(driver.window.findChild(SimulateDialog).start)
    driver.result()
    driver.settle()
    tab = pane.tab
    assert isinstance(tab, CompareTab)
    titles = [column.title for column in tab.grid.lines.columns]
    assert titles[2:] == ["Truth", "IDA", "LV-IDA", "LV-IDA+"]
    row = [line[:2] for line in cells(tab.grid)].index(["harvest", "revenue"])
    tab.grid.selectRow(row)
    assert pane.showing.pair == ("harvest", "revenue")
    truth = document.study.data.truth["harvest"]["revenue"]
    assert [*map(float, cells(tab.grid)[row][2::3])] == pytest.approx([truth, truth], abs=0.1)
    path = save_as("comparison.csv")
    driver.click(tab.export)
    driver.settle()
    assert pd.read_csv(path).truth[row] == pytest.approx(truth)
    document.undo_stack.undo()
    driver.result()
    driver.settle()
    assert tab.comparison.truth is None


def test_the_evaluation_dialog_runs_cancels_and_exports(driver, save_as):
    driver.window.menus.methods.evaluate.trigger()
    dialog = driver.window.findChild(EvaluateDialog)
    dialog.form.sizes.setText("5, eight")
    driver.click(dialog.run)
    assert "whole numbers" in dialog.notice.text
    dialog.form.sizes.setText("6 5")
    dialog.form.models.setValue(10_000)
    driver.click(dialog.run)
    driver.wait(lambda: "model" in dialog.stage.text())
    driver.click(dialog.stop)
    assert dialog.run.isEnabled()
    assert dialog.evaluation is None
    dialog.form.models.setValue(3)
    dialog.form.methods[Method.IDA].setChecked(True)
    driver.click(dialog.run)
    driver.settle()
    assert [row[:2] for row in cells(dialog.grid)[:3]] == [["6", m.label] for m in Method]
    for index in range(dialog.plotted.count()):
        dialog.plotted.setCurrentIndex(index)
        dialog.findChild(PlotView).grab()
        assert list(dialog.view.plot.series) == [method.label for method in Method]
    for button, name in zip(dialog.exports, ("table.csv", "each.csv", "plot.svg"), strict=True):
        path = save_as(name)
        driver.click(button)
        driver.settle()
        assert "IDA" in path.read_text().upper()
    dialog.close()


def test_em_turns_off_only_the_usual_resampling(example):
    editors, document = example.workspace.options.editors, example.document
    for fit, resamples in ("EM on each", 0), ("One shared fit", 1000):
        editors["fit"].setCurrentText(fit)
        assert document.study.options.bootstrap == resamples
    editors["bootstrap"].setValue(30)
    editors["fit"].setCurrentText("EM on each")
    assert document.study.options.bootstrap == 30
