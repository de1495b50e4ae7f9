"""How well any legal graph, learned or drawn, fits the data."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lvida.data.dataset import Data
from lvida.data.preparation import Preparation
from lvida.discovery.claims import LEVEL, Claims, IndependenceTest, p_text
from lvida.discovery.independence import Indices, critical_value, statistics_of
from lvida.gaussian.likelihood import fit
from lvida.gaussian.sample import Floats, Sample
from lvida.graph.bits import members
from lvida.graph.graph import Graph
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

MOST_LISTED = 20


@dataclass(frozen=True)
class Assessment:
    """A graph's maximum-likelihood fit against the complete graph's, and where it is worst."""

    samples: int
    deviance: float
    """Twice the log-likelihood that the graph gives up. NaN without more rows than variables."""
    degrees_of_freedom: int
    """The number of missing edges, each of which claims an independence."""
    violations: int
    """How many of those claims fail at the 5% level, after Bonferroni's correction."""
    worst: tuple[IndependenceTest, ...]
    """The claims with the smallest p-values, of which the first `violations` fail."""

    @property
    def bic(self) -> float:
        """Less that of the complete graph. Lower is better."""
        return self.deviance - self.degrees_of_freedom * math.log(self.samples)

    @property
    def p_value(self) -> float:
        """Of the deviance. It flatters a graph that was learned from the same data."""
        from scipy.special import chdtrc

        return float(chdtrc(self.degrees_of_freedom, self.deviance)) if self.worst else math.nan

    @property
    def figures(self) -> str:
        if not self.degrees_of_freedom:
            return "Deviance 0 on 0 degrees of freedom; BIC 0."
        if math.isnan(self.deviance):
            return "Deviance and BIC need more rows than there are variables."
        degrees = f"{self.degrees_of_freedom:,} degree{'s' * (self.degrees_of_freedom != 1)}"
        return (
            f"Deviance {self.deviance:,.1f} on {degrees} of freedom ({p_text(self.p_value)}); "
            f"BIC {self.bic:,.1f}."
        )

    @property
    def verdict(self) -> str:
        count = self.degrees_of_freedom
        if not count:
            return "Every pair has an edge, so the graph claims nothing that data could contradict."
        if count == 1:
            return (
                f"The data {'contradict' if self.violations else 'do not contradict'} the one "
                "independence that the graph claims."
            )
        failed = f"{self.violations:,}" if self.violations else "none"
        text = f"The data contradict {failed} of the {count:,} independences that the graph claims"
        if not self.violations and self.p_value < LEVEL:
            return f"{text} when each is tested alone, but they do reject them as a whole."
        return f"{text}."

    def __str__(self) -> str:
        return f"{self.verdict} {self.figures}"


def assess(
    graph: Graph,
    data: Data | Sample | pd.DataFrame,
    *,
    preparation: Preparation | None = None,
    progress: Progress = silent,
) -> Assessment:
    """Fit a legal graph to data, and test the independence behind each missing edge."""
    claims = Claims(graph, data, preparation, LEVEL, progress)
    size, samples = len(claims.graph), claims.test.samples
    pairs, statistics = _test_all(claims, progress)
    deviance = math.nan if len(pairs) else 0.0
    if len(pairs) and samples > size:
        correlation = claims.test.correlation
        loss = float(fit(claims.mag, correlation, claims.graph.names, progress=progress).loss)
        deviance = max(0.0, samples * (loss - size - float(np.linalg.slogdet(correlation)[1])))
    statistics[np.isinf(statistics)] = -1  # too few rows to test
    worst = pairs[(-statistics).argsort(kind="stable")[:MOST_LISTED]].tolist()
    return Assessment(
        samples,
        deviance,
        len(pairs),
        int((statistics > critical_value(claims.level)).sum()),
        tuple(claims.tested(a, b, claims.separator(a, b)) for a, b in worst),
    )


def _test_all(claims: Claims, progress: Progress) -> tuple[Indices, Floats]:
    """Each non-adjacent pair, and the statistic of its claim."""
    size = len(claims.graph)
    pairs, statistics = [], []
    for b in range(size):
        progress("Testing the graph's claims", (b / size) ** 2)
        others = members(claims.mag.strangers(b) & (1 << b) - 1)
        statistics.append(
            statistics_of(claims.test, [(a, b, claims.separator(a, b)) for a in others])
        )
        pairs.append(np.array([others, [b] * len(others)], dtype=np.intp).T)
    return np.concatenate(pairs), np.concatenate(statistics)
