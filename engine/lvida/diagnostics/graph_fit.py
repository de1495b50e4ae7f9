"""How well any legal graph fits the data: as a whole, and at one pair of variables.

A graph claims one independence for each missing edge, and each claim can be tested.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.data.preparation import Preparation
from lvida.data.prepare import Source, prepare
from lvida.data.variables import correlations, in_name_order
from lvida.diagnostics.independence import (
    DEFAULT_ALPHA,
    MOST_SETS,
    FisherZ,
    check_alpha,
    critical_value,
    p_value,
    statistics_of,
    weakest_subsets,
)
from lvida.equivalence.mag_class import MagClass
from lvida.errors import InputError
from lvida.estimation.gaussian.likelihood import fit
from lvida.graph.ancestry import ancestor_sets
from lvida.graph.bits import closure, image, members
from lvida.graph.conversion import sparsest_member, to_mag
from lvida.graph.graph import Edge, Graph
from lvida.graph.marks import MarkView
from lvida.graph.separation import connected
from lvida.phrases import counted, excerpt, listing, short_repr
from lvida.progress import Progress, silent

LEVEL = 0.05
MOST_LISTED = 20


class IndependenceTest(NamedTuple):
    """Fisher's z test of whether two variables are independent given some others."""

    a: str
    b: str
    given: tuple[str, ...]
    correlation: float
    """The partial correlation."""
    p_value: float
    """NaN if there are too few rows for so many variables."""

    @property
    def condition(self) -> str:
        return f"given {listing(self.given, 12) or 'nothing'}"

    @property
    def figures(self) -> str:
        return f"r = {self.correlation:.2g}, {p_text(self.p_value)}"

    def __str__(self) -> str:
        return f"{excerpt(self.a)} and {excerpt(self.b)} {self.condition}: {self.figures}"


def p_text(value: float) -> str:
    if np.isnan(value):
        return "too few rows for a p-value"
    return "p < 1e-300" if value < 1e-300 else f"p = {value:.2g}"


class Claims:
    """A legal graph beside the data of its variables, both in order of name."""

    def __init__(
        self,
        graph: Graph,
        data: Source,
        preparation: Preparation | None,
        alpha: float,
        progress: Progress,
    ) -> None:
        graph = to_mag(graph) if graph.latent else graph
        if len(graph) < 2:
            raise InputError("The graph needs at least two variables.")
        self.graph = graph.subgraph(in_name_order(graph.names))
        self.mag = sparsest_member(MagClass(self.graph, None, progress).pag)
        self.sample = prepare(data, self.graph.names, preparation, progress)
        self.test = FisherZ(*correlations(self.sample), alpha)
        self.count = math.comb(len(graph), 2) - len(graph.edges)
        self.level = LEVEL / max(1, self.count)
        """The p-value below which the data contradict a claim, by Bonferroni's correction."""
        self._spouses = self.mag.spouse_sets()
        self._ancestors = ancestor_sets(self.mag.far_tails, self.mag.tails)
        self._related: dict[int, int] = {}

    def related(self, node: int) -> int:
        """The nodes that the empty set does not separate from this one."""
        if node not in self._related:
            self._related[node] = connected(self.mag, node, 0)
        return self._related[node]

    def separator(self, a: int, b: int) -> int:
        """A minimal set that separates two non-adjacent nodes in every MAG of the class."""
        if not self.related(b) >> a & 1:
            return 0
        a, b = self._later_first(a, b)
        within, blanket = self._ancestors[a] | self._ancestors[b], self.blanket(a, b)
        near = blanket & connected(self.mag, b, blanket, within=within)
        return near if near == blanket else near & connected(self.mag, a, near, within=within)

    def blanket(self, a: int, b: int) -> int:
        """The others in the later node's Markov blanket among the pair's ancestors: its D-SEP."""
        later, _ = self._later_first(a, b)
        district = closure(self._spouses, 1 << later, self._ancestors[a] | self._ancestors[b])
        return (district | image(self.mag.far_tails, district)) & ~(1 << a | 1 << b)

    def _later_first(self, a: int, b: int) -> tuple[int, int]:
        a, b = sorted((a, b))
        return (b, a) if self._ancestors[b] >> a & 1 else (a, b)

    def tested(self, a: int, b: int, given: int) -> IndependenceTest:
        column = np.array([*members(given), a, b])[:, None]
        statistic = float(self.test.statistics(column)[0])
        correlation = float(self.test.partial_correlations(column)[0])
        testable = np.isfinite(statistic) and not np.isnan(correlation)
        names = self.graph.names
        return IndependenceTest(
            names[a],
            names[b],
            self.graph.named(given),
            correlation,
            p_value(statistic) if testable else np.nan,
        )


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

    def __repr__(self) -> str:
        return short_repr(self, self.verdict)


