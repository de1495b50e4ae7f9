"""Effects in canonical DAGs, as sums over directed paths that MAGs share where they can.

The effect of X on a descendant W is the sum, over W's parents, of the parent's coefficient in
W's regression times the effect of X on that parent. Each distinct such sum is one numbered term.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lvida.gaussian.regression import Regressions
from lvida.gaussian.sample import Floats, Indices
from lvida.graph.bits import members
from lvida.graph.marks import MarkView

_Level = tuple[Indices, list[Indices]]


class PathSums:
    """A growing list of terms. Term 0 is the effect of a treatment on itself."""

    def __init__(self) -> None:
        self.regressions = Regressions()
        self._terms: dict[tuple[int, ...], int] = {}
        self._depths = [0]
        self._products: list[int] = []  # flat triples: term, coefficient, parent's term
        self._scheduled: tuple[int, list[_Level]] = 0, []

    def add(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        """The term of each node in a `causal_order` of the treatment's descendants `below`."""
        terms, known, parent_sets = {treatment: 0}, self._terms, mag.far_tails
        below |= 1 << treatment
        for node in order:
            parents = parent_sets[node]
            causes = parents & below
            key = (node, parents, causes, *map(terms.__getitem__, members(causes)))
            terms[node] = known.get(key) or self._new(key)
        return terms

    def _new(self, key: tuple[int, ...]) -> int:
        node, parents, causes, *sources = key
        term = self._terms[key] = len(self._depths)
        start = self.regressions.add(node, parents)
        for cause, source in zip(members(causes), sources, strict=True):
            self._products += term, start + (parents & (1 << cause) - 1).bit_count(), source
        self._depths.append(1 + max(map(self._depths.__getitem__, sources)))
        return term

    def __len__(self) -> int:
        return len(self._depths)

    def __getstate__(self) -> dict[str, object]:
        # The index of terms is most of the size, and a finished plan has no use for it.
        return {**vars(self), "_terms": {}, "_scheduled": (0, [])}

    def evaluate(self, coefficients: Floats) -> Floats:
        """Every term along the last axis, given the coefficients of `regressions`."""
        # With the terms along the first axis, each one's resamples lie together in memory.
        weights = np.ascontiguousarray(coefficients.T)
        values = np.zeros((len(self), *weights.shape[1:]))
        values[0] = 1
        for terms, summands in self._schedule():
            total = np.zeros((len(terms), *weights.shape[1:]))
            for coefficient, source in summands:
                products = values.take(source, axis=0)
                products *= weights.take(coefficient, axis=0)
                total[: len(source)] += products
            values[terms] = total
        return values.T

    def _schedule(self) -> list[_Level]:
        """The terms by depth, those with most summands first; then their first summands, and on."""
        if self._scheduled[0] != len(self):
            products = np.array(self._products, dtype=np.intp).reshape(-1, 3)
            sizes = np.bincount(products[:, 0], minlength=len(self))
            depths = np.array(self._depths)
            firsts, order = np.cumsum(sizes) - sizes, np.lexsort((-sizes, depths))
            levels = []
            for terms in np.split(order, np.cumsum(np.bincount(depths))[:-1])[1:]:
                rows = (firsts[terms[sizes[terms] > k]] + k for k in range(sizes[terms[0]]))
                levels.append((terms, [products[row, 1:].T.copy() for row in rows]))
            self._scheduled = len(self), levels
        return self._scheduled[1]
