"""What to compute for each pair, apart from the numbers, so that one plan serves many samples.

A plan made for LV-IDA, or without data, holds only some of the formulas of unidentified values.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lvida.effects.adjustment import adjustment_sets, causal_order
from lvida.effects.path_sums import PathSums
from lvida.effects.shared_fit import SharedFit
from lvida.effects.status import ADJUSTED, UNIDENTIFIED, ZERO
from lvida.equivalence.circles import Circles
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.regression import Regressions
from lvida.gaussian.sample import Floats, Indices
from lvida.graph.bits import closure, members
from lvida.graph.graph import Graph
from lvida.graph.marks import MarkView
from lvida.progress import Progress, silent

NEGLIGIBLE = 1e-12
"""The share of a member that was sought out, which must not move the others' shares."""
_Key = tuple[int, int, int]
"""An outcome, a case and a formula."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The pairs that can have an effect, each with a run of entries: its distinct formulas.

    Node indices, and the rows of any covariance matrix, follow `names`.
    """

    pag: Graph
    circles: Circles
    treatment: Indices
    outcome: Indices
    all_values: NDArray[np.bool_]
    """False where a pair's entries come from only some of its scenarios."""
    limits: Floats
    """A row for each such pair: what minus its lower bound, and its upper bound, must reach on
    the data at hand to be exact. Infinite where nothing was proved."""
    exact_shares: NDArray[np.bool_]
    starts: Indices
    """Where each pair's entries start."""
    case: Indices
    formula: Indices
    """Per entry, a coefficient of `regressions` or a term of `path_sums`, as its case says."""
    share: Floats
    witness: Sequence[int]
    """Per entry, a MAG that gives it, as `circles` names it."""
    adjustments: dict[int, int]
    """The adjustment set behind each coefficient that an entry uses."""
    regressions: Regressions
    path_sums: PathSums

    @property
    def names(self) -> tuple[str, ...]:
        return self.pag.names

    @cached_property
    def _keys(self) -> Indices:
        return self.treatment * len(self.pag) + self.outcome

    def entries(self, treatment: str, outcome: str) -> range:
        """The entries of one pair; none if its effect is zero in every MAG."""
        key = self.pag.index(treatment) * len(self.pag) + self.pag.index(outcome)
        pair = int(np.searchsorted(self._keys, key))
        if pair == len(self._keys) or self._keys[pair] != key:
            return range(0)
        stop = self.starts[pair + 1] if pair + 1 < len(self.starts) else len(self.case)
        return range(self.starts[pair], stop)

    def blank(self, lead: tuple[int, ...] = ()) -> Floats:
        """The entries' values as far as the graph gives them: zero or NaN."""
        return np.tile(np.where(self.case == ZERO, 0.0, np.nan), (*lead, 1))

    def evaluate(
        self, covariance: Floats, fill: bool = True, progress: Progress = silent
    ) -> Floats:
        """Every entry along the last axis, for a covariance matrix or a stack of them.

        Unidentified entries stay NaN unless `fill` is set. A single matrix that is singular where
        it matters is refused; in a stack, it gives NaN there.
        """
        return self.evaluate_by(SharedFit(self.pag, covariance, progress), fill)

    def evaluate_by(self, fit: SharedFit, fill: bool) -> Floats:
        """The same, with a fit that may be done already."""
        covariance = fit.sample
        values = self.blank(covariance.shape[:-2])
        adjusted, unidentified = self.case == ADJUSTED, self.case == UNIDENTIFIED
        found = self.regressions.solve(covariance)
        self.regressions.require_solved(found, self.names)
        values[..., adjusted] = found[..., self.formula[adjusted]]
        if fill and unidentified.any():
            structural = self.path_sums.regressions
            found = structural.solve(fit.covering(structural.nodes()))
            structural.require_solved(found, self.names)
            sums = self.path_sums.evaluate(found)
            values[..., unidentified] = sums[..., self.formula[unidentified]]
        return values

    def bounds(self, values: Floats) -> tuple[Floats, Floats]:
        """Each pair's least and greatest value, passing over missing ones."""
        if not len(self.starts):
            return values, values
        lower = np.fmin.reduceat(values, self.starts, axis=-1)
        return lower, np.fmax.reduceat(values, self.starts, axis=-1)


