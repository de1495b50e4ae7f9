"""Outer bounds on one treatment's path sums, by dynamic programming over parent sets.

A node's sum is a weighted sum of its parents' sums. Letting every parent take its own extreme,
within what the node's parent set still allows it, gives bounds that hold in every member. They
can be too wide, because two paths may want different parents for one node.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.estimation.gaussian.proof.columns import Columns
from lvida.estimation.gaussian.proof.parent_sets import Masks
from lvida.estimation.gaussian.proof.work import Work

_HUGE = 1e100
"""Far past anything that a proof accepts, and far from overflow."""
_STILL = 1e-14
"""A change that is only rounding."""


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
        self.reach[column] = reach = np.array([radius - middle, radius + middle]).clip(
            -_HUGE, _HUGE
        )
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
