"""Knowledge as demands on edge marks.

Whether a causes b is decided by the marks at a alone: it does when a has a tail on some edge
from which an uncovered walk reaches b. So knowledge about variables that are not adjacent is
held exactly, too.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from lvida.equivalence.clauses import Choice, ContradictionError, Group, build_groups
from lvida.equivalence.legality import IllegalGraphError, Problem, ProblemKind, minimal_failure
from lvida.graph.ancestry import Reach
from lvida.graph.bits import lowest, mask, members
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark, Marks
from lvida.knowledge import Knowledge, Relation
from lvida.progress import Progress

_HEADLINE = "No MAG of this graph agrees with the knowledge."


class _Need(Enum):
    ALL_ARROWS = auto()
    ALL_TAILS = auto()
    SOME_TAIL = auto()


class _Demand(NamedTuple):
    """What one statement needs of the marks at `node` on its edges to `others`."""

    need: _Need
    node: int
    others: int
    text: str
    about: tuple[str, ...]


class Narrowed(NamedTuple):
    """A class after knowledge: its settled marks, and the constraints on the rest."""

    marks: Marks
    choices: list[Choice]
    groups: list[Group]


def narrow(
    graph: Graph, shown: Sequence[int], knowledge: Knowledge, progress: Progress
) -> Narrowed:
    """Apply knowledge to a closed graph whose PAG has the arrowheads `shown`."""
    if misnamed := list(_misnamed(graph, knowledge)):
        raise IllegalGraphError("The knowledge does not fit the graph.", misnamed)
    demands = list(_demands(graph, knowledge))

    def fails(chosen: list[_Demand]) -> bool:
        try:
            _impose(graph, shown, chosen, progress)
        except ContradictionError:
            return True
        return False

    try:
        return _impose(graph, shown, demands, progress)
    except ContradictionError:
        alone = [[demand] for demand in demands if _hopeless(graph, demand)]
        conflicts = alone or [minimal_failure(demands, fails)]
        found = dict.fromkeys(_conflict(graph, conflict) for conflict in conflicts)
        raise IllegalGraphError(_HEADLINE, list(found)) from None


def _misnamed(graph: Graph, knowledge: Knowledge) -> Iterator[Problem]:
    for name in knowledge.names:
        if name not in graph:
            text = f"The knowledge mentions {name!r}, which is not a variable of the graph."
            yield Problem(ProblemKind.KNOWLEDGE, (), (), text)
    seen: set[str] = set()
    for tier in knowledge.tiers:
        for name in sorted(seen.intersection(tier.names)):
            yield Problem(ProblemKind.KNOWLEDGE, (name,), (), f"{name} is in two tiers.")
        seen.update(tier.names)
    for statement in knowledge.statements:
        if statement.a == statement.b:
            text = f"“{statement}” needs two different variables."
            yield Problem(ProblemKind.KNOWLEDGE, (statement.a,), (), text)


def _demands(graph: Graph, knowledge: Knowledge) -> Iterator[_Demand]:
    leads = Reach(graph).leads
    for statement in knowledge.statements:
        a, b = graph.index(statement.a), graph.index(statement.b)
        if statement.relation in (Relation.CAUSES, Relation.DOES_NOT_CAUSE):
            firsts = mask(first for first, nodes in leads(a) if nodes >> b & 1)
        else:
            firsts = graph.adjacent[a] & 1 << b
        positive = statement.relation in (Relation.CAUSES, Relation.REQUIRED_EDGE)
        need = _Need.SOME_TAIL if positive else _Need.ALL_ARROWS
        yield _Demand(need, a, firsts, str(statement), (statement.a, statement.b))
    for name in knowledge.randomized:
        node = graph.index(name)
        yield _Demand(
            _Need.ALL_TAILS, node, graph.adjacent[node], f"{name} was randomized", (name,)
        )

    def barred(node: int, first: int, other: int, why: str) -> _Demand:
        about = graph.names[node], graph.names[other]
        return _Demand(_Need.ALL_ARROWS, node, 1 << first, why.format(*about), about)

    tiers = [graph.mask(tier.names) for tier in knowledge.tiers]
    for number, tier in enumerate(knowledge.tiers):
        earlier, distant = sum(tiers[:number]), sum(tiers[number + 2 :])
        for node in members(tiers[number]):
            for first, nodes in leads(node):
                if nodes & earlier:
                    yield barred(
                        node, first, lowest(nodes & earlier), "{} is in a later tier than {}"
                    )
                elif tier.forbid_within and tiers[number] >> first & 1:
                    yield barred(node, first, first, "{} and {} share a tier that forbids edges")
                elif tier.only_next and distant >> first & 1:
                    yield barred(node, first, first, "{} may affect only the next tier, not {}")


def _hopeless(graph: Graph | Marks, demand: _Demand) -> bool:
    """Whether marks that are already settled rule the demand out."""
    need, node, others = demand[:3]
    if need is _Need.SOME_TAIL:
        return not others & ~graph.arrows[node]
    return bool(others & (graph.tails if need is _Need.ALL_ARROWS else graph.arrows)[node])


def _impose(
    graph: Graph, shown: Sequence[int], demands: Sequence[_Demand], progress: Progress
) -> Narrowed:
    marks = graph.thaw()
    choices = []
    for demand in demands:
        need, node, others = demand[:3]
        if _hopeless(marks, demand):
            raise ContradictionError(node)
        if need is _Need.SOME_TAIL and others.bit_count() > 1:
            choices.append((node, others))
        else:
            for other in members(others):
                marks.set(node, other, Mark.ARROW if need is _Need.ALL_ARROWS else Mark.TAIL)
    return Narrowed(marks, choices, build_groups(marks, shown, choices, progress))


def _conflict(graph: Graph, demands: Sequence[_Demand]) -> Problem:
    quoted = list(dict.fromkeys(f"“{demand.text}”" for demand in demands))
    nodes = tuple(dict.fromkeys(name for demand in demands for name in demand.about))
    edges = tuple(
        (graph.names[demand.node], name)
        for demand in demands
        for name in graph.named(demand.others)
    )
    if len(quoted) > 1:
        message = f"{', '.join(quoted[:-1])} and {quoted[-1]} cannot hold together in this graph."
    else:
        edge = graph.edge(*nodes) if len(nodes) == 2 else None
        detail = f", where the edge is {edge}" if edge else ""
        message = f"{quoted[0]} holds in no MAG of this graph{detail}."
    return Problem(ProblemKind.KNOWLEDGE, nodes, edges, message)
