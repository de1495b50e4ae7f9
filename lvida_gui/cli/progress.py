"""The subcommands' progress bar."""

from __future__ import annotations

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, NoReturn

from lvida.typesetting.plain_text import printable

if TYPE_CHECKING:
    from tqdm import tqdm

    from lvida.progress import Progress

BAR_DELAY = 0.7
"""The seconds that work may take before a progress bar appears."""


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
