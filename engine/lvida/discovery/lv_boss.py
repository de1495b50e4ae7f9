"""The default search: BOSS, then a local search by BIC over DAGs with hidden nodes.

A hidden cause of k variables costs such a DAG k edges, where a MAG pays for every pair and for each
inducing path. So the weak edges that tests miss, and whose absence would orient others wrongly,
come with the cause that implies them.
"""

from __future__ import annotations

import random
from collections import deque
from typing import NamedTuple

import numpy as np

from lvida.discovery.background import Background
from lvida.discovery.block import TOLERANCE
from lvida.discovery.boss import Boss
from lvida.discovery.caution import WINDOW, cautious_choice
from lvida.discovery.conform import conform
from lvida.discovery.cpdag import dag_of
from lvida.discovery.hidden_dag import HiddenDag, Move, Scorer
from lvida.discovery.moves import moves_at, near_moves
from lvida.discovery.score import FamilyScore
from lvida.graph.bits import closure, image, mask, members
from lvida.graph.conversion import to_mag
from lvida.graph.graph import Graph
from lvida.progress import Progress, part

STAGE = "Looking for hidden causes"
STARTS = 4
_TIE = TOLERANCE
_MISSES = 3
"""Thinning stops once this many hints in a row have not paid."""
_HOPE = 15.0
"""A move is dropped if its hints, all together, would still leave it this much worse."""
_LAST_SHARE = 0.25
"""The part of the budget kept for a last look around the best DAG."""


class Found(NamedTuple):
    mag: Graph
    finished: bool
    """False if the budget ran out while the best DAG was still improving."""
    crowded: int
    """The nodes that would have had more parents but for the limit."""


def budget_for(size: int) -> float:
    """The work allowed, in steps of Newton's method on a small block."""
    return min(max(4_500, 12 * size * size), 1_200 * size)


def lv_boss(
    nodes: Graph,
    score: FamilyScore,
    background: Background,
    seed: int,
    effort: float,
    progress: Progress,
) -> Found:
    rng = random.Random(seed)
    boss = Boss(score, background)
    count = max(1, round(STARTS * effort * min(1, 100 / len(nodes))))
    starts = sorted(
        boss.search(rng, part(progress, "Ordering the variables", done / count, (done + 1) / count))
        for done in range(count)
    )
    scorer = Scorer(score, background)
    search = _Search(nodes, scorer, effort * budget_for(len(nodes)), progress)
    with np.errstate(all="ignore"):
        best, finished = search.run([parents for _, parents in starts], rng)
        mag = cautious_choice(best, search.rivals(best), search.mag, score.correlation, progress)
    # A hidden node can stand in for the parents that the limit forbids, and so hide that it binds.
    start = scorer.without_hidden(starts[0][1])
    return Found(mag, finished, _crowded(start, scorer) | _crowded(best, scorer))


def _crowded(dag: HiddenDag, scorer: Scorer) -> int:
    """The measured nodes that only the limit on parents keeps from a profitable edge."""
    return mask(
        child
        for block in set(dag.blocks)
        for change, parent, child in block.hints
        if change < 0
        and max(parent, child) < scorer.size
        and dag.parents[child].bit_count() >= scorer.score.most_parents
        and (scorer.background.allowed[child] & ~dag.parents[child]) >> parent & 1
        and not closure(dag.children, 1 << child) >> parent & 1
    )


