"""What is selected, and what the pointer is on."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from lvida import Graph
from lvida.graphics import End, Pair, pair_of


class Parts(NamedTuple):
    """Nodes in the order in which they were chosen, edges, and perhaps one end of an edge."""

    nodes: tuple[str, ...] = ()
    edges: tuple[Pair, ...] = ()
    end: End | None = None
    bows: tuple[Pair, ...] = ()
    """The <-> beside these pairs' arrows."""

    @classmethod
    def of_end(cls, end: End) -> Parts:
        return cls(edges=(pair_of(*end),), end=end)

    def __bool__(self) -> bool:
        return bool(self.nodes or self.edges or self.bows)

    def covers(self, other: Parts) -> bool:
        return not other.minus(self)

    def plus(self, other: Parts) -> Parts:
        nodes = tuple(dict.fromkeys(self.nodes + other.nodes))
        edges = tuple(dict.fromkeys(self.edges + other.edges))
        return Parts(nodes, edges, None, tuple(dict.fromkeys(self.bows + other.bows)))

    def minus(self, other: Parts) -> Parts:
        gone, bows = {*other.nodes, *other.edges}, set(other.bows)
        return Parts(
            tuple(name for name in self.nodes if name not in gone),
            tuple(pair for pair in self.edges if pair not in gone),
            bows=tuple(pair for pair in self.bows if pair not in bows),
        )

    def within(self, graph: Graph) -> Parts:
        """Without what the graph no longer has."""
        edges = tuple(
            (a, b) for a, b in self.edges if a in graph and b in graph and graph.edge(a, b)
        )
        end = self.end if self.end and pair_of(*self.end) in edges else None
        bowed = {pair_of(edge.a, edge.b) for edge in graph.bow_edges}
        bows = tuple(pair for pair in self.bows if pair in bowed)
        return Parts(tuple(name for name in self.nodes if name in graph), edges, end, bows)


NOTHING = Parts()


class Selection(QObject):
    changed = Signal()
    """The selected parts or the pointed ones have changed."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.parts = NOTHING
        self.pointed = NOTHING

    def select(self, parts: Parts) -> None:
        if parts != self.parts:
            self.parts = parts
            self.changed.emit()

    def point_at(self, parts: Parts) -> None:
        if parts != self.pointed:
            self.pointed = parts
            self.changed.emit()

    def keep_within(self, graph: Graph) -> None:
        self.parts, self.pointed = self.parts.within(graph), self.pointed.within(graph)
        self.changed.emit()

    # A key acts on what the pointer is on, unless that is only one of the selected parts.

    @property
    def target_nodes(self) -> tuple[str, ...]:
        outside = set(self.pointed.nodes).difference(self.parts.nodes)
        return self.pointed.nodes if outside else self.parts.nodes

    @property
    def target_edges(self) -> tuple[Pair, ...]:
        outside = set(self.pointed.edges).difference(self.parts.edges)
        return self.pointed.edges if outside else self.parts.edges

    @property
    def target_pairs(self) -> tuple[Pair, ...]:
        """The pairs at hand, by either of their edges."""
        parts = self.pointed if self.pointed.minus(self.parts) else self.parts
        return tuple(dict.fromkeys(parts.edges + parts.bows)) or self.target_edges

    @property
    def target_end(self) -> End | None:
        return self.pointed.end or self.parts.end
