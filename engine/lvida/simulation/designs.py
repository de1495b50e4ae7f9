"""True models made from graphs: the papers' designs, and data for a graph that the user gives."""

from __future__ import annotations

import random
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np

from lvida.data.dataset import Dataset
from lvida.equivalence.mag_class import class_of
from lvida.errors import InputError, LimitError
from lvida.graph.ancestry import ancestor_sets
from lvida.graph.bits import members
from lvida.graph.conversion import InducingPaths, canonical_dag, to_pag
from lvida.graph.graph import Edge, Graph
from lvida.graph.marks import Mark
from lvida.graph.visibility import visible_edges
from lvida.identification.diagram import require_valid
from lvida.knowledge import Knowledge
from lvida.progress import Progress, silent
from lvida.simulation.model import LinearModel, random_dag, random_model

MAX_CELLS = 50_000_000
"""The most rows times variables, hidden ones included."""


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


class Simulation(NamedTuple):
    model: LinearModel
    data: Dataset
    """Its `truth` holds the model's total effects."""


def simulate(
    graph: Graph,
    rows: int = 1000,
    seed: int = 0,
    *,
    knowledge: Knowledge | None = None,
    confounded: bool = False,
    progress: Progress = silent,
) -> Simulation:
    """Draw rows from a random linear model that the graph describes correctly.

    The model is the canonical DAG of a uniformly chosen MAG. `confounded` adds hidden causes behind
    invisible edges, which breaks the assumption of LV-IDA+ and leaves the MAG as it is. A causal
    diagram is taken as drawn, with a hidden cause for each edge <->.

    Parameters
    ----------
    graph : Graph
    rows, seed : int
    knowledge : Knowledge, optional
    confounded : bool
    progress : callable, optional

    Returns
    -------
    Simulation
        The `model`, and `data` that carry its true effects.

    Examples
    --------
    >>> from lvida.simulation import simulate
    >>> simulate(graph, rows=200).data.frame.shape
    (200, 6)
    """
    import pandas as pd

    if len(graph) - len(graph.latent) < 2:
        raise InputError("The graph needs at least two variables.")
    if rows < 2 or seed < 0:
        raise InputError("A simulation needs at least 2 rows, and a seed that is not negative.")
    generator = np.random.default_rng(seed)
    if graph.is_diagram:
        if confounded:
            raise InputError("A causal diagram is taken as drawn, so no hidden cause can be added.")
        require_valid(graph, knowledge or Knowledge())
        dag, kind = canonical_dag(graph), "the causal diagram as drawn"
    else:
        mag = uniform_member(graph, generator, knowledge, progress)
        randomized = knowledge.randomized if knowledge else ()
        behind = _confoundable(mag, randomized, progress) if confounded else []
        dag, kind = anti_canonical_dag(mag, behind), "the canonical DAG of a random MAG"
        if confounded:
            kind += f", with hidden causes behind {len(behind):,} of its directed edges"
    if rows * len(dag) > MAX_CELLS:
        raise LimitError(f"The limit is {MAX_CELLS // len(dag):,} rows for a graph of this size.")
    model = random_model(dag, generator)
    progress("Drawing rows", 0.0)
    frame = pd.DataFrame(model.rows(rows, generator), pd.RangeIndex(1, rows + 1), model.names)
    truth: dict[str, dict[str, float]] = {name: {} for name in model.names}
    effects = model.effects()
    for x, y in np.argwhere(effects).tolist():
        truth[model.names[x]][model.names[y]] = float(effects[x, y])
    note = f"Simulated with seed {seed} from {kind}."
    columns = [name for name in graph.names if name in truth]
    return Simulation(model, Dataset(frame[columns], "simulated data", (note,), truth=truth))


def _confoundable(mag: Graph, randomized: tuple[str, ...], progress: Progress) -> list[Edge]:
    """Invisible edges that can all have a hidden cause at once. Any one of them can alone."""
    visible = visible_edges(mag)
    invisible = [e for e in directed_edges(mag) if e not in visible and e.a not in randomized]
    spouses, descendants = mag.spouse_sets(), ancestor_sets(mag.tails, mag.far_tails)
    paths = InducingPaths(
        mag.far_tails, spouses, ancestor_sets(mag.far_tails, mag.tails), descendants
    )
    chosen = []
    for done, edge in enumerate(invisible):
        progress("Adding hidden causes", done / len(invisible))
        a, b = mag.index(edge.a), mag.index(edge.b)
        before = spouses[a], spouses[b]
        spouses[a], spouses[b] = spouses[a] | 1 << b, spouses[b] | 1 << a
        # A new inducing path has b on it, so it ends at b or at a descendant of b.
        new = (
            found & mag.nonadjacent(end)
            for end in members(descendants[b])
            for found in paths.ends(end, mag.nonadjacent(end))
        )
        if any(new):
            spouses[a], spouses[b] = before
        else:
            chosen.append(edge)
    return chosen
