"""The results of a simulation study, summed up by size and method as in the thesis's Table 6.1."""

from __future__ import annotations

import math
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats
from lvida.options import Fit, Method, Options, Search
from lvida.phrases import counted
from lvida.progress import Progress, silent
from lvida.simulation.experiment import Experiment, Refusal, Trial, trials
from lvida.simulation.metrics import precision_recall


class Spread(NamedTuple):
    """Over the models. Counts of NAs can be too large for a float, so these are decimals."""

    mean: Decimal
    deviation: Decimal


class Summary(NamedTuple):
    """One method at one size."""

    size: int
    method: Method
    models: int
    error: Spread
    """AIntMSE."""
    simple_nas: Spread
    extreme_nas: Spread
    coverage: Spread
    width: Spread
    seconds: Spread
    precision: float
    """Of the effects whose bounds say that they are large, the share that are. NaN if none does."""
    recall: float
    """Of the large effects, the share whose bounds say so."""
    curve: Floats
    """Rows of recall and precision, as ever smaller bounds are taken to mean a large effect."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    experiment: Experiment
    trials: tuple[Trial, ...]
    refusals: tuple[Refusal, ...]

    @cached_property
    def summaries(self) -> tuple[Summary, ...]:
        groups: dict[tuple[int, Method], list[Trial]] = {
            (size, method): []
            for size in self.experiment.sizes
            for method in self.experiment.methods
        }
        for trial in self.trials:
            groups[trial.size, trial.method].append(trial)
        return tuple(_summary(own, self.experiment.large) for own in groups.values() if own)

    @property
    def description(self) -> str:
        """What was simulated, and what the methods were given."""
        study, options = self.experiment, self.experiment.options
        given = "given the true PAG"
        if study.algorithm:
            given = f"given the PAG that {study.algorithm.upper()} learns"
        if Method.IDA in study.methods:
            source = "the data" if study.algorithm else "the exact covariance"
            given += (
                f"; IDA, which assumes no hidden causes, the CPDAG that PC learns from {source}"
            )
        extras = [", listing every MAG"] * (options.search is Search.ENUMERATE)
        extras += [f", budget {options.budget:,}"] * (options.budget != Options.budget)
        extras += [", fitting by EM"] * (options.fit is Fit.EM)
        return (
            f"{study.design.capitalize()}: each model is {study.design.meaning}. There are "
            f"{study.models:,} of each size, with {study.rows:,} rows (seed {options.seed}"
            f"{''.join(extras)}). The methods are {given}."
        )

    @property
    def warnings(self) -> list[str]:
        found = []
        for method in self.experiment.methods:
            if own := [refusal for refusal in self.refusals if refusal.method is method]:
                found.append(
                    f"{method.label} gave no result on {counted(len(own), 'model')}, which its "
                    f"rows leave out. The first reason: {own[0].reason}"
                )
            if pairs := sum(trial.doubtful for trial in self.trials if trial.method is method):
                found.append(
                    f"{method.label}'s figures include {counted(pairs, 'pair')} whose bounds were "
                    "sampled, or rest on an EM fit that did not converge."
                )
        return found


def evaluate(experiment: Experiment | None = None, progress: Progress = silent) -> Evaluation:
    """Run a study; by default, that of the thesis's Table 6.1."""
    experiment = experiment or Experiment()
    outcomes = list(trials(experiment, progress))
    return Evaluation(
        experiment,
        tuple(outcome for outcome in outcomes if isinstance(outcome, Trial)),
        tuple(outcome for outcome in outcomes if isinstance(outcome, Refusal)),
    )


def _spread(values: Iterable[float]) -> Spread:
    known = [Decimal(value) for value in values if value == value]
    nan = Decimal("NaN")
    return Spread(
        statistics.mean(known) if known else nan, statistics.stdev(known) if known[1:] else nan
    )


def _summary(own: Sequence[Trial], large: float) -> Summary:
    claimed, true = np.concatenate([trial.claims for trial in own]).T
    total = sum(trial.large for trial in own)
    called = claimed >= large
    hits = int((called & (true >= large)).sum())
    return Summary(
        own[0].size,
        own[0].method,
        len(own),
        _spread(trial.accuracy.error for trial in own),
        _spread(trial.simple_nas for trial in own),
        _spread(trial.accuracy.missing for trial in own),
        _spread(trial.accuracy.coverage for trial in own),
        _spread(trial.accuracy.width for trial in own),
        _spread(trial.seconds for trial in own),
        hits / int(called.sum()) if called.any() else math.nan,
        hits / total if total else math.nan,
        precision_recall(claimed, true >= large, total),
    )
