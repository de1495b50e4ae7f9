"""The spine: estimands come from the graph alone, and any estimator can give them numbers."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import lvida
from lvida import Graph
from lvida.data import resampling
from lvida.equivalence.mag_class import class_of
from lvida.estimation import ESTIMATORS
from lvida.estimation.estimator import Estimates, Estimator
from lvida.estimation.gaussian import likelihood
from lvida.graph.bits import members
from lvida.identification.formulas import Adjustments
from lvida.identification.question import Question
from lvida.identification.search import identify
from lvida.simulation import random_dag, random_model
from result_cases import complete_study

CONFOUNDED = Graph.of("i o-> x", "z o-> x", "x --> y", "z --> y")


class RowEstimator(Estimator):
    """Weighted least squares on the rows, which never sees a covariance matrix."""

    def estimate(self, estimands, progress=None):
        return Estimates(self._values(estimands, np.ones(len(self.sample.rows))))

    def resampled(self, estimands, source, numbers, progress=None):
        return np.array([self._values(estimands, source.weights(number)) for number in numbers])

    def _values(self, estimands, weights):
        rows, roots = self.sample.rows, np.sqrt(weights)

        def slope(x, y, given):
            design = np.column_stack([rows[:, [x, *members(given)]], np.ones(len(rows))])
            return np.linalg.lstsq(design * roots[:, None], rows[:, y] * roots)[0][0]

        def values_of(formulas):
            if isinstance(formulas, Adjustments):
                return np.array([slope(*row) for row in formulas.rows])
            return None

        return estimands.evaluate(values_of)


def test_estimands_need_no_data():
    question = Question.of(CONFOUNDED, treatments="x", outcomes="y")
    estimands = identify(question, class_of(CONFOUNDED, None), lvida.Options())
    assert [estimands.adjustment(entry) for entry in estimands.entries("x", "y")] == [("z",)]


@pytest.mark.parametrize("many", [10**9, 1000])
@pytest.mark.parametrize("seed", range(3))
def test_an_estimator_of_rows_and_weights_agrees_with_the_default(monkeypatch, seed, many):
    monkeypatch.setattr(resampling, "MANY_ROWS", many)
    model = random_model(random_dag(8, 1, 3, seed), seed)
    graph, sample = lvida.to_pag(model.dag), model.sample(1500, seed)
    usual = lvida.estimate(graph, sample, method="lv-ida", bootstrap=30)
    monkeypatch.setitem(ESTIMATORS, lvida.Fit.ML, RowEstimator)
    own = lvida.estimate(graph, sample, method="lv-ida", bootstrap=30)
    assert isinstance(own.estimator, RowEstimator)
    assert usual.table.share_adjusted.any()
    np.testing.assert_allclose(own.estimates.values, usual.estimates.values)
    source = resampling.resampler(usual.sample, 0)
    np.testing.assert_allclose(
        *(r.estimator.resampled(r.estimands, source, range(4)) for r in (own, usual))
    )
    assert (own.table.ci_lower < own.table.ci_upper)[own.table.share_adjusted > 0].all()


def test_an_estimator_that_cannot_seek_extremes_leaves_hard_pairs_sampled(monkeypatch):
    monkeypatch.setitem(ESTIMATORS, lvida.Fit.ML, RowEstimator)
    graph = complete_study().graph
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 6)), columns=graph.names)
    result = lvida.estimate(graph, frame, budget=1)
    assert set(result.status_counts()) == {"sampled"}


def test_a_result_keeps_its_sample_through_pickling():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(50, 4)), columns=list("zyxi"))
    result = pickle.loads(pickle.dumps(lvida.estimate(CONFOUNDED, frame)))
    np.testing.assert_array_equal(result.sample.rows, frame[list("ixyz")])
    np.testing.assert_allclose(result.deviations, frame[list(CONFOUNDED.names)].std())


def test_a_district_is_fitted_once_for_a_result_and_all_its_advice(monkeypatch):
    graph = Graph.of("a o-> b", "b <-> c", "d o-> c", "c --> e")
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(90, 5)), columns=graph.names)
    fits, real = Counter(), likelihood.fit_district
    monkeypatch.setattr(
        likelihood, "fit_district", lambda *given: fits.update(given[2:3]) or real(*given)
    )
    result = lvida.estimate(graph, frame)
    assert lvida.confounding(result, None, "d", "e").coefficients
    assert lvida.rank_circles(result, None, "d", "e").circles
    assert list(fits.values()) == [1]


def test_comparing_the_methods_builds_and_counts_one_class(monkeypatch):
    study, built, real = complete_study(), [], lvida.MagClass.__init__
    monkeypatch.setattr(lvida.MagClass, "__init__", lambda *a: built.append(a) or real(*a))
    assert len(lvida.compare(study.graph, study.data).results) == 3
    assert len(built) == 1
