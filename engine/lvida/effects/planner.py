"""Spending the work budget: easy pairs first, so that hard ones can only cost each other."""

from __future__ import annotations

import math
from collections.abc import Sequence

from lvida.effects.options import Options
from lvida.effects.plan import Plan, PlanBuilder
from lvida.effects.sampling import Sampler
from lvida.effects.scenarios import STAGE, ScenarioSearch
from lvida.effects.shared_fit import SharedFit
from lvida.equivalence.mag_class import MagClass
from lvida.errors import LimitError
from lvida.progress import Progress, part

MAX_PAIRS = 2_000_000
FIRST_TRY = 64
ASSURED_PART = 40
"""A pair that seems to need only this part of the budget gets it, whatever the rest took."""
POOL_BUDGETS, LEAST_POOL_BUDGETS = 10, 2
"""The hard pairs share this many budgets between them, the least hard first."""
SAMPLED_PER_BUDGET = 70
"""Sampling this many pairs takes about as long as one budget."""


def make_plan(
    mags: MagClass,
    treatments: Sequence[int],
    outcomes: int,
    options: Options,
    fit: SharedFit | None,
    progress: Progress,
) -> Plan:
    """Plan the pairs by their scenarios. Data matter only to the pairs that have too many."""
    planner = _Planner(mags)
    builder = planner.builder
    pairs = 0
    for treatment in treatments:
        progress(STAGE, 0.0)
        builder.unlisted[treatment] = outcomes & planner.search.affected(treatment)
        pairs += builder.unlisted[treatment].bit_count()
        if pairs > MAX_PAIRS:
            raise LimitError(
                f"More than {MAX_PAIRS:,} pairs can have an effect in this graph, which is the "
                "limit for one run. Choose some treatments or outcomes."
            )
    for done, treatment in enumerate(treatments):
        if affected := builder.unlisted[treatment]:
            report = part(progress, STAGE, done / len(treatments), (done + 1) / len(treatments))
            report(STAGE, 0.0)
            planner.settle(treatment, affected, min(FIRST_TRY, options.budget), report)
    if any(builder.unlisted):
        if options.budget > FIRST_TRY:
            planner.settle_hard(options.budget, progress)
        sampler = Sampler(mags, builder, outcomes, options, fit, progress)
        sampler.sample()
        # Last of all, so that pressing one pair changes no other, and only ever widens its own.
        for cause, effect, budget in options.further:
            if cause in mags.graph and effect in mags.graph:
                treatment, outcome = mags.graph.index(cause), 1 << mags.graph.index(effect)
                if builder.unlisted[treatment] & outcome:
                    if planner.search.forecast(treatment, outcome, 2 * budget, progress):
                        planner.settle(treatment, outcome, budget, progress)
                    sampler.press(treatment, outcome, budget)
    return builder.build()


class _Planner:
    """Moves pairs out of `builder.unlisted` as their scenarios are found."""

    def __init__(self, mags: MagClass) -> None:
        self.builder, self.search = PlanBuilder(mags), ScenarioSearch(mags)
        self._walker = mags.walker()

    def settle(
        self,
        treatment: int,
        outcomes: int,
        budget: int,
        progress: Progress,
        total: float = math.inf,
    ) -> float:
        """Record the outcomes that fit the budget, and return the work that it took."""
        builder, walker = self.builder, self._walker
        scenarios, unfinished, work = self.search.explore(
            treatment, outcomes, budget, total, progress
        )
        builder.restart(treatment, outcomes ^ unfinished)
        for number, (affected, tails, share, exact) in enumerate(scenarios, 1):
            walker.jump(tails)
            builder.record(walker.mag, tails, treatment, affected, share)
            if not exact:
                builder.estimated[treatment] |= affected
            if not number & 63:
                progress(STAGE, 1.0)
        return work

    def settle_hard(self, budget: int, progress: Progress) -> None:
        stage = "Finding scenarios of hard pairs"
        assured = budget // ASSURED_PART
        jobs: dict[tuple[int, int], int] = {}
        hopeless = 0
        for treatment, outcomes in enumerate(self.builder.unlisted):
            if outcomes:
                sizes = self.search.forecast(
                    treatment, outcomes, budget, part(progress, stage, 0, 0)
                )
                hopeless += outcomes.bit_count() - len(sizes)
                for outcome, size in sizes.items():
                    # Outcomes of like size often share their forks, so they go together.
                    key = 4 ** (max(int(size), assured).bit_length() // 2), treatment
                    jobs[key] = jobs.get(key, 0) | 1 << outcome
        # Sampling the pairs that are out of reach takes work too.
        pool = budget * max(LEAST_POOL_BUDGETS, POOL_BUDGETS - hopeless / SAMPLED_PER_BUDGET)
        for done, ((size, treatment), outcomes) in enumerate(sorted(jobs.items())):
            report = part(progress, stage, done / len(jobs), (done + 1) / len(jobs))
            if pool > size:
                pool -= self.settle(treatment, outcomes, budget, report, pool)
                outcomes &= self.builder.unlisted[treatment] if pool < 0 else 0
            if outcomes and size <= 2 * assured:
                self.settle(treatment, outcomes, assured, report)
