"""A result in plain sentences, for the window, the command and the report alike.

A verdict carries its own condition, so that it stays true when quoted alone.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from lvida.data.names import excerpt, listing
from lvida.data.transforms import Transform
from lvida.effects.multiset import Value
from lvida.effects.ranking import status_counts
from lvida.effects.result import Effect, Result
from lvida.effects.rounding import ESTIMATED, counted, magnitude, number, percents
from lvida.effects.status import Case, Status
from lvida.gaussian.sample import DataSummary

SHARES = "Shares are fractions of the MAGs, not probabilities."
ESTIMATED_SHARES = f"A share marked {ESTIMATED} is estimated from a sample of MAGs, not counted."
CANONICAL = (
    "no hidden cause lies behind an invisible edge{}, and that the canonical DAG, with one hidden "
    "cause for each <-> edge, describes the data"
)

_CONDITIONS = {
    Status.APPROXIMATE: "If no hidden cause lies behind an invisible edge",
    Status.INCOMPLETE: "In the MAGs that identify the effect",
    Status.SAMPLED: "In the MAGs examined",
}
_WITHOUT_NUMBERS = {
    Status.NO_EFFECT: "According to the graph, {x} has no effect on {y}.",
    Status.IDENTIFIED: "Any effect of {x} on {y} can be identified by adjustment.",
    Status.APPROXIMATE: "The effect of {x} on {y} can only be approximated.",
    Status.INCOMPLETE: "The effect of {x} on {y} is identified in only some of the MAGs.",
    Status.UNIDENTIFIED: "The effect of {x} on {y} cannot be identified by adjustment.",
    Status.SAMPLED: "The effect of {x} on {y} was examined in only some of the MAGs.",
}


class Finding(NamedTuple):
    """What is known of one pair."""

    verdict: str
    reason: str
    assumes: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def describe(
    result: Result, treatment: str, outcome: str, values: Sequence[Value] | None = None
) -> Finding:
    """The verdict on a pair, its reason, and what it assumes. `values` saves a second look-up."""
    effect = result.effect(treatment, outcome)
    if values is None:
        values = result.values(treatment, outcome)
    return Finding(
        _verdict(effect, result.data),
        _reason(effect, values, result),
        _assumes(effect, values, result.data is not None),
    )


def _verdict(effect: Effect, data: DataSummary | None) -> str:
    x, y = excerpt(effect.treatment), excerpt(effect.outcome)
    if data is None or effect.status is Status.NO_EFFECT or math.isnan(effect.lower):
        return _WITHOUT_NUMBERS[effect.status].format(x=x, y=y)
    low, high = number(effect.lower), number(effect.upper)
    amount = f"an estimated {low}" if low == high else f"an estimated {low} to {high}"
    claim = f"{_step(effect.treatment, data)} changes {_response(effect.outcome, data, amount)}."
    if condition := _CONDITIONS.get(effect.status):
        if effect.status is Status.SAMPLED and effect.share_unidentified:
            condition += f", and {_CONDITIONS[Status.APPROXIMATE].lower()}"
        return f"{condition}, {claim}"
    return _capital(claim)


def _in_deviations(name: str, data: DataSummary) -> bool:
    return data.standardized or data.transforms.get(name) not in (None, Transform.LOG)


def _quantity(name: str, data: DataSummary) -> str:
    prefixes = {Transform.LOG.value: "the log of ", Transform.RANK_NORMAL.value: "rank-normal "}
    return prefixes.get(data.transforms.get(name, ""), "") + excerpt(name)


def _step(name: str, data: DataSummary) -> str:
    if name in data.codings and name not in data.transforms:
        zero, one = map(excerpt, data.codings[name])
        return f"moving {excerpt(name)} from {zero} to {one}"
    unit = "standard deviation" if _in_deviations(name, data) else "unit"
    return f"raising {_quantity(name, data)} by one {unit}"


def _response(name: str, data: DataSummary, amount: str) -> str:
    if name in data.codings and name not in data.transforms:
        return f"the proportion with {excerpt(name)} = {excerpt(data.codings[name][1])} by {amount}"
    unit = " standard deviations" if _in_deviations(name, data) else ""
    return f"{_quantity(name, data)} by {amount}{unit}"


def _reason(effect: Effect, values: Sequence[Value], result: Result) -> str:
    sets = list(dict.fromkeys(v.adjustment for v in values if v.adjustment is not None))
    if len(sets) > 1:
        adjusted = f"one of {len(sets):,} adjustment sets identifies it"
    elif sets and sets[0]:
        adjusted = f"adjusting for {listing(sets[0], 5)} identifies it"
    else:
        adjusted = "it is identified with no adjustment" if sets else "adjustment identifies it"
    facts = "there is no causal path", adjusted, "no adjustment set exists"
    shares = effect.share_zero, effect.share_adjusted, effect.share_unidentified
    texts = percents(shares, effect.exact_shares)
    parts = [part for *part, share in zip(facts, texts, shares, strict=True) if share]
    size = result.class_size
    mags = f"{'the ' if magnitude(size)[0].isdigit() else ''}{magnitude(size)} MAGs"
    if len(parts) == 1 and effect.exact_shares:
        where = "the graph's only MAG" if size.count == 1 else f"each of {mags}"
        return f"In {where}, {parts[0][0]}."
    clauses = [f"{fact} in {text}" for fact, text in parts]
    kind = "shares of MAGs" if effect.exact_shares else "estimated shares of MAGs"
    return f"Among {mags}, {series(clauses)} ({kind}, not probabilities)."


def _assumes(effect: Effect, values: Sequence[Value], has_data: bool) -> str:
    sentences = []
    if effect.status is Status.SAMPLED:
        sentences.append("The work budget ran out, so these bounds may be too narrow.")
    if effect.status in (Status.INCOMPLETE, Status.UNIDENTIFIED):
        sentences.append("Where no adjustment set exists, the effect may have any size.")
    elif effect.status is Status.APPROXIMATE or effect.share_unidentified:
        # A pair can have thousands of values, and each would need its MAG built.
        doubtful = [value for value in values if value.case is Case.UNIDENTIFIED]
        edges = invisible_edges(doubtful[:1] + doubtful[1:][-1:])[:2]
        examples = f" (such as {series([excerpt(e, 130) for e in edges])})" if edges else ""
        lead = "This assumes" if has_data else "Bounds would assume"
        sentences.append(f"{lead} that {CANONICAL.format(examples)}.")
    if effect.status is Status.NO_EFFECT:
        sentences.append("This assumes only that the graph is right.")
    elif not has_data:
        sentences.append("There are no data yet, so there are no numbers.")
    elif effect.ci_lower is not None and effect.ci_upper is not None:
        sentences.append(
            "It takes the graph as right and the relations as linear. With sampling error, the "
            f"confidence interval is {number(effect.ci_lower)} to {number(effect.ci_upper)}."
        )
    elif effect.status is not Status.UNIDENTIFIED:
        sentences.append(
            "It takes the graph as right and the relations as linear, and omits sampling error."
        )
    return " ".join(sentences)


def invisible_edges(values: Iterable[Value]) -> list[str]:
    """The edges behind which some value assumes that nothing is hidden."""
    return sorted({str(edge) for value in values for edge in value.invisible})


def explain(value: Value) -> str:
    """How one value of a pair's multiset comes about."""
    if value.case is Case.ZERO:
        return "No causal path."
    if value.adjustment is None:
        return value.reason
    if not value.adjustment:
        return "No adjustment is needed."
    return f"Adjust for {series([excerpt(name) for name in value.adjustment])}."