class _Search:
    def __init__(self, nodes: Graph, scorer: Scorer, budget: float, progress: Progress) -> None:
        self._nodes, self._scorer, self._budget, self._progress = nodes, scorer, budget, progress
        self._thinned: set[int] = set()
        self._visited: set[int] = set()
        self._close: dict[tuple[int, ...], float] = {}
        """The cost of each DAG met that is within reach of the best."""
        self._least = float("inf")
        # Longer than any measured name, so that none is taken.
        stem = "L" * (max(map(len, nodes.names)) + 1)
        hidden = [f"{stem}{number}" for number in range(len(nodes) // 2 + 1)]
        self._with_hidden = Graph((*nodes.names, *hidden), latent=hidden)

    def run(self, starts: list[list[int]], rng: random.Random) -> tuple[HiddenDag, bool]:
        """Climb from each start while the budget lasts, then look once more around the best."""
        ends: list[tuple[HiddenDag, bool]] = []
        limit = self._budget * (1 - _LAST_SHARE)
        for parents in starts:
            if not ends or self._scorer.work < limit:
                start = self._nodes.with_marks(dag_of(parents))
                dag = self._scorer.without_hidden(conform(start, self._scorer.background).far_tails)
                ends.append(self._climb(dag, rng, limit, level_steps=len(parents)))
        best, finished = min(ends, key=lambda end: end[0].cost)
        last, settled = self._climb(best, rng, self._budget, level_steps=0)
        return last, settled or (finished and last is best)

    def rivals(self, best: HiddenDag) -> list[tuple[float, tuple[int, ...]]]:
        """The parents of each DAG that scores nearly as well, with its excess cost."""
        limit = self._scorer.work + self._budget * _LAST_SHARE
        for node in range(len(best.parents)):
            for move in near_moves(best, node) if self._scorer.work < limit else ():
                self._after(best, move)
        excesses = ((cost - best.cost, parents) for parents, cost in self._close.items())
        return sorted(rival for rival in excesses if rival[0] < WINDOW)

    def mag(self, parents: tuple[int, ...]) -> Graph | None:
        """The MAG of a DAG over the measured nodes, if the knowledge allows it."""
        mag = to_mag(self._with_hidden.with_marks(dag_of(parents)))
        return mag if self._scorer.background.admits(mag) else None

    def _climb(
        self, dag: HiddenDag, rng: random.Random, limit: float, level_steps: int
    ) -> tuple[HiddenDag, bool]:
        """Take each move that pays after thinning, and some that lead to an equally good DAG."""
        self._close[dag.parents] = dag.cost
        if self._admits(thinned := self._thin(dag, None, limit)):
            dag = thinned
        nodes = range(len(dag.parents))
        queue = deque(rng.sample(nodes, len(nodes)))
        level = 0
        while queue:
            node = queue.popleft()
            for move in moves_at(dag, node, self._scorer.size):
                if self._scorer.work >= limit:
                    return dag, False
                if (new := self._after(dag, move)) is None:
                    continue
                new = self._thin(new, dag, limit)
                self._visited.add(hash(dag.parents))
                better = new.cost < dag.cost - _TIE
                equal = new.cost < dag.cost + _TIE and hash(new.parents) not in self._visited
                if (better or (equal and level < level_steps)) and self._admits(new):
                    level = 0 if better else level + 1
                    queue += [u for u in members(self._stirred(dag, new, node)) if u not in queue]
                    dag = new
                    break
        return dag, True

    def _stirred(self, old: HiddenDag, new: HiddenDag, node: int) -> int:
        """The nodes whose moves deserve another try."""
        changed = mask(
            u
            for u in range(len(new.parents))
            if new.parents[u] != old.parents[u] or new.children[u] != old.children[u]
        )
        hidden_parents = image(new.parents, changed) & ~self._scorer.measured
        return 1 << node | changed | image(new.children, changed) | hidden_parents

    def _thin(self, dag: HiddenDag, origin: HiddenDag | None, limit: float) -> HiddenDag:
        """Add and remove single edges in the blocks that differ from `origin`, while that pays."""
        old = set(origin.blocks) if origin else set()
        while hash(dag.parents) not in self._thinned and self._scorer.work < limit:
            self._thinned.add(hash(dag.parents))
            hints = sorted(hint for block in set(dag.blocks) - old for hint in block.hints)
            promise = sum(min(hint.change, 0) for hint in hints)
            if origin and dag.cost + promise > origin.cost + _HOPE:
                break
            misses = 0
            for _, parent, child in hints:
                new = self._after(dag, Move({child: dag.parents[child] ^ 1 << parent}))
                if new and new.cost < dag.cost - 0.01:
                    dag = new
                    break
                misses += new is not None
                if misses == _MISSES:
                    break
        return dag

    def _after(self, dag: HiddenDag, move: Move) -> HiddenDag | None:
        self._progress(STAGE, min(1.0, self._scorer.work / self._budget))
        new = self._scorer.after(dag, move)
        if new and new.cost < self._least + WINDOW:
            self._close[new.parents] = new.cost
        return new

    def _admits(self, dag: HiddenDag) -> bool:
        """Whether the search may move to a DAG, which then sets the mark for its rivals."""
        if not self._scorer.background.empty:
            self._scorer.work += len(dag.parents) / 5
            if self.mag(dag.parents) is None:
                return False
        if dag.cost < self._least:
            self._least = dag.cost
            self._close = {key: c for key, c in self._close.items() if c < dag.cost + WINDOW}
        return True