class PlanBuilder:
    """Collects the effects in members of a class, each of which stands for a share of it."""

    def __init__(self, mags: MagClass) -> None:
        self._mags, self._walker = mags, mags.walker()
        self._randomized = mags.graph.mask(mags.knowledge.randomized)
        self._regressions, self._path_sums = Regressions(), PathSums()
        self._adjustments: dict[int, int] = {}
        self._shares: dict[int, dict[_Key, float]] = {}
        self._witnesses: dict[int, dict[_Key, int]] = {}
        self.unlisted = [0] * len(mags.graph)
        """For each treatment, the outcomes whose members do not cover the class."""
        self.limits: dict[tuple[int, int], tuple[float, float]] = {}
        """For some such pairs, `Plan.limits`."""
        self.estimated = [0] * len(mags.graph)
        """For each treatment, the outcomes whose shares are estimates."""

    def record(
        self, mag: MarkView, witness: int, treatment: int, outcomes: int, share: float
    ) -> None:
        """Add a treatment's effects on some outcomes in one member, named `witness`."""
        shares = self._shares.setdefault(treatment, {})
        witnesses = self._witnesses.setdefault(treatment, {})
        for key in self._formulas(mag, treatment, outcomes):
            if key in shares:
                shares[key] += share
            else:
                shares[key], witnesses[key] = share, witness

    def visit(self, member: int, treatment: int, outcomes: int, share: float) -> None:
        """The same for a member that is given by its name alone."""
        self._walker.jump(member)
        self.record(self._walker.mag, member, treatment, outcomes, share)

    def fitted_nodes(self) -> int:
        """The nodes whose fit the unidentified values so far depend on."""
        return self._path_sums.regressions.nodes()

    def restart(self, treatment: int, outcomes: int) -> dict[_Key, float]:
        """Take out what was sampled for some pairs, because all their scenarios follow."""
        shares = self._shares.setdefault(treatment, {})
        return {key: shares.pop(key) for key in list(shares) if outcomes >> key[0] & 1}

    def subdivide(self, treatment: int, sampled: dict[_Key, float]) -> None:
        """Divide each pair's unidentified share among its values, as a sample of them does."""
        shares = self._shares[treatment]
        sampled = {key: share for key, share in sampled.items() if key[1] == UNIDENTIFIED}
        seen: defaultdict[int, float] = defaultdict(float)
        known = seen.copy()
        for key, share in sampled.items():
            seen[key[0]] += share
        for key, share in shares.items():
            if key[1] == UNIDENTIFIED and key[0] in seen:
                known[key[0]] += share
                shares[key] = min(share, NEGLIGIBLE)
        for key, share in sampled.items():
            shares[key] = shares.get(key, 0) + known[key[0]] * share / seen[key[0]]

    def _formulas(self, mag: MarkView, treatment: int, outcomes: int) -> list[_Key]:
        source = 1 << treatment
        below = closure(mag.tails, source) ^ source
        keys = [(outcome, ZERO, 0) for outcome in members(outcomes & ~below)]
        if not (left := outcomes & below):
            return keys
        order = causal_order(mag, left, below)
        for outcome, given in self._adjustment_sets(mag, treatment, below, order).items():
            if left >> outcome & 1:
                left ^= 1 << outcome
                start = self._regressions.add(outcome, given | source)
                coefficient = start + (given & source - 1).bit_count()
                self._adjustments[coefficient] = given
                keys.append((outcome, ADJUSTED, coefficient))
        if left:
            if left != outcomes & below:
                order = causal_order(mag, left, below)
            terms = self._path_terms(mag, treatment, below, order)
            keys += [(outcome, UNIDENTIFIED, terms[outcome]) for outcome in members(left)]
        return keys

    def _adjustment_sets(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        return adjustment_sets(mag, treatment, below, order, self._randomized >> treatment & 1 > 0)

    def _path_terms(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        return self._path_sums.add(mag, treatment, below, order)

    def build(self) -> Plan:
        pairs: list[tuple[int, int, int, int, int]] = []
        limits: list[tuple[float, float]] = []
        keys: list[_Key] = []
        shares: list[float] = []
        witnesses: list[int] = []
        for treatment, found in sorted(self._shares.items()):
            possible = {outcome for outcome, case, _ in found if case != ZERO}
            own = sorted(key for key in found if key[0] in possible)
            unlisted, estimated, last = self.unlisted[treatment], self.estimated[treatment], -1
            for entry, (outcome, _, _) in enumerate(own, len(keys)):
                if outcome != last:
                    last = outcome
                    flags = unlisted >> outcome & 1, (unlisted | estimated) >> outcome & 1
                    pairs.append((treatment, outcome, entry, *flags))
                    if flags[0]:
                        limits.append(self.limits.get((treatment, outcome), (math.inf, math.inf)))
            keys += own
            shares += map(found.__getitem__, own)
            witnesses += map(self._witnesses[treatment].__getitem__, own)
        treatments, outcomes, starts, partial, rough = np.array(pairs, np.intp).reshape(-1, 5).T
        _, case, formula = np.array(keys, dtype=np.intp).reshape(-1, 3).T
        return Plan(
            self._mags.pag,
            self._mags.circles,
            treatments,
            outcomes,
            partial == 0,
            np.array(limits).reshape(-1, 2),
            rough == 0,
            starts,
            case,
            formula,
            np.array(shares),
            witnesses,
            self._adjustments,
            self._regressions,
            self._path_sums,
        )
