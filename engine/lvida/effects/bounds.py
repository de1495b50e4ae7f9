"""From the values of a plan's entries to the table of bounds."""

from __future__ import annotations

import numpy as np

from lvida.effects.plan import Plan
from lvida.effects.status import ADJUSTED, UNIDENTIFIED, ZERO, Status
from lvida.effects.table import Table
from lvida.gaussian.sample import Floats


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
    unknown = np.full(len(plan.starts), np.nan)
    lower, upper = (unknown, unknown) if values is None else plan.bounds(values)
    unlisted = np.flatnonzero(~plan.all_values)
    reached = np.stack([-lower[unlisted], upper[unlisted]], axis=1)
    proved = (reached >= plan.limits).all(axis=1)
    status[unlisted[~proved]] = Status.SAMPLED.code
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
        plan.all_values,
    )