def assess(
    graph: Graph,
    data: Source,
    *,
    preparation: Preparation | None = None,
    progress: Progress = silent,
) -> Assessment:
    """Fit a legal graph to data, and test the independence behind each missing edge.

    Parameters
    ----------
    graph : Graph
    data : DataFrame, Dataset, Covariance or Sample
    preparation : Preparation, optional
    progress : callable, optional

    Returns
    -------
    Assessment
        Its `verdict`, `deviance`, `bic` and `p_value`, and the `worst` claims.

    Examples
    --------
    >>> print(lvida.assess(graph, data).verdict)
    The data contradict none of the 10 independences that the graph claims.
    """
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
        related = members(claims.related(b) & claims.mag.nonadjacent(b) & (1 << b) - 1)
        statistics[-1][others.searchsorted(related)] = statistics_of(
            claims.test, [(a, b, claims.separator(a, b)) for a in related]
        )
    return np.concatenate(pairs), np.concatenate(statistics)


@dataclass(frozen=True)
class Evidence:
    """What the data say about one pair of a graph."""

    edge: Edge | None
    test: IndependenceTest
    """Given a set that separates the pair in the data, or else the one that comes nearest."""
    in_graph: IndependenceTest
    """Given a set that separates the pair in the graph, or else the later end's other causes."""
    alpha: float
    contradicted: bool
    """The pair has no edge, and `in_graph` fails by more than chance gives among all such pairs."""

    @property
    def separated(self) -> bool:
        return self.test.p_value > self.alpha

    def __str__(self) -> str:
        return self._why_edge(self.edge) if self.edge else self._why_none()

    def _why_edge(self, edge: Edge) -> str:
        text = f"{excerpt(edge.a)} {edge.token} {excerpt(edge.b)}: "
        if not self.separated:
            return (
                text + f"no set tried makes them independent. They come nearest {_said(self.test)}."
            )
        text += f"they look independent {_said(self.test)}"
        if self.in_graph.p_value <= self.alpha:
            return text + f", but not {_said(self.in_graph)}, so their paths may cancel."
        return text + ", so the edge rests on knowledge, a hidden cause or caution, not on a test."

    def _why_none(self) -> str:
        text = f"{excerpt(self.test.a)} and {excerpt(self.test.b)} have no edge"
        if self.separated:
            text += f": they look independent {_said(self.test)}."
            if self.in_graph == self.test:
                return text
        else:
            text += ", yet no set tried makes them independent."
        text += f" The graph separates them {_said(self.in_graph)}"
        if self.contradicted:
            return text + ", which the data contradict."
        if self.in_graph.p_value <= self.alpha:
            return text + "; among so many missing edges, chance can explain that p-value."
        return text + "."

    def __repr__(self) -> str:
        return short_repr(self, self)


def _said(test: IndependenceTest) -> str:
    return f"{test.condition} ({test.figures})"


def explain(
    graph: Graph,
    data: Source,
    a: str,
    b: str,
    *,
    alpha: float = DEFAULT_ALPHA,
    given: Iterable[str] | None = None,
    preparation: Preparation | None = None,
    progress: Progress = silent,
) -> Evidence:
    """Test one pair of a legal graph.

    Parameters
    ----------
    graph : Graph
    data : DataFrame, Dataset, Covariance or Sample
    a, b : str
    alpha : float
        The level of the tests.
    given : iterable of str, optional
        The set to test. By default, the one that the graph implies, and then sets of neighbours.
    preparation : Preparation, optional
    progress : callable, optional

    Returns
    -------
    Evidence
        Print it to read why the pair has an edge, or has none.

    Examples
    --------
    >>> lvida.explain(graph, data, "sleep", "test_score").test.given
    ('alertness',)
    """
    check_alpha(alpha)
    if graph.mask((a, b)).bit_count() < 2:
        raise InputError("Choose two different variables.")
    claims = Claims(graph, data, preparation, alpha, progress)
    graph = claims.graph
    i, j = graph.index(a), graph.index(b)
    edge = graph.edge(a, b)
    in_graph = claims.tested(i, j, claims.blanket(i, j) if edge else claims.separator(i, j))
    if given is not None:
        test = claims.tested(i, j, graph.mask(given) & ~(1 << i | 1 << j))
    elif not edge and in_graph.p_value > alpha:
        test = in_graph
    else:
        test = claims.tested(i, j, _nearest(claims, i, j, progress))
        if not test.p_value > alpha and in_graph.p_value > test.p_value:
            test = in_graph
    return Evidence(edge, test, in_graph, alpha, not edge and in_graph.p_value < claims.level)


def _nearest(claims: Claims, a: int, b: int, progress: Progress) -> int:
    """The smallest separating set of neighbours, or else the set with the largest p-value."""
    pools = [claims.graph.adjacent[end] & ~(1 << a | 1 << b) for end in sorted((a, b))]
    least, best = math.inf, 0
    for size in count():
        pools = [pool for pool in pools if 0 < math.comb(pool.bit_count(), size) <= MOST_SETS]
        if not pools or least < claims.test.critical:
            break
        for *_, nodes, statistic in weakest_subsets(claims.test, [(a, b, p) for p in pools], size):
            progress("Seeking a separating set", 0.0)
            least, best = min((least, best), (statistic, nodes))
    return best
