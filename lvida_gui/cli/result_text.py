"""A result as the lines that the command prints."""

from __future__ import annotations

from lvida.effects.result import Result
from lvida.effects.wording import caveats, describe, overview
from lvida.files.results.display import display, matrix_key, omitted_note, share_note
from lvida.files.results.provenance import data_notes
from lvida.files.results.relearned import relearned_displays
from lvida.files.results.sheets import Shape
from lvida.trust.interval_wording import graph_error
from lvida_gui.cli.terminal import bullets, table, wrapped

_RELEARNED = "Effects in the relearned graphs:", "Edges in the relearned graphs:"


def result_lines(result: Result, shape: Shape | str = Shape.PAIRS) -> list[str]:
    """A summary, the table, and what its numbers assume. A single pair gets its own sentences."""
    shown = display(result, Shape(shape))
    if len(result) == 1:
        x, y = next((x, y) for x in result.treatments for y in result.outcomes if x != y)
        lines = wrapped(str(describe(result, x, y)))
        if result.relearning:
            lines += wrapped(graph_error(result, x, y))
    else:
        lines = wrapped(overview(result))
    if shown.rows:
        lines += ["", *table(shown.header, shown.rows, shown.numeric)]
    if shape == Shape.MATRIX:
        notes = [matrix_key(result)]
    else:
        notes = (
            [*omitted_note(result), share_note(result.table, result.member)] if shown.rows else []
        )
    for title, more in zip(_RELEARNED, relearned_displays(result), strict=False):
        if more.rows:
            lines += ["", title, *table(more.header, more.rows, more.numeric)]
            notes.append(more.notes[0])
    if notes := [*notes, *reader_notes(result)]:
        lines += ["", *bullets(notes)]
    return lines


def reader_notes(result: Result) -> list[str]:
    """What must be seen with the numbers, whether they are printed or go to a file."""
    repairs = (f"Repair: {change}" for change in result.repairs)
    return [*data_notes(result.data), *caveats(result), *repairs]
