"""Overlap in the headline, and the doubly robust estimate in the window, command and report."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import lvida
from lvida_gui.report.flow import Flow
from lvida_gui.report.pdf import write_report

APART = "the groups do not overlap"
DIAGRAM = lvida.Graph.of("z --> x", "z --> y", "x --> y").with_reading("diagram")


def files(folder, steepness):
    z, noise, error = np.random.default_rng(0).normal(size=(3, 1500))
    x = (steepness * z > noise) * 1
    pd.DataFrame({"z": z, "x": x, "y": z + x * (2 + z) + error}).to_csv(
        folder / "d.csv", index=False
    )
    (folder / "g.dagitty").write_text("dag { x [exposure] y [outcome] z -> x z -> y x -> y }")
    return folder / "g.dagitty", folder / "d.csv"


@pytest.mark.parametrize("steepness", [0.4, 4])
def test_the_headline_and_the_trust_tab(driver, reply, tmp_path, steepness):
    driver.drop(*files(tmp_path, steepness))
    result, pane = driver.result(), driver.window.workspace.results
    assert (APART in pane.headline.finding.verdict) == pane.headline.doubted == (steepness > 1)
    pane.tabs.setCurrentWidget(pane.trust)
    view = pane.trust.ask("Doubly robust estimate")
    view.population.setCurrentIndex(1)
    driver.settle()
    advice = lvida.advise(result, "x", "y", "groups", population="treated")
    assert view.sentence.text() == advice.sentence
    reply(tmp_path / "groups.csv")
    driver.click(view.export)
    driver.settle()
    first = pd.read_csv(tmp_path / "groups.csv").iloc[0]
    assert first.value == pytest.approx(advice.found.estimates[0].difference.estimate)


def test_the_command(tmp_path):
    graph, data = files(tmp_path, 4)

    def run(command, *more):
        call = sys.executable, "-m", "lvida_gui", command, "--graph", graph, "--data", data, *more
        return " ".join(subprocess.check_output(call, text=True).split())

    assert APART in run("estimate", "--treatment", "x", "--outcome", "y")
    said = run("advise", "--population", "treated", "--plot", tmp_path / "p.svg")
    assert "doubly robust estimate for those with" in said
    assert "Balance" in (tmp_path / "p.svg").read_text()


def test_the_report_leads_with_poor_overlap(qapp, tmp_path, monkeypatch):
    said, paragraph = [], Flow.paragraph

    def note(flow, text, *rest, **how):
        said.append((text, how.get("doubted")))
        paragraph(flow, text, *rest, **how)

    monkeypatch.setattr(Flow, "paragraph", note)
    graph, data = files(tmp_path, 4)
    drawing = lvida.read_drawing(graph)
    write_report(lvida.estimate(DIAGRAM, lvida.read_data(data)), tmp_path / "r.pdf", drawing)
    assert any(APART in text and doubted for text, doubted in said[:5])
    assert sum("as a doubly robust estimate" in text for text, _ in said) >= 2
