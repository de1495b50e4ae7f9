import csv
import runpy
from pathlib import Path

import numpy as np
import pytest

import lvida
from lvida_gui.window.incoming import load_example
from lvida_resources.examples import EXAMPLES, FOLDER

SCRIPT = runpy.run_path(Path(__file__).resolve().parents[2] / "packaging/make_examples.py")
*LINEAR, SURVEY = EXAMPLES
each_example = pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.name)


def estimated(example, **settings):
    graph, data = lvida.read_graph(example.graph), lvida.read_data(example.data)
    settings.setdefault("preparation", lvida.Preparation(**example.preparation))
    return lvida.estimate(graph, data, **settings)


def true_effects(example):
    with example.truth.open() as file:
        return {(x, y): float(effect) for x, y, effect in list(csv.reader(file))[1:]}


def test_the_script_makes_the_shipped_files(tmp_path):
    SCRIPT["write_examples"](tmp_path)
    shipped = {
        f.name: f.read_text("utf-8") for f in FOLDER.iterdir() if f.suffix in (".csv", ".txt")
    }
    assert {file.name: file.read_text("utf-8") for file in tmp_path.iterdir()} == shipped


@each_example
def test_an_example_is_laid_out_and_says_that_it_is_simulated(example):
    assert set(example.positions) == set(lvida.read_graph(example.graph).names)
    assert "simulated" in example.title
    result = estimated(example)
    assert result.effect(example.treatment, example.outcome).status != "no-effect"
    assert not result.doubts.contradicted


@pytest.mark.parametrize("example", LINEAR, ids=lambda example: example.name)
def test_the_bounds_hold_the_truth_up_to_sampling_error(example):
    truth = true_effects(example)
    data = np.genfromtxt(example.data, delimiter=",", names=True)
    for row in estimated(example).to_frame().itertuples():
        slack = 0.1 * data[row.outcome].std() / data[row.treatment].std()
        assert row.lower - slack <= truth.get((row.treatment, row.outcome), 0) <= row.upper + slack


def test_the_default_holds_the_surveys_truth_where_plain_least_squares_misses_it():
    truth, result = true_effects(SURVEY), estimated(SURVEY, bootstrap=200, confidence=0.99)
    found = {(row.treatment, row.outcome): row for row in result.to_frame().itertuples()}
    assert set(truth) <= set(found)
    for pair, row in found.items():
        assert row.ci_lower <= truth.get(pair, 0) <= row.ci_upper, pair
    assert result.effect("training", "wage").lower == pytest.approx(2, abs=0.1)
    plain = estimated(
        SURVEY, bootstrap=200, preparation=lvida.Preparation(linear=True, gaps="drop")
    )
    assert plain.effect("training", "wage").ci_lower > 2.5


def test_the_window_opens_the_survey_with_its_types_and_design():
    summary = load_example("survey").sample().summary
    types = {variable.type for variable in summary.variables.values()}
    assert types == {"continuous", "binary", "ordinal", "nominal"}
    assert (summary.weights, summary.cluster) == ("weight", "town")
    assert summary.rows_used == summary.rows_read


def test_together_they_show_every_kind_of_edge_and_status():
    graphs = [lvida.read_graph(example.graph) for example in EXAMPLES]
    assert {edge.token for graph in graphs for edge in graph.edges} == {"o-o", "o->", "-->", "<->"}
    assert all(map(lvida.visible_edges, graphs))
    for example in EXAMPLES:
        statuses = set(estimated(example).to_frame().status)
        assert statuses == {"no-effect", "identified", "approximate"}


def test_the_time_order_narrows_the_heart_example():
    heart = EXAMPLES[2]
    knowledge = lvida.read_knowledge(FOLDER / "heart.knowledge.txt")
    wide, narrow = (estimated(heart, knowledge=k).to_frame() for k in (None, knowledge))
    gain = (wide.upper - wide.lower) - (narrow.upper - narrow.lower)
    assert gain.min() > -1e-9
    assert (gain > 0.01).sum() >= 5
