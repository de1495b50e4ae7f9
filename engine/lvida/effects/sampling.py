"""Bounds for the pairs that have too many scenarios, from members found by sampling and climbing.

Every value comes from a real member of the class, so the bounds can be too narrow but never too
wide. Whether the effect can be zero, and whether it can be anything else, is still exact.
"""

from __future__ import annotations

import random
from functools import cached_property, partial

from lvida.effects.climbing import Climber
from lvida.effects.options import DEFAULT_BUDGET, Method, Options
from lvida.effects.plan import PlanBuilder, fitted_covariance
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.graph.bits import closure, image, mask, members
from lvida.graph.reach import Reach
from lvida.progress import Progress

STAGE = "Searching for extremes"
SHARE_SAMPLES = 60
TOTAL_STEPS = 80_000
"""The climbing steps that the sampled pairs share at the default budget."""
MIN_STEPS, MAX_STEPS = 40, 2_000
"""The steps toward one extreme of one pair, at the default budget."""


class Sampler:
    """Records members for the pairs in `builder.sampled`."""

    def __init__(
        self,
        mags: MagClass,
        builder: PlanBuilder,
        options: Options,
        covariance: Floats | None,
        progress: Progress,
    ) -> None:
        self._mags, self._builder, self._options = mags, builder, options
        self._covariance, self._progress = covariance, progress
        self._walker, self._reach = mags.walker(), Reach(mags.marks)
        self._rng = random.Random(options.seed)

    def sample(self) -> None:
        """Uniform members for the shares, then a search for the extremes of every pair."""
        hard = {node: outcomes for node, outcomes in enumerate(self._builder.sampled) if outcomes}
        if not hard:
            return
        for done, tails in enumerate(_uniform(self._mags, mask(hard), self._rng)):
            for treatment, outcomes in hard.items():
                self._progress("Sampling MAGs", done / SHARE_SAMPLES)
                self._record(treatment, outcomes, tails, 1 / SHARE_SAMPLES)
        pairs = sum(outcomes.bit_count() for outcomes in hard.values())
        steps = min(max(MIN_STEPS, TOTAL_STEPS / (2 * pairs)), MAX_STEPS) * self._options.effort
        for done, (treatment, outcomes) in enumerate(hard.items()):
            self._search(treatment, outcomes, int(steps), done / len(hard))

    def press(self, treatment: int, outcomes: int, budget: int) -> None:
        """Search again for some pairs, as long as their larger budget allows."""
        self._search(treatment, outcomes, MAX_STEPS * budget // DEFAULT_BUDGET, 0.0)

    @cached_property
    def _climber(self) -> Climber | None:
        if self._covariance is None:
            return None
        fitted = None
        if self._options.method is Method.LV_IDA_PLUS:
            fitted = fitted_covariance(self._mags.pag, self._covariance, -1, self._progress)
        return Climber(self._mags, self._covariance, fitted, self._rng)

    def _search(self, treatment: int, outcomes: int, steps: int, fraction: float) -> None:
        tick = partial(self._progress, STAGE, fraction)
        starts, zeros = _possibilities(self._mags, self._reach, treatment, outcomes)
        # A member that no sample hit still has a share, though one too small to estimate.
        rare = max(1e-300, min(1 / self._size, 1e-3))
        found = [(*pair, rare) for pair in (*starts.items(), *zeros.items())]
        if self._climber:
            # These depend on the data, which must not move the shares.
            extremes = self._climber.extremes(treatment, starts, steps, tick)
            found += [(*pair, min(rare, 1e-12)) for pair in extremes]
        for outcome, tails, share in found:
            tick()
            self._record(treatment, 1 << outcome, tails, share)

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
