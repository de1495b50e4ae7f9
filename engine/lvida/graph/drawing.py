"""A graph together with what a file or the canvas says about its nodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from lvida.graph.graph import Graph

Point = tuple[float, float]


@dataclass(frozen=True)
class Drawing:
    """A graph with its layout and roles. Positions have no fixed scale, and y grows downward."""

    graph: Graph = field(default_factory=Graph)
    positions: Mapping[str, Point] = field(default_factory=dict)
    treatments: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ()
