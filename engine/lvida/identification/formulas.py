"""The kinds of estimand: what an effect equals in one MAG, in terms of the variables alone.

A class can have millions of estimands, so each kind is one numbered list, in which MAGs that give
the same formula share its number. How a formula is computed is up to the estimator.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import ClassVar, NamedTuple, Protocol

from lvida.errors import LimitError
from lvida.graph.bits import closure, members
from lvida.graph.marks import MarkView

MAX_DISTRICTS = 20_000


class Case(StrEnum):
    """The standing of an effect in one MAG."""

    ZERO = "zero"  # the outcome is not a descendant of the treatment
    ADJUSTED = "adjusted"  # an adjustment set exists
    UNIDENTIFIED = "unidentified"  # none does


# Arrays hold each case as its position in `tuple(Case)`.
ZERO, ADJUSTED, UNIDENTIFIED = range(len(Case))


class Formulas(Protocol):
    """A numbered list of formulas of one kind."""

    case: ClassVar[int]
    """The standing of an effect that has such a formula."""


class Zeros:
    """There is one formula, for an outcome that is not a descendant of the treatment."""

    case: ClassVar[int] = ZERO


@dataclass(frozen=True, eq=False)
class Adjustments:
    """Effects that adjustment identifies."""

    case: ClassVar[int] = ADJUSTED
    rows: Sequence[tuple[int, int, int]]
    """A treatment, an outcome, and the set to adjust for."""


class District(NamedTuple):
    """Nodes joined by <-> edges, with the parents and the spouses of each as bit sets."""

    nodes: tuple[int, ...]
    parents: tuple[int, ...]
    spouses: tuple[int, ...]

    @property
    def edges(self) -> list[tuple[int, int]]:
        """Each directed edge as (parent, child), by child and then by parent."""
        return [
            (u, v) for v, own in zip(self.nodes, self.parents, strict=True) for u in members(own)
        ]

    @property
    def latents(self) -> list[tuple[int, int]]:
        """The two children of each latent."""
        pairs = zip(self.nodes, self.spouses, strict=True)
        return [(v, u) for v, own in pairs for u in members(own) if v < u]


def district_of(mag: MarkView, spouses: Sequence[int], node: int) -> District:
    nodes = members(closure(spouses, 1 << node))
    return District(nodes, tuple(mag.far_tails[v] for v in nodes), tuple(spouses[v] for v in nodes))


class PathSums:
    """Effects in canonical DAGs, as sums over directed paths that MAGs share where they can.

    The effect of X on a descendant W is the sum, over W's parents, of the parent's weight in W's
    equation times the effect of X on that parent. Each distinct such sum is one numbered term, and
    term 0 is the effect of a treatment on itself.

    With `by_district`, equations are told apart by the district that they lie in, for estimators
    whose weights depend on more than a node's parents.
    """

    case: ClassVar[int] = UNIDENTIFIED

    def __init__(self, by_district: bool = False) -> None:
        self.equations: dict[tuple[int, int, int], int] = {}
        """The number of each equation: a node, its parents, and its district's number or 0."""
        self.districts: dict[District, int] = {}
        """Those with <-> edges, numbered from 1."""
        self.products: list[int] = []
        """In fours: a term, an equation, a parent's rank in it, and that parent's term."""
        self.depths = [0]
        """For each term, the length of its longest path."""
        self._by_district = by_district
        self._terms: dict[tuple[int, ...], int] = {}

    def add(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        """The term of each node in a `causal_order` of the treatment's descendants `below`."""
        terms, known, parent_sets = {treatment: 0}, self._terms, mag.far_tails
        districts = self._districts_of(mag, order) if self._by_district else None
        below |= 1 << treatment
        for node in order:
            parents, district = parent_sets[node], districts.get(node, 0) if districts else 0
            causes = parents & below
            key = (node, parents, district, causes, *map(terms.__getitem__, members(causes)))
            terms[node] = known.get(key) or self._new(key)
        return terms

    def _new(self, key: tuple[int, ...]) -> int:
        node, parents, district, causes, *sources = key
        term = self._terms[key] = len(self.depths)
        equation = self.equations.setdefault((node, parents, district), len(self.equations))
        for cause, source in zip(members(causes), sources, strict=True):
            self.products += term, equation, (parents & (1 << cause) - 1).bit_count(), source
        self.depths.append(1 + max(map(self.depths.__getitem__, sources)))
        return term

    def _districts_of(self, mag: MarkView, nodes: Sequence[int]) -> dict[int, int]:
        spouses, numbers = mag.spouse_sets(), {}
        for node in nodes:
            if spouses[node] and node not in numbers:
                district = district_of(mag, spouses, node)
                number = self.districts.setdefault(district, len(self.districts) + 1)
                numbers.update(dict.fromkeys(district.nodes, number))
        if len(self.districts) > MAX_DISTRICTS:
            raise LimitError(
                f"The canonical DAGs have more than {MAX_DISTRICTS:,} different districts, which "
                "is the limit for EM. Choose fewer pairs, or use the default fit (ml)."
            )
        return numbers

    def __getstate__(self) -> dict[str, object]:
        # The index of terms is most of the size, and a finished list has no use for it.
        return {**vars(self), "_terms": {}}
