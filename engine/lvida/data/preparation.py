"""The user's choices about how data become the variables of a graph."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from lvida.data.transforms import Transform


@dataclass(frozen=True)
class Preparation:
    """Entries for variables that are not in use are ignored."""

    columns: Mapping[str, str] = field(default_factory=dict)
    """The column for each variable that does not find its own by name."""
    transforms: Mapping[str, Transform] = field(default_factory=dict)

    def __post_init__(self) -> None:
        object.__setattr__(self, "columns", dict(self.columns))
        chosen = {name: Transform.named(transform) for name, transform in self.transforms.items()}
        object.__setattr__(self, "transforms", chosen)
