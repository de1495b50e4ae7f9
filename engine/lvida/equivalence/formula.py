"""A set of clauses over edge marks, with unit propagation and the search for a solution.

With n variables, literal v says that mark v is a tail and literal n + v that it is an arrowhead.
Sets of literals, of variables and of clauses are all bit sets. Variables from `real` on are
helpers that stand for no mark: they are implied by the others and never counted.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from lvida.errors import LimitError
from lvida.graph.bits import lowest, mask
from lvida.progress import Progress

State = tuple[int, int]
"""The literals that hold, and the clauses that none of them satisfies."""

MAX_DEAD_ENDS = 20_000


class Formula:
    """Clauses, each given as the indices of its literals."""

    def __init__(self, real: int, size: int, clauses: Sequence[Sequence[int]]) -> None:
        self.size = size
        self.real = (1 << real) - 1
        self.variables = (1 << size) - 1
        self._clauses = [mask(clause) for clause in clauses]
        self._implied = [0] * (2 * size)
        self._threatened: list[list[int]] = [[] for _ in range(2 * size)]
        self.near = [0] * size
        """For each variable, those that share a clause with it."""
        flags = [bytearray(len(clauses) // 8 + 1) for _ in range(2 * size + 1)]
        units = 0
        for number, (clause, literals) in enumerate(zip(clauses, self._clauses, strict=True)):
            byte, bit = number >> 3, 1 << (number & 7)
            variables = self.variables_of(literals)
            if len(clause) == 1:
                units |= literals
            elif (literals & self.variables).bit_count() > 1:
                flags[-1][byte] |= bit
            for literal in clause:
                flags[literal][byte] |= bit
                self.near[literal % size] |= variables
                opposite = (literal + size) % (2 * size)
                if len(clause) == 2:
                    self._implied[opposite] |= literals ^ 1 << literal
                else:
                    self._threatened[opposite].append(literals)
        *holding, self._not_horn = (int.from_bytes(row, "little") for row in flags)
        self._unsatisfied_by = [~clauses for clauses in holding]
        self.occurs = [holding[v] | holding[v + size] for v in range(size)]
        """For each variable, the clauses that mention it."""
        self.root = self.assume((0, (1 << len(clauses)) - 1), units)
        """What holds in every solution by propagation alone, or None if there can be none."""

    def variables_of(self, literals: int) -> int:
        return (literals | literals >> self.size) & self.variables

    def undecided(self, state: State) -> int:
        """The marks that a state leaves open."""
        return self.real & ~(state[0] | state[0] >> self.size)

    def assume(self, state: State, pending: int) -> State | None:
        """Add literals and all that they force, or return None on a contradiction."""
        true, live = state
        size = self.size
        possible = ~(true >> size | (true & self.variables) << size)
        pending &= ~true
        while pending:
            literal = pending.bit_length() - 1
            bit = 1 << literal
            if not bit & possible:
                return None
            true |= bit
            possible ^= bit << size if literal < size else bit >> size
            live &= self._unsatisfied_by[literal]
            pending |= self._implied[literal]
            for clause in self._threatened[literal]:
                if not clause & true:
                    rest = clause & possible
                    if not rest & (rest - 1):
                        if not rest:
                            return None
                        pending |= rest
            pending &= ~true
        return true, live

    def branches(self, state: State, variable: int) -> tuple[State | None, State | None]:
        """The states with a tail and with an arrowhead at an open mark."""
        return self.assume(state, 1 << variable), self.assume(state, 1 << variable + self.size)

    def is_horn(self, state: State) -> bool:
        """Whether arrowheads on all the open marks would complete a solution."""
        return not state[1] & self._not_horn

    def solve(self, state: State | None) -> int | None:
        """The tails of a solution that extends a state, if there is one.

        A Horn clause that propagation leaves open is satisfied by arrowheads on all open marks.
        So only the other clauses, which forbid colliders, need any search.
        """
        untried: list[tuple[State, int]] = []
        trouble = dead_ends = 0
        while True:
            while state is None:
                dead_ends += 1
                if not untried:
                    return None
                if dead_ends > MAX_DEAD_ENDS:
                    raise LimitError("The marks and knowledge are too tangled to be checked.")
                earlier, literal = untried.pop()
                state = self.assume(earlier, literal)
                if state is None and not trouble:
                    trouble = self.variables_of(literal)
            true, live = state
            unsettled = live & self._not_horn
            if not unsettled:
                return true & self.real
            decided = self.variables_of(true)
            if trouble & ~decided:
                # Retrying the variable that failed both ways skips choices that were not to blame.
                choice = trouble
            else:
                trouble = 0
                clause = self._clauses[unsettled.bit_length() - 1]
                choice = 1 << (clause & ~(decided | decided << self.size)).bit_length() - 1
            other = choice << self.size if choice & self.variables else choice >> self.size
            untried.append((state, other))
            state = self.assume(state, choice)

    def solutions(self) -> Iterator[int]:
        """The tails of every solution, lazily."""
        stack = [self.root]
        while stack:
            state = stack.pop()
            if state is None or self.solve(state) is None:
                continue
            if undecided := self.undecided(state):
                stack += reversed(self.branches(state, lowest(undecided)))
            else:
                yield state[0] & self.real

    def backbone(self, progress: Progress) -> int:
        """The literals on marks that hold in every solution."""
        assert self.root is not None
        state, unseen = self.root, self.real | self.real << self.size
        while unseen := unseen & ~(state[0] | state[0] >> self.size | state[0] << self.size):
            progress("Finding implied marks", 1 - unseen.bit_count() / (2 * self.size))
            literal = unseen & -unseen
            tails = self.solve(self.assume(state, literal))
            if tails is None:
                opposite = literal << self.size if literal & self.real else literal >> self.size
                state = self.assume(state, opposite) or state
            else:
                unseen &= ~(tails | (self.real ^ tails) << self.size)
        return state[0]
