"""Simulated data, and the true effects behind them, as CSV."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence

from lvida.data.dataset import Dataset, Truth
from lvida.errors import InputError
from lvida.files.disk import PathLike
from lvida.files.results.writing import write_sheet
from lvida.phrases import excerpt
from lvida.progress import Progress, silent
from lvida.results.sheets import Cell, Sheet

_HEADER = "treatment", "outcome", "effect"


def write_rows(data: Dataset, path: PathLike, progress: Progress = silent) -> None:
    values = data.frame.to_numpy()

    def rows() -> Iterator[Sequence[Cell]]:
        for done, row in enumerate(values):
            progress("Writing the data", done / len(values))
            yield row.tolist()

    write_sheet(Sheet(data.names, rows()), path, data.names)


def write_truth(truth: Truth, path: PathLike) -> None:
    """A row for each pair whose effect is not zero."""
    rows = ((x, y, effect) for x, own in truth.items() for y, effect in own.items())
    write_sheet(Sheet(_HEADER, rows), path, truth)


def truth_in(table: Dataset, columns: Sequence[str]) -> Truth:
    """The effects in a table like that of `write_truth`, which must be about these columns."""
    if not set(_HEADER).issubset(table.names):
        raise InputError("A table of true effects needs the columns treatment, outcome and effect.")
    # A name that a spreadsheet would run is written after an apostrophe; one of digits is a number.
    known: dict[object, str] = {float(name): name for name in columns if name.isdecimal()}
    known |= {spelling: name for name in columns for spelling in (f"'{name}", name)}
    truth: dict[str, dict[str, float]] = {}
    for row, x, y, effect in table.frame[list(_HEADER)].itertuples():
        for name in x, y:
            if name not in known:
                raise InputError(f"The true effects name {excerpt(str(name))}; the data do not.")
        if not isinstance(effect, float) or not math.isfinite(effect) or x == y:
            raise InputError(f"Row {row} of the true effects needs two variables and a number.")
        truth.setdefault(known[x], {})[known[y]] = effect
    return truth
