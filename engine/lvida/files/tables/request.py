"""The choices with which a table is read."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from lvida.progress import Progress, silent


class Wanted(Enum):
    TABLE = auto()
    MATRIX = auto()
    EITHER = auto()


@dataclass(frozen=True)
class Request:
    wanted: Wanted
    sheet: str | int | None = None
    mark: str | None = None
    """The decimal mark of numbers that can be read with either."""
    header: int | None = None
    ask_early: bool = False
    """Ask about such numbers at once, and not only if their column is used."""
    progress: Progress = silent
