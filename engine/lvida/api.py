"""The two questions that the window, the command and scripts all ask: `check` and `estimate`."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from lvida.data.preparation import Preparation
from lvida.data.prepare import prepare
from lvida.discovery.learn import Learned
from lvida.discovery.settings import LearnSettings
from lvida.effects.options import Options
from lvida.effects.result import Result
from lvida.effects.table import Table
from lvida.equivalence.counting import ClassSize
from lvida.equivalence.mag_class import MagClass
from lvida.equivalence.problems import IllegalGraphError, Problem
from lvida.equivalence.repair import Repair
from lvida.equivalence.repair import repair as nearest_legal
from lvida.errors import InputError
from lvida.gaussian.sample import Indices
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Edge, Graph
from lvida.graph.visibility import visible_edges
from lvida.knowledge import Knowledge
from lvida.methods.dispatch import solve
from lvida.progress import Progress, silent
from lvida.trust.bootstrap import bootstrap, with_intervals
from lvida.trust.relearning import relearn, with_relearning
from lvida.trust.resampling import require_resampling

if TYPE_CHECKING:
    import pandas as pd

    from lvida.data.dataset import Data
    from lvida.gaussian.sample import Sample

_CHECK_EFFORT = 12.0


GraphLike = Graph | Drawing | Repair | Learned
"""A graph, or what `read_drawing`, `repair` or `learn` returns."""


@dataclass(frozen=True)
class Check:
    """Whether a drawing stands for any MAGs, and if so, what they have in common."""

    problems: tuple[Problem, ...]
    size: ClassSize | None = None
    implied: Graph | None = None
    """The drawing with every mark that all its MAGs share."""
    visible: frozenset[Edge] = frozenset()
    """The edges of `implied` that no hidden common cause can lie behind."""


def _unwrapped(graph: GraphLike, knowledge: Knowledge | None) -> tuple[Graph, Knowledge | None]:
    """The graph itself, with the knowledge that it was learned under unless other is given."""
    if not isinstance(graph, GraphLike):
        raise InputError(
            f"A {type(graph).__name__} is not a graph. Use lvida.read_graph for a file, "
            "lvida.from_networkx or lvida.from_matrix."
        )
    if isinstance(graph, Learned) and knowledge is None:
        knowledge = graph.knowledge
    return graph if isinstance(graph, Graph) else graph.graph, knowledge


def _by_name(graph: Graph) -> Graph:
    """Nodes in one fixed order, so that even sampled results ignore the order in the files."""
    return graph.subgraph(sorted(graph.names))


def check(
    graph: GraphLike,
    knowledge: Knowledge | None = None,
    progress: Progress = silent,
    *,
    quick: bool = False,
    count: bool = True,
) -> Check:
    """List a graph's problems or, if it has none, count its MAGs.

    With `quick`, a dense class's size is estimated as soon as `estimate` would estimate it.
    Without `count` there is no size, which in a dense class is nearly all of the work.
    """
    graph, knowledge = _unwrapped(graph, knowledge)
    try:
        mags = MagClass(_by_name(graph), knowledge, progress, 1 if quick else _CHECK_EFFORT)
    except IllegalGraphError as error:
        return Check(error.problems)
    implied = mags.implied.subgraph(graph.names)
    randomized = (edge for edge in implied.edges if edge.a in mags.knowledge.randomized)
    size = mags.size() if count else None
    return Check((), size, implied, visible_edges(implied).union(randomized))


def estimate(
    graph: GraphLike,
    data: Data | Sample | pd.DataFrame | None = None,
    *,
    treatments: str | Iterable[str] = (),
    outcomes: str | Iterable[str] = (),
    knowledge: Knowledge | None = None,
    repair: bool = False,
    preparation: Preparation | None = None,
    options: Options | None = None,
    learning: LearnSettings | None = None,
    cores: int | None = None,
    progress: Progress = silent,
    **settings: Any,
) -> Result:
    """Bound the total effect of each treatment on each outcome; by default, of all on all.

    Without data, the result has statuses, shares and adjustment sets, but no numbers. An illegal
    graph is refused unless `repair` is set; the result then lists the changes. Further
    keywords, such as `method`, `bootstrap` and `seed`, set fields of `options`.

    With `relearn`, each resample is searched as `learning` says, or else as a learned graph was,
    on all cores unless `cores` limits them.
    """
    options = replace(options or Options(), **settings)
    origin = graph.notes if isinstance(graph, Learned) else ()
    learning = learning or (graph.settings if isinstance(graph, Learned) else LearnSettings())
    changes = graph.changes if isinstance(graph, Repair | Learned) else ()
    graph, knowledge = _unwrapped(graph, knowledge)
    if repair:
        mended = nearest_legal(graph, progress)
        graph, changes = mended.graph, changes + mended.changes
    if len(graph) < 2:
        raise InputError("The graph needs at least two variables.")
    outcomes = (outcomes,) if isinstance(outcomes, str) else tuple(outcomes)
    if options.blanket and not outcomes:
        raise InputError("Choose an outcome, so that there is a Markov blanket to keep to.")
    treatments, outcomes = _chosen(graph, treatments), _chosen(graph, outcomes)
    if len({*treatments, *outcomes}) == 1:
        raise InputError("The treatment and the outcome must differ.")
    ordered = _by_name(graph)
    mags = MagClass(ordered, knowledge, progress, options.effort)
    sample = None if data is None else prepare(data, ordered.names, preparation, progress)
    covariance = None if sample is None else sample.covariance
    if options.bootstrap:
        require_resampling(sample)
    causes, effects = ordered.mask(treatments), ordered.mask(outcomes)
    found = solve(mags, causes, effects, options, covariance, progress)
    position = np.array([graph.index(name) for name in ordered.names], dtype=np.intp)
    result = Result(
        graph,
        mags.knowledge,
        options,
        changes,
        None if sample is None else sample.summary,
        found.size,
        _chosen(graph, ordered.named(found.treatments)),
        outcomes,
        _renumbered(found.table, position),
        found.plan,
        found.estimates,
        None if covariance is None else np.sqrt(covariance.diagonal())[np.argsort(position)],
        (*origin, *found.notes),
        found.em,
        origin,
    )
    if sample is not None and options.bootstrap:
        intervals = bootstrap(found.plan, found.estimates, sample, options, progress)
        result = with_intervals(result, intervals, options)
        if options.relearn:
            pairs = result.treatments, outcomes
            again = relearn(sample, *pairs, mags.knowledge, learning, options, cores, progress)
            result = with_relearning(result, again)
    return result


def _chosen(graph: Graph, names: str | Iterable[str]) -> tuple[str, ...]:
    """Some of a graph's variables, in its order; all of them if none is named."""
    return graph.named(graph.mask([names] if isinstance(names, str) else names)) or graph.names


def _renumbered(table: Table, position: Indices) -> Table:
    """Renumber and sort a table's pairs to follow the user's graph."""
    table = replace(table, treatment=position[table.treatment], outcome=position[table.outcome])
    return table.take(np.lexsort((table.outcome, table.treatment)))
