"""The DAGs among the MAGs of a class, which is what a CPDAG stands for.

Its o-o edges form chordal parts that are oriented independently. Each orientation of a part has
one source, which settles some edges and leaves smaller parts (He, Jia and Yu 2015). That one
recursion counts the DAGs, lists them, and counts those that give a node each set of parents.
"""

from __future__ import annotations

import math
import random
from bisect import bisect
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import NamedTuple

from lvida.equivalence.circles import Circles
from lvida.equivalence.clauses import Choice
from lvida.equivalence.counting import ClassSize
from lvida.equivalence.mag_class import MagClass
from lvida.errors import InputError, LimitError
from lvida.graph.bits import closure, components, image, lowest, mask, members, unions
from lvida.graph.conversion import sparsest_member
from lvida.graph.graph import Graph
from lvida.progress import Progress, silent

MAX_CLIQUE = 13
"""The most nodes that undirected edges may all join. Each one more doubles the sets of parents."""
MAX_WORK = 2_500_000
"""The most nodes that counting may visit. A tree of 1,500 stays within it."""
_TOO_MUCH = "{}, so IDA cannot visit each possible set of parents. Orient some of the edges."
_PAG_INSTEAD = "IDA needs a CPDAG or a DAG: learn one with PC, or use LV-IDA+ on this graph."


class HiddenCauseError(InputError):
    """Every MAG of a class has a <-> edge, so IDA cannot be run on it."""


class _Part(NamedTuple):
    """Nodes whose edges are still to be oriented, and the children that some of them need."""

    nodes: int
    needs: frozenset[Choice]


class _Split(NamedTuple):
    """What remains of a part once its source is chosen."""

    tails: int
    parts: tuple[_Part, ...]
    dags: int


class _Solved(NamedTuple):
    dags: int
    example: int
    splits: list[_Split]


def _largest_clique(mags: MagClass) -> int:
    """The size of a large clique of o-o edges; the largest, unless some have been given marks."""
    undirected, largest = mags.marks.undirected_sets(), 0
    for node, parents in enumerate(sparsest_member(mags.pag).far_tails):
        size, left = 1, parents & undirected[node]
        while left:
            size, left = size + 1, left & undirected[lowest(left)]
        largest = max(largest, size)
    return largest


