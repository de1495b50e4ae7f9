"""A comparison of methods as tables."""

from __future__ import annotations

from collections.abc import Iterator

from lvida.comparison import Comparison
from lvida.effects.options import Method
from lvida.effects.result import Effect
from lvida.effects.rounding import number
from lvida.effects.wording import status_note
from lvida.files.disk import PathLike
from lvida.files.results.display import LETTERS, Display, matrix_cell, present
from lvida.files.results.sheets import Cell, Sheet, effects
from lvida.files.results.writing import write_sheet


def lines(comparison: Comparison, rows: slice = slice(None)) -> Iterator[tuple[Effect, ...]]:
    """Each pair's effect by every method, in the order of `comparison.results`."""
    own = (effects(comparison.main, table.take(rows)) for table in comparison.tables.values())
    return zip(*own, strict=True)


def header(comparison: Comparison) -> list[str]:
    truth = [] if comparison.truth is None else ["Truth"]
    return ["Treatment", "Outcome", *truth, *(method.label for method in comparison.results)]


def cells(comparison: Comparison, row: int, line: tuple[Effect, ...]) -> list[str]:
    truth = [] if comparison.truth is None else [number(float(comparison.truth[row]))]
    return [*line[0][:2], *truth, *map(matrix_cell, line)]


def key(comparison: Comparison) -> list[str]:
    """What the letters after the bounds mean."""
    statuses = {status for table in comparison.tables.values() for status in present(table)}
    return [
        f"{letter} = {status}: {status_note(status, 'MAG')}."
        for status, letter in LETTERS.items()
        if status in statuses
    ]


def comparison_display(comparison: Comparison) -> Display:
    titles = header(comparison)
    rows = [cells(comparison, row, line) for row, line in enumerate(lines(comparison))]
    notes = [*comparison.notes, *key(comparison)]
    if others := len(comparison.main) - len(comparison):
        notes.append(f"Not listed: {others:,} of the pairs, with no effect by any method.")
    return Display(titles, rows, range(2, len(titles)), notes)


def write_comparison(comparison: Comparison, path: PathLike) -> None:
    """Write CSV at full precision, with three columns for each method."""
    prefixes = {Method.IDA: "ida", Method.LV_IDA: "lv_ida", Method.LV_IDA_PLUS: "lv_ida_plus"}
    parts = "lower", "upper", "status"
    truth = [] if comparison.truth is None else [comparison.truth.tolist()]
    titles = ["treatment", "outcome", *["truth"] * len(truth)]
    titles += [f"{prefixes[method]}_{part}" for method in comparison.results for part in parts]
    labels = (label for result in comparison.results.values() for label in result.conditions)
    note = "; ".join(dict.fromkeys(labels))
    rows: Iterator[list[Cell]] = (
        [*line[0][:2], *true, *(cell for effect in line for cell in effect[2:5]), note]
        for line, *true in zip(lines(comparison), *truth, strict=True)
    )
    write_sheet(Sheet([*titles, "note"], rows), path, comparison.main.graph.names)
