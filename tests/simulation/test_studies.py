import random
from collections import Counter
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest

import definitions
import lvida
import published
import random_graphs
from lvida import Graph, InputError, Knowledge, Method, Options
from lvida.files.simulation import evaluation_display
from lvida.simulation import Design, Experiment, evaluate, random_dag, random_model, simulate
from lvida.simulation.designs import anti_canonical_dag, directed_edges
from lvida.simulation.evaluation import interval_accuracy, precision_recall


def confounded_edges(dag):
    plain = definitions.Plain(dag)
    arcs = [edge for edge in dag.edges if edge.a not in dag.latent]
    return [e for e in arcs if dag.latent & {*plain.parents[e.a]} & {*plain.parents[e.b]}], arcs


def test_table_6_1():
    evaluation = evaluate()
    rows = {(row.size, row.method): row for row in evaluation.summaries}
    assert not evaluation.warnings
    manual = (Path(__file__).parents[2] / "docs" / "simulation.md").read_text("utf-8")
    for cells in evaluation_display(evaluation).rows:
        assert " | ".join(cells[:3]) in manual
    for size in 5, 8, 11, 14:
        plus, plain = rows[size, Method.LV_IDA_PLUS], rows[size, Method.LV_IDA]
        assert plus.models == plain.models == 20
        assert 0 < plus.error.mean <= 0.01 < plain.error.mean
        assert plus.simple_nas.mean == plus.extreme_nas.mean == 0 < plain.simple_nas.mean


def test_a_trial_is_what_the_definitions_give():
    experiment = Experiment(sizes=(5,), models=4, methods=("lv-ida",), large=0.8)
    evaluation, called, hits, large = evaluate(experiment), 0, 0, 0
    for trial in evaluation.trials:
        model, sample = experiment.model(5, trial.model)
        mags, matrix = lvida.MagClass(lvida.to_pag(model.dag)).members(), sample.covariance
        listed = [definitions.effects(mag, matrix, matrix) for mag in mags]
        errors, widths, missing = [], [], 0
        for (i, x), (j, y) in permutations(enumerate(model.names), 2):
            values = [own[x, y][1] for own in listed if own[x, y][0] != "unidentified"]
            missing, truth = missing + len(listed) - len(values), model.effects()[i, j]
            errors.append(max(min(values) - truth, truth - max(values), 0))
            widths.append(max(values) - min(values))
            claimed = min(values) >= 0.8 or max(values) <= -0.8
            called, large = called + claimed, large + (abs(truth) >= 0.8)
            hits += claimed and abs(truth) >= 0.8
        expected = np.mean(errors), np.mean(widths), np.mean(np.array(errors) == 0), 0
        assert trial.accuracy == pytest.approx(expected)
        assert trial.simple_nas == missing
    (row,) = evaluation.summaries
    errors = [trial.accuracy.error for trial in evaluation.trials]
    assert [*map(float, row.error)] == pytest.approx([np.mean(errors), np.std(errors, ddof=1)])
    assert row.recall == hits / large
    assert row.precision == pytest.approx(hits / called if called else np.nan, nan_ok=True)


def test_extreme_nas_leave_the_mean_as_in_the_thesis():
    lower, upper = np.array([0, np.nan, 0.55, 0]), np.array([0, np.nan, 0.55, 0.27])
    found = interval_accuracy(lower, upper, np.array([0.67, 0.79, 0.58, 0.1]))
    assert found == pytest.approx((0.7 / 3, 0.09, 1 / 3, 1))


def test_the_curve_takes_tied_scores_together():
    curve = precision_recall(np.array([1, 3, 2, 2.0]), np.array([True, True, False, True]), 4)
    np.testing.assert_allclose(curve, [[0.25, 1], [0.5, 2 / 3], [0.75, 0.75]])
    assert precision_recall(np.ones(2), np.zeros(2, bool), 0).shape == (0, 2)


