"""Greedy equivalence search (Chickering 2002): add edges to a CPDAG while BIC falls, then cut."""

from __future__ import annotations

from collections.abc import Callable, Iterator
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
        self, find: Callable[[int], Iterator[_Step]], apply: Callable[[_Step], bool], stage: str
    ) -> None:
        steps: dict[int, list[_Step]] = {}
        stale = (1 << len(self._graph)) - 1
        while True:
            before = self._graph.thaw()
            for node in members(stale):
                self._progress(stage, sum(map(bool, before.adjacent)) / len(before))
                steps[node] = list(find(node))
            if not any(map(apply, sorted(step for own in steps.values() for step in own))):
                return
            after = self._graph = cpdag_of(extension(self._graph))
            stale = 0
            for node in range(len(after)):
                if before.adjacent[node] != after.adjacent[node]:
                    stale |= 1 << node | after.circles(node)
                elif (before.arrows[node], before.tails[node]) != (
                    after.arrows[node],
                    after.tails[node],
                ):
                    stale |= 1 << node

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

    def _insert(self, step: _Step) -> bool:
        graph, (_, x, y, clique) = self._graph, step
        onward = graph.possible_child_sets()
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

    def _delete(self, step: _Step) -> bool:
        graph, (_, x, y, clique) = self._graph, step
        for child in members(graph.circles(y) & graph.adjacent[x] & ~clique):
            graph.join(y, child, Mark.TAIL, Mark.ARROW)
            if graph.circles(x) >> child & 1:
                graph.join(x, child, Mark.TAIL, Mark.ARROW)
        graph.cut(x, y)
        return True
