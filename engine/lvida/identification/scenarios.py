"""Splitting a class into scenarios: sets of MAGs that agree on a treatment's effect.

The search branches only on the circles that `relevant_marks` asks about. Outcomes travel together
while they need the same answers, but each takes exactly the branches it would take alone, so
one hard pair cannot use up the budget of an easy one.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from lvida.equivalence.clauses import End, State
from lvida.equivalence.mag_class import MagClass
from lvida.graph.bits import mask, members
from lvida.identification.partial_mag import PartialMag
from lvida.identification.question import TOTAL, Holding
from lvida.progress import Progress

STAGE = "Finding scenarios"
_POPULATION = 5
_VALUES_PER_FORK = 5
"""Recording and evaluating this many takes about as long as one fork."""


class Scenario(NamedTuple):
    """MAGs that agree on the effects on `outcomes`."""

    outcomes: int
    tails: int
    """One of them, as the class's `circles` names it."""
    share: float
    exact_share: bool


class Exploration(NamedTuple):
    scenarios: list[Scenario]
    unfinished: int
    """The outcomes that went over budget. No scenario mentions them."""
    work: float
    """The forks taken and the values found. Forks in large groups of circles count for more."""


# Plain tuples, since a hard class makes millions of them.
Part = tuple[dict[int, State], int, int]
"""Some MAGs of a class: the state of each group branched on, one member, the decided circles."""
_Fork = tuple[int, int, int, list[Part]]
"""The outcomes that fork, on which circle of which group, and the sides that have members."""


class ScenarioSearch:
    """Finds the scenarios of one treatment after another.

    With `by_case`, MAGs in which an effect is surely unidentified count as one scenario, whatever
    their path sums. That leaves far fewer, and still finds every case and every adjusted value.
    """

    def __init__(self, mags: MagClass, by_case: bool = False, holding: Holding = TOTAL) -> None:
        self._mags, self._by_case = mags, by_case
        self._cursor, self._scout = PartialMag(mags, holding), mags.walker()
        decided = mags.joined([g.formula.real ^ g.formula.undecided(g.root) for g in mags.groups])
        self._root: Part = {}, mags.circles.base_tails, decided

    def affected(self, treatment: int) -> int:
        """The outcomes that a treatment might affect; its effect on any other is surely zero."""
        self._cursor.show(*self._root[1:])
        return self._cursor.affected(treatment) ^ 1 << treatment

    def explore(
        self, treatment: int, outcomes: int, budget: int, total: float, progress: Progress
    ) -> Exploration:
        """Search in full. Give up on an outcome past `budget` forks, on all past `total` work."""
        groups, counters = self._mags.groups, self._mags.counters
        found = []
        spent: Counter[int] = Counter()
        touched = set()
        stack = [(outcomes, self._root, 1.0, True)]
        over, forks, work = 0, 0, 0.0
        while stack:
            settled, node, share, exact = stack.pop()
            if work > total:
                over |= settled
            settled &= ~over
            for mine, mark, group, sides in self._forks(treatment, node, settled):
                settled ^= mine
                spent[mine] += 1
                forks += 1
                work += 1 + groups[group].formula.size / 128
                if not forks & 31:
                    progress(STAGE, forks / (forks + budget))
                if forks > budget and not forks % (budget // 16 + 1):
                    over |= _overspent(spent, budget)
                if len(sides) == 1:
                    stack.append((mine, sides[0], share, exact))
                    continue
                tail, arrow = sides
                touched.add(group)
                with_tail, with_arrow, counted = counters[group].shares(
                    node[0].get(group) or groups[group].root, tail[0][group], arrow[0][group], mark
                )
                stack.append((mine, arrow, share * with_arrow, exact and counted))
                stack.append((mine, tail, share * with_tail, exact and counted))
            if settled:
                work += settled.bit_count() / _VALUES_PER_FORK
                found.append(Scenario(settled, node[1], share, exact))
        for group in touched:
            counters[group].forget()
        if forks > budget:
            over |= _overspent(spent, budget)
        if over:
            found = [s._replace(outcomes=s.outcomes & ~over) for s in found if s.outcomes & ~over]
        return Exploration(found, over, work)

    def forecast(
        self, treatment: int, outcomes: int, limit: int, progress: Progress
    ) -> dict[int, float]:
        """Roughly how many forks each outcome needs, for those that need no more than `limit`.

        The search goes level by level, and a few random nodes stand in for the rest of each.
        """
        rng = random.Random(treatment)
        sizes = dict.fromkeys(members(outcomes), 0.0)
        weights = dict.fromkeys(sizes, 1.0)
        level = [(outcomes, self._root)]
        while level:
            progress(STAGE, 0.0)
            rng.shuffle(level)
            deeper: list[tuple[int, Part]] = []
            seen, forked = dict.fromkeys(sizes, 0), dict.fromkeys(sizes, 0)
            for riders, node in level:
                kept = 0
                for outcome in members(riders & outcomes):
                    seen[outcome] += 1
                    kept |= (seen[outcome] <= _POPULATION) << outcome
                for mine, _, _, sides in self._forks(treatment, node, kept):
                    deeper += [(mine, side) for side in sides]
                    for outcome in members(mine):
                        forked[outcome] += 1
            for outcome in members(outcomes):
                weights[outcome] *= max(1, seen[outcome] / _POPULATION)
                sizes[outcome] += weights[outcome] * forked[outcome]
                outcomes ^= (sizes[outcome] > limit) << outcome
            level = deeper
        return {outcome: sizes[outcome] for outcome in members(outcomes)}

    def _forks(self, treatment: int, node: Part, outcomes: int) -> Iterator[_Fork]:
        """Divide the outcomes by the first open mark that each needs."""
        if not outcomes:
            return
        cursor = self._cursor
        cursor.show(node[1], node[2])
        outcomes &= cursor.affected(treatment)
        if outcomes and self._by_case:
            outcomes &= ~cursor.unidentified(treatment)
        if outcomes:
            ask = cursor.case_marks if self._by_case else cursor.relevant_marks
            for end, affected in ask(treatment, outcomes):
                if mine := outcomes & affected:
                    yield mine, *self._sides(node, end)
                    outcomes ^= mine
                    if not outcomes:
                        return

    def _sides(self, node: Part, end: End) -> tuple[int, int, list[Part]]:
        """The node with a tail at an open circle, then with an arrowhead, where possible."""
        states, member, decided = node
        mags = self._mags
        position = mags.circles.numbers[end]
        number, mark = mags.locate(position)
        group, offset = mags.groups[number], position - mark
        formula = group.formula
        sides = []
        branches = formula.branches(states.get(number) or group.root, mark)
        for is_tail, state in zip((1, 0), branches, strict=True):
            if state is None:
                continue
            tails = member
            if member >> position & 1 != is_tail:
                # A few flips of the member at hand usually do, and cost far less than a search.
                self._scout.jump(member)
                if not formula.is_horn(state) and self._scout.push(*end, decided):
                    tails = self._scout.tails
                elif (solution := formula.solve(state)) is not None:
                    tails ^= (member >> offset & formula.real ^ solution) << offset
                else:
                    continue
            settled = (formula.real & (state[0] | state[0] >> formula.size)) << offset
            sides.append(({**states, number: state}, tails, decided | settled))
        return mark, number, sides


def _overspent(spent: Counter[int], budget: int) -> int:
    """The outcomes whose total, over all the sets that hold them, is above the budget."""
    totals: Counter[int] = Counter()
    for outcomes, amount in spent.items():
        for outcome in members(outcomes):
            totals[outcome] += amount
    return mask(outcome for outcome, total in totals.items() if total > budget)