@pytest.mark.parametrize("number", range(8))
def test_the_designs_confound_none_half_and_all_of_the_directed_edges(number):
    dags = [Experiment(design).model(8, number)[0].dag for design in tuple(Design)[:3]]
    (none, arcs), (half, _), (every, _) = map(confounded_edges, dags)
    assert (none, len(half), every) == ([], (len(arcs) + 1) // 2, arcs)
    assert lvida.canonical_dag(lvida.to_mag(dags[0])) == dags[0]
    mag = lvida.to_mag(dags[0])
    assert anti_canonical_dag(mag, directed_edges(mag)) == dags[2]


def test_the_slides_hide_four_or_five_of_fifteen_and_learn_the_graphs():
    experiment = Experiment("slides", models=8)
    dags = [experiment.model(15, number)[0].dag for number in range(12)]
    assert {(len(dag), len(dag.latent)) for dag in dags} == {(15, 4), (15, 5)}
    evaluation = evaluate(experiment)
    assert "GFCI" in evaluation.description
    assert [row.method for row in evaluation.summaries] == list(Method)
    assert all(0 < row.recall < row.precision <= 1 for row in evaluation.summaries)


def test_a_network_keeps_its_weights_and_hides_other_nodes_each_time():
    network = random_model(random_dag(14, seed=2))
    experiment = Experiment("network", network=network, models=3, rows=20_000)
    models = [experiment.model(14, number)[0] for number in range(3)]
    assert all(model.weights == network.weights and len(model.names) == 12 for model in models)
    assert len({model.names for model in models}) > 1
    assert evaluate(experiment).summaries[0].error.mean < 0.05


def test_a_model_that_a_method_refuses_is_reported_and_not_averaged():
    experiment = Experiment(
        sizes=(60,), models=2, hidden=0, degree=1, options=Options(search="enumerate")
    )
    evaluation = evaluate(experiment)
    assert not evaluation.summaries
    assert "no result on 2 models" in evaluation.warnings[0]


@pytest.mark.parametrize(
    "settings",
    [
        {"design": "other"},
        {"design": "network"},
        {"design": "slides", "sizes": (6,)},
        {"sizes": (1,)},
        {"sizes": (10**6,)},
        {"models": 0},
        {"rows": 10**9},
        {"hidden": -1},
        {"degree": float("nan")},
        {"large": 0},
        {"methods": ("pc",)},
        {"algorithm": "ida"},
    ],
    ids=str,
)
def test_settings_that_make_no_study_are_refused(settings):
    with pytest.raises(InputError):
        Experiment(**settings)


@pytest.mark.parametrize("confounded", [False, True])
def test_simulated_data_come_from_a_member_of_the_class(confounded):
    rng, behind = random.Random(0), 0
    for seed in range(40):
        drawing, knowledge, members, _ = published.random_class(rng, 300)
        model, data = simulate(drawing, 20, seed, knowledge=knowledge, confounded=confounded)
        assert lvida.to_mag(model.dag).subgraph(drawing.names) in members
        assert (data.names, len(data.frame)) == (drawing.names, 20)
        edges, _ = confounded_edges(model.dag)
        assert not {edge.a for edge in edges} & {*knowledge.randomized}
        behind += len(edges)
        for effect in (
            lvida.estimate(drawing, model.population(), knowledge=knowledge).to_frame().itertuples()
        ):
            if effect.status != "approximate" or not confounded:
                truth = data.truth[effect.treatment].get(effect.outcome, 0)
                assert effect.lower - 1e-6 <= truth <= effect.upper + 1e-6
    assert bool(behind) == confounded


def test_no_further_edge_could_have_a_hidden_cause():
    rng = random.Random(1)
    for _ in range(40):
        mag = random_graphs.mag(rng, 8)
        behind, arcs = confounded_edges(simulate(mag, 2, confounded=True).model.dag)
        assert lvida.to_mag(anti_canonical_dag(mag, behind)) == mag
        for edge in set(arcs).difference(behind):
            assert lvida.to_mag(anti_canonical_dag(mag, [*behind, edge])) != mag


def test_the_member_is_chosen_uniformly():
    graph = Graph.of("a o-o b", "b o-o c")
    counts = Counter(simulate(graph, 2, seed).model.dag for seed in range(400))
    assert len(counts) == 5
    assert 55 < min(counts.values()) <= max(counts.values()) < 105


def test_a_dag_with_latents_is_taken_as_drawn_in_any_order():
    dag = random_graphs.latent_dag(random.Random(1), 5, 6, 2)
    model, data = simulate(dag, 50)
    assert model.dag == dag
    turned = simulate(dag.subgraph(dag.names[::-1]), 50).data
    np.testing.assert_allclose(turned.frame[list(data.names)], data.frame)
    with pytest.raises(InputError, match="as drawn"):
        simulate(dag, confounded=True, knowledge=Knowledge())
