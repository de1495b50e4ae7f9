"""From a class to a plan, and from a plan's values to the table of bounds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lvida.effects.options import Options
from lvida.effects.plan import Plan, PlanBuilder
from lvida.effects.sampling import sample_effects
from lvida.effects.scenarios import STAGE, ScenarioSearch
from lvida.effects.status import ADJUSTED, UNIDENTIFIED, ZERO, Status
from lvida.effects.table import Table
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.sample import Floats
from lvida.progress import Progress, part


def make_plan(
    mags: MagClass,
    treatments: Sequence[int],
    outcomes: int,
    options: Options,
    covariance: Floats | None,
    progress: Progress,
) -> Plan:
    """Plan the pairs by their scenarios. The covariance only guides the search for sampled ones."""
    builder = PlanBuilder(mags)
    search = ScenarioSearch(mags, options.budget)
    for done, treatment in enumerate(treatments):
        report = part(progress, STAGE, done / len(treatments), (done + 1) / len(treatments))
        report(STAGE, 0.0)
        scenarios, builder.sampled[treatment] = search.scenarios(treatment, outcomes, report)
        for number, (affected, tails, share, exact) in enumerate(scenarios, 1):
            search.cursor.walker.jump(tails)
            builder.record(search.cursor.mag, tails, treatment, affected, share)
            if not exact:
                builder.estimated[treatment] |= affected
            if not number & 63:
                report(STAGE, 1.0)
    if any(builder.sampled):
        sample_effects(mags, builder, options, covariance, progress)
    return builder.build()


def summarize(plan: Plan, values: Floats | None, filled: bool) -> Table:
    """Each pair's bounds, status and shares. `filled` says if unidentified entries get values."""
    pair = np.repeat(np.arange(len(plan.starts)), np.diff(plan.starts, append=len(plan.case)))
    cells, size = 3 * pair + plan.case, 3 * len(plan.starts)
    present = np.bincount(cells, minlength=size).reshape(-1, 3).T > 0
    weights = np.bincount(cells, plan.share, minlength=size).reshape(-1, 3).T
    shares = weights / weights.sum(axis=0)
    status = np.full(len(plan.starts), Status.IDENTIFIED.code, dtype=np.int8)
    if filled:
        status[present[UNIDENTIFIED]] = Status.APPROXIMATE.code
    else:
        status[present[UNIDENTIFIED]] = Status.INCOMPLETE.code
        status[~present[ZERO] & ~present[ADJUSTED]] = Status.UNIDENTIFIED.code
    status[plan.sampled] = Status.SAMPLED.code
    unknown = np.full(len(plan.starts), np.nan)
    lower, upper = (unknown, unknown) if values is None else plan.bounds(values)
    return Table(
        plan.treatment,
        plan.outcome,
        lower,
        upper,
        status,
        shares[ZERO],
        shares[ADJUSTED],
        shares[UNIDENTIFIED],
        plan.exact_shares,
    )
