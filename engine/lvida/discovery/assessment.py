"""How well any legal graph, learned or drawn, fits the data."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.data.dataset import Data
from lvida.data.preparation import Preparation
from lvida.data.sample import Sample
from lvida.discovery.claims import LEVEL, Claims, IndependenceTest, p_text
from lvida.discovery.independence import critical_value, statistics_of
from lvida.estimation.gaussian.likelihood import fit
from lvida.graph.bits import members
from lvida.graph.graph import Graph
from lvida.graph.marks import MarkView
from lvida.phrases import counted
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
    p_value: float
    """Of the deviance. It flatters a graph that was learned from the same data."""

    @property
    def bic(self) -> float:
        """Less that of the complete graph. Lower is better."""
        return self.deviance - self.degrees_of_freedom * math.log(self.samples)

    @property
    def figures(self) -> str:
        if not self.degrees_of_freedom:
            return "Deviance 0 on 0 degrees of freedom; BIC 0."
        if math.isnan(self.deviance):
            return "Deviance and BIC need more rows than there are variables."
        degrees = counted(self.degrees_of_freedom, "degree")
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
    # Ranking millions of claims is slow, and sorting just their statistics is not.
    least = np.sort(statistics)[-MOST_LISTED:].min(initial=np.inf)
    listed = np.flatnonzero(statistics >= least)
    worst = pairs[listed[(-statistics[listed]).argsort(kind="stable")[:MOST_LISTED]]].tolist()
    return Assessment(
        samples,
        deviance,
        len(pairs),
        int((statistics > critical_value(claims.level)).sum()),
        tuple(claims.tested(a, b, claims.separator(a, b)) for a, b in worst),
        _p_value(deviance, claims.mag, samples) if len(pairs) and samples > size else math.nan,
    )


def _p_value(deviance: float, mag: MarkView, samples: int) -> float:
    """By the scaled chi-square that has the mean and the variance of a true graph's deviance.

    The plain one rejects every true graph of 200 variables on 1,000 rows. A DAG's deviance is a sum
    of logarithms of beta variables, so its moments are exact; a <-> edge counts half at each end.
    """
    from scipy.special import chdtrc, digamma, polygamma

    samples = min(samples, 10**9)  # beyond that, the correction is lost in rounding
    ends = zip(mag.parent_sets(), mag.spouse_sets(), strict=True)
    predictors = [parents.bit_count() + spouses.bit_count() / 2 for parents, spouses in ends]
    own, complete = (samples - 1 - np.stack([np.sort(predictors), np.arange(len(mag))])) / 2
    mean = samples * (digamma(own) - digamma(complete)).sum()
    scale = samples**2 * (polygamma(1, complete) - polygamma(1, own)).sum() / (2 * mean)
    return float(chdtrc(mean / scale, deviance / scale))


def _test_all(claims: Claims, progress: Progress) -> tuple[Indices, Floats]:
    """Each non-adjacent pair, and the statistic of its claim."""
    size = len(claims.graph)
    pairs, statistics = [], []
    for b in range(size):
        progress("Testing the graph's claims", (b / size) ** 2)
        others = np.delete(np.arange(b), members(claims.mag.adjacent[b] & (1 << b) - 1))
        pairs.append(np.column_stack([others, np.full(len(others), b)]))
        # In a large graph most pairs are separated by the empty set, so only the rest are redone.
        statistics.append(claims.test.statistics(pairs[-1].T))
        related = members(claims.related(b) & claims.mag.strangers(b) & (1 << b) - 1)
        statistics[-1][others.searchsorted(related)] = statistics_of(
            claims.test, [(a, b, claims.separator(a, b)) for a in related]
        )
    return np.concatenate(pairs), np.concatenate(statistics)
