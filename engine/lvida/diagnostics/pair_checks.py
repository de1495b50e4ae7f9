"""Model checks on the variables and regressions that one pair's bounds use."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats
from lvida.data.preparation import Preparation
from lvida.data.prepare import Source
from lvida.diagnostics.measures import has_enough_rows, least_squares
from lvida.diagnostics.model_checks import Concern, Finding, check_model
from lvida.diagnostics.observed import Observed, Regression
from lvida.graph.bits import members
from lvida.identification.formulas import (
    Adjustments,
    Combinations,
    HalfTrekSums,
    Instruments,
    PathSums,
)
from lvida.options import Quantity
from lvida.phrases import counted, listing, short_repr
from lvida.progress import Progress, silent
from lvida.results.result import Result
from lvida.results.wording import effect_name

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
    name: str
    variables: tuple[str, ...] = ()
    regressions: tuple[Regression, ...] = ()
    complete: bool = True
    """False if there are more regressions, behind values farther from the bounds' ends."""
    findings: tuple[Finding, ...] = ()
    pictures: tuple[Histogram | Scatter, ...] = ()
    """One for each finding or, if there is none, some residuals against the treatment."""
    passed_over: tuple[str, ...] = ()
    """Sentences on what could not be checked."""

    @property
    def sentence(self) -> str:
        return " ".join([self._verdict(), *self.passed_over])

    def _verdict(self) -> str:
        pair = self.name
        if not self.regressions:
            return f"No regression gives {pair}, so there is nothing to check."
        fits = counted(len(self.regressions), "regression")
        used = f"the {len(self.variables)} variables and {fits}"
        used += f" behind {pair}" if self.complete else f" behind the most extreme values of {pair}"
        if not self.pictures:
            return f"The variables behind {pair} give no finding, but no regression was checked."
        if not self.findings:
            return f"Nothing departs strongly from the model in {used}."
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
    name = effect_name(result.question, treatment, outcome)
    if not used:
        return PairChecks(treatment, outcome, name)
    variables = tuple(sorted({v for y, xs in used for v in (y, *xs)}))
    seen, cause = Observed(sample), result.question.variable(treatment)
    # A variable that is only adjusted for enters by its levels, and not as an amount.
    amounts = {cause, *(regression.outcome for regression in used)}
    findings = tuple(
        finding
        for finding in check_model(sample, variables, used, progress)
        if finding.concern is not Concern.DISCRETE
        or finding.variables[0] in amounts
        or not seen.has_curve(finding.variables[0])
    )
    shaped = [fit for fit in used if seen.is_amount(fit.outcome)]
    checked = [fit for fit in shaped if has_enough_rows(seen.columns(fit, seen.thinned(fit)))]
    pictures = [_picture(seen, finding) for finding in findings]
    if checked and not findings:
        shown = min(checked, key=lambda r: (cause not in r.predictors, r.outcome != outcome))
        pictures.append(_residuals(seen, shown, _across(seen, shown, cause)))
    categories = dict.fromkeys(fit.outcome for fit in used if fit not in shaped)
    limits = {
        f"The fit of a category or a rating is not checked: {listing(categories, 4)}.": categories,
        "Filled gaps are left out.": not all(seen.known(own).all() for own in variables),
        f"There are too few complete rows for {counted(len(shaped) - len(checked), 'regression')}"
        ".": len(checked) < len(shaped),
    }
    passed_over = tuple(text for text, applies in limits.items() if applies)
    found = variables, tuple(used), complete, findings, tuple(pictures), passed_over
    return PairChecks(treatment, outcome, name, *found)


