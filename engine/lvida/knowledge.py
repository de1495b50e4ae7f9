"""What a researcher knows besides the graph. It narrows the class of MAGs."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from lvida.phrases import listing, short_repr


class Relation(StrEnum):
    """What a statement says of its two variables."""

    CAUSES = "causes"  # directly or through other variables
    DOES_NOT_CAUSE = "does not cause"  # neither directly nor through other variables
    REQUIRED_EDGE = "has an edge to"  # Tetrad's requiredirect: the edge a --> b is present
    FORBIDDEN_EDGE = "has no edge to"  # Tetrad's forbiddirect: the edge a --> b is absent


class Statement(NamedTuple):
    """A claim about an ordered pair of variables."""

    a: str
    relation: Relation
    b: str

    def __str__(self) -> str:
        return f"{self.a} {self.relation} {self.b}"


@dataclass(frozen=True)
class Tier:
    """Variables that cannot cause those of an earlier tier."""

    names: tuple[str, ...] = ()
    forbid_within: bool = False
    """No directed edge joins two of these variables."""
    only_next: bool = False
    """No directed edge leads from here to a tier beyond the next."""


@dataclass(frozen=True)
class Knowledge:
    """Tiers in time order, statements about pairs, and the variables that were randomized."""

    tiers: tuple[Tier, ...] = ()
    statements: tuple[Statement, ...] = ()
    randomized: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.names)

    @property
    def names(self) -> tuple[str, ...]:
        """Every variable that is mentioned."""
        tiered = (name for tier in self.tiers for name in tier.names)
        paired = (name for a, _, b in self.statements for name in (a, b))
        return tuple(dict.fromkeys((*tiered, *paired, *self.randomized)))

    def adding(self, *statements: Statement) -> Knowledge:
        return replace(self, statements=tuple(dict.fromkeys((*self.statements, *statements))))

    def renamed(self, kept: Mapping[str, str]) -> Knowledge:
        """Give each variable its name in `kept`, and drop what is said of any other."""
        return Knowledge(
            tuple(
                replace(tier, names=tuple(kept[name] for name in tier.names if name in kept))
                for tier in self.tiers
            ),
            tuple(
                Statement(kept[a], relation, kept[b])
                for a, relation, b in self.statements
                if a in kept and b in kept
            ),
            tuple(kept[name] for name in self.randomized if name in kept),
        )

    def __repr__(self) -> str:
        return short_repr(self, f"about {listing(self.names) or 'nothing'}")
