"""Why a pair has an edge, or has none."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from lvida.data.dataset import Data
from lvida.data.names import excerpt
from lvida.data.preparation import Preparation
from lvida.discovery.claims import Claims, IndependenceTest
from lvida.discovery.independence import weakest_subsets
from lvida.discovery.settings import DEFAULT_ALPHA, check_alpha
from lvida.discovery.skeleton import MOST_SETS
from lvida.errors import InputError
from lvida.gaussian.sample import Sample
from lvida.graph.graph import Edge, Graph
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Evidence:
    """What the data say about one pair of a graph."""

    edge: Edge | None
    test: IndependenceTest
    """Given a set that separates the pair in the data, or else the one that comes nearest."""
    claim: IndependenceTest | None
    """For a pair without an edge, the test given a set that separates it in the graph."""
    alpha: float

    @property
    def separated(self) -> bool:
        return self.test.p_value > self.alpha

    @property
    def agrees(self) -> bool:
        """Whether the data bear the graph out on this pair."""
        return not self.claim.p_value <= self.alpha if self.claim else not self.separated

    def __str__(self) -> str:
        test, claim = self.test, self.claim
        pair = f"{excerpt(test.a)} and {excerpt(test.b)}"
        found = f"{test.condition} ({test.figures})"
        if self.edge:
            edge = f"{excerpt(self.edge.a)} {self.edge.token} {excerpt(self.edge.b)}"
            if self.separated:
                return (
                    f"{edge}: the data alone give this edge weak support, since the two look "
                    f"independent {found}. It rests on the rest of the graph, or on knowledge."
                )
            return f"{edge}: no set tried makes the two independent. They come nearest {found}."
        assert claim is not None
        claimed = f"{claim.condition} ({claim.figures})"
        if not self.separated:
            return (
                f"{pair} have no edge, which claims that they are independent {claim.condition}. "
                f"The data disagree ({claim.figures}), and no set tried separates them."
            )
        text = f"{pair} have no edge: they look independent {found}."
        if claim == test:
            return text
        if self.agrees:
            return f"{text} The graph also has them independent {claimed}."
        return f"{text} But the graph has them independent {claimed}, and the data disagree."


def explain(
    graph: Graph,
    data: Data | Sample | pd.DataFrame,
    a: str,
    b: str,
    *,
    alpha: float = DEFAULT_ALPHA,
    given: Iterable[str] | None = None,
    preparation: Preparation | None = None,
    progress: Progress = silent,
) -> Evidence:
    """Test one pair of a legal graph.

    Unless a separating set is `given`, the one that the graph implies is tried, and then sets of
    either variable's neighbours.
    """
    check_alpha(alpha)
    if graph.mask((a, b)).bit_count() < 2:
        raise InputError("Choose two different variables.")
    claims = Claims(graph, data, preparation, alpha, progress)
    graph = claims.graph
    i, j = graph.index(a), graph.index(b)
    edge = graph.edge(a, b)
    claim = None if edge else claims.tested(i, j, claims.separator(i, j))
    if given is not None:
        test = claims.tested(i, j, graph.mask(given))
    elif claim and claim.p_value > alpha:
        test = claim
    else:
        test = claims.tested(i, j, _nearest(claims, i, j, progress))
    return Evidence(edge, test, claim, alpha)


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
