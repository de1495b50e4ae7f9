"""A graph's fit, and the evidence on each pair."""

import math
import random
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chi2, kstest, pearsonr

import definitions
import lvida
import random_graphs
from learning_models import draw
from lvida import Covariance, Edge, Graph, InputError
from lvida.simulation import random_model

CHAIN = random_model(Graph.of("a --> b", "b --> c", "c --> d"), 1).sample(500, 1)


def test_the_deviance_is_that_of_conditional_fitting_and_claims_hold():
    rng = random.Random(2)
    for _ in range(40):
        mag = random_graphs.mag(rng, 6)
        covariance = random_graphs.noisy(rng, np.eye(6) + 0.3)
        data = Covariance(mag.names, covariance, 300)
        found = lvida.assess(lvida.to_pag(mag).subgraph(mag.names[::-1]), data)
        fitted = definitions.conditional_fitting(mag, covariance)
        ratio = np.linalg.solve(fitted, covariance)
        deviance = 300 * (np.trace(ratio) - np.linalg.slogdet(ratio)[1] - 6)
        missing = 15 - len(mag.edges)
        assert found.deviance == pytest.approx(deviance, abs=1e-4)
        assert found.degrees_of_freedom == len(found.worst) == missing
        assert found.bic == pytest.approx(deviance - missing * math.log(300), abs=1e-4)
        assert found.violations == sum(test.p_value * missing < 0.05 for test in found.worst)
        assert [test.p_value for test in found.worst] == sorted(t.p_value for t in found.worst)
        for test in found.worst:
            assert lvida.is_m_separated(mag, test.a, test.b, test.given)


def test_a_true_graph_fits_and_a_wrong_one_shows_where_it_fails():
    good = lvida.assess(Graph.of("a o-o b", "b o-o c", "c o-o d"), CHAIN)
    assert (good.violations, good.degrees_of_freedom) == (0, 3)
    assert good.p_value == pytest.approx(chi2.sf(good.deviance, 3), abs=0.005)
    bad = lvida.assess(Graph.of("a o-> b", "c o-> b", "c o-o d"), CHAIN)
    assert bad.bic > good.bic + 50
    assert bad.worst[0][:3] == ("a", "c", ())
    assert bad.worst[0].correlation == pytest.approx(pearsonr(*CHAIN.rows.T[[0, 2]]).statistic)
    assert "contradict 1 of the 3" in str(bad)


def test_a_true_graph_is_rejected_no_more_often_when_the_rows_are_few():
    model, _ = draw(30, 1)
    graph = lvida.to_pag(model.dag)
    found = [lvida.assess(graph, model.sample(60, seed)) for seed in range(60)]
    assert np.median([chi2.sf(each.deviance, each.degrees_of_freedom) for each in found]) < 0.01
    assert kstest([each.p_value for each in found], "uniform").pvalue > 0.05


def test_many_small_misfits_are_not_passed_off_as_a_good_fit():
    weak = lvida.Covariance(tuple("abcdef"), 0.93 * np.eye(6) + 0.07, 1000)
    found = lvida.assess(Graph(weak.names), weak)
    assert (found.violations, found.p_value < 0.001) == (0, True)
    assert "reject them as a whole" in found.verdict


def test_graphs_and_samples_at_the_extremes():
    assert "claims nothing" in str(lvida.assess(Graph.of("a o-o b"), CHAIN))
    hidden = Graph.of("a --> b", "b --> c", "c --> d").with_latent("b")
    assert lvida.assess(hidden, CHAIN).degrees_of_freedom == 1
    model, wide = draw(30, 1, rows=20)
    found = lvida.assess(lvida.to_pag(model.dag), wide)
    assert math.isnan(found.deviance)
    assert "more rows" in str(found)
    assert 0 < found.worst[0].p_value < 0.1
    with pytest.raises(lvida.IllegalGraphError):
        lvida.assess(Graph.of("a --> b", "b --> c", "c --> a"), CHAIN)


def test_each_kind_of_pair_gets_its_reason():
    graph = Graph.of("a o-o b", "b o-o c", "c o-o d")
    absent = lvida.explain(graph, CHAIN, "c", "a")
    assert (absent.edge, absent.test.given, absent.separated) == (None, ("b",), True)
    assert "independent given b" in str(absent)
    present = lvida.explain(graph, CHAIN, "b", "c")
    assert not present.separated
    assert "no set tried" in str(present)
    needless = lvida.explain(graph.with_edges([Edge.of("a", "o-o", "c")]), CHAIN, "a", "c")
    assert needless.separated
    assert needless.test.given == ("b",)
    lacking = lvida.explain(graph.without_edges([("b", "c")]), CHAIN, "b", "c")
    assert lacking.contradicted
    assert "which the data contradict" in str(lacking)
    for pair in "aa", "az":
        with pytest.raises(InputError):
            lvida.explain(graph, CHAIN, *pair)


def test_paths_that_cancel_do_not_count_against_an_edge():
    # a --> b --> c, and an edge a --> c that undoes it.
    data = Covariance("abc", [[1, 1, 0], [1, 2, 1], [0, 1, 2]], 1000)
    found = lvida.explain(
        Graph.of(
            "a --> b",
            "b --> c",
            "a --> c",
        ),
        data,
        "a",
        "c",
    )
    assert (found.test.given, found.in_graph.given) == ((), ("b",))
    assert "paths may cancel" in str(found)


def test_fci_shows_the_set_that_removed_each_edge():
    learned = lvida.learn(draw(8, 3)[1], algorithm="fci", alpha=0.05)
    assert not learned.changes
    assert any(learned.separators.values())
    for a, b in combinations(learned.graph.names, 2):
        found = learned.explain(a, b)
        if not found.edge:
            assert found.test.p_value > 0.05
            assert found.test.given == learned.separators.get(frozenset((a, b)), ())
