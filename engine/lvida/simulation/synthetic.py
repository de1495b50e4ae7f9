"""Data with a known truth, for a graph that the user gives."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from lvida.data.dataset import Dataset
from lvida.errors import InputError, LimitError
from lvida.graph.ancestry import ancestor_sets
from lvida.graph.bits import members
from lvida.graph.conversion import InducingPaths
from lvida.graph.graph import Edge, Graph
from lvida.graph.visibility import visible_edges
from lvida.knowledge import Knowledge
from lvida.progress import Progress, silent
from lvida.simulation.designs import anti_canonical_dag, directed_edges, uniform_member
from lvida.simulation.model import LinearModel, random_model

MAX_CELLS = 50_000_000
"""The most rows times variables, hidden ones included."""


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
    invisible edges, which breaks the assumption of LV-IDA+ and leaves the MAG as it is. A DAG that
    has latent nodes is taken as drawn.
    """
    import pandas as pd

    if len(graph) - len(graph.latent) < 2:
        raise InputError("The graph needs at least two variables.")
    if rows < 2 or seed < 0:
        raise InputError("A simulation needs at least 2 rows, and a seed that is not negative.")
    generator = np.random.default_rng(seed)
    dag, kind = graph, "the DAG as drawn"
    if graph.latent and confounded:
        raise InputError("A DAG with latent nodes is taken as drawn, so no more can be added.")
    if not graph.latent:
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
            found & mag.strangers(end)
            for end in members(descendants[b])
            for found in paths.ends(end, mag.strangers(end))
        )
        if any(new):
            spouses[a], spouses[b] = before
        else:
            chosen.append(edge)
    return chosen
