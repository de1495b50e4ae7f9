"""What the readers of text share: lines, names, and JSON with a stated limit of nesting."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from lvida.errors import InputError, LimitError
from lvida.phrases import listing

UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")
MAX_DEPTH = 100
_STRING = re.compile(rb'"(?>[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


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


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    for key, value in pairs if len(found) < len(pairs) else ():
        if found[key] != value:
            raise InputError(f"The JSON gives the key {key[:60]!r} two values.")
    return found


def parse_json(text: str) -> Any:
    bare = _STRING.sub(b"", text.encode(errors="replace"))
    steps = np.frombuffer(bare.translate(_STEPS, _NOT_BRACKETS), np.int8)
    # The sums can wrap around only after one of them has passed the limit or gone negative.
    if steps.cumsum(dtype=np.int8).max(initial=0) > MAX_DEPTH:
        raise LimitError(f"The JSON is nested more than {MAX_DEPTH} deep, which is the limit.")
    try:
        return json.loads(text, object_pairs_hook=_object)
    except json.JSONDecodeError as error:
        fault = error.msg.removesuffix(" at")
        raise InputError(f"Line {error.lineno}, column {error.colno}: {fault} in JSON.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError("The JSON has a number with thousands of digits.") from None
