"""The kinds of true model on which the papers test their methods."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from enum import StrEnum

import numpy as np

from lvida.equivalence.mag_class import class_of
from lvida.graph.conversion import canonical_dag, to_pag
from lvida.graph.graph import Edge, Graph
from lvida.graph.marks import Mark
from lvida.knowledge import Knowledge
from lvida.progress import Progress, silent
from lvida.simulation.dags import choose_hidden, random_dag
from lvida.simulation.model import LinearModel, random_model


class Design(StrEnum):
    """How the true models of a study are made."""

    CANONICAL = "canonical"
    ANTI_CANONICAL = "anti-canonical"
    TOTAL_ANTI_CANONICAL = "total-anti-canonical"
    GENERAL = "general"
    NETWORK = "network"
    SLIDES = "slides"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Design.CANONICAL: "the canonical DAG of a random PAG's random MAG, as in the thesis",
    Design.ANTI_CANONICAL: "the canonical DAG, with a hidden cause behind half its directed edges",
    Design.TOTAL_ANTI_CANONICAL: "the canonical DAG, with a hidden cause behind each directed edge",
    Design.GENERAL: "a random DAG, some of whose variables are hidden",
    Design.NETWORK: "a Gaussian network from a file, some of whose variables are hidden",
    Design.SLIDES: "a random DAG whose size counts its hidden variables, 4 or 5 on the slides",
}


def directed_edges(mag: Graph) -> list[Edge]:
    return sorted(edge for edge in mag.edges if edge.at_a is Mark.TAIL)


def anti_canonical_dag(mag: Graph, confounded: Iterable[Edge]) -> Graph:
    """The canonical DAG, with a latent parent behind each of some directed edges too."""
    edges = list(confounded)
    latents = canonical_dag(mag.with_edges(edge._replace(at_a=Mark.ARROW) for edge in edges))
    return latents.with_edges(edges)


def uniform_member(
    graph: Graph,
    generator: np.random.Generator,
    knowledge: Knowledge | None = None,
    progress: Progress = silent,
) -> Graph:
    """A random MAG of a graph's class, with its nodes in the order of their names."""
    mags = class_of(graph, knowledge, progress)
    return mags.sample(random.Random(int(generator.integers(2**63))))


def random_design(
    design: Design, size: int, hidden: int | None, degree: float, generator: np.random.Generator
) -> LinearModel:
    """A model with `size` measured variables; for the slides, `size` counts the hidden too."""
    if design is Design.SLIDES:
        hidden = int(generator.integers(4, 6)) if hidden is None else hidden
        size -= hidden
    dag = random_dag(size, max(1, size // 4) if hidden is None else hidden, degree, generator)
    if design not in (Design.GENERAL, Design.SLIDES):
        mag = uniform_member(to_pag(dag), generator)
        edges: Sequence[Edge] = () if design is Design.CANONICAL else directed_edges(mag)
        if design is Design.ANTI_CANONICAL:
            edges = [edges[i] for i in generator.permutation(len(edges))[::2]]
        dag = anti_canonical_dag(mag, edges)
    return random_model(dag, generator)


def hide_some(
    network: LinearModel, hidden: int | None, generator: np.random.Generator
) -> LinearModel:
    """A network with random variables hidden; by default, a seventh of them."""
    count = len(network.dag) // 7 if hidden is None else hidden
    return network.hiding(choose_hidden(network.dag, count, generator))
