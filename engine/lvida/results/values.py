"""The distinct values that one pair's effect takes over a class."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.data.sample import Sample
from lvida.estimation.estimator import Estimates
from lvida.estimation.risks import Standardisation
from lvida.graph.bits import closure
from lvida.graph.graph import Edge, Graph
from lvida.identification.adjustment import about_invisible, invisible_starts, obstacles
from lvida.identification.back_doors import BackDoors, Obstacle, shared_obstacle
from lvida.identification.estimands import Estimands
from lvida.identification.formulas import ADJUSTED, UNIDENTIFIED, Adjustments, Case, Instruments
from lvida.identification.question import Question
from lvida.options import Quantity
from lvida.phrases import listing
from lvida.results.strategy import Strategy, strategy_of, what_is_open
from lvida.results.terms import Regression, regression_of, two_stages_of
from lvida.results.uncertainty import Intervals


class Risks(NamedTuple):
    """The standardised risks whose difference is a value, and their marginal ratios.

    The ratios are NaN if a risk leaves 0 to 1. Their intervals are NaN without a bootstrap.
    """

    risk_reference: float
    risk_treated: float
    risk_ratio: float
    odds_ratio: float
    risk_ratio_lower: float = math.nan
    risk_ratio_upper: float = math.nan
    odds_ratio_lower: float = math.nan
    odds_ratio_upper: float = math.nan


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
    _source: tuple[Estimands, Question] = field(repr=False, compare=False)
    standard_error: float | None = None
    """That of least squares, for an adjusted value after a bootstrap."""
    ci_lower: float | None = None
    ci_upper: float | None = None
    """After a bootstrap, the interval that would hold if `mag` were the true MAG."""
    instrument_f: float | None = None
    """The first stage's F, if the value comes from instruments."""
    weak: bool = False
    """Whether it rests on instruments too weak for the estimate to be trusted."""
    ar_lower: float | None = None
    ar_upper: float | None = None
    """The interval that allows for weak instruments. NaN if they contradict each other."""
    risks: Risks | None = field(default=None, compare=False)
    """For an adjusted effect on a binary outcome, or on a level of a nominal one."""
    _regression: Callable[[], Regression] | None = field(default=None, repr=False, compare=False)

    @cached_property
    def regression(self) -> Regression | None:
        """The terms of an adjusted value, as R writes them, if the data have rows."""
        return self._regression() if self._regression else None

    @cached_property
    def _member(self) -> Graph:
        estimands = self._source[0]
        circles = estimands.circles
        return circles.mag(
            circles.base_tails if self.entry is None else estimands.witness[self.entry]
        )

    @cached_property
    def mag(self) -> Graph:
        """One MAG that gives this value, or the causal diagram."""
        return self._member.subgraph(self._source[1].graph.names)

    @cached_property
    def strategy(self) -> Strategy | None:
        """The variables and the formula that identify the value, if any do."""
        if self.entry is None or self.case.standing != ADJUSTED:
            return None
        return strategy_of(*self._source, self.entry)

    @cached_property
    def obstacle(self) -> Obstacle | None:
        """In a causal diagram, the open paths, and what it would be enough to measure."""
        question = self._source[1]
        if self.case is not Case.UNIDENTIFIED or not question.graph.is_diagram:
            return None
        parts = [BackDoors(question.graph, x, self.outcome, held) for x, held in self._parts]
        return shared_obstacle([doors for doors in parts if doors.causal_edges])

    @property
    def _parts(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        """The cause and the held variables of each effect that this one is made of."""
        estimands, question = self._source
        for _, cause, held in question.held.parts(estimands.pag.index(self.treatment)):
            yield estimands.names[cause], estimands.pag.named(held)

    @property
    def invisible(self) -> tuple[Edge, ...]:
        """The invisible edges that keep `mag` from identifying the effect."""
        if self.case is not Case.UNIDENTIFIED or self._member.is_diagram:
            return ()
        causes = self.treatment, *self._source[1].holding
        below = closure(self._member.tails, self._member.mask(x for x, _ in self._parts))
        starts = (x for x in causes if below >> self._member.index(x) & 1)
        return tuple(
            edge for x in starts for edge in invisible_starts(self._member, x, self.outcome)
        )

    @property
    def reason(self) -> str:
        """Why the value is zero, or why nothing identifies it; empty if something does."""
        x, y, question = self.treatment, self.outcome, self._source[1]
        held = listing(question.holding, 4)
        if self.case is Case.ZERO:
            route = {
                Quantity.DIRECT: f"{x} to {y}" + f" without passing {held}" * bool(held),
                Quantity.MEDIATED: f"{x} to {y} through {held}",
                Quantity.JOINT: f"{x} or from {held} to {y}",
            }
            return f"No directed path leads from {route[question.effect]}."
        if self.case is not Case.UNIDENTIFIED:
            return ""
        if question.graph.is_diagram:
            return what_is_open(self.obstacle)
        if not held:
            return " ".join(obstacles(self._member, x, y))
        if edges := self.invisible:
            return about_invisible(edges)
        return f"No one set blocks every other path from {x} and from {held} to {y}."


def distinct_values(
    estimands: Estimands,
    estimates: Estimates,
    question: Question,
    treatment: str,
    outcome: str,
    intervals: Intervals | None = None,
    sample: Sample | None = None,
    risks: Standardisation | None = None,
) -> tuple[Value, ...]:
    """A pair's values in ascending order, missing ones last. A diagram's reported one is first."""
    entries, source, graph = (
        estimands.entries(treatment, outcome),
        (estimands, question),
        question.graph,
    )
    labels = treatment, outcome
    treatment, outcome = map(question.variable, labels)
    if not entries:
        zero = Value(treatment, outcome, Case.ZERO, 0.0, 1.0, None, None, source)
        return (replace(zero, ci_lower=0.0, ci_upper=0.0) if intervals else zero,)
    kept, shares = np.array(entries), estimands.share[entries.start : entries.stop]
    if not graph.is_diagram:
        kept, shares = _distinct(kept, estimates.values[kept], estimands.case[kept], shares)
    values, strength = [], estimates.strength
    for entry, share in zip(kept.tolist(), shares.tolist(), strict=True):
        formulas, given, terms = estimands.formulas[estimands.kind[entry]], None, None
        if isinstance(formulas, Adjustments):
            x, _, nodes = row = formulas.rows[estimands.formula[entry]]
            # A joint effect may be a held variable's coefficient, and not the treatment's.
            if estimands.names[x] == treatment:
                given = graph.named(graph.mask(estimands.pag.named(nodes)))
                if sample and sample.summary.variables:
                    terms = partial(regression_of, row, labels, sample.summary, sample.design)
        elif isinstance(formulas, Instruments) and sample and sample.summary.variables:
            stages = formulas.rows[estimands.formula[entry]]
            if estimands.names[stages[0]] == treatment:
                straight = estimates.straight is not None and bool(estimates.straight[entry])
                terms = partial(
                    two_stages_of, stages, labels[1], straight, sample.summary, sample.design
                )
        case, estimate = formulas.case, float(estimates.values[entry])
        errors = intervals.of_entry(entry) if intervals else ()
        value = Value(treatment, outcome, case, estimate, share, given, entry, source, *errors)
        if terms:
            own_risks = _risks(entry, risks, intervals) if risks else None
            value = replace(value, risks=own_risks, _regression=terms)
        if strength:
            f, low, high = (float(column[entry]) for column in strength[:3])
            value = replace(value, weak=bool(strength.weak[entry]))
            if value.weak or not math.isnan(f):
                own = None if math.isnan(f) else f
                value = replace(value, instrument_f=own, ar_lower=low, ar_upper=high)
        values.append(value)
    return tuple(values)


def _risks(entry: int, risks: Standardisation, intervals: Intervals | None) -> Risks | None:
    row = int(risks.entries.searchsorted(entry))
    if entry not in risks.entries[row : row + 1]:
        return None
    ends = intervals.ratios[row] if intervals and intervals.ratios is not None else ()
    return Risks(*map(float, (*risks.own[row], *np.exp(risks.own_ratios[row]), *ends)))


def _distinct(
    entries: Indices, values: Floats, cases: Indices, shares: Floats
) -> tuple[Indices, Floats]:
    """One entry for each value, ascending, with the share of all that give it."""
    ranks = np.nan_to_num(values, nan=np.inf)
    order = np.lexsort((ranks, cases))
    ranks, unidentified = ranks[order], cases[order] == UNIDENTIFIED
    # Different sums of paths can be one number, since the fit obeys the graph's independences.
    repeats = unidentified[:-1] & np.isclose(ranks[1:], ranks[:-1], rtol=1e-10, atol=0)
    firsts = np.flatnonzero(np.concatenate([[True], ~repeats]))
    shares = np.add.reduceat(shares[order], firsts)
    ascending = np.argsort(ranks[firsts], kind="stable")
    return entries[order][firsts][ascending], shares[ascending] / shares.sum()
