"""Printing the answer, and what is not the answer."""

from __future__ import annotations

import sys

from lvida.typesetting.plain_text import fitted, printable


def say(*lines: str) -> None:
    """Print lines of the answer on standard output."""
    print("\n".join(map(printable, lines)))


def warn(*lines: str) -> None:
    """Print lines that are not the answer on standard error."""
    print("\n".join(map(printable, fitted(lines, sys.stderr))), file=sys.stderr)