def _regressions(
    result: Result, treatment: str, outcome: str, progress: Progress
) -> Iterator[Regression]:
    """The regressions of each value in turn, from both ends of the multiset inward."""
    estimands, values = result.estimands, result.estimates.values
    equations = cache(lambda sums: list(sums.equations))

    def behind(kind: int, number: int) -> Iterator[tuple[int, int]]:
        """The response and the predictors of each regression in a formula."""
        match formulas := estimands.formulas[kind]:
            case Adjustments():
                x, y, given = formulas.rows[number]
                yield y, given | 1 << x
            case Instruments():
                x, y, instruments, given = formulas.rows[number]
                yield from ((node, instruments | given) for node in (x, y))
            case Combinations():
                for _, *factors in formulas.rows[number]:
                    yield from (found for factor in factors for found in behind(*factor))
            case PathSums():
                own = [equations(formulas)[place][:2] for place in _equations(formulas, number)]
                yield from _stages(formulas, own) if isinstance(formulas, HalfTrekSums) else own

    if result.graph.is_diagram and result.question.effect is Quantity.DIRECT:
        value, (x, y) = result.values(treatment, outcome)[0], result.variables(treatment, outcome)
        if value.obstacle:  # the regression around which hidden causes widen the bounds
            yield Regression(y, tuple(sorted({x, *value.obstacle.given})))
    entries = [e for e in estimands.entries(treatment, outcome) if not np.isnan(values[e])]
    entries.sort(key=values.__getitem__)
    ends = (entry for pair in zip(entries, reversed(entries), strict=True) for entry in pair)
    for entry in dict.fromkeys(ends):
        progress("Checking the model", 0.0)
        for node, predictors in behind(estimands.kind[entry], estimands.formula[entry]):
            yield Regression(estimands.names[node], estimands.pag.named(predictors))


def _equations(sums: PathSums, term: int) -> list[int]:
    """The numbers of the equations on the paths of a term, causes first."""
    products, found, stack = sums.products, {}, [term]
    starts = range(0, len(products), 4)  # the products are in the order of their terms
    while stack:
        if (term := stack.pop()) and term not in found:
            first, stop = (
                4 * bisect_left(starts, own, key=products.__getitem__) for own in (term, term + 1)
            )
            found[term] = products[first + 1]
            stack += products[first + 3 : stop : 4]
    return [found[term] for term in sorted(found)]


def _stages(sums: HalfTrekSums, equations: list[tuple[int, int]]) -> Iterator[tuple[int, int]]:
    """Each node and its parents on their instruments, and the same for any that those need."""
    nodes = [node for node, _ in equations]
    for node in nodes:
        parents, plain, cleaned = sums.systems[node]
        needed = [other for other in members(cleaned) if other in sums.systems]
        nodes += [other for other in needed if other not in nodes]
        used = plain | cleaned
        yield from ((response, used) for response in members(parents & ~used | 1 << node))


def _picture(data: Observed, finding: Finding) -> Histogram | Scatter:
    if finding.regression is None:
        counts, edges = np.histogram(data.values(finding.variables[0]), _BINS)
        return Histogram(finding.variables[0], edges, counts.astype(float))
    if finding.concern is Concern.NONLINEAR:
        return _residuals(data, finding.regression, finding.variables[1:])
    return _residuals(data, finding.regression, _across(data, finding.regression))


def _across(data: Observed, regression: Regression, treatment: str = "") -> tuple[str]:
    """What to plot residuals against: an amount if there is one, and at best the treatment."""
    return (min(regression.predictors, key=lambda n: (not data.is_amount(n), n != treatment)),)


def _residuals(data: Observed, regression: Regression, across: tuple[str, ...]) -> Scatter:
    rows = data.complete(regression)
    residuals = least_squares(data.columns(regression, rows))[2]
    columns = [data.column(name)[rows] for name in across]
    if len(across) == 1:
        x, title = columns[0], across[0]
    else:
        x = np.prod([values - values.mean() for values in columns], axis=0)
        title = f"{' × '.join(across)}, each less its mean"
    rows = np.arange(len(x))
    if len(x) > _MOST_POINTS:
        drawn = np.random.default_rng(0).choice(len(x), _MOST_POINTS, replace=False)
        rows = np.union1d(drawn, np.argpartition(-np.abs(residuals), 10)[:10])
    return Scatter(title, regression, np.column_stack([x[rows], residuals[rows]]))
