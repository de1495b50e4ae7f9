import pickle
import random
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import definitions
import lvida
import published
from lvida import Case, Covariance, Graph, InputError, Status, estimate
from lvida.simulation import LinearModel, random_model
from reference import SHARED, needs_shared

# One hidden cause of a, b and c ties them more closely than three latents of two children can.
TIGHT = Graph.of("x --> a", "a <-> b", "b <-> c", "a <-> c", "x <-> b")
CHAIN = Graph.of("x --> y", "y <-> z", "w --> z", "z <-> v", "u --> v")


def tight_data():
    loadings = np.array([[1, 0, 0, 1], [0.8, 0.3, 2, 0.8], [0, 0, 2, 2], [0, 0, 2, 0]])
    exact = loadings @ loadings.T + np.diag([0, 0, 0.3, 0.3])
    return Covariance(("x", "a", "b", "c"), exact + 0.3 * np.eye(4)[::-1], 500)


def chain_data():
    model = random_model(lvida.canonical_dag(CHAIN), 1)
    return model.sample(400, 1)


@pytest.mark.parametrize("seed", range(25))
def test_em_gives_the_shared_fit_wherever_two_child_latents_can_express_it(seed):
    drawing, knowledge, members, data = published.random_class(random.Random(seed), 60)
    fitted = definitions.conditional_fitting(members[0], data.matrix)
    result = estimate(drawing, data, knowledge=knowledge, fit="em", seed=seed)
    alone = {mag: estimate(mag, data, knowledge=knowledge, fit="em", seed=seed) for mag in members}
    for mag in members:
        if published.expressible(mag, fitted):
            assert not any(fit.at_boundary for fit in alone[mag].em)
            expected = definitions.effects(mag, data.matrix, fitted, knowledge.randomized)
            for effect in alone[mag].to_frame().itertuples():
                assert effect.lower == pytest.approx(expected[effect[1:3]][1], abs=1e-6)
    for x, y in permutations(drawing.names, 2):
        expected = sorted(own.effect(x, y).lower for own in alone.values())
        np.testing.assert_allclose(published.multiset(result, x, y), expected, atol=1e-8)
    for fit in result.em:
        assert fit.converged
        assert (np.diff(fit.trace) >= 0).all()


def test_textbook_em_on_the_whole_dag_converges_to_the_same_effects():
    data = chain_data()
    totals, _ = published.plain_em(CHAIN, data.covariance, random.Random(0), 3000)
    for effect in estimate(CHAIN, data, fit="em").to_frame().itertuples():
        x, y = map(CHAIN.index, effect[1:3])
        assert effect.lower == pytest.approx(totals[x, y], abs=1e-6)


def test_where_the_latents_cannot_express_the_errors_em_differs_and_says_so():
    data = tight_data()
    result = estimate(TIGHT, data, fit="em")
    (fit,) = result.em
    assert fit.converged
    assert fit.at_boundary
    assert "cannot express" in result.notes[0]
    found = result.effect("x", "a").lower
    assert abs(found - estimate(TIGHT, data).effect("x", "a").lower) > 0.01
    totals, reached = published.plain_em(TIGHT, data.matrix, random.Random(0), 6000)
    assert reached <= fit.trace[-1] < reached + 1e-3
    assert found == pytest.approx(totals[0, 1], abs=5e-3)


def test_the_parameters_on_view_give_the_likelihood_on_view():
    data = tight_data()
    result = estimate(TIGHT, data, fit="em")
    (fit,) = result.em
    dag, weights, noise = lvida.fitted_dag(result, fit)
    model = LinearModel(dag, weights, {v: max(noise[v], 1e-18) ** 0.5 for v in noise})
    order = [data.names.index(name) for name in model.names]
    reached = published.log_likelihood(model.covariance(), data.matrix[np.ix_(order, order)])
    assert reached == pytest.approx(fit.trace[-1])
    assert weights["x", "a"] == result.effect("x", "a").lower


