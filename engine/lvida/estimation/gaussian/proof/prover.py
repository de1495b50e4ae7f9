"""Which pairs a proof can settle, and how they share its allowance: the cheapest goals first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache, partial

import numpy as np

from lvida.arrays import Floats
from lvida.equivalence.mag_class import MagClass
from lvida.estimation.gaussian.proof.beam import Beam, Goals
from lvida.estimation.gaussian.proof.envelope import Columns, Envelope
from lvida.estimation.gaussian.proof.parent_sets import MAX_SETS, Catalogue, ExhaustedError, Work
from lvida.graph.bits import closure, mask, members
from lvida.identification.partial_mag import PartialMag
from lvida.identification.sampling import Limits, Witnesses
from lvida.progress import Progress

STAGE = "Proving bounds"
CELLS_PER_BRANCHING = 80_000
MAX_COLUMNS = 200
MAX_WIDTH = 10_000
HINT_WIDTH = 6
"""The widest search for a pair that cannot be proved, and only wants a good start for its climb."""
_FIRST_LIMIT = 1e5
_STATES = 2_000
_KEPT_ENVELOPES = 32
Proved = tuple[Witnesses, Limits]


class Prover:
    """Seeks the extremes of path sums under a class's `fitted` covariance."""

    def __init__(self, mags: MagClass, fitted: Floats, budget: int, progress: Progress) -> None:
        self._mags, self._deviations = mags, np.sqrt(fitted.diagonal())
        self._cursor, self._parents = PartialMag(mags), mags.marks.possible_parent_sets()
        self._work = Work(budget * CELLS_PER_BRANCHING, partial(progress, STAGE))
        self._catalogue = Catalogue(mags, fitted, self._work)
        self._ancestors: dict[int, dict[int, int]] = {}
        self._envelope = lru_cache(_KEPT_ENVELOPES)(self._new_envelope)

    def extremes(self, pairs: Mapping[int, int], provable: Sequence[int]) -> dict[int, Proved]:
        """Both give each treatment's outcomes. Only the `provable` ones get limits."""
        jobs: dict[int, Goals] = {}
        with suppress(ExhaustedError):
            for node in sorted(pairs, key=lambda node: self._size(node, pairs[node])):
                if ready := self._within_reach(node, pairs[node]):
                    forms = self._envelope(node).columns.forms
                    jobs[node] = Goals({outcome: forms[outcome] for outcome in members(ready)})
                    self._pursue(node, jobs[node], provable[node], 0)
            limit = _FIRST_LIMIT
            while sum(self._pursue(node, jobs[node], provable[node], limit) for node in jobs):
                limit *= 3
        return {node: self._found(node, jobs[node], provable[node]) for node in jobs}

    def _found(self, treatment: int, goals: Goals, provable: int) -> Proved:
        witnesses, limits = {}, {}
        for sign in -1, 1:
            for outcome, goal, limit in goals.sides(sign):
                if goal in goals.witnesses:
                    witnesses[outcome, sign] = goals.witnesses[goal]
                if provable >> outcome & 1:
                    units = self._deviations[outcome] / self._deviations[treatment]
                    limits[outcome, sign] = limit * units
        return witnesses, limits

    def _between(self, treatment: int, outcomes: int) -> int:
        """The outcomes, and the nodes that may lie on a causal path to one."""
        below = self._cursor.descendants(treatment) ^ 1 << treatment
        return closure(self._parents, outcomes & below, below)

    def _size(self, treatment: int, outcomes: int) -> int:
        """Roughly the parent sets that a treatment needs."""
        between = members(self._between(treatment, outcomes))
        self._work.spend(1_000 * len(between))
        return sum(min(1 << len(self._catalogue.optional(node)), MAX_SETS) for node in between)

    def _within_reach(self, treatment: int, outcomes: int) -> int:
        """The outcomes for which every node on the way has few enough parent sets."""
        between = self._between(treatment, outcomes)
        self._work.spend(300 * between.bit_count() ** 2)
        ancestors = {node: closure(self._parents, 1 << node, between) for node in members(between)}
        beyond = mask(node for node in ancestors if self._catalogue[node] is None)
        uncertain = mask(filter(self._catalogue.optional, ancestors))
        ready = needed = 0
        for outcome in members(outcomes & between):
            more = needed | ancestors[outcome]
            if not more & beyond and (more & uncertain).bit_count() <= MAX_COLUMNS:
                ready, needed = ready | 1 << outcome, more
        self._ancestors[treatment] = {node: ancestors[node] for node in members(needed)}
        return ready

    def _new_envelope(self, treatment: int) -> Envelope:
        self._work.spend(0, 15 * len(self._ancestors[treatment]))
        columns = Columns(self._catalogue, treatment, self._ancestors[treatment])
        return Envelope(columns, self._work)

    def _pursue(self, treatment: int, goals: Goals, provable: int, limit: float) -> bool:
        """Search the goals that cost up to `limit` for each pair. False if there are none left."""
        pairs = np.bincount(goals.lower >> 1, [provable >> y & 1 for y in goals.outcomes]).repeat(2)
        wanted = ~goals.proved() & (goals.width <= np.where(pairs, MAX_WIDTH, HINT_WIDTH))
        chosen = np.flatnonzero(wanted & (goals.cost <= limit * pairs.clip(min=1)))
        batches = np.cumsum(goals.width[chosen]) // _STATES
        for batch in np.unique(batches):
            beam = Beam(self._mags, self._envelope(treatment), goals, self._work)
            beam.search(chosen[batches == batch])
        return bool(wanted.any())
