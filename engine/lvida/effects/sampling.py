"""Bounds for the pairs that have too many scenarios, from members found by sampling and climbing.

Every value comes from a real member of the class, so the bounds can be too narrow but never too
wide. Whether the effect can be zero, and whether it can be anything else, is still exact.
"""

from __future__ import annotations

import math
import random

from lvida.effects.climbing import Climber
from lvida.effects.options import Method, Options
from lvida.effects.plan import PlanBuilder, fitted_covariance
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.graph.bits import closure, image, mask, members
from lvida.graph.reach import Reach
from lvida.progress import Progress

STAGE = "Searching for extremes"
SHARE_SAMPLES = 60
TOTAL_STEPS = 120_000
MIN_STEPS, MAX_STEPS_PER_MOVE = 30, 100


def sample_effects(
    mags: MagClass,
    builder: PlanBuilder,
    options: Options,
    covariance: Floats | None,
    progress: Progress,
) -> None:
    """Record members for the pairs in `builder.sampled`."""
    rng = random.Random(options.seed)
    hard = [(node, outcomes) for node, outcomes in enumerate(builder.sampled) if outcomes]
    walker = mags.walker()
    for done, tails in enumerate(_uniform(mags, mask(node for node, _ in hard), rng)):
        walker.jump(tails)
        for treatment, outcomes in hard:
            progress("Sampling MAGs", done / SHARE_SAMPLES)
            builder.record(walker.mag, tails, treatment, outcomes, 1 / SHARE_SAMPLES)
    climber = None
    if covariance is not None:
        filled = options.method is Method.LV_IDA_PLUS
        fitted = fitted_covariance(mags.pag, covariance, -1, progress) if filled else None
        climber = Climber(mags, covariance, fitted, rng)
    pairs = sum(outcomes.bit_count() for _, outcomes in hard)
    steps = int(max(MIN_STEPS, TOTAL_STEPS / (2 * pairs)) * options.effort)
    # A member that no sample hit still has a share, though too small to estimate.
    rare = max(1e-300, min(1 / mags.size().count, 1e-3))
    reach = Reach(mags.marks)
    for done, (treatment, outcomes) in enumerate(hard):

        def tick(fraction: float = done / len(hard)) -> None:
            progress(STAGE, fraction)

        starts, zeros = _possibilities(mags, reach, treatment, outcomes)
        found = [*starts.items(), *zeros.items()]
        if climber:
            found += _extremes(climber, treatment, starts, steps, options.effort, tick)
        for outcome, tails in found:
            tick()
            walker.jump(tails)
            builder.record(walker.mag, tails, treatment, 1 << outcome, rare)


def _uniform(mags: MagClass, treatments: int, rng: random.Random) -> list[int]:
    """Members that are uniform in every group of circles that can bear on the treatments."""
    marks = mags.marks
    onward = [edges & ~into for edges, into in zip(marks.adjacent, marks.arrows, strict=True)]
    below = closure(onward, treatments)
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
    starts, zeros, sparing = {}, {}, {}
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


def _extremes(climber, treatment, starts, steps, effort, tick):
    """For each outcome, the members with the least and the greatest effect that were found."""
    outcomes = mask(starts)
    best = {(outcome, sign): (-math.inf, tails) for outcome, tails in starts.items() for sign in (-1, 1)}
    for (outcome, sign) in best:
        climber.walker.jump(best[outcome, sign][1])
        enough = int(MAX_STEPS_PER_MOVE * effort * climber.freedom(treatment, outcome))
        climber.climb(treatment, outcome, sign, min(steps, enough), tick)
        # One outcome's extreme is often a good start for another's.
        for other, value in climber.values(treatment, outcomes).items():
            for side in -1, 1:
                if other in starts and side * value > best[other, side][0]:
                    best[other, side] = side * value, climber.walker.tails
    return [(outcome, tails) for (outcome, _), (_, tails) in best.items()]
