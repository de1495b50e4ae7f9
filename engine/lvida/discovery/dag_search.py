"""Two searches for the DAG of least BIC: over causal orders (BOSS), and over CPDAGs (GES).

In best order score search (Andrews et al. 2023), each variable in turn moves to its best place. An
order's DAG gives each variable the parents that stepwise regression picks from those before it.
Greedy equivalence search (Chickering 2002) adds edges while BIC falls, and then cuts.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lvida.discovery.background import Background
from lvida.discovery.scores import FamilyScore
from lvida.graph.ancestry import ancestor_sets
from lvida.graph.bits import closure, image, members, transposed
from lvida.graph.conversion import cpdag_of, dag_of, extension
from lvida.graph.marks import Mark, Marks
from lvida.progress import Progress, silent

_TIE = 1e-6


class _Family(NamedTuple):
    """The outcome of one stepwise regression."""

    cost: float
    parents: int
    watched: int
    """The outcome can change only when one of these enters or leaves the candidates."""


class Boss:
    """Searches from several orders share the regressions that they have in common."""

    def __init__(self, score: FamilyScore, background: Background) -> None:
        self._score, self._background = score, background
        self._earlier = ancestor_sets(background.before, transposed(background.before))
        self._later = transposed(self._earlier)

    def search(self, rng: random.Random, progress: Progress = silent) -> tuple[float, list[int]]:
        """The cost and the parents of a DAG reached from a random order."""
        nodes = list(range(len(self._earlier)))
        rng.shuffle(nodes)
        order = sorted(nodes, key=lambda node: self._earlier[node].bit_count())
        families, prefix = {}, 0
        for node in order:
            progress("Ordering the variables", 0.0)
            families[node] = self._family(node, prefix)
            prefix |= 1 << node
        sweeps, moved = 0, True
        while moved:
            moved = False
            for done, node in enumerate(nodes):
                progress("Ordering the variables", 1 - 0.5**sweeps * (1 - done / len(nodes) / 2))
                moved |= self._move(node, order, families)
            sweeps += 1
        found = [families[node] for node in range(len(nodes))]
        return sum(family.cost for family in found), [family.parents for family in found]

    def _move(self, node: int, order: list[int], families: dict[int, _Family]) -> bool:
        """Put a node in its best place, and say whether that is a new one."""
        place, bit = order.index(node), 1 << node
        before = sum(1 << other for other in order[:place])
        best: tuple[float, int, dict[int, _Family]] = -_TIE, place, {}
        for step, barrier in (-1, self._earlier[node]), (1, self._later[node]):
            own, prefix, change = families[node], before, 0.0
            passed: dict[int, _Family] = {}
            for target in range(place + step, len(order) if step > 0 else -1, step):
                other = order[target]
                if barrier >> other & 1:
                    break
                prefix ^= 1 << other
                if families[other].watched & bit:
                    passed[other] = self._family(other, prefix & ~(1 << other) | bit * (step < 0))
                    change += passed[other].cost - families[other].cost
                if own.watched >> other & 1:
                    own = self._family(node, prefix)
                if (total := change + own.cost - families[node].cost) < best[0]:
                    best = total - _TIE, target, passed | {node: own}
        families.update(best[2])
        order.insert(best[1], order.pop(place))
        return best[1] != place

    def _family(self, node: int, prefix: int) -> _Family:
        """Add the best candidate while one lowers the cost, then drop those no longer needed."""
        allowed, required = self._background.allowed[node], self._background.required[node]
        parents, watched = required, 0
        prefix &= allowed
        while True:
            regression = self._score(node, parents)
            room = parents.bit_count() < self._score.most_parents
            for _, candidate in regression.additions if room else ():
                watched |= 1 << candidate
                if prefix >> candidate & 1:
                    parents |= 1 << candidate
                    break
            else:
                break
        while spare := [other for _, other in regression.removals if not required >> other & 1]:
            parents ^= 1 << spare[0]
            regression = self._score(node, parents)
        return _Family(regression.cost, parents, watched & allowed)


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
        open_ = self._background.allowed[y] & graph.nonadjacent(y)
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
