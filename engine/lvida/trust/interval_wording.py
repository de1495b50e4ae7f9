"""One sentence on a pair's sampling error, and one on its graph error."""

from __future__ import annotations

import math

from lvida.effects.resampling_notes import level
from lvida.effects.result import Result
from lvida.effects.rounding import number, percents
from lvida.effects.status import Status
from lvida.effects.wording import conditional, series
from lvida.errors import InputError
from lvida.phrases import counted, excerpt


def _span(lower: float, upper: float) -> str:
    zero = "excludes" if lower > 0 or upper < 0 else "includes"
    return f"{number(lower)} to {number(upper)}, which {zero} zero"


def sampling_error(result: Result, treatment: str, outcome: str) -> str:
    """What the confidence interval says of one pair, with the condition of its bounds."""
    effect = result.effect(treatment, outcome)
    if effect.ci_lower is None or effect.ci_upper is None:
        raise InputError("There are no intervals. Estimate with bootstrap=1000, for example.")
    name = f"the effect of {excerpt(treatment)} on {excerpt(outcome)}"
    if effect.status is Status.NO_EFFECT:
        claim = f"the graph makes {name} exactly 0, so it has no sampling error."
    elif math.isnan(effect.lower):
        return f"There are no bounds on {name}, and so no interval."
    elif math.isnan(effect.ci_lower):
        return f"There are too few distinct rows to give {name} an interval."
    else:
        span = _span(effect.ci_lower, effect.ci_upper)
        left_out = f" (singular, and left out: {counted(effect.ci_failed or 0, 'resample')})"
        claim = f"the {level(result)} confidence interval for {name} is {span}"
        if not effect.all_values and effect.status is not Status.SAMPLED:
            claim = f"in the MAGs examined {claim}"
        claim += left_out * bool(effect.ci_failed) + "."
    return conditional(claim, result, effect, result.values(treatment, outcome))


def kinds(result: Result) -> tuple[str, ...]:
    """What to call each of the four fractions of a `Stability`."""
    filled = result.options.method.fills_in
    return "zero", "identified", "approximate" if filled else "not identified", "sampled"


def graph_error(result: Result, treatment: str, outcome: str) -> str:
    """How one pair's effect fares over the relearned graphs."""
    found = result.stability(treatment, outcome)
    assert result.relearning is not None
    shares = found[2:]
    parts = zip(kinds(result), percents(shares), shares, strict=True)
    often = series([f"{kind} in {text}" for kind, text, share in parts if share])
    lead = "If there are no hidden causes (IDA), then over" if result.member == "DAG" else "Over"
    interval = "it has no interval"
    if not math.isnan(found.lower):
        span = "exactly 0" if found.lower == found.upper == 0 else _span(found.lower, found.upper)
        interval = f"its {level(result)} interval with graph error is {span}"
        if found.approximate and not result.options.method.fills_in:
            interval += " but covers only the identified values"
    return (
        f"{lead} {counted(len(result.relearning.graphs), 'relearned graph')}, the effect of "
        f"{excerpt(treatment)} on {excerpt(outcome)} is {often}; {interval}."
    )
