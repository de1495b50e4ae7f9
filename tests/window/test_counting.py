"""The number of MAGs, which comes ahead of the bounds."""

import pandas as pd

import lvida
from engine_jobs import EndlessStudy
from lvida import Drawing, Graph, Options, Study
from lvida_gui.state.live import State

TRIANGLE = Drawing(Graph.of("A o-o B", "B o-o C", "A o-o C"))


def shown(window):
    return window.readout.count.text(), window.workspace.problems.summary.text()


def test_one_job_checks_counts_and_estimates(driver, window):
    jobs = set()
    window.worker.changed.connect(lambda: jobs.update(window.worker.jobs))
    window.document.reset(Study(TRIANGLE))
    driver.settle()
    assert shown(window) == ("19 MAGs", "No problems. 19 MAGs fit the graph.")
    called = [getattr(job.call[0], "__name__", "") for job in jobs]
    assert (called.count("check_and_bound"), called.count("check")) == (1, 0)


def test_the_count_does_not_wait_for_a_long_estimate(driver, window):
    window.document.reset(EndlessStudy(TRIANGLE))
    driver.wait(lambda: window.readout.count.text() == "19 MAGs")
    assert window.live.state is State.WORKING


def test_the_count_outlasts_a_cancelled_estimate(driver, window):
    window.document.reset(EndlessStudy(TRIANGLE))
    driver.wait(lambda: window.readout.count.text() == "19 MAGs")
    window.worker.cancel_all()
    assert (window.live.state, window.worker.jobs) == (State.CANCELLED, [])
    assert shown(window) == ("19 MAGs", "No problems. 19 MAGs fit the graph.")


def test_a_graph_is_counted_though_its_data_are_refused(driver, window):
    window.document.reset(Study(TRIANGLE, data=lvida.Dataset(pd.DataFrame({"A": [1.0, 2, 4]}))))
    driver.settle()
    assert (window.live.state, shown(window)[0]) == (State.REFUSED, "19 MAGs")


def test_under_ida_both_the_dags_and_the_mags_are_counted(driver, window):
    window.document.reset(Study(TRIANGLE, options=Options(method="ida")))
    driver.settle()
    assert shown(window) == ("6 DAGs", "No problems. 19 MAGs fit the graph.")
