"""Spending the work budget: easy pairs first, so that hard ones can only cost each other."""

from __future__ import annotations

import random
from collections.abc import Sequence

from lvida.effects.options import Options
from lvida.effects.plan import Plan, PlanBuilder
from lvida.effects.sampling import Sampler
from lvida.effects.scenarios import STAGE, ScenarioSearch
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.progress import Progress, part

FIRST_TRY = 64
ASSURED_PART = 40
"""A pair that needs no more than this part of the budget is exact whatever the others need."""
POOL_BUDGETS = 6
"""The pairs that need more share this many budgets between them."""


def make_plan(
    mags: MagClass,
    treatments: Sequence[int],
    outcomes: int,
    options: Options,
    covariance: Floats | None,
    progress: Progress,
) -> Plan:
    """Plan the pairs by their scenarios. The covariance only guides the search for sampled ones."""
    planner = _Planner(mags)
    builder = planner.builder
    for done, treatment in enumerate(treatments):
        report = part(progress, STAGE, done / len(treatments), (done + 1) / len(treatments))
        report(STAGE, 0.0)
        if affected := outcomes & planner.search.affected(treatment):
            builder.sampled[treatment] = affected
            planner.settle(treatment, affected, min(FIRST_TRY, options.budget), report)
    if any(builder.sampled):
        if options.budget > FIRST_TRY:
            planner.settle_hard(options.budget, progress)
        sampler = Sampler(mags, builder, options, covariance, progress)
        sampler.sample()
        # Last of all, so that pressing one pair changes no other, and only ever widens its own.
        for cause, effect, budget in options.further:
            if cause in mags.graph and effect in mags.graph:
                treatment, outcome = mags.graph.index(cause), 1 << mags.graph.index(effect)
                if builder.sampled[treatment] & outcome:
                    if planner.within_reach(treatment, outcome, budget):
                        planner.settle(treatment, outcome, budget, progress)
                    sampler.press(treatment, builder.sampled[treatment] & outcome, budget)
    return builder.build()


class _Planner:
    """Moves pairs out of `builder.sampled` as their scenarios are found."""

    def __init__(self, mags: MagClass) -> None:
        self.builder, self.search = PlanBuilder(mags), ScenarioSearch(mags)
        self._walker = mags.walker()

    def settle(self, treatment: int, outcomes: int, budget: int, progress: Progress) -> int:
        """Record the outcomes that fit the budget, and return the work that it took."""
        builder, walker = self.builder, self._walker
        scenarios, unfinished, forks = self.search.explore(treatment, outcomes, budget, progress)
        builder.restart(treatment, outcomes ^ unfinished)
        for number, (affected, tails, share, exact) in enumerate(scenarios, 1):
            walker.jump(tails)
            builder.record(walker.mag, tails, treatment, affected, share)
            if not exact:
                builder.estimated[treatment] |= affected
            if not number & 63:
                progress(STAGE, 1.0)
        return forks

    def within_reach(self, treatment: int, outcomes: int, budget: int) -> dict[int, int]:
        """The forecast work of each outcome that has a chance of fitting the budget."""
        sizes = self.search.forecast(treatment, outcomes, budget, random.Random(treatment))
        return {outcome: size for outcome, size in sizes.items() if size <= 2 * budget}

    def settle_hard(self, budget: int, progress: Progress) -> None:
        stage = "Finding scenarios of hard pairs"
        assured = budget // ASSURED_PART
        jobs: dict[tuple[int, int], int] = {}
        for treatment, outcomes in enumerate(self.builder.sampled):
            if outcomes:
                progress(stage, 0.0)
                for outcome, size in self.within_reach(treatment, outcomes, budget).items():
                    # Outcomes of like size often share their forks, so they go together.
                    key = 4 ** (max(size, assured).bit_length() // 2), treatment
                    jobs[key] = jobs.get(key, 0) | 1 << outcome
        pool = POOL_BUDGETS * budget
        for done, ((size, treatment), outcomes) in enumerate(sorted(jobs.items())):
            report = part(progress, stage, done / len(jobs), (done + 1) / len(jobs))
            allowed = max(assured, min(budget, pool))
            if size <= 4 * allowed:
                forks = self.settle(treatment, outcomes, allowed, report)
                pool -= max(0, forks - assured)
