"""Numbers as people read them. Rounding never makes a zero or a whole of what is not one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from decimal import Decimal

from lvida.equivalence.counting import ClassSize

MISSING = "n/a"
ESTIMATED = "~"
"""The sign before a share that comes from a sample of MAGs rather than a count."""


def number(value: float) -> str:
    """Three significant digits, or all those before the decimal point."""
    if math.isnan(value):
        return MISSING
    if value == 0:
        return "0"
    if 99.95 <= abs(value) < 1e6:
        return f"{value:.0f}"
    if 1e-3 <= abs(value) < 1e6:
        return f"{value:#.3g}"
    return f"{Decimal(value):.2e}".replace("e+", "e")


def interval(lower: float, upper: float) -> str:
    """A range in brackets, or one number where the ends read the same."""
    low, high = number(lower), number(upper)
    return low if low == high else f"[{low}, {high}]"


def percents(shares: Sequence[float], exact: bool = True) -> list[str]:
    """The parts of a whole. They come together because 1 - 1e-20 is stored as 1."""
    several = sum(share > 0 for share in shares) > 1
    return [("" if exact else ESTIMATED) + _percent(share, several) for share in shares]


def _percent(share: float, several: bool) -> str:
    if math.isnan(share):
        return MISSING
    if 0 < share < 0.01:
        return "<1%"
    if share > 0.99 and (several or share < 1 - 1e-9):
        return ">99%"
    return f"{share:.0%}"


def magnitude(size: ClassSize) -> str:
    """A class's size in a few characters, however many digits it has."""
    if size.exact and size.count < 10**12:
        return f"{size.count:,}"
    return f"about {Decimal(size.count):.{int(size.exact)}e}".replace("e+", "e")


def class_size(size: ClassSize, noun: str = "") -> str:
    """A class's size where there is room to show that it is exact, before a noun such as "MAG"."""
    noun = noun and f" {noun}{'' if size.count == 1 else 's'}"
    if not size.exact:
        return magnitude(size) + noun
    if size.count < 10**30:
        return f"{size.count:,}{noun}"
    return f"{magnitude(size).removeprefix('about ')}{noun} (an exact count, rounded)"
