"""In every output, each named pair carries its own number, however nominal variables shift them."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import lvida
from lvida import Drawing, Graph, Options, Study
from lvida.comparison import comparison_sheet
from lvida.phrases import number
from lvida.plotting import HeatMap, compared, forest, intervals, values_chart
from lvida.results import effects, result_lines
from lvida_gui.report.focus import Focus
from lvida_gui.report.pdf import write_report
from lvida_gui.results.pane import ResultsPane
from lvida_gui.results.table import ALL, Query, arrange, rows_of
from lvida_gui.worker.tasks import Place, visit

# Only the first variable's edge is invisible in the PAG, and every node takes each role in turn.
EDGES = "ic", "ct", "tm", "my", "cy"
CASES = [(seed, reading) for seed in range(5) for reading in ("diagram", "ancestral")]


def study_of(seed, reading, **options):
    rng, rows = np.random.default_rng(seed), 900
    names = dict(zip("ictmy", rng.permutation(["zone", "age", "mood", "Kind", "b"]), strict=True))
    nominal = {"ictmy"[seed], "ictmy"[(seed + 2) % 5]}
    acts, columns = {}, {}
    for role in "ictmy":
        score = sum(acts[a] for a, b in EDGES if b == role) + rng.standard_normal(rows)
        acts[role] = columns[names[role]] = score
        if role in nominal:
            count = rng.integers(3, 5)
            level = pd.qcut(score, count, labels=False)
            acts[role] = rng.permutation(count)[level] * 0.7
            columns[names[role]] = np.array(["west", "east", "north", "süd"])[level]
    graph = Graph.of(*(f"{names[a]} --> {names[b]}" for a, b in EDGES))
    graph = graph.subgraph(rng.permutation(graph.names).tolist())
    graph = graph.with_reading("diagram") if reading == "diagram" else lvida.to_pag(graph)
    held = {"holding": (str(names["m"]),)} if seed in (1, 2) else {}
    drawing = Drawing(graph, treatments=(str(names["t"]),), outcomes=(str(names["y"]),))
    data = lvida.Dataset(pd.DataFrame(columns))
    return Study(drawing, data=data, options=Options(bootstrap=40, **held, **options))


def column(frame, label):
    name, _, level = label.partition(" = ")
    return (frame[name] == level if level else frame[name]).astype(float)


def own_bounds(result):
    pairs = list(result.pairs(result.treatments, result.outcomes))
    assert len(pairs) == len(result)
    return {pair: result.effect(*pair)[2:4] for pair in pairs}


def agree(found, bounds):
    assert found
    for pair, ends in found.items():
        assert ends == pytest.approx(bounds[pair], nan_ok=True), pair


def by_pair(frame):
    return {(r.treatment, r.outcome): (r.lower, r.upper) for r in frame.itertuples()}


@pytest.mark.parametrize(("seed", "reading"), CASES)
def test_adjusted_values_are_those_of_least_squares_on_the_named_levels(seed, reading):
    study = study_of(seed, reading)
    frame, linear = study.data.frame, lvida.Preparation(linear=True)
    result = lvida.estimate(study.graph, frame, preparation=linear, options=study.options)
    checked = 0
    for x, y in own_bounds(result):
        for value in result.values(x, y):
            if value.adjustment is not None:
                terms = pd.get_dummies(
                    frame[[value.treatment, *value.adjustment]], prefix_sep=" = ", drop_first=True
                )
                fit = np.linalg.lstsq(terms.assign(one=1).astype(float), column(frame, y))[0]
                assert value.estimate == pytest.approx(fit[list(terms).index(x)], abs=1e-6)
                checked += 1
    assert checked or (reading, result.table.share_adjusted.any()) == ("ancestral", False)


@pytest.mark.parametrize(("seed", "reading"), CASES)
def test_files_plots_and_sentences(seed, reading, tmp_path):
    result = study_of(seed, reading).estimate()
    bounds = own_bounds(result)
    for name, shape in ("p.csv", "pairs"), ("m.csv", "matrix"), ("v.csv", "multisets"):
        lvida.write_result(result, tmp_path / name, shape)
        lvida.write_result(result, tmp_path / "t.tex", shape)
        assert result_lines(result, shape)
    for name in "r.json", "r.xlsx":
        lvida.write_result(result, tmp_path / name)
    record = json.loads((tmp_path / "r.json").read_text("utf-8"))
    for frame in (
        result.to_frame(),
        pd.read_csv(tmp_path / "p.csv"),
        pd.read_excel(tmp_path / "r.xlsx", engine="calamine"),
        pd.DataFrame(record["effects"]),
    ):
        assert list(by_pair(frame)) == list(bounds)
        agree(by_pair(frame), bounds)
    matrix = pd.read_csv(tmp_path / "m.csv", index_col=0)
    cells = {(x, y): (matrix.at[x, f"{y} lower"], matrix.at[x, f"{y} upper"]) for x, y in bounds}
    agree(cells, bounds)
    assert matrix.filter(like=" status").notna().sum(axis=None) == len(bounds)
    if reading != "diagram":
        values = pd.read_csv(tmp_path / "v.csv").groupby(["treatment", "outcome"]).estimate
        agree({pair: (own.min(), own.max()) for pair, own in values}, bounds)

    heat = HeatMap(result)
    assert {heat.pick(x, y) for x, y in np.ndindex(heat.cells)} - {None} == set(bounds)
    heat.picture("svg")
    for outcome in result.outcomes:
        plot = forest(result, outcome)
        for pair, row in zip(plot.items, plot.rows, strict=True):
            assert (row.label, outcome) == pair
            agree({pair: row.bounds}, bounds)
    for effect in effects(result, result.table):
        assert number(effect.upper) in lvida.describe(result, *effect[:2]).verdict
        assert values_chart(result, *effect[:2]).xlabel == intervals(result, *effect[:2]).xlabel


@pytest.mark.parametrize("seed", [0, 2])
def test_comparing_and_relearning(seed):
    study = study_of(seed, "ancestral")
    result = lvida.estimate(study.graph, study.data, bootstrap=40, relearn=20, cores=1)
    bounds, comparison = own_bounds(result), lvida.compare(study.graph, study.data)
    for row in comparison_sheet(comparison).records():
        pair = row["treatment"], row["outcome"]
        agree({pair: (row["lv_ida_plus_lower"], row["lv_ida_plus_upper"])}, bounds)
        agree({pair: compared(comparison, *pair).rows[-1].bounds}, bounds)
    ordered = study.graph.subgraph(sorted(study.graph.names))
    again = lvida.estimate(ordered, study.data, bootstrap=40, relearn=20, cores=1)
    for pair in bounds:
        assert result.stability(*pair) == pytest.approx(again.stability(*pair), nan_ok=True)
    x, y = max(bounds, key=lambda pair: len("".join(pair)) * any(bounds[pair]))
    seen = visit(study, Place(0), (x, y), result.variables(x, y))
    assert (seen.value.treatment, seen.value.outcome) == result.variables(x, y)


@pytest.mark.parametrize(("seed", "reading"), [(0, "diagram"), (2, "ancestral"), (4, "diagram")])
def test_the_window_and_the_report(seed, reading, qtbot, document, worker, tmp_path):
    study = study_of(seed, reading)
    result, pane, lit = study.estimate(), ResultsPane(document, worker), []
    bounds = own_bounds(result)
    qtbot.addWidget(pane)
    pane.highlighted.connect(lit.append)
    document.edit("Change", study)
    pane.set_result(result)
    roles = study.drawing.treatments, study.drawing.outcomes
    contrasts = list(result.pairs(*roles))
    assert len(contrasts) > 1
    assert pane.showing.pair == contrasts[0]
    shown = " ".join(text.text() for text in pane.headline._texts)
    assert all(number(bounds[pair][1]) in shown for pair in contrasts[:8])

    table = rows_of(result, arrange(result, Query(ALL, "", "upper")))
    agree({effect[:2]: effect[2:4] for effect in effects(result, table)}, bounds)
    grid = pane.tab.grid
    for row in range(grid.lines.rowCount()):
        x, y, lower, *_ = grid.lines.line(row).cells
        assert lower == number(bounds[x, y][0])
        pane.choose(x, y)
        assert grid.currentIndex().row() == row
        assert [lit[-1].treatment, lit[-1].outcome] == [re.sub(" = .*", "", v) for v in (x, y)]
    for index in range(1, 4):
        pane.tabs.setCurrentIndex(index)

    assert Focus(result, study.drawing, print).chosen == contrasts
    own = "findings graph forest matrix intervals adjustment assumptions data settings methods"
    write_report(result, tmp_path / "r.pdf", study.drawing, sections=own.split())
