"""Outer bounds on one treatment's path sums, by dynamic programming over parent sets.

A node's sum is a weighted sum of its parents' sums. Letting every parent take its own extreme,
within what the node's parent set still allows it, gives bounds that hold in every member. They
can be too wide, because two paths may want different parents for one node.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.equivalence.clauses import End
from lvida.estimation.gaussian.proof.parent_sets import TAIL, Catalogue, Masks, ParentSets, Work

_HUGE = 1e100
"""Far past anything that a proof accepts, and far from overflow."""
_STILL = 1e-14
"""A change that is only rounding."""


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


class Envelope:
    """Each column's range, for each set of its optional parents that may be ruled out."""

    def __init__(self, columns: Columns, work: Work) -> None:
        self.columns, self._work = columns, work
        # A star's many parents exclude each other, so only the first few are told apart.
        bits = [min(len(c.sets.implied), len(c.sets.marks).bit_length()) for c in columns.values()]
        sizes = 1 << np.array([0, *bits])
        self._slots, self._offsets = sizes - 1, np.cumsum(sizes) - sizes
        self._middle, self._radius = np.zeros((2, sizes.sum()))
        self._middle[0] = 1
        self.reach: dict[int, Floats] = {}
        """For each choice of each column, minus its least sum and its greatest."""
        for _, cycle in groupby(columns, columns.depth.__getitem__):
            self._relax(list(cycle))

    def ranges(self, marks: Masks) -> tuple[Floats, Floats]:
        """The middle and radius of the sums that the columns can have under some marks."""
        slots = self._locate(marks, slice(None))
        return self._middle.take(slots), self._radius.take(slots)

    def _locate(self, marks: Masks, columns: Indices | slice) -> Masks:
        slots: Masks = marks & self._slots[columns]
        slots += self._offsets[columns]
        return slots

    def _relax(self, cycle: Sequence[int]) -> None:
        """Bound columns that may be each other's ancestors. Round r covers paths of r of them."""
        terms = {}
        for column in cycle:
            choices = self.columns[column]
            weights, forced = choices.terms(np.arange(len(choices.marks)))
            terms[column] = weights, self._locate(forced, choices.sources)
            self._work.spend(6 * weights.size, 20)
        stale = set(cycle)
        for _ in cycle:
            for column in cycle:
                if column in stale:
                    stale.remove(column)
                    if self._update(column, *terms[column]):
                        stale.update(c for c in cycle if column in self.columns[c].sources)

    def _update(self, column: int, weights: Floats, slots: Masks) -> bool:
        """Bound a column by its parents' present bounds, and say if that changed anything."""
        choices, size = self.columns[column], self._slots[column] + 1
        self._work.spend(4 * weights.size + 16 * size, 25)
        middle = np.einsum("ij,ij->i", weights, self._middle.take(slots))
        radius = np.einsum("ij,ij->i", np.abs(weights), self._radius.take(slots))
        reach = np.array([radius - middle, radius + middle]).clip(-_HUGE, _HUGE)
        self.reach[column] = reach
        widest = np.full((2, size), -np.inf)
        own = np.where(choices.rows < 0, -1, choices.marks) & size - 1
        for side in 0, 1:
            np.maximum.at(widest[side], own, reach[side])
        below, above = np.nan_to_num(_over_supersets(widest), neginf=0)
        where = slice(self._offsets[column], self._offsets[column] + size)
        middle, radius = (above - below) / 2, (above + below) / 2
        change = np.abs(middle - self._middle[where]) + np.abs(radius - self._radius[where])
        self._middle[where], self._radius[where] = middle, radius
        return bool(change.max() > _STILL * np.abs(reach).max())


def _over_supersets(values: Floats) -> Floats:
    """Along the last axis, the greatest value at any index that has all the bits of this one."""
    size = values.shape[-1]
    bits = size.bit_length() - 1
    # Only high bits pair long runs of memory, so the low ones take their turn on top.
    for turn in bits // 2, bits - bits // 2:
        for bit in range(bits - turn, bits):
            halves = values.reshape(-1, 2, 1 << bit)
            np.maximum(halves[:, 0], halves[:, 1], out=halves[:, 0])
        values = values.reshape(2, 1 << turn, -1).mT.reshape(2, size)
    return values
