"""A graph under repair: the states that a pair of nodes may take, and what each costs."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from lvida.equivalence.legality import is_legal
from lvida.graph.bits import image, mask, members
from lvida.graph.marks import Mark, MarkView
from lvida.progress import Progress

Pair = tuple[int, int]
"""Two nodes, the lower first."""
PairState = tuple[Mark, Mark] | None
"""The marks at a pair's first and second node, or None for no edge."""

EDGE_COST = 2
"""An edge added or removed counts as its two marks."""
_REMEMBERED_NODES = 40
_A, _C, _T = Mark.ARROW, Mark.CIRCLE, Mark.TAIL
_HALF = (_T, _C), (_C, _T)


@cache
def costs(drawn: PairState) -> dict[PairState, int]:
    """The states worth trying for a pair, with the number of marks that each changes.

    A circle allows all that a tail does, and an arrowhead that the MAG has can always be drawn.
    So some nearest graph only adds arrowheads and turns arrowheads into circles.
    """
    if drawn is None:
        return {None: 0} | dict.fromkeys([(_A, _A), (_C, _C), (_C, _A), (_A, _C)], EDGE_COST)
    a, b = drawn
    new_a, new_b = (_C if mark is _A else _A for mark in drawn)
    found: dict[PairState, int] = {drawn: 0, (new_a, b): 1, (a, new_b): 1, (new_a, new_b): 2}
    # A circle that faces a tail can only be the arrowhead that it replaced.
    kept = {state: cost for state, cost in found.items() if not cost or state not in _HALF}
    return kept | {None: EDGE_COST}


def reluctance(drawn: PairState, state: PairState) -> int:
    """The order in which equally cheap changes are tried.

    Adjacencies rest on more evidence than marks do, and a missing edge is the strongest claim.
    """
    if drawn is None or state is None:
        return 3 if drawn is None else 4
    return 0 if drawn == (_A, _A) else 2 if _T in drawn else 1


def state_in(graph: MarkView, pair: Pair) -> PairState:
    a, b = pair
    return (graph.mark_at(a, b), graph.mark_at(b, a)) if graph.adjacent[a] >> b & 1 else None


def edits_to_a_dag(drawn: MarkView) -> dict[Pair, PairState]:
    """Edits that always give a legal graph: those that let one DAG on the same skeleton fit."""
    lateness = [
        into.bit_count() - out.bit_count()
        for into, out in zip(drawn.arrows, drawn.far_arrows, strict=True)
    ]
    edits: dict[Pair, PairState] = {}
    earlier = 0
    for node in sorted(range(len(drawn)), key=lateness.__getitem__):
        parents = drawn.adjacent[node] & earlier
        earlier |= 1 << node
        for parent in members(parents):
            old = drawn.mark_at(parent, node), drawn.mark_at(node, parent)
            is_open = old[1] is _C and not parents & drawn.nonadjacent(parent)
            new = _C if old[0] is _A else old[0], _C if is_open else _A
            if new != old:
                edits[min(node, parent), max(node, parent)] = new if parent < node else new[::-1]
    return edits


class Draft:
    """The changed marks beside the drawn ones, and a count of the work spent on checking them."""

    def __init__(self, drawn: MarkView, progress: Progress) -> None:
        self.drawn = drawn
        self.marks = drawn.thaw()
        self.edits: dict[Pair, PairState] = {}
        self.distance = 0
        self.work = 0
        self._progress = progress
        self._verdicts: dict[tuple[tuple[int, int, Mark], ...], bool] = {}

    def cost(self, pair: Pair) -> int:
        return costs(state_in(self.drawn, pair))[self.edits[pair]] if pair in self.edits else 0

    def put(self, pair: Pair, state: PairState) -> None:
        self.distance -= self.cost(pair)
        if state:
            self.marks.join(*pair, *state)
        else:
            self.marks.cut(*pair)
        if state == state_in(self.drawn, pair):
            self.edits.pop(pair, None)
        else:
            self.edits[pair] = state
            self.distance += self.cost(pair)

    def reset(self, edits: Mapping[Pair, PairState]) -> None:
        """Have exactly these edits."""
        self.restore(list(self.edits))
        for pair, state in edits.items():
            self.put(pair, state)

    def restore(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            self.put(pair, state_in(self.drawn, pair))

    def is_legal(self, nodes: Iterable[int]) -> bool:
        """Whether the part of the draft on these nodes is legal."""
        marks = self.marks
        place = {node: index for index, node in enumerate(nodes)}
        inside = mask(place)
        ends = tuple(
            (index, place[other], marks.mark_at(node, other))
            for node, index in place.items()
            for other in members(marks.adjacent[node] & inside)
        )
        self.work += len(ends)
        self._progress("", 0.0)
        verdict = self._verdicts.get(ends)
        if verdict is None:
            self.work += 4 * len(ends)
            verdict = is_legal(marks.induced(list(place)), self._progress)
            if len(place) <= _REMEMBERED_NODES:
                self._verdicts[ends] = verdict
        return verdict

    def around(self, seeds: Sequence[int], extra: int) -> list[int]:
        """The seeds, then up to `extra` connected nodes, the nearest first."""
        found = list(dict.fromkeys(seeds))
        size = len(found) + extra
        seen = layer = mask(found)
        while layer and len(found) < size:
            layer = image(self.marks.adjacent, layer) & ~seen
            seen |= layer
            found += members(layer)
        return found[:size]
