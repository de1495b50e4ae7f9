"""Long work written as a generator, so that the window can do it a slice at a time."""

from __future__ import annotations

from collections.abc import Generator
from typing import TypeVar, cast

_T = TypeVar("_T")
Steps = Generator[None, None, _T]
"""Yields every few milliseconds, and returns its result."""


def finish(steps: Steps[_T]) -> _T:
    """Do all of the work now."""
    try:
        while True:
            next(steps)
    except StopIteration as stop:
        return cast(_T, stop.value)
