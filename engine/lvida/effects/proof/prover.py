"""Which pairs a proof can settle, and how they share its allowance: the cheapest goals first."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from lvida.effects.climbing import Witnesses
from lvida.effects.proof.beam import Beam
from lvida.effects.proof.columns import Columns
from lvida.effects.proof.envelope import Envelope
from lvida.effects.proof.goals import Goals
from lvida.effects.proof.parent_sets import MAX_SETS, Catalogue
from lvida.effects.proof.work import ExhaustedError, Work
from lvida.effects.questions import Cursor
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.graph.bits import closure, mask, members
from lvida.progress import Progress

STAGE = "Proving bounds"
CELLS_PER_BRANCHING = 100_000
MAX_COLUMNS = 200
MAX_WIDTH = 10_000
HINT_WIDTH = 6
"""The widest search for a pair that cannot be proved, and only wants a good start for its climb."""
MAX_DRIFT = 1e-9
"""How far, in standard deviations, an adjusted value may be from its path sum."""
_FIRST_LIMIT = 1e5
_STATES = 2_000
_KEPT_ENVELOPES = 32


class Extremes(NamedTuple):
    """What was found for one treatment."""

    witnesses: Witnesses
    proved: int
    """The outcomes on which no member has an effect outside those of the witnesses."""


class _Job(NamedTuple):
    goals: Goals
    provable: int
    """The outcomes whose every value is a path sum."""

    def extremes(self) -> Extremes:
        goals, closed = self.goals, self.goals.proved()
        sides = zip(goals.outcomes.tolist(), goals.lower.tolist(), strict=True)
        own = {(y, sign): goal ^ (sign > 0) for y, goal in sides for sign in (-1, 1)}
        witnesses = {key: goals.witnesses[g] for key, g in own.items() if g in goals.witnesses}
        both = closed[goals.lower] & closed[goals.lower ^ 1]
        return Extremes(witnesses, self.provable & mask(goals.outcomes[both].tolist()))


class Prover:
    """Seeks the extremes of path sums under a class's `fitted` covariance."""

    def __init__(
        self, mags: MagClass, sample: Floats, fitted: Floats, budget: int, progress: Progress
    ) -> None:
        self._mags, self._sample, self._fitted = mags, sample, fitted
        self._cursor, self._parents = Cursor(mags), mags.marks.possible_parent_sets()
        self._work = Work(budget * CELLS_PER_BRANCHING, partial(progress, STAGE))
        self._catalogue = Catalogue(mags, fitted, self._work)
        self._ancestors: dict[int, dict[int, int]] = {}
        self._envelope = lru_cache(_KEPT_ENVELOPES)(self._new_envelope)

    def extremes(
        self, pairs: Mapping[int, int], adjustable: Mapping[int, int]
    ) -> dict[int, Extremes]:
        """Both map treatments to outcomes; the second to those that may have adjusted values."""
        jobs: dict[int, _Job] = {}
        with suppress(ExhaustedError):
            for treatment in sorted(pairs, key=lambda node: self._size(node, pairs[node])):
                if ready := self._within_reach(treatment, pairs[treatment]):
                    forms = self._envelope(treatment).columns.forms
                    goals = Goals({outcome: forms[outcome] for outcome in members(ready)})
                    doubtful = members(ready & adjustable[treatment])
                    jobs[treatment] = _Job(goals, ready ^ mask(filter(self._drifts, doubtful)))
                    self._pursue(treatment, jobs[treatment], 0)
            limit = _FIRST_LIMIT
            while sum(self._pursue(treatment, job, limit) for treatment, job in jobs.items()):
                limit *= 3
        return {treatment: job.extremes() for treatment, job in jobs.items()}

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

    def _drifts(self, outcome: int) -> bool:
        """Whether an adjusted value, which uses the sample, might differ from its path sum.

        They agree under the fit. A change D in correlations whose least eigenvalue is L moves no
        regression coefficient by more than 2 |D| / L^1.5, while that is small.
        """
        nodes = np.array(members(closure(self._parents, 1 << outcome)))
        self._work.spend(10 * len(nodes) ** 2, 20)
        block, scale = np.ix_(nodes, nodes), np.sqrt(self._fitted[nodes, nodes])
        fitted, sample = (c[block] / scale / scale[:, None] for c in (self._fitted, self._sample))
        if (change := np.linalg.norm(sample - fitted)) > MAX_DRIFT:
            return True
        self._work.spend(len(nodes) ** 3 // 4)
        return bool(2 * change >= MAX_DRIFT * max(np.linalg.eigvalsh(fitted)[0], 0) ** 1.5)

    def _pursue(self, treatment: int, job: _Job, limit: float) -> bool:
        """Search the goals that cost up to `limit` for each pair. False if there are none left."""
        goals = job.goals
        provable = [job.provable >> outcome & 1 for outcome in goals.outcomes.tolist()]
        pairs = np.bincount(goals.lower >> 1, provable).repeat(2)
        wanted = ~goals.proved() & (goals.width <= np.where(pairs, MAX_WIDTH, HINT_WIDTH))
        chosen = np.flatnonzero(wanted & (goals.cost <= limit * pairs.clip(min=1)))
        batches = np.cumsum(goals.width[chosen]) // _STATES
        for batch in np.unique(batches):
            beam = Beam(self._mags, self._envelope(treatment), goals, self._work)
            beam.search(chosen[batches == batch])
        return bool(wanted.any())
