"""Splitting a class into scenarios: sets of MAGs that agree on a treatment's effect.

The search branches only on the circles that `questions` asks about. Outcomes travel together
while they need the same answers, but each takes exactly the branches it would take alone, so
one hard pair cannot use up the budget of an easy one.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lvida.effects.questions import Cursor
from lvida.equivalence.formula import State
from lvida.equivalence.mag_class import MagClass
from lvida.graph.bits import mask, members
from lvida.progress import Progress

STAGE = "Finding scenarios"
_FIRST_TRY = 48
_PROBES = 7


class Scenario(NamedTuple):
    """MAGs that agree on the effects on `outcomes`."""

    outcomes: int
    tails: int
    """One of them, as the class's `circles` names it."""
    share: float
    exact_share: bool


class _Node(NamedTuple):
    outcomes: int
    states: dict[int, State]  # by group, for those that have been branched on
    tails: int
    decided: int


class _Fork(NamedTuple):
    mark: int
    group: int
    before: State
    sides: list[_Node]  # the tail's side, then the arrowhead's, where each has a member


class ScenarioSearch:
    """Finds the scenarios of one treatment after another."""

    def __init__(self, mags: MagClass, budget: int) -> None:
        self._mags, self._budget = mags, budget
        self.cursor = Cursor(mags)
        self._group_of = [number for number, group in enumerate(mags.groups) for _ in group.ends]
        self._decided = sum(
            (group.formula.real ^ group.formula.undecided(group.root)) << offset
            for group, offset in zip(mags.groups, mags.offsets, strict=False)
        )

    def scenarios(
        self, treatment: int, outcomes: int, progress: Progress
    ) -> tuple[list[Scenario], int]:
        """The scenarios for those outcomes that can be affected, and the ones over budget."""
        self.cursor.show(self._mags.circles.base_tails, self._decided)
        outcomes &= self.cursor.descendants(treatment) ^ 1 << treatment
        if not outcomes:
            return [], 0
        first_try = min(_FIRST_TRY, self._budget)
        found, hard = self._explore(treatment, outcomes, first_try, progress)
        if hard and self._budget > first_try:
            hopeless = self._hopeless(treatment, hard)
            more, hard = self._explore(treatment, hard ^ hopeless, self._budget, progress)
            found += more
            hard |= hopeless
        return found, hard

    def _root(self, outcomes: int) -> _Node:
        return _Node(outcomes, {}, self._mags.circles.base_tails, self._decided)

    def _explore(
        self, treatment: int, outcomes: int, budget: int, progress: Progress
    ) -> tuple[list[Scenario], int]:
        """Search in full, giving up on each outcome that takes more than `budget` forks."""
        found = []
        spent: Counter[int] = Counter()
        touched = set()
        stack = [(self._root(outcomes), 1.0, True)]
        hard = forks = 0
        while stack:
            node, share, exact = stack.pop()
            settled = node.outcomes & ~hard
            for fork in self._forks(treatment, node, settled):
                mine = fork.sides[0].outcomes
                settled ^= mine
                spent[mine] += 1
                forks += 1
                if not forks & 31:
                    progress(STAGE, forks / (forks + budget))
                if forks > budget and not forks % (budget // 16 + 1):
                    hard = _overspent(spent, budget)
                if len(fork.sides) == 1:
                    stack.append((fork.sides[0], share, exact))
                    continue
                tail, arrow = fork.sides
                touched.add(fork.group)
                with_tail, with_arrow, counted = self._mags.censuses[fork.group].shares(
                    fork.before,
                    tail.states[fork.group],
                    arrow.states[fork.group],
                    fork.mark - self._mags.offsets[fork.group],
                )
                stack.append((arrow, share * with_arrow, exact and counted))
                stack.append((tail, share * with_tail, exact and counted))
            if settled:
                found.append(Scenario(settled, node.tails, share, exact))
        for group in touched:
            self._mags.censuses[group].forget()
        if forks > budget and (hard := _overspent(spent, budget)):
            found = [s._replace(outcomes=s.outcomes & ~hard) for s in found if s.outcomes & ~hard]
        return found, hard

    def _hopeless(self, treatment: int, outcomes: int) -> int:
        """The outcomes for which most random descents suggest a tree far beyond the budget."""
        too_deep = self._budget.bit_length()
        votes: Counter[int] = Counter()
        for probe in range(_PROBES):
            stack = [(self._root(outcomes), 0)]
            while stack:
                node, depth = stack.pop()
                if depth > too_deep:
                    votes[node.outcomes] += 1
                    continue
                for mark, _, _, sides in self._forks(treatment, node, node.outcomes):
                    coin = hash((probe, mark, depth)) >> 8
                    stack.append((sides[coin % len(sides)], depth + len(sides) - 1))
        return _overspent(votes, 1)

    def _forks(self, treatment: int, node: _Node, outcomes: int) -> Iterator[_Fork]:
        """Divide the outcomes by the first open mark that each needs."""
        if not outcomes:
            return
        cursor = self.cursor
        cursor.show(node.tails, node.decided)
        outcomes &= cursor.descendants(treatment)
        if outcomes:
            for end, affected in cursor.questions(treatment, outcomes):
                if mine := outcomes & affected:
                    yield self._fork(node, self._mags.circles.numbers[end], mine)
                    outcomes ^= mine
                    if not outcomes:
                        return

    def _fork(self, node: _Node, mark: int, outcomes: int) -> _Fork:
        number = self._group_of[mark]
        group, offset = self._mags.groups[number], self._mags.offsets[number]
        formula = group.formula
        before = node.states.get(number, group.root)
        sides = []
        for is_tail, state in zip((1, 0), formula.branches(before, mark - offset), strict=True):
            if state is None:
                continue
            tails = node.tails
            if tails >> mark & 1 != is_tail:
                solution = formula.solve(state)
                if solution is None:
                    continue
                tails ^= (tails >> offset & formula.real ^ solution) << offset
            decided = node.decided | (formula.real & formula.variables_of(state[0])) << offset
            sides.append(_Node(outcomes, {**node.states, number: state}, tails, decided))
        return _Fork(mark, number, before, sides)


def _overspent(spent: Counter[int], budget: int) -> int:
    """The outcomes whose total, over all the sets that hold them, is above the budget."""
    totals: Counter[int] = Counter()
    for outcomes, amount in spent.items():
        for outcome in members(outcomes):
            totals[outcome] += amount
    return mask(outcome for outcome, total in totals.items() if total > budget)
