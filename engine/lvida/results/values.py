"""The distinct values that one pair's effect takes over a class."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from lvida.arrays import Floats
from lvida.equivalence.circles import Circles
from lvida.graph.graph import Edge, Graph
from lvida.identification.adjustment import invisible_starts, obstacles
from lvida.identification.estimands import Estimands
from lvida.identification.formulas import UNIDENTIFIED, Case
from lvida.results.uncertainty import Intervals


@dataclass(frozen=True)
class Value:
    """One value of an effect, and the MAGs that give it."""

    treatment: str
    outcome: str
    case: Case
    estimate: float
    """NaN without data, or where the method leaves an unidentified effect missing."""
    share: float
    """The fraction of the class's MAGs. It is not a probability."""
    adjustment: tuple[str, ...] | None
    """What to regress the outcome on, besides the treatment, to reproduce an adjusted value."""
    entry: int | None = field(repr=False, compare=False)
    """Its place among the estimands' entries, if the pair can have an effect."""
    _witness: tuple[Circles, int, tuple[str, ...]] = field(repr=False, compare=False)
    standard_error: float | None = None
    """That of least squares, for an adjusted value after a bootstrap."""
    ci_lower: float | None = None
    ci_upper: float | None = None
    """After a bootstrap, the interval that would hold if `mag` were the true MAG."""

    @cached_property
    def _member(self) -> Graph:
        circles, tails, _ = self._witness
        return circles.mag(tails)

    @cached_property
    def mag(self) -> Graph:
        """One MAG that gives this value."""
        return self._member.subgraph(self._witness[2])

    @property
    def invisible(self) -> tuple[Edge, ...]:
        """The invisible edges out of the treatment that keep `mag` from identifying the effect."""
        if self.case is not Case.UNIDENTIFIED:
            return ()
        return invisible_starts(self._member, self.treatment, self.outcome)

    @property
    def reason(self) -> str:
        """Why the value is zero, or why `mag` has no adjustment set; empty if it has one."""
        if self.case is Case.ZERO:
            return f"No directed path leads from {self.treatment} to {self.outcome}."
        if self.case is Case.ADJUSTED:
            return ""
        return " ".join(obstacles(self._member, self.treatment, self.outcome))


def distinct_values(
    estimands: Estimands,
    estimates: Floats,
    graph: Graph,
    treatment: str,
    outcome: str,
    intervals: Intervals | None = None,
) -> tuple[Value, ...]:
    """A pair's values in ascending order, missing ones last, with names in the order of `graph`."""
    entries = estimands.entries(treatment, outcome)
    if not entries:
        anywhere = estimands.circles, estimands.circles.base_tails, graph.names
        zero = Value(treatment, outcome, Case.ZERO, 0.0, 1.0, None, None, anywhere)
        return (replace(zero, ci_lower=0.0, ci_upper=0.0) if intervals else zero,)
    run = slice(entries.start, entries.stop)
    ranks = np.nan_to_num(estimates[run], nan=np.inf)
    order = np.lexsort((ranks, estimands.case[run]))
    ranks, unidentified = ranks[order], estimands.case[run][order] == UNIDENTIFIED
    # Different sums of paths can be one number, since the fit obeys the graph's independences.
    repeats = unidentified[:-1] & np.isclose(ranks[1:], ranks[:-1], rtol=1e-10, atol=0)
    firsts = np.flatnonzero(np.concatenate([[True], ~repeats]))
    shares = np.add.reduceat(estimands.share[run][order], firsts)
    ascending = np.argsort(ranks[firsts], kind="stable")
    kept, shares = order[firsts][ascending] + entries.start, shares[ascending] / shares.sum()
    cases, values = tuple(Case), []
    for entry, code, estimate, share in zip(
        *(column.tolist() for column in (kept, estimands.case[kept], estimates[kept], shares)),
        strict=True,
    ):
        if given := estimands.adjustment(entry):
            given = graph.named(graph.mask(given))
        witness = estimands.circles, estimands.witness[entry], graph.names
        errors = intervals.of_entry(entry) if intervals else ()
        values.append(
            Value(treatment, outcome, cases[code], estimate, share, given, entry, witness, *errors)
        )
    return tuple(values)
