"""Advice on the pair with the most values, in a sparse graph and in a dense one."""

from functools import partial
from itertools import combinations

import numpy as np
from timing import Row, seconds

import lvida
from lvida.simulation import random_dag, random_model


def _sparse(size):
    model = random_model(random_dag(size, size // 7, 2, 0), 0)
    return f"{size:,} variables", lvida.to_pag(model.dag), model.sample(2000)


def _clique(size):
    pairs = list(combinations([f"V{number}" for number in range(size)], 2))
    model = random_model(lvida.Graph.of(*(f"{a} --> {b}" for a, b in pairs)), 0)
    return f"a clique of {size}", lvida.to_pag(model.dag), model.sample(2000)


def benchmarks():
    for title, graph, data in _sparse(15), _sparse(100), _sparse(1000), _clique(6):
        result = lvida.estimate(graph, data)
        plan = result.estimands
        counts = np.diff(plan.starts, append=len(plan.case)) * plan.all_values
        x, y = (plan.names[nodes[counts.argmax()]] for nodes in (plan.treatment, plan.outcome))
        for question in lvida.confounding, lvida.rank_circles, lvida.check_pair:
            took = seconds(partial(question, result, data, x, y))
            yield Row(f"{question.__name__}, {title}", took, note=f"{counts.max():,} values")
        yield Row(f"rank_causes, {title}", seconds(partial(lvida.rank_causes, result, y)))
