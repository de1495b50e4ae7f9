"""Members for the pairs that have too many scenarios."""

from __future__ import annotations

import random

from lvida.effects.options import Options
from lvida.effects.plan import PlanBuilder
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.progress import Progress


def sample_effects(
    mags: MagClass,
    builder: PlanBuilder,
    options: Options,
    covariance: Floats | None,
    progress: Progress,
) -> None:
    """Record uniform samples for the pairs in `builder.sampled`."""
    rng = random.Random(options.seed)
    for done in range(100):
        tails = mags.joined([census.sample(rng) for census in mags.censuses])
        mag = mags.circles.mag(tails)
        for treatment, outcomes in enumerate(builder.sampled):
            if outcomes:
                progress("Sampling MAGs", done / 100)
                builder.record(mag, tails, treatment, outcomes, 0.01)
