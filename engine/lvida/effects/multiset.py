"""The distinct values that one pair's effect takes over a class."""

from __future__ import annotations

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

from lvida.effects.adjustment import invisible_starts, obstacles
from lvida.effects.plan import Plan
from lvida.effects.status import Case
from lvida.effects.uncertainty import Intervals
from lvida.equivalence.circles import Circles
from lvida.gaussian.sample import Floats
from lvida.graph.graph import Edge, Graph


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
    """Its place among the plan's entries, if the pair can have an effect."""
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
    plan: Plan,
    estimates: Floats,
    graph: Graph,
    treatment: str,
    outcome: str,
    intervals: Intervals | None = None,
) -> tuple[Value, ...]:
    """A pair's values in ascending order, missing ones last, with names in the order of `graph`."""
    entries = plan.entries(treatment, outcome)
    if not entries:
        anywhere = plan.circles, plan.circles.base_tails, graph.names
        zero = Value(treatment, outcome, Case.ZERO, 0.0, 1.0, None, None, anywhere)
        return (replace(zero, ci_lower=0.0, ci_upper=0.0) if intervals else zero,)
    total = float(plan.share[entries.start : entries.stop].sum())
    values = []
    for entry in entries:
        case = tuple(Case)[plan.case[entry]]
        adjustment = None
        if case is Case.ADJUSTED:
            given = plan.pag.named(plan.adjustments[plan.formula[entry]])
            adjustment = graph.named(graph.mask(given))
        estimate, share = float(estimates[entry]), float(plan.share[entry]) / total
        witness = plan.circles, plan.witness[entry], graph.names
        errors = intervals.of_entry(entry) if intervals else ()
        values.append(
            Value(treatment, outcome, case, estimate, share, adjustment, entry, witness, *errors)
        )
    values.sort(key=lambda value: (value.case, _rank(value)))
    merged = values[:1]
    for value in values[1:]:
        # Different sums of paths can be one number, since the fit obeys the graph's independences.
        last = merged[-1]
        if value.case is last.case is Case.UNIDENTIFIED and math.isclose(
            _rank(value), _rank(last), rel_tol=1e-10
        ):
            merged[-1] = replace(last, share=min(1.0, last.share + value.share))
        else:
            merged.append(value)
    return tuple(sorted(merged, key=_rank))


def _rank(value: Value) -> float:
    return math.inf if math.isnan(value.estimate) else value.estimate
