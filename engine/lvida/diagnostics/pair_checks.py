"""Model checks on the variables and regressions that one pair's bounds use."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats
from lvida.data.preparation import Preparation
from lvida.data.prepare import Source
from lvida.data.sample import Sample
from lvida.diagnostics.model_checks import Concern, Finding, Regression, check_model
from lvida.graph.bits import closure
from lvida.identification.adjustment import causal_order
from lvida.identification.formulas import UNIDENTIFIED
from lvida.phrases import counted, excerpt, listing, short_repr
from lvida.progress import Progress, silent
from lvida.results.result import Result

MAX_REGRESSIONS = 60
_MOST_POINTS = 1000
_BINS = 40


class Histogram(NamedTuple):
    variable: str
    edges: Floats
    counts: Floats


class Scatter(NamedTuple):
    """A regression's residuals, against one of its variables or a product of two."""

    across: str
    regression: Regression
    points: Floats
    """Rows of x and residual. Of many rows, some are drawn, with the farthest residuals."""


@dataclass(frozen=True, eq=False)
class PairChecks:
    treatment: str
    outcome: str
    variables: tuple[str, ...] = ()
    regressions: tuple[Regression, ...] = ()
    complete: bool = True
    """False if there are more regressions, behind values farther from the bounds' ends."""
    findings: tuple[Finding, ...] = ()
    pictures: tuple[Histogram | Scatter, ...] = ()
    """One for each finding or, if there is none, some residuals against the treatment."""

    @property
    def sentence(self) -> str:
        pair = f"the effect of {excerpt(self.treatment)} on {excerpt(self.outcome)}"
        if not self.regressions:
            return f"The bounds on {pair} use no regression, so there is nothing to check."
        fits = counted(len(self.regressions), "regression")
        used = f"the {len(self.variables)} variables and {fits}"
        used += f" behind {pair}" if self.complete else f" behind the most extreme values of {pair}"
        if not self.findings:
            return f"Nothing departs strongly from a linear Gaussian model in {used}."
        faulty = listing(dict.fromkeys(finding.variables[0] for finding in self.findings), 4)
        return f"Checks of {used} give {counted(len(self.findings), 'finding')}, about {faulty}."

    def __repr__(self) -> str:
        return short_repr(self, self.sentence)


def check_pair(
    result: Result,
    data: Source | None,
    treatment: str,
    outcome: str,
    *,
    preparation: Preparation | None = None,
    progress: Progress = silent,
) -> PairChecks:
    """Look for skew, outliers, curves and discrete variables in what a pair's bounds use.

    Parameters
    ----------
    result : Result
    data, preparation
        Those that gave `result`, or None: it keeps its own sample.
    treatment, outcome : str
    progress : callable, optional

    Returns
    -------
    PairChecks
        Its `findings`, the gravest first, and a `sentence` on them.

    Examples
    --------
    >>> lvida.check_pair(lvida.estimate(graph, data), data, "sleep", "test_score").findings
    ()
    """
    complete = result.effect(treatment, outcome).all_values
    result.require_own(data, preparation)
    sample = result.sample
    used: dict[Regression, None] = {}
    for regression in _regressions(result, treatment, outcome, progress):
        if len(used) == MAX_REGRESSIONS and regression not in used:
            complete = False
            break
        used[regression] = None
    if not used:
        return PairChecks(treatment, outcome)
    variables = tuple(sorted({name for y, xs in used for name in (y, *xs)}))
    findings = check_model(sample, variables, used, progress)
    pictures = [_picture(sample, finding) for finding in findings]
    if not findings:
        own = [regression for regression in used if treatment in regression.predictors]
        shown = min(own, key=lambda regression: regression.outcome != outcome)
        pictures.append(_residuals(sample, shown, (treatment,)))
    return PairChecks(
        treatment, outcome, variables, tuple(used), complete, findings, tuple(pictures)
    )


def _regressions(
    result: Result, treatment: str, outcome: str, progress: Progress
) -> Iterator[Regression]:
    """The regressions of each value in turn, from both ends of the multiset inward."""
    estimands, values = result.estimands, result.estimates.values
    source, target = estimands.pag.mask([treatment]), estimands.pag.mask([outcome])
    entries = [e for e in estimands.entries(treatment, outcome) if not np.isnan(values[e])]
    entries.sort(key=values.__getitem__)
    ends = (entry for pair in zip(entries, reversed(entries), strict=True) for entry in pair)
    for entry in dict.fromkeys(ends):
        progress("Checking the model", 0.0)
        if (given := estimands.adjustment(entry)) is not None:
            yield Regression(outcome, tuple(sorted([*given, treatment])))
        elif estimands.case[entry] == UNIDENTIFIED:
            mag = estimands.circles.mag(estimands.witness[entry])
            for node in causal_order(mag, target, closure(mag.tails, source) ^ source):
                yield Regression(estimands.names[node], mag.named(mag.far_tails[node]))


def _column(sample: Sample, name: str) -> Floats:
    assert sample.rows is not None
    return sample.rows[:, sample.names.index(name)]


def _picture(sample: Sample, finding: Finding) -> Histogram | Scatter:
    if finding.regression is None:
        counts, edges = np.histogram(_column(sample, finding.variables[0]), _BINS)
        return Histogram(finding.variables[0], edges, counts.astype(float))
    curved = finding.concern is Concern.NONLINEAR
    across = finding.variables[1:] if curved else finding.regression.predictors[:1]
    return _residuals(sample, finding.regression, across)


def _residuals(sample: Sample, regression: Regression, across: tuple[str, ...]) -> Scatter:
    columns = {name: _column(sample, name) for name in (regression.outcome, *regression.predictors)}
    response, *predictors = (values - values.mean() for values in columns.values())
    design = np.column_stack(predictors)
    design /= design.std(axis=0)
    residuals = response - design @ np.linalg.lstsq(design, response)[0]
    if len(across) == 1:
        x, title = columns[across[0]], across[0]
    else:
        x = np.prod([columns[name] - columns[name].mean() for name in across], axis=0)
        title = f"{' × '.join(across)}, each less its mean"
    rows = np.arange(len(x))
    if len(x) > _MOST_POINTS:
        drawn = np.random.default_rng(0).choice(len(x), _MOST_POINTS, replace=False)
        rows = np.union1d(drawn, np.argpartition(-np.abs(residuals), 10)[:10])
    return Scatter(title, regression, np.column_stack([x[rows], residuals[rows]]))
