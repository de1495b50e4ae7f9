"""Bounds for the pairs that have too many scenarios to list, from chosen members of the class.

Every value comes from a real member, so the bounds can be too narrow but never too wide, and for
many pairs it can be proved that they are neither. Whether the effect can be zero, and whether it
can be anything else, is always exact.
"""

from __future__ import annotations

import random
from collections.abc import Mapping
from functools import cached_property, partial

from lvida.effects.climbing import Climber, Witnesses
from lvida.effects.options import DEFAULT_BUDGET, Method, Options
from lvida.effects.plan import PlanBuilder
from lvida.effects.proof.prover import Prover
from lvida.effects.questions import Cursor
from lvida.effects.shared_fit import SharedFit
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.graph.bits import closure, image, mask, members
from lvida.graph.reach import Reach
from lvida.progress import Progress

STAGE = "Searching for extremes"
SHARE_SAMPLES = 60
TOTAL_STEPS = 80_000
"""The climbing steps that the unlisted pairs share at the default budget."""
MIN_STEPS, MAX_STEPS = 40, 2_000
"""The steps toward one extreme of one pair, at the default budget."""


class Sampler:
    """Records members for the pairs in `builder.unlisted`, whose outcomes are among `outcomes`."""

    def __init__(
        self,
        mags: MagClass,
        builder: PlanBuilder,
        outcomes: int,
        options: Options,
        fit: SharedFit | None,
        progress: Progress,
    ) -> None:
        self._mags, self._builder, self._outcomes = mags, builder, outcomes
        self._options, self._fit, self._progress = options, fit, progress
        self._walker, self._reach, self._cursor = mags.walker(), Reach(mags.marks), Cursor(mags)
        self._rng = random.Random(options.seed)

    def sample(self) -> None:
        """Uniform members for the shares, then a search for the extremes of every pair."""
        hard = {node: outcomes for node, outcomes in enumerate(self._builder.unlisted) if outcomes}
        if not hard:
            return
        for done, tails in enumerate(_uniform(self._mags, mask(hard), self._rng)):
            for treatment, outcomes in hard.items():
                self._progress("Sampling MAGs", done / SHARE_SAMPLES)
                self._record(treatment, outcomes, tails, 1 / SHARE_SAMPLES)
        pairs = sum(outcomes.bit_count() for outcomes in hard.values())
        steps = min(max(MIN_STEPS, TOTAL_STEPS / (2 * pairs)), MAX_STEPS) * self._options.effort
        self._search(hard, int(steps), self._options.budget)

    def press(self, treatment: int, outcome: int, budget: int) -> None:
        """Search again for a pair that is still sampled, as long as its larger budget allows."""
        if outcome & self._builder.unlisted[treatment] & ~self._builder.proved[treatment]:
            self._search({treatment: outcome}, MAX_STEPS * budget // DEFAULT_BUDGET, budget)

    @cached_property
    def _fitted(self) -> Floats | None:
        if self._fit is None or self._options.method is not Method.LV_IDA_PLUS:
            return None
        return self._fit.covering(closure(self._mags.marks.possible_parent_sets(), self._outcomes))

    @cached_property
    def _climber(self) -> Climber | None:
        if self._fit is None:
            return None
        return Climber(self._mags, self._fit.sample, self._fitted, self._rng)

    def _search(self, pairs: Mapping[int, int], steps: int, budget: int) -> None:
        # A member that no sample hit still has a share, though one too small to estimate.
        rare = max(1e-300, min(1 / self._size, 1e-3))
        starts: dict[int, Witnesses] = {}
        for treatment, outcomes in pairs.items():
            affected, spared = _possibilities(self._mags, self._reach, treatment, outcomes)
            starts[treatment] = {(y, sign): affected[y] for y in affected for sign in (-1, 1)}
            for outcome, tails in (*affected.items(), *spared.items()):
                self._progress(STAGE, 0.0)
                self._record(treatment, 1 << outcome, tails, rare)
        found = self._prove(pairs, budget)
        for done, (treatment, own) in enumerate(starts.items()):
            tick = partial(self._progress, STAGE, done / len(starts))
            proved, extremes = self._builder.proved[treatment], found.get(treatment, {})
            chosen = list(extremes.items())
            if self._climber:
                own = {goal: tails for goal, tails in own.items() if not proved >> goal[0] & 1}
                chosen += self._climber.extremes(treatment, own, extremes, steps, tick).items()
            for (outcome, _), tails in chosen:
                tick()
                # These depend on the data, which must not move the shares.
                self._record(treatment, 1 << outcome, tails, min(rare, 1e-12))

    def _prove(self, pairs: Mapping[int, int], budget: int) -> dict[int, Witnesses]:
        """Mark the pairs whose bounds are proved, and give members for the extremes found."""
        builder = self._builder
        adjustable = {treatment: self._cursor.adjustable(treatment) for treatment in pairs}
        if self._options.method is Method.LV_IDA:
            # Without an adjusted value there is at most a zero, and that has been settled.
            for treatment, outcomes in pairs.items():
                builder.proved[treatment] |= outcomes & ~adjustable[treatment]
        if self._fit is None or self._fitted is None:
            return {}
        prover = Prover(self._mags, self._fit.sample, self._fitted, budget, self._progress)
        found = prover.extremes(pairs, adjustable)
        for treatment, extremes in found.items():
            # A proof says nothing of cases, so the status needs a member that is unidentified.
            builder.proved[treatment] |= extremes.proved & builder.unidentified(treatment)
        return {treatment: extremes.witnesses for treatment, extremes in found.items()}

    @cached_property
    def _size(self) -> int:
        return self._mags.size().count

    def _record(self, treatment: int, outcomes: int, tails: int, share: float) -> None:
        self._walker.jump(tails)
        self._builder.record(self._walker.mag, tails, treatment, outcomes, share)


def _uniform(mags: MagClass, treatments: int, rng: random.Random) -> list[int]:
    """Members that are uniform in every group of circles that can bear on the treatments."""
    marks = mags.marks
    below = closure(marks.possible_child_sets(), treatments)
    near = below | image(marks.adjacent, below)
    draws = [
        census.samples(SHARE_SAMPLES, rng)
        if any(near >> node & 1 for node, _ in census.group.ends)
        else [census.group.tails] * SHARE_SAMPLES
        for census in mags.censuses
    ]
    return [mags.joined(solutions) for solutions in zip(*draws, strict=True)]


def _possibilities(
    mags: MagClass, reach: Reach, treatment: int, outcomes: int
) -> tuple[dict[int, int], dict[int, int]]:
    """For each outcome that has one, a member where it is affected, and one where it is not."""
    marks = mags.marks
    firsts = members(marks.adjacent[treatment] & ~marks.arrows[treatment])
    causing = {first: mags.member_with([(treatment, first)], []) for first in firsts}
    starts, zeros = {}, {}
    sparing: dict[tuple[int, ...], int | None] = {}
    for outcome in members(outcomes):
        leading = tuple(first for first in firsts if reach(treatment, first) >> outcome & 1)
        for first in sorted(leading, key=lambda first: first == outcome):
            if (tails := causing[first]) is not None:
                starts[outcome] = tails
        if leading not in sparing:
            sparing[leading] = mags.member_with([], [(treatment, first) for first in leading])
        if (tails := sparing[leading]) is not None:
            zeros[outcome] = tails
    return starts, zeros
