"""How an effect is obtained in one MAG, and what that makes of a pair's bounds."""

from __future__ import annotations

from enum import StrEnum


class Case(StrEnum):
    """The standing of an effect in one MAG."""

    ZERO = "zero"  # the outcome is not a descendant of the treatment
    ADJUSTED = "adjusted"  # an adjustment set exists
    UNIDENTIFIED = "unidentified"  # none does


class Status(StrEnum):
    """The standing of a pair's bounds over the whole class."""

    NO_EFFECT = "no-effect"
    IDENTIFIED = "identified"
    APPROXIMATE = "approximate"
    INCOMPLETE = "incomplete"
    UNIDENTIFIED = "unidentified"
    SAMPLED = "sampled"
    UNCONVERGED = "unconverged"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]

    @property
    def code(self) -> int:
        """The position in `tuple(Status)`, which is how a table stores it."""
        return tuple(Status).index(self)


_MEANINGS = {
    Status.NO_EFFECT: "zero in every MAG",
    Status.IDENTIFIED: "zero or adjusted in every MAG, so the bounds need no further assumption",
    Status.APPROXIMATE: (
        "unidentified in some MAG, where the value assumes that no hidden cause lies behind a "
        "directed edge"
    ),
    Status.INCOMPLETE: "unidentified in some MAGs; the bounds cover only the others",
    Status.UNIDENTIFIED: "unidentified in every MAG, so there are no bounds",
    Status.SAMPLED: (
        "the work budget ran out; real MAGs attain these bounds, but others may lie outside them"
    ),
    Status.UNCONVERGED: (
        "approximate, and EM did not converge in some MAG, so the bounds are not to be relied on"
    ),
}

# A plan's arrays hold each case as its position in `tuple(Case)`.
ZERO, ADJUSTED, UNIDENTIFIED = range(len(Case))
