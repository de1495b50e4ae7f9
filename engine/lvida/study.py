"""Everything that an analysis depends on, as one immutable value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeVar

from lvida.effects.options import Options
from lvida.graph.drawing import Drawing, Point
from lvida.graph.graph import Graph
from lvida.knowledge import Knowledge

_T = TypeVar("_T")


@dataclass(frozen=True)
class Study:
    """A drawing with its knowledge, options and data."""

    drawing: Drawing = field(default_factory=Drawing)
    knowledge: Knowledge = field(default_factory=Knowledge)
    options: Options = field(default_factory=Options)
    data: Data | None = None
    preparation: Preparation = None
    repairs: tuple[Change, ...] = ()

    @property
    def graph(self) -> Graph:
        return self.drawing.graph

    def with_graph(self, graph: Graph, positions: Mapping[str, Point] | None = None) -> Study:
        """Put in another graph and move some nodes. What is said of a removed node goes too."""
        study = self._carried_to(graph, {name: name for name in graph.names})
        placed = {**study.drawing.positions, **(positions or {})}
        return replace(study, drawing=replace(study.drawing, positions=placed))

    def renamed(self, new_names: Mapping[str, str]) -> Study:
        """Rename nodes in the graph and in everything that mentions them."""
        kept = {name: new_names.get(name, name) for name in self.graph.names}
        return self._carried_to(self.graph.renamed(new_names), kept)

    def _carried_to(self, graph: Graph, kept: Mapping[str, str]) -> Study:
        def keys(old: Mapping[str, _T]) -> dict[str, _T]:
            return {kept[name]: value for name, value in old.items() if name in kept}

        def names(old: Iterable[str]) -> tuple[str, ...]:
            return tuple(kept[name] for name in old if name in kept)

        old = self.drawing
        return replace(
            self,
            drawing=Drawing(graph, keys(old.positions), names(old.treatments), names(old.outcomes)),
            knowledge=self.knowledge.renamed(kept),
        )
