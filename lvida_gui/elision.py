"""Shortening a name so that it can still be told from the others."""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import pairwise
from os.path import commonprefix

from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetricsF

_WORD = re.compile(r"[^\W_]+")
_LONGEST_WORD = 12


def elided(name: str, among: tuple[str, ...], room: float, metrics: QFontMetricsF) -> str:
    """The middle goes, unless that is where the name parts from its like."""
    plain = metrics.elidedText(name, Qt.TextElideMode.ElideMiddle, room)
    if plain == name:
        return name
    start, stop = _telling_word(name, _shared_lengths(among).get(name, 0))
    head, _, tail = plain.partition("…")
    if not start or stop <= len(head) or start >= len(name) - len(tail):
        return plain
    right = Qt.TextElideMode.ElideRight
    spare = room - metrics.horizontalAdvance(f"{name[start:stop]}…")
    head = metrics.elidedText(name[:start], right, min(spare, 0.45 * room))
    return head + metrics.elidedText(name[start:], right, room - metrics.horizontalAdvance(head))


@lru_cache(maxsize=8)
def _shared_lengths(names: tuple[str, ...]) -> dict[str, int]:
    """How many of its first letters each name has in common with some other."""
    shared: dict[str, int] = {}
    for a, b in pairwise(sorted(set(names))):
        shared[b] = len(commonprefix([a, b]))  # noqa: RUF071 (letters are what is wanted)
        shared[a] = max(shared.get(a, 0), shared[b])
    return shared


def _telling_word(name: str, shared: int) -> tuple[int, int]:
    """Where the word lies that holds, or ends at, the first letter that is not shared."""
    for word in _WORD.finditer(name):
        if word.end() >= shared:
            short = len(word[0]) <= _LONGEST_WORD
            return word.span() if short else (max(word.start(), shared - 2), shared + 2)
    return 0, 0
