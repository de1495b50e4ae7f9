"""How a pair's values come about, in plain sentences."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import permutations

from lvida.equivalence.counting import magnitude
from lvida.identification.formulas import Case
from lvida.phrases import excerpt, listing, number, percents, series
from lvida.results.interval_notes import level
from lvida.results.result import Effect, Result
from lvida.results.values import Value

_MOST_CHECKS = 3


def over_the_class(effect: Effect, values: Sequence[Value], result: Result) -> str:
    sets = list(dict.fromkeys(v.adjustment for v in values if v.adjustment is not None))
    if len(sets) == 1:
        how = f"adjusting for {listing(sets[0], 4)}" if sets[0] else "plain regression"
    else:
        how = f"adjustment ({len(sets):,} different sets)" if sets else "adjustment"
    facts = "there is no causal path", f"{how} identifies it", "no adjustment set exists"
    shares = effect.share_zero, effect.share_adjusted, effect.share_unidentified
    texts = percents(shares, effect.exact_shares)
    parts = [part for *part, share in zip(facts, texts, shares, strict=True) if share]
    size = result.class_size
    mags = f"{'the ' if magnitude(size)[0].isdigit() else ''}{magnitude(size)} {result.member}s"
    if len(parts) == 1 and effect.exact_shares:
        where = f"the graph's only {result.member}" if size.count == 1 else f"each of {mags}"
        return f"In {where}, {parts[0][0]}."
    clauses = [f"{fact} in {text}" for fact, text in parts]
    kind = "shares" if effect.exact_shares else "estimated shares"
    return f"Of {mags}, {series(clauses)} ({kind}, not probabilities)."


def by_strategies(values: Sequence[Value], result: Result) -> str:
    """How a causal diagram identifies an effect, and what its other strategies give."""
    first, *others = values
    if first.strategy is None:
        return first.reason
    sentences = [f"It is identified by {first.strategy}{_strength(first)}."]
    if others and result.data is None:
        sentences.append(f"So it is by {series([str(value.strategy) for value in others])}.")
    elif others:
        found = [
            f"{value.strategy}{_strength(value)} gives {number(value.estimate)}" for value in others
        ]
        sentences.append(f"As a check, {series(found[:_MOST_CHECKS])}.")
    if disagreeing(values):
        sentences.append(
            f"Their {level(result)} intervals do not meet, so the diagram or linearity is wrong."
        )
    return " ".join(sentences)


def _strength(value: Value) -> str:
    if value.instrument_f is None:
        return " (weak)" * value.weak
    return f" ({'weak: ' * value.weak}F = {number(value.instrument_f)})"


def disagreeing(values: Sequence[Value]) -> bool:
    """Whether some strategies for one effect have confidence intervals that do not meet."""
    if values[-1].share:  # the values of different MAGs need not agree
        return False
    ends = [
        (v.ci_lower, v.ci_upper)
        for v in values
        if v.ci_lower is not None and v.ci_upper is not None
    ]
    return any(low > high for (low, _), (_, high) in permutations(ends, 2))


def invisible_edges(values: Iterable[Value]) -> list[str]:
    """The edges behind which some value assumes that nothing is hidden."""
    return sorted({str(edge) for value in values for edge in value.invisible})


def derivation(value: Value) -> str:
    """How one value of a pair's multiset comes about."""
    if value.case is Case.ZERO:
        return "No causal path."
    if value.adjustment is None and value.strategy:
        return f"By {value.strategy}{_strength(value)}: {value.strategy.formula}."
    if value.adjustment is None:
        return value.reason
    if not value.adjustment:
        return "No adjustment is needed."
    return f"Adjust for {series([excerpt(name) for name in value.adjustment])}."
