from dataclasses import replace
from itertools import combinations

import numpy as np
from PySide6.QtCore import Qt

import lvida
from lvida import Graph, Status
from lvida.study import Study


def test_a_sampled_pair_can_be_searched_further_saved_and_undone(driver, window, qtbot, tmp_path):
    graph = Graph.of(*(f"{a} o-o {b}" for a, b in combinations("ABCD", 2)))
    data = lvida.Covariance(graph.names, np.eye(4) + 0.5, 100)
    study = Study(data=data).with_graph(graph)
    window.document.edit("Draw", replace(study, options=replace(study.options, budget=2)))
    assert driver.result().effect("A", "B").status is Status.SAMPLED
    pane = window.workspace.results
    pane.choose("A", "B")
    qtbot.mouseClick(pane.further.buttons["Search further"], Qt.MouseButton.LeftButton)
    result = driver.result()
    assert result.effect("A", "B").status is Status.APPROXIMATE
    assert result.effect("B", "A").status is Status.SAMPLED
    assert not pane.further.isVisible()

    lvida.write_study(window.document.study.renamed({"A": "Z"}), tmp_path / "study.lvida")
    reopened = lvida.read_study(tmp_path / "study.lvida").estimate()
    assert reopened.effect("Z", "B").status is Status.APPROXIMATE

    window.document.undo_stack.undo()
    assert driver.result().effect("A", "B").status is Status.SAMPLED
