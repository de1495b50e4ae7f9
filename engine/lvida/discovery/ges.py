"""Greedy equivalence search (Chickering 2002): add edges to a CPDAG while BIC falls, then cut."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lvida.discovery.background import Background
from lvida.discovery.cpdag import cpdag_of, dag_of, extension
from lvida.discovery.score import FamilyScore
from lvida.graph.bits import closure, image, members
from lvida.graph.marks import Mark, Marks
from lvida.progress import Progress, silent


class _Step(NamedTuple):
    """The insertion or deletion of x --> y, with the clique of y's neighbours that point to y."""

    change: float
    x: int
    y: int
    clique: int


class Ges:
    def __init__(
        self, score: FamilyScore, background: Background, progress: Progress = silent
    ) -> None:
        self._score, self._background, self._progress = score, background, progress
        self._graph = cpdag_of(dag_of(background.required))

    def search(self) -> Marks:
        """A DAG of the class at which the search ends."""
        self._phase(self._insertions, self._insert, "Adding edges")
        self._phase(self._deletions, self._delete, "Removing edges")
        return extension(self._graph)

    def _phase(
        self,
        find: Callable[[int], Iterator[_Step]],
        apply: Callable[[_Step, list[int]], bool],
        stage: str,
    ) -> None:
        graph, steps = self._graph, list[_Step]()
        stale = (1 << len(graph)) - 1
        while True:
            steps = [step for step in steps if not stale >> step.y & 1]
            done = 1 - graph.adjacent.count(0) / len(graph)
            for node in members(stale):
                self._progress(stage, done)
                steps += find(node)
            steps.sort()
            before, onward = graph.thaw(), graph.possible_child_sets()
            taken = next((step for step in steps if apply(step, onward)), None)
            if taken is None:
                return
            # Whether an edge is directed depends only on the ancestors of its ends.
            below = closure(onward, 1 << taken.x | 1 << taken.y)
            nodes = members(closure(before.possible_parent_sets(), below))
            self._complete(nodes)
            stale = 0
            for node in nodes:
                if before.adjacent[node] != graph.adjacent[node]:
                    stale |= 1 << node | graph.circles(node)
                elif before.arrows[node] != graph.arrows[node] or (
                    before.tails[node] != graph.tails[node]
                ):
                    stale |= 1 << node

    def _complete(self, nodes: Sequence[int]) -> None:
        """Make the graph a CPDAG again on some nodes, which hold all their possible ancestors."""
        old = self._graph.induced(nodes)
        new = cpdag_of(extension(old))
        for a, node in enumerate(nodes):
            for b in members(old.tails[a] ^ new.tails[a] | old.arrows[a] ^ new.arrows[a]):
                self._graph.set(node, nodes[b], new.mark_at(a, b))

    def _cliques(self, among: int, chosen: int = 0) -> Iterator[int]:
        yield chosen
        for node in members(among):
            among ^= 1 << node
            self._progress("Comparing edges", 0.0)
            yield from self._cliques(among & self._graph.adjacent[node], chosen | 1 << node)

    def _insertions(self, y: int) -> Iterator[_Step]:
        graph, score = self._graph, self._score
        open_ = self._background.allowed[y] & graph.strangers(y)
        for clique in self._cliques(graph.circles(y)):
            if (graph.arrows[y] | clique).bit_count() >= score.most_parents:
                continue
            regression = score(y, graph.arrows[y] | clique)
            # The clique must hold each undirected neighbour of y that is adjacent to x.
            able = open_ & ~image(graph.adjacent, graph.circles(y) & ~clique)
            for change, x in regression.additions:
                if able >> x & 1:
                    yield _Step(change, x, y, clique)

    def _insert(self, step: _Step, onward: list[int]) -> bool:
        graph, (_, x, y, clique) = self._graph, step
        if closure(onward, 1 << y, ~clique) >> x & 1:
            return False
        for parent in members(clique & ~graph.adjacent[x] | 1 << x):
            graph.join(parent, y, Mark.TAIL, Mark.ARROW)
        return True

    def _deletions(self, y: int) -> Iterator[_Step]:
        graph, score = self._graph, self._score
        for x in members(graph.adjacent[y] & ~graph.tails[y] & ~self._background.kept[y]):
            for clique in self._cliques(graph.circles(y) & graph.adjacent[x]):
                rest = (graph.arrows[y] | clique) & ~(1 << x)
                if (change := score(y, rest).cost - score(y, rest | 1 << x).cost) < 0:
                    yield _Step(change, x, y, clique)

    def _delete(self, step: _Step, _onward: list[int]) -> bool:
        graph, (_, x, y, clique) = self._graph, step
        for child in members(graph.circles(y) & graph.adjacent[x] & ~clique):
            graph.join(y, child, Mark.TAIL, Mark.ARROW)
            if graph.circles(x) >> child & 1:
                graph.join(x, child, Mark.TAIL, Mark.ARROW)
        graph.cut(x, y)
        return True
