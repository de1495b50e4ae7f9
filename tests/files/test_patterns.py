"""Before Python 3.11.5, a possessive repeat of a plain group keeps what a failed try consumed.

Debian 12 has 3.11.2, on which such a pattern silently misreads a file. An atomic group is safe.
"""

import importlib
import pkgutil
import re
from re import _constants as sre, _parser

import pytest

import lvida

SAFE = {sre.ATOMIC_GROUP, sre.LITERAL, sre.NOT_LITERAL, sre.IN, sre.ANY}


def is_unsafe(node):
    if not isinstance(node, tuple | list | _parser.SubPattern):
        return False
    if len(node) and node[0] is sre.POSSESSIVE_REPEAT:
        body = node[1][2]
        if len(body) > 1 or body[0][0] not in SAFE:
            return True
    return any(map(is_unsafe, node))


@pytest.mark.parametrize(
    ("pattern", "unsafe"), [("x|(y(?:ab?c)*+)", True), ("x|(y(?>ab?c)*+)", False), (r"\s++", False)]
)
def test_the_check_tells_them_apart(pattern, unsafe):
    assert is_unsafe(_parser.parse(pattern)) == unsafe


def test_no_pattern_repeats_a_plain_group_possessively():
    modules = pkgutil.walk_packages(lvida.__path__, "lvida.")
    values = (v for module in modules for v in vars(importlib.import_module(module.name)).values())
    patterns = [value for value in values if isinstance(value, re.Pattern)]
    assert patterns
    assert [p for p in patterns if is_unsafe(_parser.parse(p.pattern, p.flags))] == []
