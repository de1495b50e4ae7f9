"""The choices with which a table is read."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

from lvida.data.cells import chosen_mark
from lvida.data.names import match_columns
from lvida.errors import AmbiguityError, InputError
from lvida.phrases import excerpt, listing
from lvida.progress import Progress, silent


@dataclass(frozen=True)
class ReadRequest:
    """`read_data` says what these mean."""

    sheet: str | int | None = None
    decimal: str | None = None
    header: int | None = None
    encoding: str | None = None
    transpose: bool = False
    progress: Progress = silent
    ask_early: bool = False
    """Ask about numbers such as 1,234 at once, and not only if their column is used."""
    matrix: bool = False
    """Read a matrix, whatever the rows look like."""

    @property
    def mark(self) -> str | None:
        return chosen_mark(self.decimal)

    def choose(self, tables: Mapping[str, str]) -> str:
        """Which of a file's tables is meant. Each comes with a description."""
        if self.sheet is None and len(tables) > 1:
            raise AmbiguityError(
                "The file holds several tables. Which one should be read?", "sheet", tables
            )
        if not tables:
            raise InputError("There is no table in it.")
        typed, numbered = str(self.sheet or 1), {str(n): name for n, name in enumerate(tables, 1)}
        named = self.sheet is not None and match_columns([typed], [*tables]).get(typed)
        if name := named or numbered.get(typed):
            return name
        raise InputError(f"There is no sheet {excerpt(typed)}. There are {listing(tables, 20)}.")
