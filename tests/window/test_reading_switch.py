"""The reading and the held variables, in the whole window."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from lvida import Drawing, Graph, Study
from lvida.simulation import simulate
from lvida_gui.window.simulation import SimulateDialog

BOW = Graph.of("z --> x", "x --> y", "x <-> y", "u --> y").with_latent(["u"])


def show(driver, graph, **fields):
    driver.start_afresh()
    driver.window.document.reset(Study(Drawing(graph), **fields))
    driver.settle()
    return driver.window.document


def test_going_to_ancestral_is_one_step_that_says_what_is_lost(driver, window):
    document, switch = show(driver, BOW), window.converter.switch
    assert driver.result().effect("x", "y").status == "identified"
    assert (switch.currentText(), window.readout.count.isVisible()) == ("Causal diagram", False)
    QTest.keyClick(switch, Qt.Key.Key_Up)
    assert driver.result().graph == Graph.of("z --> x", "x --> y", "z --> y")
    assert (switch.currentText(), window.readout.count.isVisible()) == ("Ancestral graph", True)
    assert "lost u and x <-> y" in window.notice.text
    document.undo_stack.undo()
    assert (document.study.graph, window.notice.text) == (BOW, "")
    assert switch.currentText() == "Causal diagram"


def test_a_diagram_is_offered_ahead_of_a_repair(driver, window):
    drawn = Graph.of("x --> m", "m --> y", "x <-> y")
    document, pane = show(driver, drawn), window.workspace.problems
    assert pane.diagram_button.x() < pane.repair_button.x()
    driver.click(pane.diagram_button)
    assert driver.result().graph == drawn.with_reading("diagram")
    document.undo_stack.undo()
    driver.settle()
    driver.click(pane.repair_button)
    driver.settle()
    driver.click(pane.apply_button)
    assert driver.result().repairs
    show(driver, Graph.of("a --> b", "b --> c", "c --> a").with_reading("diagram"))
    assert "not valid" in pane.summary.text()
    assert pane.repair_button.isHidden()
    assert pane.diagram_button.isHidden()


def test_the_edge_list_keeps_the_reading(driver, window):
    document = show(driver, BOW)
    window.workspace.text.edit_text("z --> x --> y")
    assert document.study.graph == Graph.of("z --> x", "x --> y").with_reading("diagram")


def test_variables_are_held_from_the_options(driver, window):
    graph = Graph.of("x --> m", "m --> y", "x --> y").with_reading("diagram")
    model, data = simulate(graph, 20_000)
    document, editors = show(driver, graph, data=data), window.workspace.options.editors
    menu = editors["holding"].menu()
    menu.aboutToShow.emit()
    menu.actions()[1].trigger()
    assert editors["holding"].text() == "m"
    assert driver.result().effect("x", "y").lower == pytest.approx(model.weights["x", "y"], 0.1)
    QTest.keyClick(editors["effect"], Qt.Key.Key_Down)
    through = model.weights["x", "m"] * model.weights["m", "y"]
    assert driver.result().effect("x", "y").lower == pytest.approx(through, 0.1)
    document.edit("Delete m", document.study.with_graph(graph.subgraph("xy")))
    assert driver.result().options.effect == "direct"


def test_a_bow_is_simulated_fitted_and_learned_over(driver, window):
    document = show(driver, BOW)
    window.menus.methods.simulate.trigger()
    driver.click(window.findChild(SimulateDialog).start)
    driver.settle()
    window.reveal(window.workspace.fit)
    driver.settle()
    assert window.workspace.fit.assessment.violations == 0
    window.workspace.learning.at_once.trigger()
    driver.settle()
    assert document.study.graph.reading == "ancestral"
