import random

import numpy as np
import pytest

import definitions
import lvida
import random_graphs
from lvida.gaussian.likelihood import fit


def loss(model, covariance):
    return np.linalg.slogdet(model)[1] + np.trace(np.linalg.solve(model, covariance))


@pytest.mark.parametrize("seed", range(40))
def test_every_member_reaches_the_fit_of_conditional_fitting(seed):
    rng = random.Random(seed)
    mag = random_graphs.mag(rng, 6)
    # Half the time the data come from another graph, so that the model fits badly.
    source = mag if seed % 2 else random_graphs.mag(rng, 6)
    exact, _ = random_graphs.linear_model(rng, lvida.canonical_dag(source))
    covariance = random_graphs.noisy(rng, exact, 100)
    expected = definitions.conditional_fitting(mag, covariance)
    for member in mag, lvida.MagClass(lvida.to_pag(mag)).sample(rng):
        found = fit(member, covariance, mag.names)
        assert found.covariance == pytest.approx(expected, abs=1e-6)
        assert found.loss == pytest.approx(loss(expected, covariance))


def test_a_stack_is_fitted_like_its_matrices_and_a_singular_one_gives_nan():
    mag = lvida.Graph.of("A --> B", "B <-> C", "C <-> D", "E --> D", "B --> F", "D --> F")
    rng = random.Random(0)
    exact, _ = random_graphs.linear_model(rng, lvida.canonical_dag(mag))
    stack = np.array([*(random_graphs.noisy(rng, exact, 30) for _ in range(5)), np.ones((6, 6))])
    found = fit(mag, stack, mag.names)
    for covariance, fitted in zip(stack[:5], found.covariance, strict=False):
        assert fitted == pytest.approx(fit(mag, covariance, mag.names).covariance)
    assert np.isnan(found.loss[5])
    with pytest.raises(lvida.InputError, match="collinear"):
        fit(mag, stack[5], mag.names)
