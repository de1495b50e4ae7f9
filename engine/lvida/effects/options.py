"""The settings of an estimation."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from lvida.errors import InputError

DEFAULT_BUDGET = 20_000


class Method(StrEnum):
    """What stands for an effect that no adjustment set identifies."""

    LV_IDA_PLUS = "lv-ida+"  # the effect in the MAG's canonical DAG
    LV_IDA = "lv-ida"  # a missing value


@dataclass(frozen=True)
class Options:
    """How to estimate. The same options and inputs always give the same result."""

    method: Method = Method.LV_IDA_PLUS
    budget: int = DEFAULT_BUDGET
    """The most branchings that one pair may take before its bounds are sampled instead."""
    seed: int = 0

    def __post_init__(self) -> None:
        if self.method not in tuple(Method):
            raise InputError(f"The method must be one of: {', '.join(Method)}.")
        object.__setattr__(self, "method", Method(self.method))
        if self.budget < 1:
            raise InputError("The budget must be at least 1.")
        if self.seed < 0:
            raise InputError("The seed cannot be negative.")

    @property
    def effort(self) -> float:
        """How much more work than usual the budget allows. A small budget does not lower it."""
        return max(1.0, self.budget / DEFAULT_BUDGET)
