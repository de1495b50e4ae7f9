"""The numbers that estimation starts from, and the record of how they were obtained."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from lvida.arrays import Floats
from lvida.phrases import listing, short_repr


@dataclass(frozen=True)
class DataSummary:
    """What every output says about the data behind it."""

    source: str = ""
    rows_read: int | None = None
    rows_used: int | None = None
    """The sample size. It is unknown for a covariance matrix given without one."""
    standardized: bool = False
    """Effects are in standard-deviation units."""
    codings: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """For each two-level text column, the levels coded 0 and 1."""
    transforms: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Sample:
    """Checked data for chosen variables, in their order."""

    names: tuple[str, ...]
    covariance: Floats
    summary: DataSummary = field(default_factory=DataSummary)
    rows: Floats | None = None
    """The complete, transformed rows, unless only a covariance matrix was given."""

    def __repr__(self) -> str:
        return short_repr(self, listing(self.names))
