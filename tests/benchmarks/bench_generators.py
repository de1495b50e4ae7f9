"""Random DAGs, and the covariance and rows of models over them."""

from functools import partial

from timing import scaling

from lvida import to_pag
from lvida.simulation import random_dag, random_model
from lvida.simulation.designs import simulate


def model(size):
    return random_model(random_dag(size, size // 7))


def confounded(size):
    return partial(simulate, to_pag(random_dag(size, size // 10, 1.5)), confounded=True)


def benchmarks():
    yield from scaling("simulate with hidden causes, {:,} variables", 200, confounded)
    yield from scaling("random model, {:,} variables", 500, lambda n: partial(model, n))
    yield from scaling("exact covariance, {:,} variables", 500, lambda n: model(n).covariance)
    yield from scaling("1,000 rows, {:,} variables", 500, lambda n: partial(model(n).rows, 1000))