def test_only_the_pairs_that_rest_on_an_unconverged_fit_are_marked():
    graph = CHAIN.with_nodes("st").with_edges([lvida.Edge.of("s", "-->", "t")])
    data = random_model(lvida.canonical_dag(graph), 1).sample(400, 1)
    result = estimate(graph, data, fit="em", iterations=3)
    assert result.effect("x", "y").status is Status.UNCONVERGED
    assert result.effect("s", "t").status is Status.APPROXIMATE
    assert [fit.iterations for fit in result.em] == [3]
    assert "did NOT converge on 1 of 1" in result.notes[0]
    assert np.isnan(result.estimator.evaluate(result.estimands, np.eye(len(graph)) + 0.1)).any()


def test_the_result_repeats_and_ignores_order_and_units():
    data = chain_data()
    first, again = (estimate(CHAIN, data, fit="em", restarts=4, seed=7) for _ in range(2))
    np.testing.assert_array_equal(first.em[0].trace, again.em[0].trace)
    assert len(first.em[0].finals) == first.em[0].agreeing == 4
    assert estimate(CHAIN, data, fit="em", seed=8).em[0].trace[0] != first.em[0].trace[0]
    scale = np.array([1e-6, 1e5, 1, 30, 1e8, 1e-3])
    scaled = Covariance(data.names, data.covariance * scale * scale[:, None])
    turned = pickle.loads(
        pickle.dumps(estimate(CHAIN.subgraph(CHAIN.names[::-1]), scaled, fit="em"))
    )
    assert turned.effect("x", "y").lower == pytest.approx(first.effect("x", "y").lower * 1e11)


def test_the_estimator_refits_each_matrix_of_a_stack():
    model = random_model(lvida.canonical_dag(CHAIN), 1)
    samples = [model.sample(200, seed) for seed in range(3)]
    results = [estimate(CHAIN, sample, fit="em") for sample in samples]
    order = [model.names.index(name) for name in results[0].question.names]
    stack = np.array([sample.covariance[np.ix_(order, order)] for sample in samples])
    np.testing.assert_allclose(
        results[0].estimator.evaluate(results[0].estimands, stack),
        [r.estimates.values for r in results],
    )
    stack[1, 3] = stack[1, :, 3] = 0  # a resample in which a column is constant
    assert list(
        np.isnan(results[0].estimator.evaluate(results[0].estimands, stack)).any(axis=1)
    ) == [False, True, False]


def test_too_few_rows_are_refused_or_marked():
    graph = Graph.of("a --> y", "b --> y", "c --> y", "d --> y", "y <-> z")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 6)), columns=graph.names)
    with pytest.raises(InputError, match="too few rows"):
        estimate(graph, frame, fit="em")


def test_without_data_em_has_nothing_to_fit():
    result = estimate(CHAIN, fit="em")
    assert (result.em, result.values("x", "y")[0].case) == ((), Case.UNIDENTIFIED)


@pytest.mark.parametrize("method", ["lv-ida", "ida"])
def test_em_is_refused_for_the_methods_that_fit_nothing(method):
    with pytest.raises(InputError, match="EM is only for LV-IDA"):
        estimate(CHAIN, method=method, fit="em")


@needs_shared
@pytest.mark.parametrize("name", ["diamond", "long_inducing_path", "p7_12", "p11_24", "p9_17"])
def test_em_agrees_on_the_small_cases_where_it_must(name):
    graph = lvida.read_graph(SHARED / "cases" / "small" / f"{name}.graph.txt")
    data = lvida.read_covariance(SHARED / "cases" / "small" / f"{name}.cov.txt")
    fitted = definitions.conditional_fitting(lvida.MagClass(graph).member(), data.matrix)
    result, checked = estimate(graph, data, fit="em"), 0
    for x, y in permutations(graph.names, 2):
        for value in result.values(x, y):
            if value.case is Case.UNIDENTIFIED and published.expressible(value.mag, fitted):
                totals = definitions.total_effects(value.mag, fitted)
                assert value.estimate == pytest.approx(
                    totals[graph.index(x), graph.index(y)], abs=1e-6
                )
                checked += 1
    assert checked > 5
