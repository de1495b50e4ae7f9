"""The path sums of one treatment, in terms of the few nodes whose parents are uncertain."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.equivalence.clauses import End
from lvida.estimation.gaussian.proof.parent_sets import TAIL, Catalogue, Masks, ParentSets


class Choices(NamedTuple):
    """The parent sets of one column, as far as they matter to the treatment."""

    sets: ParentSets
    rows: Indices
    """Each choice's row of `sets`, or -1 for the choice to lack the treatment as a parent."""
    marks: Masks
    sources: Indices
    """The columns that its sum is made of."""
    mixing: Floats
    """Each parent's sum in terms of `sources`."""
    direct: tuple[Indices, Indices]
    """The positions in `sources`, and among the parents, of those that are both."""
    places: Indices
    """The column of each node that `sets` touches, or 0."""

    def terms(self, chosen: Indices) -> tuple[Floats, Masks]:
        """For some choices, the weight on each source and the arrowheads that they force on it."""
        rows = self.rows[chosen]
        weights = self.sets.weights.take(rows, axis=0) @ self.mixing
        forced = np.zeros(weights.shape, np.int64)
        forced[:, self.direct[0]] = self.sets.inherited.take(rows, axis=0)[:, self.direct[1]]
        weights[rows < 0] = forced[rows < 0] = 0
        return weights, forced

    def implied(self, chosen: Indices) -> tuple[Indices, Masks]:
        """Some columns, and for each of some choices the marks that follow there."""
        wanted = self.places > 0
        bits = np.arange(len(self.sets.implied))[:, None] + np.array([0, TAIL])
        holds = self.marks[chosen, None, None] >> bits & 1
        marks = holds[..., None] * self.sets.implied[..., wanted]
        return self.places[wanted], np.bitwise_or.reduce(marks, axis=(1, 2))


class Columns(dict[int, Choices]):
    """Column 0 is the treatment, whose sum is 1. The others have choices, and follow in order.

    `ancestors` holds each node that may lie on a path from the treatment to an outcome, with
    itself and its possible ancestors among them. All must have sets in the catalogue.
    """

    def __init__(self, catalogue: Catalogue, treatment: int, ancestors: Mapping[int, int]) -> None:
        self._catalogue = catalogue
        order = sorted(ancestors, key=lambda node: (ancestors[node].bit_count(), ancestors[node]))
        self.nodes = [treatment, *filter(catalogue.optional, order)]
        self._number = {node: column for column, node in enumerate(self.nodes)}
        self.forms = dict(zip(self.nodes, np.eye(len(self.nodes)), strict=True))
        """Each node's sum in terms of the columns."""
        self._nothing = np.zeros(len(self.nodes))
        for node in order:
            if node not in self._number:
                self._eliminate(node, ancestors)
        super().__init__((c, self._choices(node)) for c, node in enumerate(self.nodes) if c)
        kinds = [ancestors.get(node) for node in self.nodes]
        self.depth = np.cumsum([a != b for a, b in zip([None, *kinds], kinds, strict=False)])
        """Equal for columns that may be each other's ancestors, and greater further down."""
        self.circles = np.array([len(catalogue.optional(node)) for node in self.nodes])

    def ends(self, marks: Masks) -> tuple[list[End], list[End]]:
        """The tails and the arrowheads in one row of marks."""
        tails: list[End] = []
        arrows: list[End] = []
        for node, own in zip(self.nodes, marks.tolist(), strict=True):
            for parent, bit in self._catalogue.optional(node).items() if own else ():
                if own >> bit & 1:
                    arrows.append((parent, node))
                elif own >> TAIL + bit & 1:
                    tails.append((parent, node))
        return tails, arrows

    def _sets(self, node: int) -> ParentSets:
        sets = self._catalogue[node]
        assert sets is not None
        return sets

    def _parent_forms(self, sets: ParentSets) -> Floats:
        return np.array([self.forms.get(p, self._nothing) for p in sets.parents.tolist()])

    def _eliminate(self, node: int, between: Mapping[int, int]) -> None:
        """Find the form of a node with certain parents, after those of such parents."""
        stack = [node]
        while stack:
            sets = self._sets(stack[-1])
            waiting = [p for p in sets.parents.tolist() if p in between and p not in self.forms]
            if waiting:
                stack += waiting
            else:
                self.forms[stack.pop()] = sets.weights[0] @ self._parent_forms(sets)

    def _choices(self, node: int) -> Choices:
        sets, bit = self._sets(node), self._catalogue.optional(node).get(self.nodes[0])
        rows, marks = np.arange(len(sets.marks)), sets.marks
        if bit is not None:
            # A neighbour that is not a child is no descendant, whatever its other parents are.
            rows = rows[marks >> TAIL + bit & 1 == 1]
            rows, marks = np.append(rows, -1), np.append(marks[rows], 1 << bit)
        forms = self._parent_forms(sets)
        sources = np.flatnonzero(forms.any(axis=0))
        places = np.array([self._number.get(other, 0) for other in sets.touched.tolist()])
        among = np.flatnonzero(places[: len(sets.parents)])
        direct = sources.searchsorted(places[among]), among
        return Choices(sets, rows, marks, sources, forms[:, sources], direct, places)
