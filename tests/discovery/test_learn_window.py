"""The Learn step and the Fit pane, in the real window."""

from dataclasses import replace

import pandas as pd
import pytest
from PySide6.QtWidgets import QMessageBox

import lvida
from learning_models import draw
from lvida_gui.canvas.selection import Parts
from lvida_gui.self_test.driver import Driver
from lvida_gui.window.learning import LearnDialog
from lvida_resources.examples import EXAMPLES

SLEEP = next(example for example in EXAMPLES if example.name == "sleep")


@pytest.fixture
def driver(tmp_path, worker):
    with Driver(tmp_path, worker) as driver:
        yield driver


def give_data(driver, frame):
    driver.start_afresh()
    document = driver.window.document
    document.edit("Data", replace(document.study, data=lvida.Dataset(frame)))
    driver.settle()


def test_one_click_goes_from_a_table_to_bounds_in_one_undo_step(driver):
    space, document = driver.window.workspace, driver.window.document
    assert not space.learning.at_once.isEnabled()
    driver.drop(SLEEP.data)
    driver.settle()
    before = document.study
    driver.click(space.data.learn_button)
    result = driver.result()
    assert result.graph == lvida.learn(before.data).graph
    assert "LV-BOSS" in result.notes[0]
    assert space.canvas.isVisible()
    document.undo_stack.undo()
    assert document.study == before


def test_the_dialog_chooses_search_and_variables_and_a_limit_is_shown(driver):
    window = driver.window
    give_data(driver, pd.read_csv(SLEEP.data).assign(note="<b>x</b>"))
    window.workspace.learning.with_options.trigger()
    driver.settle()
    dialog = window.findChild(LearnDialog)
    assert dialog.ticked() == tuple(pd.read_csv(SLEEP.data).columns)
    dialog.tick(["sleep"])
    assert not dialog.learn_button.isEnabled()
    dialog.tick(["sleep", "alertness", "test_score"])
    dialog.algorithm.setCurrentText("FCI")
    dialog.depth_limit.setValue(0)
    dialog.alpha.setText("five")
    driver.click(dialog.learn_button)
    assert "must be a number" in dialog.refusal.text
    dialog.alpha.setText("0,05")
    driver.click(dialog.learn_button)
    assert len(driver.result().graph.edges) == 3
    assert window.document.study.learning == lvida.LearnSettings("fci", 0.05, 0)
    assert "depth limit" in window.notice.text
    window.document.undo_stack.undo()
    assert not window.notice.text


def test_cancelling_or_editing_leaves_the_study_alone(driver):
    window, step = driver.window, driver.window.workspace.learning
    sample = draw(50, 0, degree=4)[1]
    give_data(driver, pd.DataFrame(sample.rows, columns=sample.names))
    before = window.document.study
    step.learn()
    driver.wait(lambda: step.lane.job.fraction is not None and window.activity.isVisible())
    driver.click(window.activity.cancel_button)
    driver.settle()
    assert window.document.study is before
    step.learn()
    window.document.edit("Draw", before.with_graph(lvida.Graph(["X1"])))
    driver.settle()
    assert window.document.study.graph.names == ("X1",)


def test_a_refusal_is_shown(driver):
    give_data(driver, pd.read_csv(SLEEP.data).head(8))
    driver.window.workspace.learning.learn()
    driver.wait(lambda: driver.window.findChild(QMessageBox))
    assert "at least 10" in driver.window.findChild(QMessageBox).text()


def test_the_fit_pane_follows_a_drawn_graph_and_the_selection(driver):
    window, space = driver.window, driver.window.workspace
    window.opener.open_example("sleep")
    driver.result()
    assert space.fit.assessment is None
    window.reveal(space.fit)
    driver.settle()
    study = window.document.study
    assert space.fit.assessment == lvida.assess(study.graph, study.data)
    space.canvas.scene.selection.select(Parts(edges=(("sleep", "alertness"),)))
    driver.settle()
    assert "no set tried makes them independent" in space.fit.reason.text()

    cut = study.graph.without_edges([("sleep", "alertness")])
    window.document.edit("Cut", study.with_graph(cut))
    driver.settle()
    assert space.fit.evidence.contradicted
    assert space.fit.list.rows[0].startswith("Contradicted: alertness and sleep")
    space.fit.list.setCurrentRow(0)
    driver.settle()
    assert {"sleep", "alertness"} <= set(space.canvas.highlight.nodes)

    cycle = study.graph.with_edges([lvida.Edge.of("test_score", "-->", "sleep")])
    window.document.edit("Cycle", study.with_graph(cycle))
    driver.settle()
    assert (space.fit.assessment, space.fit.evidence, space.fit.list.rows) == (None, None, [])
    assert "once it is legal" in space.fit.summary.text()
