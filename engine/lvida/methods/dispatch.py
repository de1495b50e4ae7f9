"""Running the method, search and fit that the options ask for."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvida.effects.bounds import summarize
from lvida.effects.options import Fit, Method, Options, Search
from lvida.effects.plan import Plan, PlanBuilder
from lvida.effects.planner import make_plan
from lvida.effects.rounding import magnitude
from lvida.effects.shared_fit import SharedFit
from lvida.effects.status import Status
from lvida.effects.table import Table
from lvida.equivalence.counting import ClassSize
from lvida.equivalence.mag_class import MagClass
from lvida.gaussian.em import EmFit
from lvida.gaussian.sample import Floats
from lvida.graph.bits import members
from lvida.methods.blanket import restrict
from lvida.methods.builders import BackDoorBuilder
from lvida.methods.canonical import DEFAULT_FIT, EmBuilder, EmPlan
from lvida.methods.dag_class import DagClass
from lvida.methods.listing import ida_plan, record_listed
from lvida.methods.zml import require_listable
from lvida.phrases import counted
from lvida.progress import Progress


class Solution(NamedTuple):
    """The parts of a result that depend on the method. Nodes are numbered as in the class."""

    size: ClassSize
    treatments: int
    plan: Plan
    estimates: Floats
    table: Table
    notes: tuple[str, ...]
    em: tuple[EmFit, ...]


class Missing(NamedTuple):
    """LV-IDA's missing values, as Bejos (2020) counts them."""

    simple: ClassSize
    """One for each pair and each MAG in which it is missing."""
    extreme: int
    """The pairs that are missing in every MAG."""


def solve(
    mags: MagClass,
    treatments: int,
    outcomes: int,
    options: Options,
    covariance: Floats | None,
    progress: Progress,
) -> Solution:
    notes = []
    if options.blanket:
        treatments, note = restrict(mags, treatments, outcomes)
        notes.append(note)
    fit = None if covariance is None else SharedFit(mags.pag, covariance, progress)
    size, plan = _plan(mags, members(treatments), outcomes, options, fit, progress)
    filled = options.method is Method.LV_IDA_PLUS
    fits: list[EmFit] = []
    if fit is None:
        values, table = plan.blank(), summarize(plan, None, filled)
    elif isinstance(plan, EmPlan):
        (fits,) = plan.fit(fit.sample[None], progress)
        values, unconverged = plan.values(fit.sample, fits)
        table = summarize(plan, values, filled)
        if unconverged.any():
            doubtful = np.logical_or.reduceat(unconverged, plan.starts)
            status = np.where(doubtful, np.int8(Status.UNCONVERGED.code), table.status)
            table = replace(table, status=status)
        notes.append(convergence_note(fits, options))
    else:
        values = plan.evaluate_by(fit, filled)
        table = summarize(plan, values, filled)
    if options.method is Method.LV_IDA:
        notes.append(_missing_note(table, size))
    return Solution(size, treatments, plan, values, table, tuple(notes), tuple(fits))


def _plan(
    mags: MagClass,
    treatments: tuple[int, ...],
    outcomes: int,
    options: Options,
    fit: SharedFit | None,
    progress: Progress,
) -> tuple[ClassSize, Plan]:
    local = options.search is Search.LOCAL
    if options.method is Method.IDA:
        dags = DagClass(mags, progress)
        return dags.size(), ida_plan(mags, dags, treatments, outcomes, progress, local=local)
    size = mags.size()
    # Without data there is nothing to fit, and the statuses do not depend on the fit.
    if options.fit is Fit.EM and fit is not None:
        if not local and not options.blanket:
            require_listable(size, remedy=f"{DEFAULT_FIT} Use it with the default search (local).")
        em = EmBuilder(mags, options)
        record_listed(mags, em, treatments, outcomes, progress, districts=True, remedy=DEFAULT_FIT)
        return size, em.build()
    if local:
        return size, make_plan(mags, treatments, outcomes, options, fit, progress)
    if not options.blanket:
        require_listable(size)
    builder = BackDoorBuilder(mags) if options.method is Method.LV_IDA else PlanBuilder(mags)
    record_listed(mags, builder, treatments, outcomes, progress)
    return size, builder.build()


def count_missing(table: Table, size: ClassSize) -> Missing:
    """The values that LV-IDA leaves missing, whichever method made the table."""
    shares = math.fsum(table.share_unidentified.tolist())
    count = round(Fraction(shares) * size.count)
    # Shares are floating-point numbers, which hold only so many digits of a count.
    exact = size.exact and bool(table.exact_shares.all()) and count < 10**11
    return Missing(ClassSize(count, exact), int(_always_missing(table).sum()))


def _always_missing(table: Table) -> NDArray[np.bool_]:
    found: NDArray[np.bool_] = (table.share_zero == 0) & (table.share_adjusted == 0)
    return found


def _missing_note(table: Table, size: ClassSize) -> str:
    missing = count_missing(table, size)
    # A sampled pair may have an adjustment set in some MAG that the search did not meet.
    unsure = (table.status[_always_missing(table)] == Status.SAMPLED.code).any()
    extreme = f"{'at most ' if unsure else ''}{missing.extreme:,}"
    return (
        f"Simple NAs (a pair's value is missing in one MAG): {magnitude(missing.simple)}. "
        f"Extreme NAs (it is missing in every MAG): {extreme}."
    )


def convergence_note(fits: Sequence[EmFit], options: Options) -> str:
    """How EM fared on the districts that have latents."""
    if not fits:
        return "EM had nothing to fit: no unidentified value here depends on a latent."
    failed = sum(not fit.converged for fit in fits)
    districts = f"{counted(len(fits), 'district')} of the canonical DAGs"
    runs = f"best of {counted(options.restarts, 'start')}"
    if failed:
        most = counted(options.iterations, "iteration")
        note = f"EM did NOT converge on {failed:,} of {districts} ({runs}, at most {most})."
    else:
        note = f"EM converged on all {districts} ({runs})."
    if bounded := sum(fit.at_boundary for fit in fits):
        note += (
            f" In {bounded:,}, latents with two children each cannot express the errors' "
            "covariance, so values can differ from those of the default fit."
        )
    return note
