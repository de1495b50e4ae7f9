"""The regression behind an adjusted or instrumented value, as R would fit it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from lvida.data.design import DesignMatrix, r_name, r_text
from lvida.data.preparation import Transform
from lvida.data.sample import DataSummary
from lvida.data.types import Variable, VariableType
from lvida.graph.bits import members

_TRANSFORMED = {
    Transform.LOG.value: "log({0})",
    Transform.STANDARDIZE.value: "c(scale({0}))",
    Transform.RANK_NORMAL.value: "c(scale(qnorm((rank({0}) - 0.375) / (length({0}) + 0.25))))",
}


class Regression(NamedTuple):
    """The terms that an adjusted value used."""

    formula: str
    """For R's `lm`."""
    reading: str
    """Which number of that fit is the value."""
    mean_slope: bool
    """Whether the treatment enters as a curve."""
    flexible: tuple[str, ...]
    """The variables that enter through more than a straight line."""


def _expression(variable: Variable, data: DataSummary) -> str:
    """A variable as the analysis codes it, in terms of the file's column."""
    name = r_name(variable.name)
    as_coded = variable.levels == ("0", "1") and variable.name not in data.codings
    if variable.type is VariableType.BINARY and not as_coded:
        return f"I({name} == {r_text(variable.levels[1])})"
    return _TRANSFORMED.get(data.transforms.get(variable.name, ""), "{0}").format(name)


def regression_of(
    row: tuple[int, int, int],
    labels: tuple[str, str],
    data: DataSummary,
    design: DesignMatrix | None,
) -> Regression:
    """`row` has the treatment, the outcome and the set, and `labels` name the pair's contrasts."""
    (x, y, given), variables = row, list(data.variables.values())
    used = x, *members(given)
    names = {v: _expression(variables[v], data) for v in (y, *used)}
    terms = design.formula(x, given, names) if design else [names[v] for v in used]
    extra = members(design.beside(x, given) >> len(variables)) if design else ()
    own = [design.terms[place] for place in extra] if design else []
    curved = any(term.variables == (x,) and term.level is None for term in own)
    treatment, reading = variables[x], "the coefficient of its first term"
    names[y] = _response(variables[y], names[y], labels[1])
    if treatment.type is VariableType.NOMINAL:
        terms[0] = f"relevel({terms[0]}, {r_text(treatment.levels[0])})"
        reading = f"the coefficient of the level {labels[0][len(treatment.name) + 3 :]}"
    elif curved and treatment.name in data.transforms:
        reading = f"the fit's mean slope in {names[x]}, over the rows"
    elif curved:
        call = f"marginaleffects::avg_slopes(fit, variables = {r_text(treatment.name)}"
        reading = f"the mean slope, as {call}{', wts = TRUE' * bool(data.weights)}) gives it"
    reading += _latent(variables, names)
    flexible = dict.fromkeys(variables[v].name for term in own for v in term.variables)
    return Regression(f"{names[y]} ~ {' + '.join(terms)}", reading, curved, tuple(flexible))


def two_stages_of(
    row: tuple[int, int, int, int],
    outcome: str,
    straight: bool,
    data: DataSummary,
    design: DesignMatrix | None,
) -> Regression:
    """The same for a `row` of instruments, whose covariates may be `straight`."""
    (x, y, instruments, given), variables = row, list(data.variables.values())
    names = {v: _expression(variables[v], data) for v in (x, y, *members(instruments | given))}
    terms, flexible = [names[v] for v in members(given)], 0
    if design:
        if straight:
            design = replace(design, terms=tuple(t for t in design.terms if t.level is not None))
        terms, flexible = design.formula(None, given, names), given & design.flexible
        names |= {v: f"factor({names[v]})" for v in members(instruments & design.nominal)}
    stages = (" + ".join([*(names[v] for v in own), *terms]) for own in ([x], members(instruments)))
    return Regression(
        f"{_response(variables[y], names[y], outcome)} ~ {' | '.join(stages)}",
        "the coefficient of its first term, with ivreg::ivreg in place of lm"
        + _latent(variables, names),
        False,
        tuple(variables[v].name for v in members(flexible)),
    )


def _response(outcome: Variable, name: str, label: str) -> str:
    nominal = outcome.type is VariableType.NOMINAL
    return f"I({name} == {r_text(label[len(outcome.name) + 3 :])})" if nominal else name


def _latent(variables: Sequence[Variable], used: Iterable[int]) -> str:
    rated = any(variables[v].type is VariableType.ORDINAL for v in used)
    return ", but on polychoric and polyserial correlations, which lm does not use" * rated


def formula_note(data: DataSummary) -> str:
    """What else it takes to reproduce a value."""
    weights = f", weights = {r_name(data.weights)}" * bool(data.weights)
    note = (
        f"In R, fit <- lm(formula, data{weights}) on the rows used, with labels in place of codes."
    )
    if data.imputations:
        note += " Gaps were imputed, so other imputations give a slightly different number."
    return note
