"""The nearest legal graph to an illegal one, with the reason for each change.

Distance is the number of changed marks, where an edge added or removed counts as two.
"""

from __future__ import annotations

from dataclasses import dataclass

from lvida.equivalence.legality import (
    ONLY_A_DIAGRAM,
    IllegalGraphError,
    diagram_problems,
    is_legal,
    is_only_a_diagram,
    problems,
)
from lvida.equivalence.repair_draft import Pair
from lvida.equivalence.repair_search import RepairSearch
from lvida.errors import AmbiguityError
from lvida.graph.graph import Edge, Graph, Reading
from lvida.graph.marks import Mark
from lvida.phrases import listing, short_repr
from lvida.progress import Progress, silent

_READINGS = {
    "diagram": "it shows every hidden cause, and needs no repair",
    "ancestral": "it is meant as a MAG, and is repaired, which can remove a hidden cause",
}
_CORES_TRIED = 5


@dataclass(frozen=True)
class Change:
    """An edge that a repair alters, adds (`before` is None) or removes (`after` is None)."""

    before: Edge | None
    after: Edge | None
    reason: str

    @property
    def action(self) -> str:
        """The change without its reason."""
        if self.before and self.after:
            return f"Change {self.before} to {self.after}"
        return f"Remove {self.before}" if self.before else f"Add {self.after}"

    def __str__(self) -> str:
        return f"{self.action}. {self.reason}"

    def __repr__(self) -> str:
        return short_repr(self, self.action)


@dataclass(frozen=True)
class Repair:
    """A legal graph, and the changes that led to it."""

    graph: Graph
    changes: tuple[Change, ...] = ()

    def __repr__(self) -> str:
        return short_repr(self, listing(change.action for change in self.changes) or "no changes")


def repair(
    graph: Graph, progress: Progress = silent, *, reading: Reading | str | None = None
) -> Repair:
    """A legal graph with as few changes as can be found. A legal graph comes back as it is.

    A causal diagram is never changed: one that is not valid is refused.

    Parameters
    ----------
    graph : Graph
    progress : callable, optional
    reading : {"diagram", "ancestral"}, optional
        Needed if no MAG fits a valid causal diagram, and nothing has said which of them is meant.

    Returns
    -------
    Repair
        The legal `graph`, and the `changes` with their reasons.

    Examples
    --------
    >>> lvida.repair(lvida.Graph.of("a --- b")).changes[0].action
    'Change a --- b to a o-o b'
    """
    graph = graph if reading is None else graph.with_reading(reading)
    if graph.is_diagram and (found := list(diagram_problems(graph))):
        raise IllegalGraphError(
            "A causal diagram is not repaired, since only you know its causes. Mend these, or read "
            "it as ancestral:",
            found,
        )
    if graph.is_diagram or is_legal(graph, progress):
        return Repair(graph)
    if graph.stated is None and is_only_a_diagram(graph):
        raise AmbiguityError(f"{ONLY_A_DIAGRAM} Which is meant?", "reading", _READINGS)
    # Ties go by name, so the order of the nodes does not matter.
    drawn = graph.subgraph(sorted(graph.names))
    # Both tails of --- go, since keeping either one would settle the direction without grounds.
    opened = [Edge.of(edge.a, "o-o", edge.b) for edge in drawn.edges if edge.token == "---"]
    search = RepairSearch(drawn.with_edges(opened), progress)
    mended = _with_implied_tails(drawn.with_marks(search.draft.marks), drawn, progress)
    changes = []
    pairs = {(drawn.index(edge.a), drawn.index(edge.b)) for edge in opened}
    for pair in sorted(pairs.union(search.draft.edits)):
        progress("Repairing the graph", 1.0)
        a, b = (drawn.names[node] for node in pair)
        before, after = drawn.edge(a, b), mended.edge(a, b)
        lopsided = (edge for edge in (before, after) if edge and edge.at_a is not edge.at_b)
        if (shown := next(lopsided, None)) and shown.token in ("<--", "<-o", "o--"):
            before, after = drawn.edge(b, a), mended.edge(b, a)
        changes.append(Change(before, after, _reason(pair, drawn, mended, search, progress)))
    return Repair(mended.subgraph(graph.names), tuple(changes))


def _with_implied_tails(mended: Graph, drawn: Graph, progress: Progress) -> Graph:
    """Show as --> each new o-> whose circle was an arrowhead, for it can only be a tail."""
    fresh = set(mended.edges).difference(drawn.edges)
    directed = [
        Edge.of(edge.a, "-->", edge.b)
        for edge in fresh
        if edge.token == "o->" and (old := drawn.edge(edge.a, edge.b)) and old.at_a is Mark.ARROW
    ]
    plain = mended.with_edges(directed)
    return plain if directed and is_legal(plain, progress) else mended


def _reason(
    pair: Pair, drawn: Graph, mended: Graph, search: RepairSearch, progress: Progress
) -> str:
    """A problem of the drawing on this pair, or else one that the other changes would cause."""
    a, b = (drawn.names[node] for node in pair)
    cores = [frozenset(pair), *search.cores_on(pair)]
    parts = [[drawn.names[node] for node in sorted(core)] for core in cores]
    for names in parts[:_CORES_TRIED]:
        if found := problems(drawn.subgraph(names), progress):
            return str(next((p for p in found if {a, b} <= set(p.nodes)), found[0]))
    if search.wholesale:
        return "The problems are too many to mend singly, so all edges now follow one causal order."
    old = drawn.edge(a, b)
    for names in parts:
        part = mended.subgraph(names).without_edges([(a, b)]).with_edges([old] if old else [])
        if not is_legal(part, progress):
            left = problems(part, progress)[0]
            return f"With only the other changes, a problem would remain: {left}"
    return "It was part of a problem that arose from the other changes."
