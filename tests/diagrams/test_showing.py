"""Every way of showing a result, for causal diagrams and for held variables."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from PySide6.QtCore import Qt
from python_calamine import CalamineWorkbook

import lvida
from lvida import Drawing, Graph, Study
from lvida.results import result_lines
from lvida.results.ranking import standardized
from lvida_gui.painting import highlights
from lvida_gui.report.flow import Ink
from lvida_gui.report.pdf import write_report
from lvida_gui.results.pane import ResultsPane
from lvida_gui.worker.tasks import Place, visit

# z is a useless instrument for a on y. v is a good one for x on y, which m also identifies.
EDGES = ["z>a", "a>y", "v>x", "x>m", "m>y", "u>x", "u>y", "b>y", "h>b", "h>y"]
DRAWN = Graph.of(*(edge.replace(">", " --> ") for edge in EDGES), "a <-> y")
DIAGRAM = DRAWN.with_latent(["u", "h"])
CHAIN = Graph.of("i o-> x", "j o-> x", "x --> m", "m --> y", "x --> y", "y --> w")
OF_A_CLASS = re.compile(
    r"MAG|[Ss]hares\b|[Ss]hare of|Share\b|LV-IDA\+|invisible|canonical|any diagram|diagrams that"
)


def rows(leak=0.0):
    z, v, u, h, c, i, j, *noise = np.random.default_rng(1).standard_normal((13, 800))
    a, x, b = c + noise[0], v + u + i + j + noise[1], h + noise[2]
    m = x + noise[3]
    y = 0.5 * m + a + b + c - u + h + leak * v + noise[4]
    columns = z, a, v, x, m, b, y, i, j, y + noise[5]
    return pd.DataFrame(dict(zip("zavxmbyijw", columns, strict=True)))


@pytest.fixture(scope="module")
def result():
    """The data leak from v to y, so the two strategies for x on y disagree."""
    return lvida.estimate(DIAGRAM, rows(leak=2), bootstrap=100)


def test_files_keep_flags_and_tell_infinite_ends_from_missing_ones(result, tmp_path):
    for suffix in "csv", "tsv", "json", "xlsx":
        lvida.write_result(result, tmp_path / f"r.{suffix}")
    record = json.loads((tmp_path / "r.json").read_text(), parse_constant=pytest.fail)
    book = CalamineWorkbook.from_path(tmp_path / "r.xlsx")
    header, *cells = book.get_sheet_by_name("Effects", load_merged_cells=False).to_python()
    frames = (
        result.to_frame(),
        pd.read_csv(tmp_path / "r.csv"),
        pd.read_csv(tmp_path / "r.tsv", sep="\t"),
        pd.DataFrame(record["effects"]),
        pd.DataFrame(cells, columns=header).replace("", np.nan),
    )
    first = "treatment outcome lower upper status share_zero share_adjusted share_unidentified"
    for frame in frames:
        assert list(frame.columns[:8]) == first.split()
        assert not {"u", "h"} & {*frame.treatment, *frame.outcome}
        weak, two, none = (frame.set_index(["treatment", "outcome"]).loc[x, "y"] for x in "axb")
        assert (float(weak.ar_lower), float(weak.ci_upper)) == (-math.inf, math.inf)
        assert (weak.strategy, weak.weak_instrument, weak.strategies_disagree) == (
            "instrument",
            1,
            0,
        )
        assert (two.weak_instrument, two.strategies_disagree) == (0, 1)
        assert pd.isna(none.ar_lower)
        assert pd.isna(none.lower)
    assert record["graph"]["latent"] == ["h", "u"]
    assert "MAG" not in json.dumps(record)


def test_multisets_give_each_formula_and_what_to_measure(result, tmp_path):
    lvida.write_result(result, tmp_path / "m.csv", "multisets")
    frame = pd.read_csv(tmp_path / "m.csv").query("outcome == 'y'")
    formulas = "b(y ~ v | z, a, b) / b(x ~ v | z, a, b)", "b(m ~ x) × b(y ~ m | x)"
    assert tuple(frame.query("treatment == 'x'").formula) == formulas
    assert "b <-- h --> y" in frame.query("treatment == 'b'").reason.item()
    one = "\n".join(result_lines(lvida.estimate(DIAGRAM, rows(), treatments="x", outcomes="y")))
    assert all(formula in one for formula in formulas)


@pytest.mark.parametrize("shape", ["pairs", "matrix", "multisets"])
def test_rounded_tables_flag_doubts_and_have_no_shares(result, shape, tmp_path):
    lvida.write_result(result, tmp_path / "r.tex", shape)
    latex, printed = (tmp_path / "r.tex").read_text(), "\n".join(result_lines(result, shape))
    for text in latex, printed, result.summary().as_text():
        assert not OF_A_CLASS.search(text)
        assert "Weak (" in text
        assert "Disputed (" in text
    assert re.search(r"(?m)^a .*(∞\) w|\(weak\))", printed)
    assert r"\infty" in latex


@pytest.mark.parametrize("kind", ["forest", "values", "intervals"])
def test_an_unbounded_interval_has_arrows_on_a_finite_axis(result, kind):
    ax = result.plot(kind, treatment="a", outcome="y", ax=Figure().add_subplot())
    arrows = {
        line.get_marker(): line.get_xdata()[0]
        for line in ax.lines
        if line.get_label() == "unbounded"
    }
    assert (arrows["<"], arrows[">"]) == ax.get_xlim()
    assert np.isfinite(ax.get_xlim()).all()
    assert any("weak" in text.get_text() for text in [*ax.texts, *ax.get_yticklabels()])


def test_the_canvas_lights_a_strategy_or_the_open_path(result):
    instrument, door = (highlights.of_value(v, result, False) for v in result.values("x", "y"))
    assert set(instrument.edges) == {("v", "x"), ("x", "m"), ("m", "y")}
    assert (set(door.edges), set(door.nodes)) == ({("x", "m"), ("m", "y")}, set("xmy"))
    open_ = highlights.of_pair(result.values("b", "y"), result)
    assert ({frozenset(e) for e in open_.edges}, open_.fault) == (
        {frozenset("bh"), frozenset("hy")},
        True,
    )
    assert "h" in open_.nodes
    bow = lvida.estimate(Graph.of("a --> y", "a <-> y"))
    lit = highlights.of_pair(bow.values("a", "y"), bow)
    assert (lit.edges, lit.bows) == ((), (("a", "y"),))


@pytest.mark.parametrize(
    ("effect", "edges", "truth"),
    [("direct", {"xy"}, 0), ("mediated", {"xm", "my"}, 0.5), ("joint", {"xy", "my"}, 0.5)],
)
@pytest.mark.parametrize("reading", ["ancestral", "diagram"])
def test_held_effects_say_what_they_are(effect, edges, truth, reading, tmp_path):
    graph = Graph.of(*(str(e).replace("o->", "-->") for e in CHAIN.edges)).with_reading(reading)
    data = rows().assign(y=lambda d: 0.5 * d.m + 0.1 * d.z)
    found = lvida.estimate(graph, data, holding="m", effect=effect)
    assert found.effect("x", "y").lower == pytest.approx(truth, abs=0.02)
    assert set(map("".join, highlights.of_pair(found.values("x", "y"), found).edges)) == edges
    for shape in "pairs", "matrix", "multisets":
        lvida.write_result(found, tmp_path / "r.csv", shape)
        frame = pd.read_csv(tmp_path / "r.csv")
        assert ({*frame.effect}, {*frame.holding}) == ({effect}, {"m"})
        assert ("\nx + m " in "\n".join(result_lines(found, shape))) == (effect == "joint")
    assert effect in found.summary().title.lower()


def test_a_joint_effect_is_not_rescaled_by_one_of_its_causes():
    found = lvida.estimate(CHAIN, rows(), holding="m", effect="joint")
    spreads = rows().std()[[found.graph.names[y] for y in found.table.outcome]]
    assert standardized(found, found.table).upper == pytest.approx(found.table.upper / spreads)


def test_a_held_variables_coefficient_is_not_offered_as_the_treatments():
    graph = Graph.of("m --> y", "y --> x").with_reading("diagram")
    [value] = lvida.estimate(graph, holding="m", effect="joint").values("x", "y")
    assert (value.adjustment, value.strategy.formula) == (None, "b(y ~ m)")


def test_a_visited_mag_gives_the_effect_that_was_asked_for():
    study = Study(
        Drawing(CHAIN),
        data=lvida.Covariance(tuple(rows()), rows().cov().to_numpy(), 800),
        options=lvida.Options(holding=("m",), effect="mediated"),
    )
    known = [value.estimate for value in study.estimate().values("x", "y")]
    assert visit(study, Place(), *[("x", "y")] * 2).value.estimate in map(pytest.approx, known)


def test_the_report_of_a_diagram_cites_what_it_used(result, tmp_path, monkeypatch, qapp):
    lines = []
    monkeypatch.setattr(Ink, "text", lambda self, x, y, text, *_, **__: lines.append(text))
    own = "findings graph forest matrix intervals adjustment assumptions data settings methods"
    write_report(result, tmp_path / "r.pdf", sections=own.split())
    text = " ".join(lines)
    assert not OF_A_CLASS.search(text)
    assert all(name in text for name in ("Anderson, T. W.", "Pearl, J.", "enough to measure h"))
    assert "Foygel" not in text


def test_the_window_lists_strategies_and_hides_the_tabs_of_a_class(result, qtbot, document, worker):
    pane = ResultsPane(document, worker)
    qtbot.addWidget(pane)
    pane.show()
    document.edit("Change", Study(Drawing(DIAGRAM)))
    pane.set_result(result)
    pane.choose("x", "y")
    tabs = [pane.tabs.tabText(at) for at in range(pane.tabs.count()) if pane.tabs.isTabVisible(at)]
    assert tabs == ["Table", "Heat map", "Forest", "Strategies", "Trust"]
    table = pane.tab
    for column in range(len(table.grid.lines.columns)):
        table.grid.horizontalHeader().setSortIndicator(column, Qt.SortOrder.DescendingOrder)
    cells = [table.grid.lines.line(row).cells for row in range(len(table.keys))]
    assert any(own[:2] == ["a", "y"] and "instrument (weak)" in own for own in cells)
    pane.tabs.setCurrentIndex(3)
    lit = []
    pane.highlighted.connect(lit.append)
    pane.tab.grid.selectRow(1)
    assert "front door through m" in lit[-1].caption
