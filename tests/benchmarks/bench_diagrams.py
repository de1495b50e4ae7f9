"""Every effect of a causal diagram, and effects with a variable held in a PAG."""

import random
from functools import partial

from timing import Row, seconds

import lvida
import random_graphs


def _diagram(size, seed):
    rng = random.Random(seed)
    dag = random_graphs.latent_dag(rng, size, 3 * size // 2, size // 4)
    covariance, _ = random_graphs.linear_model(rng, dag)
    return dag, lvida.Covariance(dag.measured, covariance, 2000)


def benchmarks():
    for size, target in (30, 0.1), (300, 5), (1000, None):
        jobs = [
            partial(lvida.estimate, *_diagram(size, seed)) for seed in range(10 if target else 1)
        ]
        took, slowest = max((seconds(job), place) for place, job in enumerate(jobs))
        note = (
            f"the slowest of {len(jobs)}; {len(jobs[slowest]().table):,} pairs with a causal path"
        )
        yield Row(
            f"all pairs of a diagram, {size:,} measured nodes", took, target=target, note=note
        )
    dag, data = _diagram(30, 0)
    yield Row(
        "1,000 resamples, 30 nodes", seconds(partial(lvida.estimate, dag, data, bootstrap=1000))
    )
    for size in 15, 150:
        dag, data = _diagram(size, 0)
        hub = max(dag.measured, key=lambda name: len(dag.neighbours(name)))
        job = partial(lvida.estimate, lvida.to_pag(dag), data)
        took = seconds(partial(job, holding=hub, effect="mediated"))
        yield Row(f"mediated effects, PAG of {size}", took, peer=("total effects", seconds(job)))
