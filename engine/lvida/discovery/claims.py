"""The independences that a graph claims, one for each missing edge, and their tests."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lvida.data.dataset import Data
from lvida.data.preparation import Preparation
from lvida.data.prepare import prepare
from lvida.data.sample import Sample
from lvida.discovery.independence import FisherZ, p_value
from lvida.discovery.variables import correlations, in_name_order
from lvida.equivalence.mag_class import MagClass
from lvida.errors import InputError
from lvida.graph.ancestry import ancestor_sets
from lvida.graph.bits import closure, image, members
from lvida.graph.conversion import sparsest_member, to_mag
from lvida.graph.graph import Graph
from lvida.graph.separation import connected
from lvida.phrases import excerpt, listing
from lvida.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

LEVEL = 0.05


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
        data: Data | Sample | pd.DataFrame,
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
