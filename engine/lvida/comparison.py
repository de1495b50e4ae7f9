"""IDA, LV-IDA and LV-IDA+ side by side, on the same pairs and the same data."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from lvida.api import estimate
from lvida.data.dataset import Data, Dataset, Truth
from lvida.data.names import match_columns
from lvida.data.preparation import Preparation
from lvida.data.prepare import prepare
from lvida.discovery.learn import learn
from lvida.effects.options import Method, Options
from lvida.effects.result import Result
from lvida.effects.table import Table
from lvida.errors import InputError
from lvida.gaussian.sample import Floats, Sample
from lvida.graph.graph import Graph
from lvida.knowledge import Knowledge
from lvida.methods.dag_class import HiddenCauseError
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False)
class Comparison:
    """The pairs that have an effect by some method, or in truth."""

    results: Mapping[Method, Result]
    """IDA is absent if it could not be run, and `notes` says why."""
    tables: Mapping[Method, Table]
    """The same pairs in the same order for each method."""
    truth: Floats | None
    """Each pair's true effect, for simulated data. NaN where a transform has changed its scale."""
    notes: tuple[str, ...]

    @property
    def main(self) -> Result:
        return self.results[Method.LV_IDA_PLUS]

    def __len__(self) -> int:
        return len(self.tables[Method.LV_IDA_PLUS])


def compare(
    graph: Graph,
    data: Data | Sample | pd.DataFrame,
    *,
    treatments: str | Iterable[str] = (),
    outcomes: str | Iterable[str] = (),
    knowledge: Knowledge | None = None,
    preparation: Preparation | None = None,
    options: Options | None = None,
    known: Result | None = None,
    progress: Progress = silent,
) -> Comparison:
    """Run all three methods. If no DAG fits the graph, IDA gets the CPDAG that PC learns.

    `known` is what `estimate` gave for the same question, so that its method is not run again.
    """
    options = (options or Options()).without_resampling
    sample = prepare(data, graph.names, preparation, progress)
    run = partial(estimate, data=sample, knowledge=knowledge, progress=progress)
    run = partial(run, treatments=treatments, outcomes=outcomes)

    def by(method: Method) -> Result:
        if known is not None and known.options.method is method:
            return known
        return run(graph, options=options.using(method))

    main = by(Method.LV_IDA_PLUS)
    run = partial(run, treatments=main.treatments, outcomes=main.outcomes)
    results, ida = {}, options.using(Method.IDA)
    try:
        try:
            results[Method.IDA] = by(Method.IDA)
            note = "IDA assumes no hidden causes, and ranges over the DAGs among the graph's MAGs."
        except HiddenCauseError:
            cpdag = learn(sample, algorithm="pc", knowledge=knowledge, progress=progress).graph
            cpdag = cpdag.subgraph(graph.names)
            results[Method.IDA] = run(cpdag, options=replace(ida, blanket=False))
            note = (
                "IDA assumes no hidden causes. No DAG fits the graph, so it uses the CPDAG that PC "
                "learns from the data."
            )
    except InputError as error:
        note = f"IDA could not be run. {error}"
    results[Method.LV_IDA] = by(Method.LV_IDA)
    results[Method.LV_IDA_PLUS] = main
    notes = note, *dict.fromkeys((*main.notes, *results[Method.LV_IDA].notes))
    truth = None
    if isinstance(data, Dataset) and data.truth is not None:
        columns = match_columns(graph.names, data.names, preparation)
        truth = _true_effects(main, data.truth, columns)
    return _aligned(results, truth, notes)


def _true_effects(result: Result, truth: Truth, columns: Mapping[str, str]) -> dict[int, float]:
    """The effects that are not zero, each under its cell in the grid of all pairs."""
    graph, changed = result.graph, result.data.transforms if result.data else {}
    outcomes = {columns[name]: name for name in result.outcomes}
    return {
        graph.index(x) * len(graph) + graph.index(y): np.nan if {x, y} & changed.keys() else effect
        for x in result.treatments
        for column, effect in truth.get(columns[x], {}).items()
        if (y := outcomes.get(column)) is not None
    }


def _aligned(
    results: dict[Method, Result], truth: dict[int, float] | None, notes: tuple[str, ...]
) -> Comparison:
    size = len(results[Method.LV_IDA_PLUS].graph)
    own = {method: r.table.treatment * size + r.table.outcome for method, r in results.items()}
    cells = np.unique(np.concatenate([*own.values(), np.array([*(truth or ())], dtype=np.intp)]))
    treatment, outcome = np.divmod(cells, size)
    tables = {
        method: result.table.spread(treatment, outcome, np.searchsorted(cells, own[method]))
        for method, result in results.items()
    }
    known = None if truth is None else np.array([truth.get(cell, 0.0) for cell in cells.tolist()])
    return Comparison(results, tables, known, notes)
