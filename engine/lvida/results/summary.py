"""A whole result at a glance: as the command prints it, and as a script or a notebook shows it."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest

from lvida.equivalence.counting import magnitude
from lvida.phrases import MISSING, excerpt
from lvida.results.provenance import data_notes
from lvida.results.ranking import by_importance
from lvida.results.relearned import relearned_displays
from lvida.results.result import Result
from lvida.results.rounded import display, matrix_key, omitted_note, pairs_display, share_note
from lvida.results.sheets import Shape
from lvida.results.wording import caveats, describe, graph_error, overview
from lvida.typesetting.display import Display, html_table
from lvida.typesetting.latex import latex_table
from lvida.typesetting.plain_text import bullets, printable, table, wrapped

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


@dataclass(frozen=True, repr=False)
class Summary:
    """A result's facts, its table and its notes. It shows itself as text, or as HTML."""

    title: str
    facts: Sequence[tuple[str, str]]
    table: Display

    def as_text(self) -> str:
        body = table(*self.table[:3]) if self.table.rows else []
        facts = [f"{name + ':':<12}{printable(text)}" for name, text in self.facts]
        half = (len(facts) + 1) // 2
        left = max(map(len, facts[:half])) + 6
        head = [
            f"{a:<{left}}{b}".rstrip()
            for a, b in zip_longest(facts[:half], facts[half:], fillvalue="")
        ]
        width = max(map(len, [self.title, *head, *body]))
        rule = "=" * width
        notes = (wrapped(note, f"[{place}] ") for place, note in enumerate(self.table.notes, 1))
        lines = self.title.center(width).rstrip(), rule, *head, rule, *body, *[rule] * bool(body)
        return "\n".join([*lines, "", "Notes:", *chain.from_iterable(notes)])

    def as_html(self) -> str:
        facts = "; ".join(f"{name}: {text}" for name, text in self.facts)
        heading = f"<p><b>{html.escape(self.title)}</b><br>{html.escape(facts)}</p>"
        return heading + html_table(self.table)

    def as_latex(self) -> str:
        return latex_table(self.table, (f"{name}: {text}" for name, text in self.facts))

    __repr__, _repr_html_ = as_text, as_html


def summarize(result: Result, most: int) -> Summary:
    """The summary with at most so many pairs: if there are more, the surest and largest."""
    shown, data, notes = result.table, result.data, [*omitted_note(result)]
    if (more := len(shown) - most) > 0:
        shown = shown.take(by_importance(result, shown)[:most])
        notes.append(
            f"Only the surest and largest effects are listed; to_frame() has {more:,} more."
        )
    facts = {
        "Variables": f"{len(result.graph):,}",
        "Edges": f"{len(result.graph.edges):,}",
        f"{result.member}s": magnitude(result.class_size),
        "Data": "none" if data is None else excerpt(data.source, 30) or "given",
        "Rows used": f"{data.rows_used:,}" if data and data.rows_used else MISSING,
        "Pairs": f"{len(result):,}",
    }
    notes += (f"{label}." for label in result.conditions)
    notes += share_note(shown, result.member), *reader_notes(result)
    title = f"{result.options.method.label} bounds on total effects"
    return Summary(title, list(facts.items()), pairs_display(result, shown)._replace(notes=notes))
