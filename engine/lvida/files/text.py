"""Lines and variable names as the text files of graphs and knowledge hold them."""

from __future__ import annotations

import re
from collections.abc import Iterable

from lvida.errors import InputError
from lvida.phrases import listing

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def brief(text: str) -> str:
    """Text from a file, quoted and short enough for a message."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def with_plain_newlines(text: str) -> str:
    """Text without the marks that Windows tools put at its start, its end and its line ends."""
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def require_writable(names: Iterable[str], title: str, unfit: str, what: str) -> None:
    """Refuse the names in which the pattern `unfit` is found; `what` says so in words."""
    pattern = re.compile(unfit)
    names = list(names)
    bad = [name for name in names if not name.strip() or UNPRINTABLE.search(name)]
    if bad:
        what = "is blank or has a line break or control character"
    if bad := bad or [name for name in names if pattern.search(name)]:
        raise InputError(
            f"{title} cannot hold a name that {what}: {listing(map(repr, bad))}. Rename the "
            f"variable{'s' if bad[1:] else ''} or choose another format."
        )
