"""The pieces that messages are made of."""

from __future__ import annotations

from collections.abc import Iterable


def listing(names: Iterable[str], most: int = 8) -> str:
    """Names for a message: "a, b and c", cut short after `most`."""
    items = [excerpt(name) for name in names]
    if len(items) > most:
        items[most:] = [f"{len(items) - most:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def excerpt(text: str, most: int = 60) -> str:
    """A user's text made short and printable."""
    shown = "".join(c if c.isprintable() else " " for c in text[:most])
    return shown if len(text) <= most else f"{shown}…"


def counted(count: int, noun: str) -> str:
    """A count with its noun: "1 pair", "1,200 pairs"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
