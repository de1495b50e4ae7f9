"""Random DAGs, and the choice of nodes to hide in one."""

from __future__ import annotations

import math

import numpy as np

from lvida.errors import InputError, LimitError
from lvida.graph.graph import MAX_EDGES, MAX_NODES, Edge, Graph
from lvida.graph.marks import Mark
from lvida.simulation.model import Seed


def random_dag(observed: int, hidden: int = 0, degree: float = 2, seed: Seed = 0) -> Graph:
    """A DAG over the measured nodes X1, X2, ... and the latent nodes L1, L2, ...

    Its edges are a uniform choice among all pairs, as many as give a node `degree` neighbours on
    average, and follow a random order. The names say nothing about that order.
    """
    if observed < 1 or hidden < 0 or not 0 <= degree < math.inf:
        raise InputError(
            "A random DAG needs at least one observed variable, and neither the number of hidden "
            "ones nor the mean degree can be negative."
        )
    size = observed + hidden
    pairs = size * (size - 1) // 2
    count = round(min(size * degree / 2, pairs))
    if size > MAX_NODES or count > MAX_EDGES:
        raise LimitError(f"A graph can have at most {MAX_NODES:,} nodes and {MAX_EDGES:,} edges.")
    generator = np.random.default_rng(seed)
    order = [str(node) for node in generator.permutation(size)]
    edges = []
    for pair in generator.choice(pairs, count, replace=False).tolist():
        later = (1 + math.isqrt(1 + 8 * pair)) // 2
        earlier = pair - later * (later - 1) // 2
        edges.append(Edge(order[earlier], order[later], Mark.TAIL, Mark.ARROW))
    dag = Graph(map(str, range(size)), edges)
    latent = {name: f"L{i}" for i, name in enumerate(choose_hidden(dag, hidden, generator), 1)}
    measured = (name for name in dag.names if name not in latent)
    names = {name: f"X{i}" for i, name in enumerate(measured, 1)} | latent
    return dag.renamed(names).subgraph(names.values()).with_latent(latent.values())


def choose_hidden(dag: Graph, count: int, seed: Seed = 0) -> tuple[str, ...]:
    """Random nodes to hide. Those with two or more children come first, since they confound."""
    if not 0 <= count < len(dag):
        raise InputError(f"The number of hidden variables must be from 0 to {len(dag) - 1}.")
    names = sorted(dag.names)
    np.random.default_rng(seed).shuffle(names)
    names.sort(key=lambda name: dag.tails[dag.index(name)].bit_count() < 2)
    return tuple(names[:count])
