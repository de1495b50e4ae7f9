"""What another pane asks the canvas to show. It never changes the study."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from lvida.graph.graph import Graph

Pair = tuple[str, str]


@dataclass(frozen=True)
class Highlight:
    """Parts of a graph to light up, while the rest fades. A pair may be in either order."""

    graph: Graph | None = None
    """A MAG, canonical DAG or repaired graph, shown read-only in place of the drawing."""
    nodes: tuple[str, ...] = ()
    edges: tuple[Pair, ...] = ()
    adjusted: tuple[str, ...] = ()
    treatment: str | None = None
    outcome: str | None = None
    caption: str = ""
    """One plain sentence, shown above the canvas beside the way back."""
    edge_labels: Mapping[Pair, str] = field(default_factory=dict)
    mark_labels: Mapping[Pair, str] = field(default_factory=dict)
    """Text beside the mark at the first node of a pair."""
    fault: bool = False
    """The lit parts are something wrong, such as a cycle, and take the colour of errors."""
