"""Why a pair has an edge, or has none."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import count
from typing import TYPE_CHECKING

from lvida.data.dataset import Data
from lvida.data.preparation import Preparation
from lvida.data.sample import Sample
from lvida.discovery.claims import Claims, IndependenceTest
from lvida.discovery.independence import weakest_subsets
from lvida.discovery.settings import DEFAULT_ALPHA, check_alpha
from lvida.discovery.skeleton import MOST_SETS
from lvida.errors import InputError
from lvida.graph.graph import Edge, Graph
from lvida.phrases import excerpt
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd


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


def _said(test: IndependenceTest) -> str:
    return f"{test.condition} ({test.figures})"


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
