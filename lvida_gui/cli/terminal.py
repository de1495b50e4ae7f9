"""What the subcommands print, and their progress bar."""

from __future__ import annotations

import re
import shutil
import sys
import textwrap
import time
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NoReturn

if TYPE_CHECKING:
    from tqdm import tqdm

    from lvida.progress import Progress

BAR_DELAY = 0.7
"""The seconds that work may take before a progress bar appears."""
_PROSE_WIDTH = 100
# Control characters can move the cursor or retitle the terminal; the others reorder the line.
_ACTIVE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line of text, with each character that a terminal would obey spelled out."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text)


def say(*lines: str) -> None:
    """Print lines of the answer on standard output."""
    print("\n".join(map(printable, lines)))


def warn(*lines: str) -> None:
    """Print lines that are not the answer on standard error."""
    print("\n".join(map(printable, lines)), file=sys.stderr)


def wrapped(text: str, lead: str = "") -> list[str]:
    """A paragraph as lines that fit the terminal, hanging from `lead`."""
    return textwrap.wrap(
        printable(text),
        min(shutil.get_terminal_size((_PROSE_WIDTH, 0)).columns, _PROSE_WIDTH),
        initial_indent=lead,
        subsequent_indent=" " * len(lead),
        break_long_words=False,
        break_on_hyphens=False,
    )


def table(
    header: Sequence[str], rows: Iterable[Sequence[str]], right: Collection[int] = ()
) -> list[str]:
    """The lines of a table with aligned columns. Those numbered in `right` are set flush right."""
    columns = []
    for index, cells in enumerate(zip(header, *rows, strict=True)):
        shown = {cell: printable(cell) for cell in set(cells)}
        width = max(map(_width, shown.values()))
        for cell, text in shown.items():
            gap = " " * (width - _width(text))
            shown[cell] = gap + text if index in right else text + gap
        columns.append([shown[cells[0]], "-" * width, *map(shown.__getitem__, cells[1:])])
    return ["  ".join(line).rstrip() for line in zip(*columns, strict=True)]


def _width(text: str) -> int:
    """The terminal cells that text takes: two for an East Asian sign, none for an accent."""
    if text.isascii():
        return len(text)
    spacing = (sign for sign in text if not unicodedata.combining(sign))
    return sum(2 if unicodedata.east_asian_width(sign) in "WF" else 1 for sign in spacing)


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A progress callback that draws a bar on a terminal, once the work has proved long."""
    due = time.monotonic() + BAR_DELAY
    bar: tqdm[NoReturn] | None = None

    def progress(stage: str, fraction: float) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        if bar is None:
            from tqdm import tqdm

            layout = "{desc} {percentage:3.0f}%|{bar}| {elapsed}"
            bar = closing.enter_context(
                tqdm(
                    desc=printable(stage),
                    total=1,
                    bar_format=layout,
                    leave=False,
                    disable=None,
                    dynamic_ncols=True,
                )
            )
        bar.n = min(max(fraction, 0), 1)
        bar.set_description_str(printable(stage))
        due = time.monotonic() + 0.1

    with ExitStack() as closing:
        yield progress
