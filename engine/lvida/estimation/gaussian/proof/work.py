"""The allowance of a proof, counted in cells of arrays and not seconds, so that results repeat."""

from __future__ import annotations

from collections.abc import Callable

CALL = 2_000
"""What one pass over a small array costs, in the cells of a large one."""


class ExhaustedError(Exception):
    """The allowance is spent."""


class Work:
    """`report` hears what part of the allowance is spent."""

    def __init__(self, allowance: float, report: Callable[[float], None]) -> None:
        self._allowance, self._report = allowance, report
        self.spent = 0

    def spend(self, cells: int, calls: int = 0) -> None:
        self.spent += cells + CALL * calls
        if self.spent > self._allowance:
            raise ExhaustedError
        self._report(self.spent / self._allowance)
