"""Whether some MAG fits a drawing and, if none does, the problems that show why.

A drawing is legal when some MAG keeps all its tails and arrowheads, and has no collider on an
unshielded triple or a discriminating path unless that collider is drawn. The orientation rules
ask about nothing else, so answering them from the drawing gives that MAG's PAG, without search.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain, islice, pairwise
from typing import TypeVar

from lvida.equivalence.clauses import ContradictionError, build_groups
from lvida.errors import InputError
from lvida.graph.ancestry import almost_directed_cycles, directed_cycles, inducing_paths, is_mag
from lvida.graph.bits import image, lowest, mask, members, shortest_path
from lvida.graph.conversion import sparsest_member
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark, Marks, MarkView
from lvida.graph.orientation import oriented_like, propagate
from lvida.graph.visibility import discriminating_paths
from lvida.phrases import short_repr
from lvida.progress import Progress, silent

T = TypeVar("T")

MAX_LISTED = 8
MAX_SETTLED_PROBLEMS = 500
MAX_CIRCLE_PROBLEMS = 25
_MOST_SHRUNK = 24
NOT_A_DIAGRAM = "This is not a valid causal diagram."
ONLY_A_DIAGRAM = "No MAG fits the graph, but it is a valid causal diagram."


class ProblemKind(StrEnum):
    """The kind of a problem, which says what its witness is."""

    SELECTION_EDGE = "selection edge"  # its two ends
    CYCLE = "cycle"  # its nodes, in order
    ALMOST_DIRECTED_CYCLE = "almost directed cycle"  # the directed path between the two spouses
    INDUCING_PATH = "inducing path"  # its nodes, in order
    UNORIENTABLE = "unorientable circles"  # nodes that are illegal together
    UNDECIDED_EDGE = "undecided edge"  # its two ends, in a causal diagram
    KNOWLEDGE = "knowledge"  # the variables of the statements in conflict


@dataclass(frozen=True)
class Problem:
    """A reason, with the nodes and edges that show it."""

    kind: ProblemKind
    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str], ...]
    message: str

    def __str__(self) -> str:
        return self.message

    def __repr__(self) -> str:
        return short_repr(self, self.message)


class IllegalGraphError(InputError):
    """No MAG fits the graph, or the graph together with the knowledge."""

    def __init__(self, message: str, problems: Sequence[Problem]) -> None:
        super().__init__(message, tuple(problems))
        self.problems = tuple(problems)

    def __str__(self) -> str:
        lines = [self.args[0], *(f"- {problem}" for problem in self.problems[:MAX_LISTED])]
        if len(self.problems) > MAX_LISTED:
            lines.append(f"- and {len(self.problems) - MAX_LISTED} more")
        return "\n".join(lines)


def minimal_failure(items: Sequence[T], fails: Callable[[list[T]], bool]) -> list[T]:
    """Items that fail together but not with one less, preferring early ones.

    All the items together must fail, and adding items must never cure a failure.
    """
    core: list[T] = []
    rest = list(items)

    def prefix_fails(length: int) -> bool:
        return fails(core + rest[:length])

    while not fails(core):
        reach = 1
        while reach < len(rest) and not prefix_fails(reach):
            reach *= 2
        length = bisect_left(range(min(reach, len(rest))), True, reach // 2 + 1, key=prefix_fails)
        core.insert(0, rest[length - 1])
        del rest[length - 1 :]
    return core


def close(drawing: MarkView, progress: Progress = silent) -> tuple[Marks, Marks]:
    """The closed PAG of a legal drawing, and that PAG with the drawn marks added.

    Raises ContradictionError if the drawing is not legal.
    """
    pag = oriented_like(drawing, progress)
    member = sparsest_member(pag)
    for node, into in enumerate(member.arrows):
        undrawn = members(into & ~drawing.arrows[node])
        if (
            member.tails[node] & member.far_tails[node]
            or pag.tails[node] & drawing.arrows[node]
            or pag.arrows[node] & drawing.tails[node]
            or any(into & member.nonadjacent(other) for other in undrawn)
        ):
            raise ContradictionError(node)
    for find in directed_cycles, almost_directed_cycles, inducing_paths:
        for witness in find(member):
            raise ContradictionError(witness[0])
    marks = pag.thaw().settle_facing(drawing.tails, Mark.TAIL)
    marks.settle_facing(drawing.arrows, Mark.ARROW)
    if list(drawing.arrows) != pag.arrows or marks.tails != pag.tails:
        shown = [own & drawn for own, drawn in zip(pag.arrows, drawing.arrows, strict=True)]
        build_groups(marks, shown, progress=progress)
    return pag, marks


def is_legal(drawing: MarkView, progress: Progress = silent) -> bool:
    """Whether some MAG fits the drawing. Every induced subgraph of a legal drawing is legal."""
    try:
        close(drawing, progress)
    except ContradictionError:
        return False
    return True


def problems(graph: Graph, progress: Progress = silent) -> tuple[Problem, ...]:
    """The reasons why no MAG fits a drawing; none if it is legal.

    Mending one can bring to light another on the same nodes.
    """
    found = list(islice(_settled_problems(graph), MAX_SETTLED_PROBLEMS))
    if len(found) == MAX_SETTLED_PROBLEMS:
        return tuple(found)
    rest = _without_one_of_each(graph, found)
    for _ in range(MAX_CIRCLE_PROBLEMS):
        progress("Checking the graph", 0.0)
        try:
            close(rest, progress)
            break
        except ContradictionError as error:
            found.append(_explain(_illegal_core(rest, error.node, progress)))
            rest = _without_one_of_each(rest, found[-1:])
    return tuple(found)


def diagram_problems(graph: Graph) -> Iterator[Problem]:
    """The reasons why a drawing is no causal diagram."""
    for edge in graph.edges:
        if edge.token not in ("-->", "<->"):
            text = f"{edge} has no place in a causal diagram, which has only --> and <->."
            yield Problem(ProblemKind.UNDECIDED_EDGE, edge[:2], (edge[:2],), text)
    for cycle in directed_cycles(graph):
        text = "{path} is a cycle, and no variable can cause itself."
        yield _on_path(graph, ProblemKind.CYCLE, (*cycle, cycle[0]), text)


def is_only_a_diagram(graph: Graph) -> bool:
    """Whether a drawing that is read as ancestral is illegal so, but valid as a causal diagram."""
    return not (graph.is_diagram or any(diagram_problems(graph)) or is_mag(graph))


def _without_one_of_each(graph: Graph, known: Iterable[Problem]) -> Graph:
    """Set known problems aside by dropping the least connected node of each."""
    dropped: set[str] = set()
    for problem in known:
        if dropped.isdisjoint(problem.nodes):
            dropped.add(min(problem.nodes, key=lambda name: len(graph.neighbours(name))))
    return graph.subgraph(name for name in graph.names if name not in dropped)


def _on_path(graph: Graph, kind: ProblemKind, path: Sequence[int], template: str) -> Problem:
    names = [graph.names[node] for node in path]
    message = template.format(path=graph.spell(names), first=names[0], last=names[-1])
    return Problem(kind, tuple(dict.fromkeys(names)), tuple(pairwise(names)), message)


def _settled_problems(graph: Graph) -> Iterator[Problem]:
    """The problems that no choice at the circles could mend."""
    for a, b in graph.pairs():
        if (graph.tails[a] & graph.far_tails[a]) >> b & 1:
            text = "{path} has two tails, which means selection bias; the method assumes none."
            yield _on_path(graph, ProblemKind.SELECTION_EDGE, (a, b), text)
    for cycle in directed_cycles(graph):
        text = "{path} is a directed cycle: {first} would cause itself."
        yield _on_path(graph, ProblemKind.CYCLE, (*cycle, cycle[0]), text)
    for path in almost_directed_cycles(graph):
        text = (
            "{path} is an almost directed cycle: "
            "{first} causes a variable that the <-> edge says it does not cause."
        )
        yield _on_path(graph, ProblemKind.ALMOST_DIRECTED_CYCLE, (*path, path[0]), text)
    for path in inducing_paths(graph):
        text = (
            "{path} is an inducing path: each variable inside it causes {first} or {last}, "
            "so nothing can separate those two, yet they have no edge."
        )
        yield _on_path(graph, ProblemKind.INDUCING_PATH, path, text)


def _illegal_core(graph: Graph, suspect: int, progress: Progress) -> Graph:
    """An illegal part of the graph, near a suspect node if there is one, and minimal if small."""
    order: list[int] = []
    layer, left = 1 << suspect, (1 << len(graph)) - 1
    while left:
        order += members(layer)
        left ^= layer
        layer = image(graph.adjacent, layer) & left or left & -left

    def part(nodes: Iterable[int]) -> Graph:
        return graph.subgraph(graph.names[node] for node in sorted(nodes))

    def fails(nodes: Iterable[int]) -> bool:
        return not is_legal(part(nodes), progress)

    # Shrinking takes tests for every node that stays, which on a long ring or chain is all of them.
    if not fails(order[:_MOST_SHRUNK]):
        likely = sorted(map(set, islice(suspects(graph), len(graph))), key=len)
        if nodes := next(filter(fails, likely), None):
            if len(nodes) > _MOST_SHRUNK:
                return part(nodes)
            order = sorted(nodes)
    return part(minimal_failure(order, fails))


def _explain(core: Graph) -> Problem:
    """Say why an illegal part cannot be oriented."""
    for problem in _settled_problems(core):
        return problem
    marks = core.thaw().settle_facing(core.far_tails, Mark.ARROW)
    propagate(marks, lambda path: core.is_collider(*path[-3:]))
    forced = core.with_marks(marks)
    outcome = next(_undrawn_colliders(forced, core), None) or next(_settled_problems(forced), None)
    if len(core) > 3 and all(others.bit_count() == 2 for others in core.adjacent):
        first = lowest(core.adjacent[0])
        ring = shortest_path(core.adjacent, 1 << first, core.adjacent[0] ^ 1 << first, ~1)
        message = (
            f"{core.spell(core.names[node] for node in (0, *ring, 0))} is a ring without a chord: "
            "every way to fill in its circles makes a cycle, an inducing path or a collider that "
            "is not drawn."
        )
    elif outcome:
        changed = ", ".join(str(edge) for edge in forced.edges if edge != core.edge(edge.a, edge.b))
        message = f"Among {', '.join(core.names)}, the drawn marks force {changed}. Then {outcome}"
    else:
        message = (
            f"Every way to fill in the circles among {', '.join(core.names)} makes a cycle, an "
            "inducing path or a collider that is not drawn."
        )
    edges = tuple((edge.a, edge.b) for edge in core.edges)
    return Problem(ProblemKind.UNORIENTABLE, core.names, edges, message)


def _undrawn_colliders(forced: Graph, drawn: Graph) -> Iterator[str]:
    for end, into in enumerate(forced.adjacent):
        triples = [
            (start, middle, end)
            for middle in members(into)
            for start in members(forced.adjacent[middle] & forced.nonadjacent(end))
        ]
        for path in (*triples, *discriminating_paths(forced, end, forced.far_arrows[end])):
            if forced.is_collider(*path[-3:]) and not drawn.is_collider(*path[-3:]):
                names = [forced.names[node] for node in path]
                yield f"{forced.spell(names)} has a collider at {names[-2]} that is not drawn."


def suspects(drawn: MarkView) -> Iterator[list[int]]:
    """Sets of nodes that are likely to be illegal, found without the many tests of shrinking.

    An arrowhead directs each unshielded edge onward, unless the collider is drawn (rule R1).
    A suspect is a fault of the graph so directed, with the chains that directed its edges.
    """
    forced = drawn.thaw().settle_facing(drawn.far_tails, Mark.ARROW)
    before_of: dict[tuple[int, int], int] = {}

    def trail(a: int, b: int) -> Iterator[int]:
        while (a, b) in before_of:
            a, b = before_of[a, b], a
            yield a
            if drawn.arrows[b] >> a & 1:
                break

    queue = [(before, node) for node, into in enumerate(forced.arrows) for before in members(into)]
    for before, node in queue:
        colliding = drawn.arrows[node] if drawn.arrows[node] >> before & 1 else 0
        onward = drawn.adjacent[node] & drawn.nonadjacent(before) & ~colliding & ~forced.tails[node]
        for other in members(onward):
            if forced.arrows[node] >> other & 1:
                yield [before, node, other, *trail(before, node), *trail(other, node)]
                continue
            before_of[node, other] = before
            forced.set(node, other, Mark.TAIL)
            if not forced.arrows[other] >> node & 1:
                forced.set(other, node, Mark.ARROW)
                queue.append((node, other))
    for path in chain(directed_cycles(forced), almost_directed_cycles(forced)):
        yield [*path, *chain.from_iterable(trail(*edge) for edge in pairwise([*path, path[0]]))]
    yield from _rings(forced.undirected_sets())
    yield from inducing_paths(forced)


def _rings(adjacent: Sequence[int]) -> Iterator[list[int]]:
    """Cycles of four or more nodes that have no chord."""
    # A node whose neighbours are all adjacent is on no such cycle.
    left = mask(range(len(adjacent)))
    queue = [node for node, others in enumerate(adjacent) if others]
    for node in queue:
        near = adjacent[node] & left
        if left >> node & 1 and all(near & ~adjacent[v] == 1 << v for v in members(near)):
            left ^= 1 << node
            queue += members(near)
    unseen = left
    for node in members(left):
        near = adjacent[node] & left
        for first in members(near & unseen):
            ends = near & ~adjacent[first] & ~(1 << first)
            within = left & ~(near | 1 << node) | ends
            if unseen >> node & 1 and (path := shortest_path(adjacent, 1 << first, ends, within)):
                unseen &= ~mask((node, *path))
                yield [node, *path]
