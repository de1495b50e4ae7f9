"""Effects in canonical DAGs, as sums over directed paths that MAGs share where they can.

The effect of X on a descendant W is the sum, over W's parents, of the parent's coefficient in
W's regression times the effect of X on that parent. Each distinct such sum is one numbered term.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lvida.gaussian.regression import Regressions
from lvida.gaussian.sample import Floats
from lvida.graph.bits import members
from lvida.graph.marks import MarkView


class PathSums:
    """A growing list of terms. Term 0 is the effect of a treatment on itself."""

    def __init__(self) -> None:
        self.regressions = Regressions()
        self._terms: dict[tuple[int, ...], int] = {}
        self._depths = [0]
        self._products: list[int] = []  # flat triples: term, coefficient, parent's term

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
        return {**vars(self), "_terms": {}}

    def evaluate(self, coefficients: Floats) -> Floats:
        """Every term along the last axis, given the coefficients of `regressions`."""
        values = np.ones((*coefficients.shape[:-1], len(self)))
        products = np.array(self._products, dtype=np.intp).reshape(-1, 3)
        depths = np.array(self._depths)[products[:, 0]]
        products = products[np.argsort(depths, kind="stable")]
        for level in np.split(products, np.cumsum(np.bincount(depths))[:-1])[1:]:
            term, coefficient, source = level.T
            firsts = np.flatnonzero(np.diff(term, prepend=-1))
            summands = coefficients[..., coefficient] * values[..., source]
            values[..., term[firsts]] = np.add.reduceat(summands, firsts, axis=-1)
        return values