def overview(result: Result) -> str:
    """The graph, the data and the count of each status."""
    size = result.class_size
    mags = f"{magnitude(size)} MAG{'' if size.count == 1 else 's'}"
    if result.data is None:
        data = "There are no data, so only statuses and adjustment sets are given"
    elif result.data.rows_used is None:
        data = "The sample size is not known"
    else:
        data = f"The estimates use {counted(result.data.rows_used, 'row')} of data"
    counts = [f"{count:,} {status}" for status, count in status_counts(result).items()]
    pairs = counted(len(result), "ordered pair") + f": {series(counts)}" * bool(counts)
    return (
        f"The graph of {counted(len(result.graph), 'variable')} stands for {mags}. {data}. {pairs}."
    )


def status_note(status: Status) -> str:
    """What a status means and assumes, for legends and footnotes."""
    if status is Status.APPROXIMATE:
        return (
            f"no adjustment set exists in some MAG; the bounds assume that {CANONICAL.format('')}"
        )
    if status is Status.SAMPLED:
        return f"{status.meaning}, and unidentified values are treated as under the method in use"
    return status.meaning


def caveats(result: Result) -> tuple[str, ...]:
    """What a reader must know before quoting any of the numbers."""
    certain = Status.NO_EFFECT, Status.IDENTIFIED
    found = [
        f"{_capital(status)} ({counted(count, 'pair')}): {status_note(status)}."
        for status, count in status_counts(result).items()
        if status not in certain
    ]
    if result.repairs:
        found.append(f"The graph was repaired first, by {counted(len(result.repairs), 'change')}.")
    if result.data is not None and len(result.table):
        error = " and leave out sampling error" if result.table.ci_lower is None else ""
        found.append(f"All bounds take the graph as right and the relations as linear{error}.")
    return (*found, *result.notes)


def series(parts: Sequence[str]) -> str:
    """All the parts, as "a, b and c"."""
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
