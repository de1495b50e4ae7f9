"""Progress reports, which are also the points at which work can be cancelled.

Long work calls `progress(stage, fraction)` many times a second. The callback throttles its own
display, and raises `lvida.Cancelled` to stop the work.
"""

from __future__ import annotations

from collections.abc import Callable

Progress = Callable[[str, float], None]


def silent(stage: str, fraction: float) -> None:
    """Ignore a progress report."""


def part(progress: Progress, stage: str, start: float, stop: float) -> Progress:
    """Report a step's own progress as the span from `start` to `stop` of a larger stage."""
    return lambda _, fraction: progress(stage, start + fraction * (stop - start))
