"""What a reader has found in a file so far, and its conversion to a drawing."""

from __future__ import annotations

from dataclasses import dataclass, field

from lvida.errors import AmbiguityError, InputError
from lvida.graph.drawing import Drawing, Point
from lvida.graph.graph import Edge, Graph
from lvida.graph.marks import Mark

UNDIRECTED = {
    "cpdag": "an edge of unknown direction, as in a CPDAG; it becomes o-o",
    "selection": "selection bias, as in a PAG; it stays --- and needs repair",
}
"""The meanings of an edge with two tails."""


@dataclass
class Sketch:
    """A drawing under construction."""

    names: dict[str, None] = field(default_factory=dict)
    edges: list[Edge] = field(default_factory=list)
    latent: set[str] = field(default_factory=set)
    positions: dict[str, Point] = field(default_factory=dict)
    treatments: dict[str, None] = field(default_factory=dict)
    outcomes: dict[str, None] = field(default_factory=dict)
    undirected: str | None = None
    """The meaning of `---`, where the file itself states it."""

    def add_edge(self, edge: Edge) -> None:
        self.names[edge.a] = self.names[edge.b] = None
        self.edges.append(edge)

    def finish(self, undirected: str | None) -> Drawing:
        """The drawing, with `---` read as the user says or else as the file shows."""
        edges = self.edges
        plain = next((e for e in edges if e.at_a is e.at_b is Mark.TAIL), None)
        meaning = undirected or self.undirected
        if plain and not meaning and not any(Mark.CIRCLE in e[2:] for e in edges):
            question = f"The file does not say what an undirected edge such as {plain} means."
            raise AmbiguityError(question, "undirected", UNDIRECTED)
        if plain and meaning == "cpdag":
            edges = [Edge.of(e.a, "o-o", e.b) if e.token == "---" else e for e in edges]
        graph = Graph(self.names, edges, self.latent)
        return Drawing(graph, self.positions, tuple(self.treatments), tuple(self.outcomes))


def selection_error(name: str) -> InputError:
    return InputError(
        f"{name!r} is marked as a selection variable, but the bounds assume no selection bias."
    )
