"""The tables of a result whose graph was relearned: its edges, and its effects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from lvida.graph.marks import Mark
from lvida.phrases import number, percents
from lvida.results.interval_notes import level, relearning_notes
from lvida.results.result import Result
from lvida.results.sheets import Cell, Sheet, effects
from lvida.results.table import Status, Table
from lvida.results.uncertainty import EdgeFrequency, Stability
from lvida.results.wording import kinds
from lvida.typesetting.display import Display

RARE = 0.25
"""Tables for reading leave out an edge or effect that is not drawn and is rarer than this."""


def percent(share: float) -> str:
    return percents([share])[0]


def edges_sheet(result: Result) -> Sheet:
    """A row for each pair that the graph or any relearned graph joins."""
    marks = [f"{mark}_at_{end}" for end in ("from", "to") for mark in Mark]
    rows: Iterator[list[Cell]] = (
        [
            *(edge.a, edge.b, edge.drawn and edge.drawn.token, edge.present, edge.as_drawn),
            *(edge.mark(name, mark) for name in edge[:2] for mark in Mark),
        ]
        for edge in result.edge_frequencies()
    )
    return Sheet(["from", "to", "drawn", "present", "as_drawn", *marks], rows)


def notable_edges(result: Result) -> list[EdgeFrequency]:
    return [edge for edge in result.edge_frequencies() if edge.drawn or edge.present >= RARE]


def edge_cells(edge: EdgeFrequency) -> list[str]:
    """The cells under `EDGE_HEADER`."""
    forms = ", ".join(f"{kind.token} {percent(share)}" for kind, share in edge.kinds.items())
    same = percent(edge.as_drawn) if edge.drawn else ""
    name = str(edge.drawn) if edge.drawn else f"{edge.a}, {edge.b} (not drawn)"
    return [name, percent(edge.present), same, forms]


EDGE_HEADER = "Edge", "Present", "As drawn", "Marks found"


def edges_display(result: Result, most: int | None = None) -> Display:
    edges = notable_edges(result)
    notes = [f"Edges that are not drawn are listed if {RARE:.0%} of the graphs have them."]
    if most is not None and len(edges) > most:
        # Those that the resamples agree with least matter most.
        edges = sorted(edges, key=lambda edge: edge.as_drawn)[:most]
        notes.append(f"These are the {most} least stable; a workbook or JSON export lists all.")
    return Display(EDGE_HEADER, [edge_cells(edge) for edge in edges], (1, 2), notes)


def notable_pairs(result: Result, least: float = RARE) -> Table:
    """The pairs that have an effect in the graph, or in that share of the relearned graphs."""
    table = result.full_table()
    often = (1 - result.relearned_columns(table)["relearned_zero"]).round(12)
    return table.take((table.status != Status.NO_EFFECT.code) | (often > 0) & (often >= least))


def stability_display(result: Result, table: Table) -> Display:
    columns = np.array(list(result.relearned_columns(table).values()))
    rows: list[Sequence[str]] = []
    for effect, cells in zip(effects(result, table), columns.T.tolist(), strict=True):
        found = Stability(*cells)
        ends = number(found.lower), number(found.upper)
        rows.append([*effect[:2], effect.status, *ends, *percents(found[2:])])
    titles = [kind.capitalize() for kind in kinds(result)]
    header = "Treatment", "Outcome", "Status", "From", "To", *titles
    note = (
        f"From and To are the ends of the {level(result)} interval for graph and sampling "
        "error together. The status is that of the drawn graph, and the last columns say how "
        "often the relearned graphs give each. Pairs with no effect in the drawn graph are listed "
        f"if {RARE:.0%} of the graphs give them one."
    )
    shown = Display(header, rows, range(3, len(header)), [note, *relearning_notes(result)])
    return shown if columns[-1].any() else shown.without("Sampled")


def relearned_displays(result: Result) -> list[Display]:
    """Both tables; none if the graph was not relearned."""
    if result.relearning is None:
        return []
    return [stability_display(result, notable_pairs(result)), edges_display(result)]
