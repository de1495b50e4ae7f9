"""JSON with a stated limit of nesting, and errors that name the line."""

from __future__ import annotations

import json
import re
from typing import Any

import numpy as np

from lvida.errors import InputError, LimitError

MAX_DEPTH = 100
_STRING = re.compile(rb'"(?>[^"\\]++|\\.)*+"?', re.DOTALL)
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")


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
