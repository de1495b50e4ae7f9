"""The tables of a result and its relearned graphs, rounded for reading, with their notes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from lvida.phrases import counted, interval, number, percents
from lvida.progress import Progress, silent
from lvida.results.interval_notes import interval_notes, level, relearning_notes
from lvida.results.reasons import derivation
from lvida.results.result import Effect, Result
from lvida.results.sheets import STATUSES, Shape, effects, multisets, pair_grid
from lvida.results.table import Status, Table
from lvida.results.uncertainty import EdgeFrequency, Stability
from lvida.results.values import Value
from lvida.results.wording import ESTIMATED_SHARES, SHARES, kinds, status_note, unlisted_notes
from lvida.typesetting.display import Display

LETTERS = {
    Status.APPROXIMATE: "a",
    Status.INCOMPLETE: "i",
    Status.UNIDENTIFIED: "u",
    Status.SAMPLED: "s",
    Status.UNCONVERGED: "!",
}
"""What follows the bounds in a matrix, which has no column for the status."""
RARE = 0.25
"""Tables for reading leave out an edge or effect that is not drawn and is rarer than this."""


def pair_cells(effect: Effect) -> list[str]:
    bounds = effect.lower, effect.upper, effect.ci_lower, effect.ci_upper
    shares = effect.share_zero, effect.share_adjusted, effect.share_unidentified
    return [
        *(effect.treatment, effect.outcome),
        *(number(bound) for bound in bounds if bound is not None),
        effect.status.value,
        *percents(shares, effect.exact_shares),
    ]


def present(table: Table) -> list[Status]:
    """The statuses that occur in a table."""
    return [STATUSES[code] for code in np.flatnonzero(np.bincount(table.status))]


def share_note(table: Table, member: str) -> str:
    return SHARES.replace("MAG", member) + f" {ESTIMATED_SHARES}" * (not table.exact_shares.all())


def status_notes(result: Result, table: Table) -> list[str]:
    notes = [f"{s.capitalize()}: {status_note(s, result.member)}" for s in present(table)]
    return [f"{note}." for note in (*result.conditions, *notes)]


def footnotes(result: Result, table: Table) -> list[str]:
    """The meaning of the statuses and shares of these rows."""
    return [*status_notes(result, table), share_note(table, result.member), *interval_notes(result)]


def pairs_display(result: Result, table: Table, progress: Progress = silent) -> Display:
    intervals = [] if table.ci_lower is None else ["CI lower", "CI upper"]
    shares = "Zero", "Adjusted", "Unidentified"
    header = ["Treatment", "Outcome", "Lower", "Upper", *intervals, "Status", *shares]
    numeric = [column for column in range(2, len(header)) if header[column] != "Status"]
    rows = [pair_cells(effect) for effect in effects(result, table, progress)]
    shown = Display(header, rows, numeric, footnotes(result, table))
    return shown if result.data else shown.without("Lower", "Upper")


def matrix_cell(effect: Effect) -> str:
    text = interval(effect.lower, effect.upper)
    low, high = effect.ci_lower, effect.ci_upper
    if low is not None and high is not None and low < high:
        text += f" ({number(low)}, {number(high)})"
    return f"{text} {LETTERS.get(effect.status, '')}".rstrip()


def matrix_key(result: Result) -> str:
    letters = [f"{LETTERS[s]} = {s}" for s in present(result.table) if s in LETTERS]
    lead = "Each cell bounds the effect of its row on its column"
    lead += ", with the CI in parentheses" * bool(result.intervals)
    return "; ".join([lead, *letters]) + "."


def matrix_display(result: Result, progress: Progress = silent) -> Display:
    def texts(table: Table) -> list[str]:
        return [matrix_cell(effect) for effect in effects(result, table)]

    rows = [[name, *row] for name, row in pair_grid(result, texts, progress, itself=[""])]
    columns = range(1, len(result.outcomes) + 1)
    notes = [matrix_key(result), *status_notes(result, result.table), *interval_notes(result)]
    return Display(["Treatment", *result.outcomes], rows, columns, notes)


def multiset_display(result: Result, table: Table, progress: Progress = silent) -> Display:
    rows: list[Sequence[str]] = []
    for effect, values in multisets(result, table, progress):
        shares = percents([value.share for value in values], effect.exact_shares)
        rows += [
            (*effect[:2], effect.status, number(v.estimate), *error_cells(v), share, derivation(v))
            for v, share in zip(values, shares, strict=True)
        ]
    errors = ("SE", "CI") * bool(result.intervals)
    header = "Treatment", "Outcome", "Status", "Value", *errors, "Share", "How it is obtained"
    notes = [*footnotes(result, table), *unlisted_notes(table)]
    return Display(header, rows, range(3, len(header) - 1), notes)


def error_cells(value: Value) -> tuple[str, ...]:
    """A value's standard error and interval, if there was a bootstrap."""
    if value.ci_lower is None or value.ci_upper is None:
        return ()
    error = "" if value.standard_error is None else number(value.standard_error)
    return error, interval(value.ci_lower, value.ci_upper)


def display(result: Result, shape: Shape, progress: Progress = silent) -> Display:
    """One of the result's tables. Pairs with no effect are counted in a note, not listed."""
    if shape is Shape.MATRIX:
        return matrix_display(result, progress)
    make = pairs_display if shape is Shape.PAIRS else multiset_display
    shown = make(result, result.table, progress)
    return shown._replace(notes=[*omitted_note(result), *shown.notes])


def omitted_note(result: Result) -> Iterable[str]:
    """A note on the pairs that `result.table` leaves out, if there are any."""
    if count := len(result) - len(result.table):
        pairs = f"{count:,} of {counted(len(result), 'pair')}"
        yield f"Left out, with no effect in any {result.member}: {pairs}."


def percent(share: float) -> str:
    return percents([share])[0]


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