class DagClass:
    """The members of `mags` without a <-> edge. Raises HiddenCauseError if there are none."""

    def __init__(self, mags: MagClass, progress: Progress = silent) -> None:
        self._progress, self._work = progress, 0
        self._solved: dict[_Part, _Solved] = {}
        marks, pag, ends = mags.marks, mags.pag, mags.circles.ends
        self._bits = {end: 1 << mark for mark, end in enumerate(ends)}
        near = pag.undirected_sets()
        # A part that the drawing has oriented in full, as in a DAG, leaves nothing to count.
        unsettled = closure(near, mask(node for node, _ in ends))
        self._near = [own if unsettled >> v & 1 else 0 for v, own in enumerate(near)]
        for node, spouses in enumerate(marks.spouse_sets()):
            if spouses:
                edge = f"{pag.names[node]} <-> {pag.names[lowest(spouses)]}"
                raise HiddenCauseError(
                    f"No DAG fits: {edge} stands for a hidden cause. {_PAG_INSTEAD}"
                )
        if (clique := _largest_clique(mags)) > MAX_CLIQUE:
            found = f"Undirected edges join each two of {clique} variables (limit: {MAX_CLIQUE})"
            raise LimitError(_TOO_MUCH.format(found))
        # In a DAG, one settled mark directs the whole edge.
        children = [out | into for out, into in zip(marks.tails, marks.far_arrows, strict=True)]
        needs = [
            (v, 1 << u) for v, near in enumerate(self._near) for u in members(near & children[v])
        ]
        parts = components(self._near, mask(v for v, near in enumerate(self._near) if near))
        directed = {v: own & ~self._near[v] for v, own in enumerate(children)}
        try:
            top = self._split(directed, parts, (*needs, *mags.choices))
        except RecursionError:
            raise LimitError(_TOO_MUCH.format("Circles remain in a clique of hundreds")) from None
        if top is None:
            raise HiddenCauseError(f"Every MAG that fits has a hidden cause. {_PAG_INSTEAD}")
        self._top = top
        tails = top.tails | self._example(top.parts)
        self.circles = Circles(mags.circles.mag(tails), ends, tails)
        """Names the DAGs as `mags.circles` does, but starts from one of them."""

    def size(self) -> ClassSize:
        return ClassSize(self._top.dags)

    def listed(self) -> Iterator[int]:
        """Every DAG once, lazily, as `circles` names it."""
        return self._members(self._top)

    def sample(self, rng: random.Random) -> Graph:
        """A uniformly random DAG."""
        tails, splits = 0, [self._top]
        for split in splits:
            tails |= split.tails
            for part in split.parts:
                ranks = list(accumulate(inner.dags for inner in self._solved[part].splits))
                splits.append(self._solved[part].splits[bisect(ranks, rng.randrange(ranks[-1]))])
        return self.circles.mag(tails)

    def scenarios(self, node: int) -> Iterator[tuple[int, float]]:
        """For each set of parents that a node can have, one DAG and the share of those like it."""
        own = [part for part in self._top.parts if part.nodes >> node & 1]
        if not own:
            yield self.circles.base_tails, 1.0
            return
        at_node = sum(self._bits.get((node, other), 0) for other in members(self._near[node]))
        total, example, _ = self._solved[own[0]]
        # (the part that holds the node, its children so far) -> the ways to get there, and one way
        waiting = {(own[0], 0): (1, self.circles.base_tails ^ example)}
        found: dict[int, tuple[int, int]] = {}
        while waiting:
            onward: dict[tuple[_Part, int], tuple[int, int]] = {}
            for (part, _), (ways, so_far) in waiting.items():
                self._progress("Finding sets of parents", 0.0)
                for settled, parts, count in self._solved[part].splits:
                    inner = next((p for p in parts if p.nodes >> node & 1), None)
                    tails = so_far | settled | self._example(p for p in parts if p is not inner)
                    if inner is None:
                        before = found.get(tails & at_node, (0, tails))
                        found[tails & at_node] = before[0] + ways * count, before[1]
                    else:
                        before = onward.get((inner, tails & at_node), (0, tails))
                        more = ways * count // self._solved[inner].dags
                        onward[inner, tails & at_node] = before[0] + more, before[1]
            waiting = onward
        for count, tails in found.values():
            yield tails, count / total

    def _example(self, parts: Iterable[_Part]) -> int:
        return sum(self._solved[part].example for part in parts)

    def _members(self, split: _Split) -> Iterator[int]:
        lists = [
            (tails for inner in self._solved[part].splits for tails in self._members(inner))
            for part in split.parts
        ]
        return unions([(split.tails,), *lists])

    def _split(
        self, children: dict[int, int], parts: list[int], needs: Iterable[Choice]
    ) -> _Split | None:
        """Count the DAGs that have these edges. None if no such DAG meets the needs."""
        home = {node: nodes for nodes in parts for node in members(nodes)}
        left: dict[int, set[Choice]] = {nodes: set() for nodes in parts}
        for node, firsts in needs:
            if not children[node] & firsts:
                if not (still := firsts & home.get(node, 0)):
                    return None
                left[home[node]].add((node, still))
        inner = tuple(_Part(nodes, frozenset(own)) for nodes, own in left.items())
        count = math.prod(self._solve(part).dags for part in inner)
        bits = self._bits
        tails = sum(bits.get((v, u), 0) for v, own in children.items() for u in members(own))
        return _Split(tails, inner, count) if count else None

    def _solve(self, part: _Part) -> _Solved:
        if part in self._solved:
            return self._solved[part]
        splits = []
        have_parents = sum({firsts for _, firsts in part.needs if firsts.bit_count() == 1})
        sources = members(part.nodes & ~have_parents)
        self._work += len(sources) * part.nodes.bit_count()
        if self._work > MAX_WORK:
            raise LimitError(_TOO_MUCH.format("Undirected edges join too many variables"))
        for source in sources:
            self._progress("Counting DAGs", self._work / MAX_WORK)
            if split := self._split(*self._rooted(part.nodes, source), part.needs):
                splits.append(split)
        example = splits[0].tails | self._example(splits[0].parts) if splits else 0
        self._solved[part] = _Solved(sum(split.dags for split in splits), example, splits)
        return self._solved[part]

    def _rooted(self, nodes: int, source: int) -> tuple[dict[int, int], list[int]]:
        """Each node's settled children once a part has this source, and the parts that remain."""
        near, children, parts = self._near, {}, []
        before, layer = 0, 1 << source
        while layer:
            nodes ^= layer
            parents = {v: near[v] & before for v in members(layer)}
            undirected = {v: near[v] & layer for v in parents}
            pending = [v for v in parents if undirected[v]]
            children.update({v: near[v] & nodes for v in parents})
            for v in pending:  # Meek's first rule, which is all that one layer needs
                for u in members(undirected[v]):
                    if parents[v] & ~near[u]:
                        undirected[v] ^= 1 << u
                        undirected[u] ^= 1 << v
                        children[v] |= 1 << u
                        parents[u] |= 1 << v
                        pending.append(u)
            if pending:
                parts += components(undirected, mask(v for v in parents if undirected[v]))
            before, layer = layer, image(near, layer) & nodes
        return children, parts
