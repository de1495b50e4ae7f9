"""The search for a nearest legal graph.

Legality is hereditary, so a small illegal set of nodes, a core, must get a change on one of its
own pairs. The search keeps every core that it has met legal. For each new one it takes back the
edits nearby and finds the cheapest that satisfy them all, by iterative deepening. While no such
step runs out of work or leaves a linked edit in place, the result is a true minimum. Budgets are
counted in work and not in seconds, so that results repeat.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, islice

from lvida.equivalence.clauses import ContradictionError
from lvida.equivalence.closure import close
from lvida.equivalence.problems import minimal_failure
from lvida.equivalence.repair_draft import Draft, Pair, State, costs, reluctance, state_in
from lvida.graph.ancestry import almost_directed_cycles, directed_cycles, inducing_paths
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
_ALL_CHORDS = 7
"""In a larger core, an edge is added only between nodes with a common neighbour."""


class _OutOfWorkError(Exception):
    """One step has used up its share."""


class Search:
    """After `run`, the draft is legal, and `cores_on` gives the sets that called for an edit."""

    def __init__(self, drawn: MarkView, progress: Progress) -> None:
        self.draft = Draft(drawn, self._report)
        self._progress = progress
        self._done = 0.0
        self._cores: defaultdict[int, set[Core]] = defaultdict(set)
        self._budget = BASE_WORK + WORK_PER_EDGE * sum(map(int.bit_count, drawn.adjacent)) // 2
        self._stop = 0

    def _report(self, stage: str, fraction: float) -> None:
        self._progress("Repairing the graph", self._done)

    def cores_on(self, pair: Pair) -> list[Core]:
        """The known cores that hold both nodes, the smallest first."""
        return sorted(self._cores[pair[0]] & self._cores[pair[1]], key=_order)

    def run(self) -> None:
        marks = self.draft.marks
        covered: set[int] = set()
        for node in range(len(marks)):
            self._done = 0.8 * node / len(marks)
            if node not in covered:
                covered.update(self.draft.around([node], WINDOW // 4))
                self._settle([node])
        self._finish()
        self._done = 0.9
        # A cheaper set of edits may fail on a core that is not yet known, so keep the best.
        best = dict(self.draft.edits), self._total()
        while self.draft.work < 3 * self._budget and self._economise():
            self._finish()
            if self._total() <= best[1]:
                best = dict(self.draft.edits), self._total()
        self._restore(self.draft.edits.keys() - best[0].keys())
        for pair, state in best[0].items():
            self.draft.put(pair, state)

    def _total(self) -> int:
        return sum(map(self.draft.cost, self.draft.edits))

    def _restore(self, pairs: Iterable[Pair]) -> None:
        for pair in pairs:
            self.draft.put(pair, state_in(self.draft.drawn, pair))

    def _finish(self) -> None:
        """Mend the cores that are too wide for a window, until the whole graph is legal."""
        marks = self.draft.marks
        while True:
            for find in directed_cycles, almost_directed_cycles, inducing_paths:
                for witness in list(islice(find(marks), len(marks))):
                    self._settle(witness)
            try:
                close(marks, self._report)
                return
            except ContradictionError as error:
                near = self.draft.around([error.node], len(marks))
                self._settle([*near, *range(len(marks))] if self.draft.is_legal(near) else near, 1)

    def _settle(self, seeds: Sequence[int], most: int = -1) -> None:
        """Mend up to `most` cores among some nodes and their neighbours; by default, all."""
        draft = self.draft
        window = draft.around(seeds, WINDOW)
        while most and not draft.is_legal(window):
            most -= 1
            # Shrinking takes time quadratic in the core's size, and a long cycle needs none.
            if most < 0 and len(seeds) > 2 and not draft.is_legal(seeds):
                core = frozenset(seeds)
            else:
                core = frozenset(minimal_failure(window, lambda part: not draft.is_legal(part)))
            self._mend(core)

    def _mend(self, core: Core) -> None:
        """Make a new core legal, with less care once the budget is spent."""
        for node in core:
            self._cores[node].add(core)
        work = self.draft.work
        linked = self._linked(core) if work < self._budget else []
        if linked:
            spent = sum(map(self.draft.cost, linked))
            if self._replace(linked, {core}, range(spent, spent + 3)):
                return
        if work > 2 * self._budget or not self._replace([], {core}, range(1, 4)):
            self._thin({core})

    def _economise(self) -> bool:
        """Look for cheaper edits around each one, and say whether any were found."""
        before = self._total()
        for pair in sorted(self.draft.edits):
            for together in False, True:
                if pair in self.draft.edits and self.draft.work < (3 - together) * self._budget:
                    linked = self._linked(frozenset(pair)) if together else [pair]
                    if len(linked) > together:
                        self._replace(linked, set(), [sum(map(self.draft.cost, linked)) - 1])
        return self._total() < before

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
        self._restore(held)
        suspects = broken.union(*map(self.cores_on, edits))
        broken = {core for core in sorted(suspects, key=_order) if not self._holds(core)}
        self._stop = draft.work + STEP_WORK
        try:
            if any(self._descend(broken, allowance, set()) for allowance in allowances):
                return True
        except _OutOfWorkError:
            pass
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
        if len(core) <= _ALL_CHORDS:
            yield from combinations(sorted(core), 2)
            return
        inside, now, drawn = mask(core), self.draft.marks.adjacent, self.draft.drawn.adjacent
        for a in sorted(core):
            near = (now[a] | drawn[a]) & inside
            for middle in members(near):
                near |= now[middle] & inside
            yield from ((a, b) for b in members(near) if a < b)

    def _moves(self, core: Core, broken: set[Core]) -> list[tuple[Pair, State, int]]:
        """Each change within a core and its price, the most promising first."""
        ranked = []
        for pair in self._pairs(core):
            drawn, now = state_in(self.draft.drawn, pair), state_in(self.draft.marks, pair)
            reach = sum(other.issuperset(pair) for other in broken)
            prices = costs(drawn)
            for state, cost in prices.items():
                if state != now:
                    price = max(cost - prices[now], 1)
                    ranked.append(((price, -reach, reluctance(drawn, state)), (pair, state, price)))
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
