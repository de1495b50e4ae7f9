"""Bounds for many pairs, held by column."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvida.effects.status import Status
from lvida.gaussian.sample import Floats, Indices


@dataclass(frozen=True, eq=False)
class Table:
    """One row a pair, as read-only arrays. A missing bound is NaN."""

    treatment: Indices
    """Positions in the graph's names, like `outcome`."""
    outcome: Indices
    lower: Floats
    upper: Floats
    status: NDArray[np.int8]
    """Positions in `tuple(Status)`."""
    share_zero: Floats
    share_adjusted: Floats
    share_unidentified: Floats
    exact_shares: NDArray[np.bool_]
    """False where the shares were estimated from a sample of MAGs rather than counted."""
    all_values: NDArray[np.bool_]
    """False where the multiset, and so any confidence interval, covers only the MAGs examined."""
    ci_lower: Floats | None = None
    ci_upper: Floats | None = None
    ci_failed: Indices | None = None
    """The most resamples that any one of the pair's values could not be computed in."""

    def __post_init__(self) -> None:
        for _, column in self.columns():
            column.flags.writeable = False

    def __len__(self) -> int:
        return len(self.treatment)

    def columns(self) -> Iterator[tuple[str, NDArray[Any]]]:
        """The name and array of each column that is present."""
        for field in fields(self):
            if (column := getattr(self, field.name)) is not None:
                yield field.name, column

    @property
    def proved(self) -> NDArray[np.bool_]:
        """The pairs with exact bounds whose values are not all listed."""
        found: NDArray[np.bool_] = ~self.all_values & (self.status != Status.SAMPLED.code)
        return found

    def take(self, rows: Indices | NDArray[np.bool_] | slice) -> Table:
        """The chosen rows."""
        return Table(**{name: column[rows] for name, column in self.columns()})

    def spread(self, treatment: Indices, outcome: Indices, rows: Indices) -> Table:
        """A table of more pairs, with these rows at `rows` and no effect everywhere else."""
        columns = {"treatment": treatment, "outcome": outcome}
        for name, column in self.columns():
            if name not in columns:
                make = np.ones if name in ("share_zero", "exact_shares", "all_values") else np.zeros
                columns[name] = make(len(treatment), column.dtype)
                columns[name][rows] = column
        return Table(**columns)  # type: ignore[arg-type]
