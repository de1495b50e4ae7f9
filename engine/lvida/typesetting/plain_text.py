"""Sentences and tables that fit a terminal, and cannot command it."""

from __future__ import annotations

import re
import shutil
import sys
import textwrap
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import TextIO

_PROSE_WIDTH = 100

_NARROWEST_PROSE = 24

# Control characters can move the cursor or retitle the terminal; the others reorder the line.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line of text, with each character that a terminal would obey spelled out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def fitted(sentences: Iterable[str], stream: TextIO) -> list[str]:
    """Sentences broken between words for a terminal. In a pipe or a file, each stays one line."""
    if not stream.isatty():
        return list(sentences)
    width = shutil.get_terminal_size().columns
    return [line for text in sentences for line in _broken(text, width, "", "    ") or [""]]


def wrapped(text: str, lead: str = "") -> list[str]:
    """A paragraph as lines that fit the terminal, hanging from `lead`."""
    width = min(shutil.get_terminal_size((_PROSE_WIDTH, 0)).columns, _PROSE_WIDTH)
    return _broken(text, width, lead, " " * len(lead))


def bullets(notes: Iterable[str]) -> list[str]:
    return [line for note in notes for line in wrapped(note, "- ")]


def _broken(text: str, width: int, lead: str = "", indent: str = "") -> list[str]:
    return textwrap.wrap(
        printable(text),
        width,
        initial_indent=lead,
        subsequent_indent=indent,
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()
) -> list[str]:
    """The lines of a table with aligned columns. Those numbered in `right` are set flush right.

    One that is too wide for the terminal is set closer, has a last column of prose broken, or
    goes on in further blocks. In a pipe or a file, each row stays one line.
    """
    room = shutil.get_terminal_size((sys.maxsize, 0)).columns
    columns = [
        _column(cells, index in right)
        for index, cells in enumerate(zip(header, *rows, strict=True))
    ]
    widths = [len(column[1]) for column in columns]
    for gap in "  ", " ":
        if sum(widths) + len(gap) * (len(widths) - 1) <= room:
            return _joined(columns, gap)
    taken = sum(widths[:-1]) + 2 * (len(widths) - 1)
    if len(columns) - 1 not in right and room - taken >= _NARROWEST_PROSE:
        columns[-1][1] = "-" * (room - taken)
        return [
            line
            for *cells, prose in zip(*columns, strict=True)
            for line in _broken(prose, room, "  ".join([*cells, ""]), " " * taken)
            or ["  ".join(cells).rstrip()]
        ]
    return _blocks(columns, widths, min(2, *right) if right else 1, room)


def _column(cells: Sequence[str], flush_right: bool) -> list[str]:
    """The title, its rule and the other cells, all of one width."""
    shown = {cell: printable(cell) for cell in set(cells)}
    width = max(map(_width, shown.values()))
    for cell, text in shown.items():
        gap = " " * (width - _width(text))
        shown[cell] = gap + text if flush_right else text + gap
    return [shown[cells[0]], "-" * width, *map(shown.__getitem__, cells[1:])]


def _joined(columns: Sequence[list[str]], gap: str = "  ") -> list[str]:
    return [gap.join(line).rstrip() for line in zip(*columns, strict=True)]


def _blocks(columns: list[list[str]], widths: list[int], keys: int, room: int) -> list[str]:
    """As many columns at a time as fit, each time after the first `keys`, which name the rows."""
    blocks: list[list[list[str]]] = []
    left = -1
    for column, width in zip(columns[keys:], widths[keys:], strict=True):
        if left < width:
            blocks.append(columns[:keys])
            left = room - sum(widths[:keys]) - 2 * keys
        blocks[-1].append(column)
        left -= width + 2
    return [line for block in blocks or [columns] for line in ("", *_joined(block))][1:]


def _width(text: str) -> int:
    """The terminal cells that text takes: two for an East Asian sign, none for an accent."""
    if text.isascii():
        return len(text)
    spacing = (sign for sign in text if not unicodedata.combining(sign))
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in spacing)
