"""The adjustment sets that the published methods use in place of the nearest one."""

from __future__ import annotations

from collections.abc import Sequence

from lvida.effects.plan import PlanBuilder
from lvida.graph.bits import closure, image, mask, members
from lvida.graph.marks import MarkView
from lvida.graph.visibility import is_visible


class ParentBuilder(PlanBuilder):
    """IDA: in a DAG, the treatment's parents always are an adjustment set."""

    def _adjustment_sets(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        return dict.fromkeys(order, mag.far_tails[treatment])


class BackDoorBuilder(PlanBuilder):
    """LV-IDA: D-SEP, the generalized back-door set of Maathuis and Colombo (2015).

    With the visible edges out of X removed, it holds the nodes that a collider path reaches from X
    through ancestors of X or Y. If one of them is a descendant of X, the effect is missing.
    """

    def _adjustment_sets(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        source, parents = 1 << treatment, mag.far_tails
        children = 0 if self._randomized & source else mag.tails[treatment]
        invisible = mask(c for c in members(children) if not is_visible(mag, treatment, c))
        found = {}
        for outcome in order:
            ancestors = closure(parents, 1 << outcome)
            if invisible & ancestors:
                continue
            colliders = frontier = source
            while frontier:
                spouses = 0
                for node in members(frontier):
                    spouses |= mag.arrows[node] & mag.far_arrows[node]
                frontier = spouses & ancestors & ~colliders
                colliders |= frontier
            d_sep = (colliders | image(parents, colliders)) ^ source
            if not d_sep & below:
                found[outcome] = d_sep
        return found
