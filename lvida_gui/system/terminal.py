"""The terminal: the answer, what is not the answer, and a progress bar."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NoReturn

from lvida.typesetting import fitted, printable

if TYPE_CHECKING:
    from tqdm import tqdm

    from lvida.progress import Progress

BAR_DELAY = 0.7
"""The seconds that work may take before a progress bar appears."""


def say(*lines: str) -> None:
    """Print lines of the answer on standard output."""
    print("\n".join(map(printable, lines)))


def warn(*lines: str) -> None:
    """Print lines that are not the answer on standard error."""
    print("\n".join(map(printable, fitted(lines, sys.stderr))), file=sys.stderr)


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
