"""The settings of an estimation."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum

from lvida.errors import InputError

DEFAULT_BUDGET = 20_000
MAX_BUDGET = 20_000_000
MAX_RESTARTS = 100


class Method(StrEnum):
    """What stands for an effect that no adjustment set identifies."""

    LV_IDA_PLUS = "lv-ida+"  # the effect in the MAG's canonical DAG
    LV_IDA = "lv-ida"  # a missing value
    IDA = "ida"  # there is none, because hidden causes are assumed away

    @property
    def label(self) -> str:
        return self.value.upper()


class Search(StrEnum):
    """How the class is covered."""

    LOCAL = "local"  # by the choices that matter to each treatment
    ENUMERATE = "enumerate"  # by listing every member, as the global algorithms do


class Fit(StrEnum):
    """How LV-IDA+ fits the canonical DAGs."""

    ML = "ml"  # one maximum-likelihood fit, which the whole class shares
    EM = "em"  # EM on each


@dataclass(frozen=True)
class Options:
    """How to estimate. The same options and inputs always give the same result."""

    method: Method = Method.LV_IDA_PLUS
    budget: int = DEFAULT_BUDGET
    """The most branchings that one pair may take before its bounds are sampled instead."""
    seed: int = 0
    search: Search = Search.LOCAL
    fit: Fit = Fit.ML
    restarts: int = 3
    """EM's random starts, of which the best is kept."""
    iterations: int = 500
    """The most that one run of EM may take."""
    blanket: bool = False
    """Take as treatments only the variables in the Markov blanket of a chosen outcome."""
    further: tuple[tuple[str, str, int], ...] = ()
    """Treatment, outcome and a larger budget, for pairs to press on with if they are sampled."""

    def __post_init__(self) -> None:
        for name, kind in ("method", Method), ("search", Search), ("fit", Fit):
            if getattr(self, name) not in tuple(kind):
                raise InputError(f"The {name} must be one of: {', '.join(kind)}.")
            object.__setattr__(self, name, kind(getattr(self, name)))
        if self.fit is Fit.EM and self.method is not Method.LV_IDA_PLUS:
            raise InputError(f"{self.method.label} fits no model. EM is only for LV-IDA+.")
        if not 1 <= self.restarts <= MAX_RESTARTS or self.iterations < 1:
            raise InputError(f"EM needs 1 to {MAX_RESTARTS} restarts, and at least 1 iteration.")
        budgets = self.budget, *(budget for _, _, budget in self.further)
        if not all(1 <= budget <= MAX_BUDGET for budget in budgets):
            raise InputError(f"The budget must be from 1 to {MAX_BUDGET:,}.")
        if self.seed < 0:
            raise InputError("The seed cannot be negative.")

    def using(self, method: Method) -> Options:
        """These options for another method. Only LV-IDA+ has a choice of fit."""
        return replace(
            self, method=method, fit=self.fit if method == Method.LV_IDA_PLUS else Fit.ML
        )

    @property
    def effort(self) -> float:
        """How much more work than usual the budget allows. A small budget does not lower it."""
        return max(1.0, self.budget / DEFAULT_BUDGET)

    def pressing(self, treatment: str, outcome: str) -> Options:
        """These options with ten times the budget that one pair has had so far."""
        budgets = {(cause, effect): budget for cause, effect, budget in self.further}
        so_far = budgets.get((treatment, outcome), max(self.budget, DEFAULT_BUDGET))
        budgets[treatment, outcome] = min(10 * so_far, MAX_BUDGET)
        return replace(self, further=tuple((*pair, budget) for pair, budget in budgets.items()))
