"""The frequencies of relearned edges and marks, as labels on the graph."""

from __future__ import annotations

from enum import Enum

from lvida.graphics.picture import Highlight
from lvida.phrases import counted
from lvida.results.result import Result
from lvida.results.rounded import RARE, notable_edges, percent
from lvida.results.uncertainty import EdgeFrequency

_MOST_OTHERS = 8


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
