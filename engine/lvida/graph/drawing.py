"""A graph together with what a file or the canvas says about its nodes."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from lvida.graph.graph import Graph

Point = tuple[float, float]


@dataclass(frozen=True, repr=False)
class Drawing:
    """A graph with its layout and roles. Positions have no fixed scale, and y grows downward."""

    graph: Graph = field(default_factory=Graph)
    positions: Mapping[str, Point] = field(default_factory=dict)
    treatments: tuple[str, ...] = ()
    outcomes: tuple[str, ...] = ()

    def __repr__(self) -> str:
        return f"<Drawing of {self.graph!r}>"

    def _repr_svg_(self) -> str | None:
        from lvida.plotting.graph import notebook_picture

        return notebook_picture(self)
