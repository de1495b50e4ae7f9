"""The settings of a search."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import StrEnum
from numbers import Integral

from lvida.errors import InputError
from lvida.estimation.gaussian.independence import DEFAULT_ALPHA, check_alpha, critical_value

_USUAL_DEGREE = 2.5


class Algorithm(StrEnum):
    """A search for a graph."""

    LV_BOSS = "lv-boss"
    FCI = "fci"
    RFCI = "rfci"
    GFCI = "gfci"
    BFCI = "bfci"
    PC = "pc"

    @property
    def label(self) -> str:
        return self.value.upper()

    @property
    def summary(self) -> str:
        return _SUMMARIES[self]

    @property
    def default_penalty(self) -> float | None:
        """None for a search that uses no score."""
        return {Algorithm.LV_BOSS: 1.0, Algorithm.GFCI: 2.0, Algorithm.BFCI: 2.0}.get(self)


_SUMMARIES = {
    Algorithm.LV_BOSS: "A search by BIC among graphs with hidden causes; the most accurate.",
    Algorithm.FCI: "Tests of independence alone, with Possible-D-SEP and Zhang's rules.",
    Algorithm.RFCI: "FCI with a few local tests in place of Possible-D-SEP.",
    Algorithm.GFCI: "Greedy equivalence search by BIC, corrected by tests for hidden causes.",
    Algorithm.BFCI: "GFCI with BOSS in place of greedy equivalence search.",
    Algorithm.PC: "Tests of independence, assuming that no common cause is hidden; for IDA.",
}


@dataclass(frozen=True)
class LearnSettings:
    """How to search. The same settings and data always give the same graph."""

    algorithm: Algorithm = Algorithm.LV_BOSS
    alpha: float | None = None
    """The level of each test. Given to LV-BOSS, it sets the price of an edge in place of BIC."""
    depth: int | None = None
    """The most variables in a conditioning set. Without it, only the work is limited."""
    penalty: float | None = None
    """The multiple of log n that an edge costs in BIC."""
    effort: float = 1.0
    """Scales the starts and the work of LV-BOSS."""
    seed: int = 0

    def __post_init__(self) -> None:
        name = str(self.algorithm).lower()
        if name not in tuple(Algorithm):
            raise InputError(f"The algorithm must be one of: {', '.join(Algorithm)}.")
        object.__setattr__(self, "algorithm", Algorithm(name))
        if self.alpha is not None:
            check_alpha(self.alpha)
        if self.depth is not None and not (isinstance(self.depth, Integral) and self.depth >= 0):
            raise InputError(f"The depth must be a whole number from 0 up, not {self.depth}.")
        if self.penalty is not None:
            if not 0 < self.penalty < math.inf:
                raise InputError(f"The penalty must be a positive number, not {self.penalty}.")
            if self.algorithm.default_penalty is None:
                raise InputError(f"{self.algorithm.label} uses no score, so it takes no penalty.")
            if self.algorithm is Algorithm.LV_BOSS and self.alpha is not None:
                raise InputError("For LV-BOSS, alpha and the penalty set the same thing. Give one.")
        if not 0 < self.effort <= 1000:
            raise InputError(f"The effort must be above 0 and at most 1,000, not {self.effort}.")
        if self.seed < 0:
            raise InputError("The seed cannot be negative.")

    @property
    def level(self) -> float:
        """The alpha in force."""
        return self.alpha or DEFAULT_ALPHA

    def price(self, samples: int, variables: int) -> float:
        """By how much an edge must lower the deviance to be worth having."""
        price = (self.penalty or self.algorithm.default_penalty or 0) * math.log(samples)
        if self.algorithm is not Algorithm.LV_BOSS:
            return price
        if self.alpha is not None:
            return critical_value(self.alpha) ** 2
        # The prior odds against an edge. Without them, false edges grow with the number of pairs.
        return price + 2 * math.log(max(1, variables / _USUAL_DEGREE))

    def __str__(self) -> str:
        own = self.algorithm is Algorithm.LV_BOSS
        penalty = None if own and self.alpha else self.penalty or self.algorithm.default_penalty
        shown = {
            "alpha": self.alpha if own else self.level,
            "penalty": penalty,
            "depth": self.depth,
            "effort": self.effort if own and self.effort != 1 else None,
            "seed": self.seed or None,
        }
        listed = ", ".join(f"{key} {value:g}" for key, value in shown.items() if value is not None)
        return f"{self.algorithm.label} ({listed})"
