"""Random DAGs, and linear Gaussian models: each node is a weighted sum of its parents, plus noise.

Everything is one sweep down the DAG, so the cost grows with its edges and no matrix is inverted.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lvida.arrays import Floats
from lvida.data.sample import DataSummary, Sample
from lvida.errors import InputError, LimitError
from lvida.graph.ancestry import directed_cycles, topological_order
from lvida.graph.bits import members
from lvida.graph.graph import MAX_EDGES, MAX_NODES, Edge, Graph
from lvida.graph.marks import Mark
from lvida.phrases import counted, short_repr

Seed = int | np.random.Generator
"""A number, or a generator to go on drawing from."""

WEIGHTS = 0.5, 1.5
DEVIATIONS = 1.0, 3.0


@dataclass(frozen=True)
class LinearModel:
    """A DAG with its parameters. Results cover its measured nodes, in the order of `names`."""

    dag: Graph
    weights: Mapping[tuple[str, str], float]
    """The weight of each edge, by parent and child."""
    deviations: Mapping[str, float]
    """The standard deviation of each node's noise."""
    intercepts: Mapping[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        dag = self.dag
        for edge in dag.edges:
            if edge.token != "-->":
                raise InputError(f"A model needs a DAG, but the graph has the edge {edge}.")
        for cycle in directed_cycles(dag):
            path = dag.spell(dag.names[node] for node in (*cycle, cycle[0]))
            raise InputError(f"A model needs a DAG, but the graph has the cycle {path}.")
        for a, b in sorted({(edge.a, edge.b) for edge in dag.edges} ^ self.weights.keys()):
            raise InputError(f"The model must have both or neither of {a} --> {b} and its weight.")
        for name in dag.names:
            if not 0 < self.deviations.get(name, 0) < math.inf:
                raise InputError(f"The noise of {name!r} needs a positive, finite deviation.")
        dag.mask((*self.deviations, *self.intercepts))
        if not all(map(math.isfinite, (*self.weights.values(), *self.intercepts.values()))):
            raise InputError("The model's weights and intercepts must be finite numbers.")

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The measured nodes."""
        return tuple(name for name in self.dag.names if name not in self.dag.latent)

    def hiding(self, names: Iterable[str]) -> LinearModel:
        """The same model with exactly these nodes unmeasured."""
        return replace(self, dag=self.dag.with_latent(names))

    def effects(self) -> Floats:
        """The true total effects: each row's variable on each column's, with 0 on the diagonal."""
        effects = self._sweep(self._units())[self._measured].T
        np.fill_diagonal(effects, 0)
        return effects

    def covariance(self) -> Floats:
        """The covariance that a sample tends to as it grows."""
        with_noise = self._sweep(self._units(), upward=True)
        with_noise *= self._column(self.deviations) ** 2
        covariance = self._sweep(with_noise)[self._measured]
        covariance += covariance.T  # the two triangles round differently
        covariance /= 2
        return covariance

    def rows(self, count: int, seed: Seed = 0) -> Floats:
        """Independent observations, one to a row."""
        if count < 1:
            raise InputError("The number of rows must be at least 1.")
        names = self.dag.names
        noise = np.empty((len(names), count))
        generator = np.random.default_rng(seed)
        for node in sorted(range(len(names)), key=names.__getitem__):
            generator.standard_normal(out=noise[node])
        noise *= self._column(self.deviations)
        noise += self._column(self.intercepts)
        return self._sweep(noise)[self._measured].T

    def sample(self, count: int, seed: Seed = 0) -> Sample:
        """Observations in the form that `lvida.estimate` and `lvida.learn` take."""
        if count < 2:
            raise InputError("A sample needs at least 2 rows.")
        rows = self.rows(count, seed)
        summary = DataSummary("simulated data", rows_read=count, rows_used=count)
        return Sample(self.names, np.atleast_2d(np.cov(rows, rowvar=False)), summary, rows)

    def population(self) -> Sample:
        """The exact covariance, in the form that `lvida.estimate` takes."""
        return Sample(self.names, self.covariance(), DataSummary("the model's exact covariance"))

    @cached_property
    def _measured(self) -> list[int]:
        return [self.dag.index(name) for name in self.names]

    def _column(self, values: Mapping[str, float]) -> Floats:
        return np.array([values.get(name, 0) for name in self.dag.names], float)[:, None]

    def _units(self) -> Floats:
        """A column for each measured node, with 1 in that node's row."""
        units = np.zeros((len(self.dag), len(self.names)))
        units[self._measured, range(len(self.names))] = 1
        return units

    def _sweep(self, values: Floats, upward: bool = False) -> Floats:
        """Add each node's row, weighted, to its children's (or, upward, its parents'), in place."""
        dag = self.dag
        order = topological_order(dag.far_tails, dag.tails)
        edges = [(parent, child) for child in order for parent in members(dag.far_tails[child])]
        for parent, child in reversed(edges) if upward else edges:
            source, target = (child, parent) if upward else (parent, child)
            values[target] += self.weights[dag.names[parent], dag.names[child]] * values[source]
        return values

    def __repr__(self) -> str:
        return short_repr(
            self, f"{counted(len(self.dag), 'node')}, {len(self.dag.latent):,} hidden"
        )


def random_model(dag: Graph, seed: Seed = 0) -> LinearModel:
    """Give a DAG weights from ±U(0.5, 1.5) and noise deviations from U(1, 3) (Bejos 2020).

    Parameters
    ----------
    dag : Graph
    seed : int or numpy.random.Generator

    Returns
    -------
    LinearModel
        It gives the true `effects`, the `covariance` and a `sample` of any size.

    Examples
    --------
    >>> from lvida.simulation import random_model
    >>> random_model(lvida.Graph.of("a --> b")).rows(100).shape
    (100, 2)
    """
    generator = np.random.default_rng(seed)
    edges, names = sorted((edge.a, edge.b) for edge in dag.edges), sorted(dag.names)
    weights = generator.uniform(*WEIGHTS, len(edges)) * generator.choice((-1, 1), len(edges))
    deviations = generator.uniform(*DEVIATIONS, len(names))
    return LinearModel(
        dag,
        dict(zip(edges, weights.tolist(), strict=True)),
        dict(zip(names, deviations.tolist(), strict=True)),
    )


def random_dag(observed: int, hidden: int = 0, degree: float = 2, seed: Seed = 0) -> Graph:
    """A DAG over the measured nodes X1, X2, ... and the latent nodes L1, L2, ...

    Its edges are a uniform choice among all pairs, as many as give a node `degree` neighbours on
    average, and follow a random order. The names say nothing about that order.

    Parameters
    ----------
    observed, hidden : int
        The numbers of measured and of latent nodes.
    degree : float
    seed : int or numpy.random.Generator

    Returns
    -------
    Graph

    Examples
    --------
    >>> from lvida.simulation import random_dag
    >>> random_dag(3, hidden=1).names
    ('X1', 'X2', 'X3', 'L1')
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
    """Random nodes to hide. Those with two or more children come first, since they confound.

    Parameters
    ----------
    dag : Graph
    count : int
    seed : int or numpy.random.Generator

    Returns
    -------
    tuple of str

    Examples
    --------
    >>> from lvida.simulation import choose_hidden
    >>> choose_hidden(lvida.Graph.of("u --> a", "u --> b"), 1)
    ('u',)
    """
    if not 0 <= count < len(dag):
        raise InputError(f"The number of hidden variables must be from 0 to {len(dag) - 1}.")
    names = sorted(dag.names)
    np.random.default_rng(seed).shuffle(names)
    names.sort(key=lambda name: dag.tails[dag.index(name)].bit_count() < 2)
    return tuple(names[:count])
