"""The problems of an illegal drawing, each with a witness that can be shown on it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from lvida.equivalence.clauses import ContradictionError
from lvida.equivalence.closure import close, is_legal
from lvida.equivalence.problems import Problem, ProblemKind, minimal_failure
from lvida.equivalence.repair_suspects import suspects
from lvida.graph.ancestry import almost_directed_cycles, directed_cycles, inducing_paths
from lvida.graph.bits import image, lowest, members, shortest_path
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark
from lvida.graph.orientation import propagate
from lvida.graph.visibility import discriminating_paths
from lvida.progress import Progress, silent

MAX_SETTLED_PROBLEMS = 500
MAX_CIRCLE_PROBLEMS = 25
_MOST_SHRUNK = 24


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
    marks = core.thaw()
    for node in range(len(core)):
        for other in members(core.circles(node) & core.far_tails[node]):
            marks.set(node, other, Mark.ARROW)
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
            for start in members(forced.adjacent[middle] & forced.strangers(end))
        ]
        for path in (*triples, *discriminating_paths(forced, end, forced.far_arrows[end])):
            if forced.is_collider(*path[-3:]) and not drawn.is_collider(*path[-3:]):
                names = [forced.names[node] for node in path]
                yield f"{forced.spell(names)} has a collider at {names[-2]} that is not drawn."
