"""The search for the cheapest edits that make a graph legal.

Legality is hereditary, so a small illegal set of nodes, a core, must get a change on one of its
own pairs. The search keeps every core that it has met legal. For each new one it takes back the
edits nearby and finds the cheapest that satisfy them all, by iterative deepening. While no such
step runs out of work or leaves a linked edit in place, the result is a true minimum. Budgets are
counted in work and not in seconds, so that results repeat.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, islice

from lvida.equivalence.clauses import ContradictionError
from lvida.equivalence.legality import close, minimal_failure, suspects
from lvida.equivalence.repair_draft import (
    Draft,
    Pair,
    PairState,
    costs,
    edits_to_a_dag,
    reluctance,
    state_in,
)
from lvida.graph.bits import mask, members
from lvida.graph.marks import MarkView
from lvida.progress import Progress

Core = frozenset[int]

WINDOW = 16
"""The nodes around a suspect that are checked with it."""
RELEASED = 4
"""The most edits that one step takes back."""
STEP_WORK = 40_000
BASE_WORK, WORK_PER_EDGE = 2_000_000, 2_000
_SMALL = 7
"""A larger core is not shrunk, and gets new edges only between nodes with a common neighbour."""


class _OutOfWorkError(Exception):
    """One step has used up its share."""


class _OutdoneError(Exception):
    """The budget is spent, and the draft is further off than a legal graph that is known."""


class RepairSearch:
    """Leaves its draft legal. `cores_on` gives the sets that called for an edit."""

    def __init__(self, drawn: MarkView, progress: Progress) -> None:
        self.draft = Draft(drawn, self._report)
        self._progress = progress
        self._done = 0.0
        self._cores: defaultdict[int, set[Core]] = defaultdict(set)
        self._budget = BASE_WORK + WORK_PER_EDGE * sum(map(int.bit_count, drawn.adjacent)) // 2
        self._stop = 0
        self.draft.reset(edits_to_a_dag(drawn))
        self._best, self._least = dict(self.draft.edits), self.draft.distance
        self.draft.reset({})
        self.wholesale = True
        """The search found nothing as near as directing all edges along one order."""
        with suppress(_OutdoneError):
            self._search()
        self.draft.reset(self._best)

    def _report(self, stage: str = "", fraction: float = 0.0) -> None:
        self._progress("Repairing the graph", self._done)

    def cores_on(self, pair: Pair) -> list[Core]:
        """The known cores that hold both nodes, the smallest first."""
        return sorted(self._cores[pair[0]] & self._cores[pair[1]], key=_order)

    def _search(self) -> None:
        self._mend_suspects()
        count = len(self.draft.marks)
        covered: set[int] = set()
        for node in range(count):
            self._done = 0.4 + 0.4 * node / count
            if node not in covered:
                covered.update(self.draft.around([node], WINDOW // 4))
                window = self.draft.around([node], WINDOW)
                while not self.draft.is_legal(window):
                    self._mend(self._shrunk(window))
        self._finish()
        self._done = 0.9
        draft = self.draft
        # A cheaper set of edits may fail on a core that is not yet known, so keep the best.
        while draft.work < 3 * self._budget:
            self._keep_if_best()
            if not self._economise():
                break
            self._finish()
        self._keep_if_best()

    def _keep_if_best(self) -> None:
        if self.draft.distance <= self._least:
            self._best, self._least = dict(self.draft.edits), self.draft.distance
            self.wholesale = False

    def _finish(self) -> None:
        """Mend cores until the whole graph is legal."""
        draft = self.draft
        while True:
            self._mend_suspects()
            try:
                close(draft.marks, self._report)
                return
            except ContradictionError as error:
                near = draft.around([error.node], len(draft.marks))
                self._mend(self._shrunk(list(dict.fromkeys([*near, *range(len(draft.marks))]))))

    def _mend_suspects(self) -> None:
        draft = self.draft
        mended = True
        while mended:
            mended = False
            found = set()
            for nodes in islice(suspects(draft.marks), 4 * len(draft.marks)):
                self._report()
                found.add(frozenset(nodes))
            # Short cores first: they leave least choice, and their edits may mend long ones.
            for core in sorted(found, key=_order):
                if not self._holds(core):
                    self._mend(self._shrunk(sorted(core)) if len(core) <= _SMALL else core)
                    mended = True

    def _shrunk(self, nodes: Sequence[int]) -> Core:
        """A minimal illegal set among these nodes, preferring the first."""
        return frozenset(minimal_failure(nodes, lambda part: not self.draft.is_legal(part)))

    def _mend(self, core: Core) -> None:
        """Make a new core legal, with less care once the budget is spent."""
        for node in core:
            self._cores[node].add(core)
        work = self.draft.work
        if work > self._budget and self.draft.distance > self._least:
            raise _OutdoneError
        linked = self._linked(core) if work < self._budget else []
        if linked:
            spent = sum(map(self.draft.cost, linked))
            if self._replace(linked, {core}, range(spent, spent + 3)):
                return
        if work > 2 * self._budget or not self._replace([], {core}, range(1, 4)):
            self._thin({core})

    def _economise(self) -> bool:
        """Look for cheaper edits around each one, and say whether any were found."""
        before = self.draft.distance
        for pair in sorted(self.draft.edits):
            self._report()
            for together in False, True:
                if pair in self.draft.edits and self.draft.work < (3 - together) * self._budget:
                    linked = self._linked(frozenset(pair)) if together else [pair]
                    if len(linked) > together:
                        self._replace(linked, set(), [sum(map(self.draft.cost, linked)) - 1])
        return self.draft.distance < before

    def _linked(self, start: Core) -> list[Pair]:
        """The nearest edits that a chain of cores, each sharing a pair with the last, reaches."""
        found: dict[Pair, None] = {}
        queue, seen = [start], {start}
        for core in islice(queue, 10 * RELEASED):
            for pair in self._pairs(core):
                if pair in self.draft.edits:
                    found[pair] = None
                    if len(found) == RELEASED:
                        return list(found)
                fresh = [other for other in self.cores_on(pair) if other not in seen]
                seen.update(fresh)
                queue += fresh
        return list(found)

    def _replace(self, edits: list[Pair], broken: set[Core], allowances: Iterable[int]) -> bool:
        """Swap these edits for others within an allowance, or change nothing and say so."""
        draft = self.draft
        held = {pair: draft.edits[pair] for pair in edits}
        draft.restore(held)
        touched = broken.union(*map(self.cores_on, edits))
        broken = {core for core in sorted(touched, key=_order) if not self._holds(core)}
        self._stop = draft.work + STEP_WORK
        with suppress(_OutOfWorkError):
            if any(self._descend(broken, allowance, set()) for allowance in allowances):
                return True
        for pair, state in held.items():
            draft.put(pair, state)
        return False

    def _holds(self, core: Core) -> bool:
        return self.draft.is_legal(sorted(core))

    def _descend(self, broken: set[Core], allowance: int, fixed: set[Pair]) -> bool:
        """Mend the broken cores within an allowance, without touching the fixed pairs."""
        if not broken:
            return True
        if _fewest_edits(broken) > allowance:
            return False
        draft = self.draft
        for pair, state, price in self._moves(min(broken, key=_order), broken):
            if pair in fixed or price > allowance:
                continue
            if draft.work > self._stop:
                raise _OutOfWorkError
            draft.work += len(broken)
            self._report()
            rest = {core for core in broken if not core.issuperset(pair)}
            if _fewest_edits(rest) > allowance - price:
                continue
            before, solved = state_in(draft.marks, pair), False
            draft.put(pair, state)
            try:
                for core in sorted(self.cores_on(pair), key=lambda core: core not in broken):
                    if not self._holds(core):
                        rest.add(core)
                        if price == allowance:
                            break
                solved = self._descend(rest, allowance - price, fixed | {pair})
            finally:
                if not solved:
                    draft.put(pair, before)
            if solved:
                return True
        return False

    def _pairs(self, core: Core) -> Iterator[Pair]:
        """The pairs of a core on which a change is tried."""
        if len(core) <= _SMALL:
            yield from combinations(sorted(core), 2)
            return
        inside, now, drawn = mask(core), self.draft.marks.adjacent, self.draft.drawn.adjacent
        for a in sorted(core):
            near = (now[a] | drawn[a]) & inside
            for middle in members(near):
                near |= now[middle] & inside
            yield from ((a, b) for b in members(near) if a < b)

    def _moves(self, core: Core, broken: set[Core]) -> list[tuple[Pair, PairState, int]]:
        """Each change within a core and its price, the most promising first."""
        ranked = []
        for pair in self._pairs(core):
            drawn, now = state_in(self.draft.drawn, pair), state_in(self.draft.marks, pair)
            reach = sum(other.issuperset(pair) for other in broken)
            prices = costs(drawn)
            for state, cost in prices.items():
                if state != now:
                    price = max(cost - prices[now], 1)
                    # Two marks of one edge go before one mark on each of two.
                    rank = None in (drawn, state), -price, -reach, reluctance(drawn, state)
                    ranked.append((rank, (pair, state, price)))
        self.draft.work += len(ranked)
        return [move for _, move in sorted(ranked, key=lambda entry: entry[0])]

    def _thin(self, broken: set[Core]) -> None:
        """The last resort, which always ends: remove the edge in most broken cores, and repeat."""
        adjacent = self.draft.marks.adjacent
        while broken:
            counts = Counter(
                (a, b)
                for core in sorted(broken, key=_order)
                for a, b in self._pairs(core)
                if adjacent[a] >> b & 1
            )
            pair = counts.most_common(1)[0][0]
            self.draft.put(pair, None)
            touched = self.cores_on(pair)
            broken = broken.difference(touched).union(c for c in touched if not self._holds(c))


def _order(core: Core) -> tuple[int, list[int]]:
    return len(core), sorted(core)


def _fewest_edits(broken: set[Core]) -> int:
    """A lower bound: cores that share no pair each need an edit of their own."""
    apart: list[Core] = []
    for core in sorted(broken, key=_order):
        if all(len(core & other) < 2 for other in apart):
            apart.append(core)
    return len(apart)
