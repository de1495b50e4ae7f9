"""The default search: list a pair's scenarios if they are few, and else go for its extremes."""

from __future__ import annotations

from collections.abc import Sequence

from lvida.effects.budgeting import Budgeter
from lvida.effects.options import Method, Options
from lvida.effects.plan import Plan, PlanBuilder
from lvida.effects.sampling import Sampler
from lvida.effects.scenarios import STAGE, Scenario, ScenarioSearch
from lvida.effects.shared_fit import SharedFit
from lvida.equivalence.mag_class import MagClass
from lvida.errors import LimitError
from lvida.progress import Progress

MAX_PAIRS = 2_000_000
BY_CASE_DIVISOR = 5
"""Listing a pair's adjusted values alone gets the budget divided by this."""


def make_plan(
    mags: MagClass,
    treatments: Sequence[int],
    outcomes: int,
    options: Options,
    fit: SharedFit | None,
    progress: Progress,
) -> Plan:
    """Plan the pairs by their scenarios. Data matter only to the pairs that have too many."""
    filled = fit is not None and options.method is Method.LV_IDA_PLUS
    # Missing values are all alike, so the scenarios that give them need not be told apart.
    search, builder = ScenarioSearch(mags, by_case=not filled), PlanBuilder(mags)
    pairs = 0
    for treatment in treatments:
        progress(STAGE, 0.0)
        builder.unlisted[treatment] = outcomes & search.affected(treatment)
        pairs += builder.unlisted[treatment].bit_count()
        if pairs > MAX_PAIRS:
            raise LimitError(
                f"More than {MAX_PAIRS:,} pairs can have an effect in this graph, which is the "
                "limit for one run. Choose some treatments or outcomes."
            )

    def keep(treatment: int, done: int, scenarios: Sequence[Scenario], report: Progress) -> None:
        builder.restart(treatment, done)
        for number, (affected, tails, share, exact) in enumerate(scenarios, 1):
            builder.visit(tails, treatment, affected, share)
            if not exact:
                builder.estimated[treatment] |= affected
            if not number & 63:
                report(STAGE, 1.0)

    listing = Budgeter(search, builder.unlisted, keep)
    listing.settle_all(options.budget, progress)
    if not any(builder.unlisted):
        return builder.build()
    sampler = Sampler(mags, builder, options, fit, progress)
    cases = Budgeter(ScenarioSearch(mags, by_case=True), builder.unlisted[:], sampler.keep_cases)
    sampler.sample()
    if filled:
        cases.settle_all(options.budget // BY_CASE_DIVISOR, progress)
    sampler.search()
    # Last of all, so that pressing one pair changes no other, and only ever widens its own.
    for cause, effect, budget in options.further:
        if cause in mags.graph and effect in mags.graph:
            treatment, outcome = mags.graph.index(cause), 1 << mags.graph.index(effect)
            listing.press(treatment, outcome, budget, progress)
            if builder.unlisted[treatment] & outcome:
                if filled:
                    cases.press(treatment, outcome, budget // BY_CASE_DIVISOR, progress)
                sampler.press(treatment, outcome, budget)
    return builder.build()
