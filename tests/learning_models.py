"""Random models like those of the reference set for learning, and an oracle of independence."""

from functools import cache

import numpy as np

from lvida.graph.bits import mask
from lvida.graph.separation import connected
from lvida.simulation import random_dag, random_model

HIDDEN = {8: 2, 15: 4, 50: 10, 200: 40}
"""The number of hidden variables for each number of measured ones."""


def draw(measured, seed, rows=1000, degree=2.5):
    """A model and its sample. Each pair has an edge with one chance, and any node may be hidden."""
    generator = np.random.default_rng([measured, seed])
    size = measured + HIDDEN.get(measured, measured // 4)
    edges = generator.binomial(size * (size - 1) // 2, degree / (size - 1))
    dag = random_dag(size, 0, 2 * edges / size, generator)
    model = random_model(dag.with_latent(dag.names[measured:]), generator)
    return model, model.sample(rows, generator)


class Oracle:
    """Answers by d-separation in a DAG whose measured nodes come first."""

    critical = 0.5

    def __init__(self, dag):
        self._connected = cache(lambda a, given: connected(dag, a, given))

    def statistics(self, tests):
        answers = [self._connected(a, mask(given)) >> b & 1 for *given, a, b in tests.T.tolist()]
        return np.array(answers, dtype=float)
