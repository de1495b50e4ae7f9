"""Spending the work budget: easy pairs first, so that hard ones can only cost each other."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from lvida.effects.scenarios import STAGE, Scenario, ScenarioSearch
from lvida.progress import Progress, part

FIRST_TRY = 64
FIRST_WORK = 16
"""The first try of a treatment ends at about this much work for each outcome."""
ASSURED_DIVISOR = 40
"""A pair that seems to need only the budget over this gets that, whatever the rest took."""
POOL_BUDGETS, LEAST_POOL_BUDGETS = 6, 2
"""The hard pairs share this many budgets between them, the least hard first."""
SAMPLED_PER_BUDGET = 80
"""Seeking the extremes of this many pairs takes about as long as one budget."""

Keep = Callable[[int, int, Sequence[Scenario], Progress], None]
"""Takes a treatment, the outcomes that are finished, and all their scenarios."""


class Budgeter:
    """Moves pairs out of `pending`, each treatment's outcomes, as their scenarios are found."""

    def __init__(self, search: ScenarioSearch, pending: list[int], keep: Keep) -> None:
        self._search, self.pending, self._keep = search, pending, keep

    def settle_all(self, budget: int, progress: Progress) -> None:
        treatments = [treatment for treatment, outcomes in enumerate(self.pending) if outcomes]
        for done, treatment in enumerate(treatments):
            report = part(progress, STAGE, done / len(treatments), (done + 1) / len(treatments))
            report(STAGE, 0.0)
            outcomes = self.pending[treatment]
            # The easy pairs of a treatment that is cut short are assured of their turn later.
            later = budget >= FIRST_TRY * ASSURED_DIVISOR
            total = FIRST_WORK * (outcomes.bit_count() + FIRST_WORK) if later else math.inf
            self._settle(treatment, outcomes, min(FIRST_TRY, budget), report, total)
        if budget > FIRST_TRY:
            self._settle_hard(budget, progress)

    def press(self, treatment: int, outcome: int, budget: int, progress: Progress) -> None:
        """Give one pair a budget of its own, unless that is clearly too small."""
        outcome &= self.pending[treatment]
        if self._search.forecast(treatment, outcome, 2 * budget, progress):
            self._settle(treatment, outcome, budget, progress)

    def _settle(
        self,
        treatment: int,
        outcomes: int,
        budget: int,
        progress: Progress,
        total: float = math.inf,
    ) -> float:
        """Keep the outcomes that fit the budget, and return the work that it took."""
        found = self._search.explore(treatment, outcomes, budget, total, progress)
        self.pending[treatment] ^= outcomes ^ found.unfinished
        self._keep(treatment, outcomes ^ found.unfinished, found.scenarios, progress)
        return found.work

    def _settle_hard(self, budget: int, progress: Progress) -> None:
        stage = "Finding scenarios of hard pairs"
        assured = budget // ASSURED_DIVISOR
        jobs: dict[tuple[int, int], int] = {}
        hopeless = 0
        for treatment, outcomes in enumerate(self.pending):
            if outcomes:
                report = part(progress, stage, 0, 0)
                sizes = self._search.forecast(treatment, outcomes, budget, report)
                hopeless += outcomes.bit_count() - len(sizes)
                for outcome, size in sizes.items():
                    # Outcomes of like size often share their forks, so they go together.
                    key = 4 ** (max(int(size), assured).bit_length() // 2), treatment
                    jobs[key] = jobs.get(key, 0) | 1 << outcome
        # The pairs that are out of reach take work too.
        pool = budget * max(LEAST_POOL_BUDGETS, POOL_BUDGETS - hopeless / SAMPLED_PER_BUDGET)
        for done, ((size, treatment), outcomes) in enumerate(sorted(jobs.items())):
            report = part(progress, stage, done / len(jobs), (done + 1) / len(jobs))
            if pool > size:
                pool -= self._settle(treatment, outcomes, budget, report, pool)
                outcomes &= self.pending[treatment] if pool < 0 else 0
            if outcomes and size <= 2 * assured:
                self._settle(treatment, outcomes, assured, report)
