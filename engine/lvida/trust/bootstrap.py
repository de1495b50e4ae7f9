"""Confidence intervals around the bounds, with the graph held fixed.

The true effect is one of a pair's values, namely that of the true MAG. So if each value has an
interval of its own, their hull holds the effect at least as often as one of them holds its value,
even where the bounds are a point or the true MAG gives an extreme.

A value's interval is the hull of two. Student's interval on the bootstrap standard error makes up
for the narrowness of percentiles in small samples, and the percentile interval follows the skew
of a product along a path.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from statistics import NormalDist

import numpy as np

from lvida.effects.options import Method, Options
from lvida.effects.plan import Plan
from lvida.effects.result import Result
from lvida.effects.status import ADJUSTED
from lvida.effects.uncertainty import Intervals
from lvida.gaussian.sample import Floats, Sample
from lvida.progress import Progress, part, silent
from lvida.threads import MOST_THREADS, in_threads
from lvida.trust.resampling import STAGE, Resampler, resampler
from lvida.trust.tails import LowTail

_CHUNK_CELLS = 1 << 22
_LARGEST_CHUNK = 125


def bootstrap(
    plan: Plan, estimates: Floats, sample: Sample, options: Options, progress: Progress = silent
) -> Intervals:
    """An interval for each of a plan's entries. The sample follows the plan's names."""
    source = resampler(sample, options.seed, part(progress, STAGE, 0, 0))
    count = options.bootstrap
    wanted, fill = ~np.isnan(estimates), options.method is Method.LV_IDA_PLUS
    low, high = (LowTail(len(estimates), count, options.confidence) for _ in range(2))
    sums, squares, failed = np.zeros(len(estimates)), np.zeros(len(estimates)), 0
    for values in _resampled(plan, source, count, fill, progress) if len(estimates) else ():
        lost = ~np.isfinite(values)
        values[lost] = np.nan
        failed += int((lost & wanted).any(axis=1).sum())
        # In place, since a fresh array of this size costs more than the arithmetic.
        low.add(values)
        high.add(np.negative(values, out=values))
        values += estimates  # now the shifts, whose sign does not matter
        values[lost] = 0
        sums += values.sum(axis=0)
        squares += np.einsum("ij,ij->j", values, values)

    errors, predictors = _least_squares(plan, sample.covariance, source.size)
    # Where most resamples fail, those that remain say little about the rest.
    used = np.where(2 * low.counts > max(count, 2), low.counts, np.nan)
    spread = np.sqrt((squares - sums * sums / used).clip(min=0) / (used - 1))
    left = source.freedom * (source.size - 1 - predictors) / max(source.size - 2, 1)
    freedom = 1 / (1 / np.where(left > 0, left, np.nan) + 1 / (used - 1))
    # The bootstrap understates the error where a few rows carry the treatment's variation.
    margin = student(options.confidence, freedom) * np.maximum(spread, np.nan_to_num(errors))
    lower = np.minimum(estimates - margin, low.end())
    upper = np.maximum(estimates + margin, -high.end())
    return Intervals(count, source.drawn, failed, lower, upper, low.counts, errors)


def _resampled(
    plan: Plan, source: Resampler, count: int, fill: bool, progress: Progress
) -> Iterator[Floats]:
    """The plan's entries in each resample, a chunk of resamples at a time."""
    size = len(plan.names)
    cells = size * size + len(plan.case) + len(plan.path_sums)
    step = min(max(_CHUNK_CELLS // cells, 1), _LARGEST_CHUNK)
    starts = range(0, count, step)
    done = np.zeros(len(starts))

    def tick(*_: object) -> None:
        progress(STAGE, float(done.mean()))

    def draw(start: int) -> tuple[int, Floats]:
        stack = np.empty((min(step, count - start), size, size))
        for number, matrix in enumerate(stack, start):
            matrix[:] = source.covariance(number, tick)
        return start // step, stack

    def evaluate(task: tuple[int, Floats], check: Progress) -> Floats:
        chunk, stack = task

        def report(stage: str, fraction: float) -> None:
            done[chunk] = max(done[chunk], fraction)
            check(stage, fraction)

        with np.errstate(all="ignore"):
            values = plan.evaluate(stack, fill, report)
        report(STAGE, 1.0)
        return values

    # Each thread holds a few copies of its stack, which may be one very large matrix.
    return in_threads(evaluate, map(draw, starts), tick, min(step, MOST_THREADS))


def _least_squares(plan: Plan, covariance: Floats, rows: int) -> tuple[Floats, Floats]:
    """Each entry's standard error, if it is adjusted, and its number of predictors."""
    adjusted = plan.case == ADJUSTED
    formulas = plan.formula[adjusted]
    errors, predictors = np.full(len(plan.case), np.nan), np.ones(len(plan.case))
    errors[adjusted] = plan.regressions.standard_errors(covariance, rows)[formulas]
    predictors[adjusted] += [plan.adjustments[formula].bit_count() for formula in formulas.tolist()]
    return errors, predictors


def student(confidence: float, freedom: Floats) -> Floats:
    """The two-sided critical value of Student's t, by Wallace's approximation.

    It is within 0.4% from ten degrees of freedom up, and at 95% errs wide below. SciPy would
    take longer to import than most bootstraps take to run.
    """
    freedom = freedom.clip(min=0.5)
    normal = NormalDist().inv_cdf((1 + confidence) / 2) * (8 * freedom + 3) / (8 * freedom + 1)
    critical: Floats = np.sqrt(freedom * np.expm1(normal * normal / freedom))
    return critical


def with_intervals(result: Result, intervals: Intervals, options: Options) -> Result:
    """The result with each pair's interval, which holds those of all its values."""
    plan, table = result.plan, result.table
    lower, upper = plan.bounds(intervals.lower)[0], plan.bounds(intervals.upper)[1]
    wanted = ~np.isnan(result.estimates)
    lacking = plan.bounds((wanted & np.isnan(intervals.lower)).astype(np.float64))[1] > 0
    failed = plan.bounds(np.where(wanted, intervals.resamples - intervals.used, 0.0))[1]
    position = np.array([result.graph.index(name) for name in plan.names], dtype=np.intp)
    rows = np.lexsort((position[plan.outcome], position[plan.treatment]))
    table = replace(
        table,
        ci_lower=np.where(lacking, np.nan, lower)[rows],
        ci_upper=np.where(lacking, np.nan, upper)[rows],
        ci_failed=failed[rows].astype(np.intp),
    )
    options = replace(result.options, bootstrap=intervals.resamples, confidence=options.confidence)
    return replace(result, table=table, intervals=intervals, options=options)
