"""What is lit on the graph for a pair, for a value, for a MAG and for relearned edges."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from enum import Enum

from lvida import Case, EdgeFrequency, Graph, Result, Value, canonical_dag
from lvida.graph import closure, members
from lvida.graphics import Highlight, Pair
from lvida.phrases import counted, excerpt, listing, number
from lvida.results import RARE, derivation, notable_edges, percent

_MOST_OTHERS = 8


def causal_edges(mag: Graph, treatment: str, outcome: str) -> list[Pair]:
    """The edges on directed paths from treatment to outcome."""
    below = closure(mag.tails, mag.mask([treatment]))
    between = closure(mag.far_tails, mag.mask([outcome]) & below, below)
    names = mag.names
    return [(names[a], names[b]) for a in members(between) for b in members(mag.tails[a] & between)]


def of_pair(values: Sequence[Value], member: str) -> Highlight:
    """On the drawing: the paths behind the extreme values, and the set if there is only one."""
    x, y = values[0].treatment, values[0].outcome
    causal = [value for value in values if value.case is not Case.ZERO]
    edges = {e for value in causal[:1] + causal[1:][-1:] for e in causal_edges(value.mag, x, y)}
    sets = {value.adjustment for value in causal if value.adjustment is not None}
    between = f"from {excerpt(x)} to {excerpt(y)}"
    if not causal:
        caption = f"No causal path was found {between}."
    elif len(values) == 1:
        caption = f"Causal paths {between}."
    else:
        caption = f"Paths {between} that are causal in some {member}."
    adjusted = next(iter(sets)) if len(sets) == 1 else ()
    # What one MAG adjusts for can be a mediator in another, and must not be shown as both.
    if mediated := any(child in adjusted for _, child in edges):
        adjusted = ()
    if adjusted:
        partly = any(value.case is Case.UNIDENTIFIED for value in causal)
        caption += f" {'Some MAGs adjust' if partly else 'Adjust'} for {listing(adjusted, 4)}."
    elif mediated or len(sets) > 1:
        caption += f" The adjustment differs among {member}s: see Values."
    return Highlight(None, (x, y), tuple(sorted(edges)), adjusted, x, y, caption)


def of_value(value: Value, result: Result, canonical: bool) -> Highlight:
    """A MAG that gives the value, with its causal paths and its adjustment set."""
    x, y, has_data = value.treatment, value.outcome, result.data is not None
    gives = f"gives {number(value.estimate)}" if has_data else f"makes the effect {value.case}"
    if value.case is Case.UNIDENTIFIED and has_data:
        gives = "has no adjustment set"
    canonical = canonical and result.member == "MAG"
    subject = "The canonical DAG of a MAG" if canonical else f"A {result.member}"
    edges = tuple(causal_edges(value.mag, x, y))
    shown = of_mag(value.mag, value, canonical, f"{subject} that {gives}. {derivation(value)}")
    labels = {(edge.a, edge.b): "invisible" for edge in value.invisible}
    return replace(shown, edges=edges, edge_labels=labels)


def of_mag(mag: Graph, value: Value, canonical: bool, caption: str) -> Highlight:
    """A whole MAG, or its canonical DAG, with nothing faded."""
    return Highlight(
        canonical_dag(mag) if canonical else mag,
        adjusted=value.adjustment or (),
        treatment=value.treatment,
        outcome=value.outcome,
        caption=caption,
    )


class Shown(Enum):
    EDGES = "Edges"
    MARKS = "Marks"
    OTHERS = "Edges not drawn"


def frequencies(result: Result, shown: Shown) -> Highlight:
    assert result.relearning is not None
    among = f"the {counted(len(result.relearning.graphs), 'relearned graph')}"
    edges = notable_edges(result)
    if shown is Shown.OTHERS:
        others = [edge for edge in edges if not edge.drawn][:_MOST_OTHERS]
        if not others:
            return Highlight(caption=f"No other edge is in {RARE:.0%} of {among}.")
        return Highlight(
            result.graph.with_edges(next(iter(edge.kinds)) for edge in others),
            edges=tuple(edge[:2] for edge in others),
            edge_labels={edge[:2]: percent(edge.present) for edge in others},
            caption=f"The commonest edges in {among} that are not drawn, with their usual marks.",
        )
    drawn = [edge for edge in edges if edge.drawn]
    if shown is Shown.EDGES:
        labels = {edge[:2]: percent(edge.present) for edge in drawn}
        return Highlight(edge_labels=labels, caption=f"How many of {among} have each edge.")
    return Highlight(
        mark_labels={end: text for edge in drawn for end, text in _ends(edge).items()},
        caption=f"How many of {among} have each edge with that mark at that end.",
    )


def _ends(edge: EdgeFrequency) -> dict[tuple[str, str], str]:
    assert edge.drawn is not None
    ends = edge.drawn, edge.drawn.reversed()
    return {(end.a, end.b): percent(edge.mark(end.a, end.at_a)) for end in ends}
