"""The result of an estimation, which every table, plot and export reads."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lvida.effects.multiset import Value, distinct_values
from lvida.effects.options import Method, Options
from lvida.effects.plan import Plan
from lvida.effects.status import Status
from lvida.effects.table import Table
from lvida.effects.uncertainty import RELEARNED, EdgeFrequency, Intervals, Relearning, Stability
from lvida.equivalence.counting import ClassSize
from lvida.equivalence.mag_class import MagClass
from lvida.errors import InputError
from lvida.gaussian.em import EmFit
from lvida.gaussian.sample import DataSummary, Floats, Indices
from lvida.graph.graph import Graph
from lvida.knowledge import Knowledge
from lvida.phrases import listing

if TYPE_CHECKING:
    import pandas as pd

    from lvida.equivalence.repair import Change


class Effect(NamedTuple):
    """The bounds on the total effect of one treatment on one outcome."""

    treatment: str
    outcome: str
    lower: float
    upper: float
    status: Status
    share_zero: float
    share_adjusted: float
    share_unidentified: float
    exact_shares: bool
    ci_lower: float | None = None
    ci_upper: float | None = None
    ci_failed: int | None = None
    all_values: bool = True


@dataclass(frozen=True, eq=False)
class Result:
    """Bounds for every requested pair, with all that produced them."""

    graph: Graph
    """The graph that was used, after any repair."""
    knowledge: Knowledge
    options: Options
    repairs: tuple[Change, ...]
    data: DataSummary | None
    """None when the graph was examined without data; non-zero bounds are then NaN."""
    class_size: ClassSize
    treatments: tuple[str, ...]
    outcomes: tuple[str, ...]
    table: Table = field(repr=False)
    """The pairs that can have an effect, in the order of `full_table`."""
    plan: Plan = field(repr=False)
    estimates: Floats = field(repr=False)
    """The number for each of the plan's entries."""
    deviations: Floats | None = field(repr=False)
    """Each variable's standard deviation in the data as used, in the graph's order."""
    notes: tuple[str, ...] = ()
    em: tuple[EmFit, ...] = field(default=(), repr=False)
    """Under EM, the fit of each district with latents. Its nodes are numbered as in `plan`."""
    origin: tuple[str, ...] = ()
    """Those of the notes that say how the graph was learned."""
    intervals: Intervals | None = field(default=None, repr=False)
    """The bootstrap behind the table's confidence intervals."""
    relearning: Relearning | None = field(default=None, repr=False)

    @property
    def member(self) -> str:
        """What the class size counts, and what shares are fractions of."""
        return "DAG" if self.options.method is Method.IDA else "MAG"

    @property
    def conditions(self) -> tuple[str, ...]:
        """Short labels that hold for every pair, and must go wherever its numbers go."""
        labels = ["IDA assumes no hidden causes"] * (self.options.method is Method.IDA)
        if self.options.blanket:
            labels.append(f"Treatments keep to the Markov blanket of {listing(self.outcomes, 3)}")
        return tuple(labels)

    def __len__(self) -> int:
        """The number of requested pairs."""
        both = set(self.treatments).intersection(self.outcomes)
        return len(self.treatments) * len(self.outcomes) - len(both)

    def _indices(self, names: tuple[str, ...]) -> Indices:
        return np.array([self.graph.index(name) for name in names], dtype=np.intp)

    def full_table(self) -> Table:
        """Every requested pair, by treatment and then by outcome."""
        treatments, outcomes = self._indices(self.treatments), self._indices(self.outcomes)
        across, down = np.nonzero(treatments[:, None] != outcomes)
        keys = across * len(outcomes) + down
        rows = np.searchsorted(keys, self._keys)
        return self.table.spread(treatments[across], outcomes[down], rows)

    @cached_property
    def _keys(self) -> Indices:
        """Each row's cell in the grid of treatments by outcomes. They ascend."""
        ranks = np.zeros((2, len(self.graph)), dtype=np.intp)
        for rank, names in zip(ranks, (self.treatments, self.outcomes), strict=True):
            rank[self._indices(names)] = np.arange(len(names))
        across, down = ranks[0, self.table.treatment], ranks[1, self.table.outcome]
        keys: Indices = across * len(self.outcomes) + down
        return keys

    def _row(self, treatment: str, outcome: str) -> int | None:
        self.graph.mask((treatment, outcome))
        if treatment == outcome or treatment not in self.treatments or outcome not in self.outcomes:
            raise InputError(f"The effect of {treatment!r} on {outcome!r} was not estimated.")
        key = self.treatments.index(treatment) * len(self.outcomes) + self.outcomes.index(outcome)
        row = int(np.searchsorted(self._keys, key))
        return row if row < len(self._keys) and self._keys[row] == key else None

    def _one(self, treatment: str, outcome: str) -> Table:
        if (row := self._row(treatment, outcome)) is not None:
            return self.table.take(slice(row, row + 1))
        x, y = self._indices((treatment,)), self._indices((outcome,))
        return self.table.take(slice(0)).spread(x, y, x[:0])

    def effect(self, treatment: str, outcome: str) -> Effect:
        """The bounds, status and shares of one pair."""
        one = self._one(treatment, outcome)
        cells = {name: column.item() for name, column in one.columns()}
        cells.update(treatment=treatment, outcome=outcome, status=tuple(Status)[cells["status"]])
        return Effect(**cells)

    def values(self, treatment: str, outcome: str) -> tuple[Value, ...]:
        """The pair's multiset: each distinct value, ascending, with a MAG that gives it.

        Unless the pair's `all_values` is set, these are only the values of the MAGs examined.
        """
        self._row(treatment, outcome)
        pair = treatment, outcome
        return distinct_values(self.plan, self.estimates, self.graph, *pair, self.intervals)

    def _relearned(self) -> Relearning:
        if self.relearning is None:
            raise InputError("The graph was not relearned. Estimate with relearn=200, for example.")
        return self.relearning

    def stability(self, treatment: str, outcome: str) -> Stability:
        """How one pair's effect fares when the graph is learned again from each resample."""
        columns = self._relearned().columns(self.graph.names, self._one(treatment, outcome))
        return Stability(*(column.item() for column in columns))

    def edge_frequencies(self) -> tuple[EdgeFrequency, ...]:
        """How often the relearned graphs have each edge and mark.

        Marks that the knowledge implies count as drawn, in those graphs and in this one.
        """
        graph = MagClass(self.graph, self.knowledge).implied if self.knowledge else self.graph
        return self._relearned().edges(graph)

    def relearned_columns(self, table: Table) -> dict[str, Floats]:
        """Each field of `Stability` for some rows, as exports name it; none without relearning."""
        if self.relearning is None:
            return {}
        return dict(zip(RELEARNED, self.relearning.columns(self.graph.names, table), strict=True))

    def to_frame(self) -> pd.DataFrame:
        """Every requested pair as a pandas DataFrame."""
        import pandas as pd

        table = self.full_table()
        columns = dict(table.columns())
        columns.update(self.relearned_columns(table))
        names = np.array(self.graph.names, dtype=object)
        statuses = np.array([status.value for status in Status], dtype=object)
        columns["treatment"], columns["outcome"] = (
            names[columns["treatment"]],
            names[columns["outcome"]],
        )
        columns["status"] = statuses[columns["status"]]
        return pd.DataFrame(columns)
