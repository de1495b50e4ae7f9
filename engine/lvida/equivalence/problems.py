"""Why no MAG fits a graph or the knowledge about it."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import TypeVar

from lvida.errors import InputError

T = TypeVar("T")

MAX_LISTED = 8


class ProblemKind(StrEnum):
    """The kind of a problem, which says what its witness is."""

    SELECTION_EDGE = "selection edge"  # its two ends
    CYCLE = "cycle"  # its nodes, in order
    ALMOST_DIRECTED_CYCLE = "almost directed cycle"  # the directed path between the two spouses
    INDUCING_PATH = "inducing path"  # its nodes, in order
    UNORIENTABLE = "unorientable circles"  # nodes that are illegal together
    KNOWLEDGE = "knowledge"  # the variables of the statements in conflict


@dataclass(frozen=True)
class Problem:
    """A reason, with the nodes and edges that show it."""

    kind: ProblemKind
    nodes: tuple[str, ...]
    edges: tuple[tuple[str, str], ...]
    message: str

    def __str__(self) -> str:
        return self.message


class IllegalGraphError(InputError):
    """No MAG fits the graph, or the graph together with the knowledge."""

    def __init__(self, message: str, problems: Sequence[Problem]) -> None:
        super().__init__(message, tuple(problems))
        self.problems = tuple(problems)

    def __str__(self) -> str:
        lines = [self.args[0], *(f"- {problem}" for problem in self.problems[:MAX_LISTED])]
        if len(self.problems) > MAX_LISTED:
            lines.append(f"- and {len(self.problems) - MAX_LISTED} more")
        return "\n".join(lines)


def minimal_failure(items: Sequence[T], fails: Callable[[list[T]], bool]) -> list[T]:
    """Items that fail together but not with one less, preferring early ones.

    All the items together must fail, and adding items must never cure a failure.
    """
    core: list[T] = []
    rest = list(items)

    def prefix_fails(length: int) -> bool:
        return fails(core + rest[:length])

    while not fails(core):
        reach = 1
        while reach < len(rest) and not prefix_fails(reach):
            reach *= 2
        length = bisect_left(range(min(reach, len(rest))), True, reach // 2 + 1, key=prefix_fails)
        core.insert(0, rest[length - 1])
        del rest[length - 1 :]
    return core
