"""Counting a formula's solutions without listing them.

Branching on a mark soon splits the open clauses into independent parts, and the same parts
recur, so each is counted once. The problem includes counting partial orders, so the work has a
limit, past which the count is estimated.
"""

from __future__ import annotations

import sys
from dataclasses import dataclass
from decimal import Decimal

from lvida.equivalence.formula import Formula, State
from lvida.graph.bits import lowest, members
from lvida.progress import Progress

STAGE = "Counting MAGs"


@dataclass(frozen=True)
class ClassSize:
    """The number of MAGs in a class, or an estimate of its order of magnitude."""

    count: int
    exact: bool = True

    def __str__(self) -> str:
        # Decimal, unlike int, prints any number of digits.
        return f"{Decimal(self.count)}" if self.exact else f"about {Decimal(self.count):.0e}"


class OverBudgetError(Exception):
    """Exact counting has used up its allowance of work."""


class Counter:
    """Exact counts for one formula, sharing a cache and an allowance of work."""

    def __init__(self, formula: Formula, allowance: int, progress: Progress) -> None:
        self.formula = formula
        self.allowance = allowance
        self.progress = progress
        self._parts: dict[tuple[int, int], int] = {}
        # Calls between Python functions use no C stack, so deep recursion is safe here.
        sys.setrecursionlimit(max(sys.getrecursionlimit(), 2 * formula.size + 1000))

    def count(self, state: State | None, scope: int = -1) -> int:
        """The number of ways to settle the open marks in `scope`."""
        if state is None:
            return 0
        loose, parts = self._split(state, scope)
        total = 1 << loose.bit_count()
        for part in parts:
            known = self._parts.get(part)
            total *= self._branch(state[0], part) if known is None else known
            if not total:
                break
        return total

    def solution(self, index: int) -> int:
        """The tails of the solution with this rank, which is below the finished count."""
        assert self.formula.root is not None
        tails = 0
        stack = [(self.formula.root, -1, index)]
        while stack:
            state, scope, index = stack.pop()
            tails |= state[0]
            loose, parts = self._split(state, scope)
            for variable in members(loose):
                index, tail = divmod(index, 2)
                tails |= tail << variable
            for part in parts:
                index, own = divmod(index, self._parts[part])
                first, second = self.formula.branches((state[0], part[1]), lowest(part[0]))
                with_tail = self.count(first, part[0])
                chosen, own = (first, own) if own < with_tail else (second, own - with_tail)
                assert chosen is not None
                stack.append((chosen, part[0], own))
        return tails & self.formula.real

    def _split(self, state: State, scope: int) -> tuple[int, list[tuple[int, int]]]:
        """The marks that no open clause mentions, and the variables and clauses of each part."""
        formula = self.formula
        occurs, near, real = formula.occurs, formula.near, formula.real
        true, live = state
        free = scope & formula.variables & ~(true | true >> formula.size)
        loose, parts = 0, []
        while free & real:
            variable = (free & real).bit_length() - 1
            variables = 1 << variable
            free ^= variables
            clauses = occurs[variable] & live
            if not clauses:
                loose |= variables
                continue
            candidates = near[variable] & free
            while candidates:
                variable = candidates.bit_length() - 1
                bit = 1 << variable
                candidates ^= bit
                if occurs[variable] & clauses:
                    clauses |= occurs[variable] & live
                    variables |= bit
                    free ^= bit
                    candidates |= near[variable] & free
            parts.append((variables, clauses))
        return loose, parts

    def _branch(self, true: int, part: tuple[int, int]) -> int:
        variables, clauses = part
        before = self.allowance
        self.allowance -= variables.bit_count() * (1 + clauses.bit_length() // 4096)
        if before >> 12 != self.allowance >> 12:
            self.progress(STAGE, 0.0)
        if self.allowance < 0:
            raise OverBudgetError
        tail, arrow = self.formula.branches((true, clauses), lowest(variables))
        self._parts[part] = found = self.count(tail, variables) + self.count(arrow, variables)
        return found


def magnitude(size: ClassSize) -> str:
    """A class's size in a few characters, however many digits it has."""
    if size.exact and size.count < 10**12:
        return f"{size.count:,}"
    return f"about {Decimal(size.count):.{int(size.exact)}e}".replace("e+", "e")


def class_size(size: ClassSize, noun: str = "") -> str:
    """A class's size where there is room to show that it is exact, before a noun such as "MAG"."""
    noun = noun and f" {noun}{'' if size.count == 1 else 's'}"
    if not size.exact:
        return magnitude(size) + noun
    if size.count < 10**30:
        return f"{size.count:,}{noun}"
    return f"{magnitude(size).removeprefix('about ')}{noun} (an exact count, rounded)"
