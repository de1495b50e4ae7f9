"""The headline and the table show no verdict as firmer than its graph."""

import numpy as np
import pandas as pd
import pytest

from lvida import Drawing, Graph, Status, Study
from lvida_gui.painting.shapes import status_icon
from lvida_gui.widgets.controls import ICON
from lvida_gui.widgets.theme import theme

INSTRUMENT = Graph.of("z --> x", "x --> y", "x <-> y")
CHAIN = Graph.of("z --> x", "x --> y").with_reading("diagram")


def show(driver, graph, strength=1.0):
    z, u, a, b = np.random.default_rng(0).normal(size=(4, 500))
    x = strength * z + u + a
    data = pd.DataFrame({"z": z, "x": x, "y": x / 2 + u + b})
    driver.window.document.reset(Study(Drawing(graph, {}, ("x",), ("y",)), data=data))
    driver.result()
    return driver.window.workspace.results


@pytest.mark.parametrize(
    ("graph", "strength", "said"),
    [(INSTRUMENT, 1, ""), (INSTRUMENT, 0.15, "weak"), (CHAIN, 1, "contradict the diagram")],
)
def test_only_a_firm_verdict_gets_the_green_dot(driver, example, graph, strength, said):
    pane = show(driver, graph, strength)
    assert pane.showing.effect.status is Status.IDENTIFIED
    assert said in pane.headline.finding.verdict
    assert pane.headline.doubted == bool(said)
    assert pane.headline.verticalScrollBar().maximum() == 0
    grid = pane.tab.grid
    icon = grid.lines.index(grid.currentIndex().row(), grid.lines.symbol_column).data(ICON)
    green = status_icon(Status.IDENTIFIED, theme.colors)
    assert (icon.pixmap(16).toImage() != green.pixmap(16).toImage()) == bool(said)


def test_the_other_reading_is_one_click_and_one_undo_step(driver, example):
    pane = show(driver, Graph.of("x --> y"))
    assert pane.headline.verticalScrollBar().maximum() == 0
    driver.click(pane.headline.as_diagram)
    assert driver.result().effect("x", "y").status is Status.IDENTIFIED
    assert not pane.headline.as_diagram.isVisible()
    example.document.undo_stack.undo()
    assert driver.result().effect("x", "y").status is Status.APPROXIMATE
    assert pane.headline.as_diagram.isVisible()
