"""The three tables of a result at full precision, for programs and spreadsheets."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from itertools import chain, repeat
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvida.phrases import listing
from lvida.progress import Progress, silent
from lvida.results.result import Effect, Result
from lvida.results.table import Status, Table
from lvida.results.uncertainty import RELEARNED
from lvida.results.values import Value
from lvida.results.wording import invisible_edges

STAGE = "Writing the result"
STATUSES = tuple(Status)
CHUNK = 4096
"""The rows that become Python objects at a time."""

FLAGS = "exact_shares", "all_values"

Cell = str | float | bool | None


class Shape(StrEnum):
    """Which table of a result to write."""

    PAIRS = "pairs"  # a row for each treatment and outcome
    MATRIX = "matrix"  # treatments down, outcomes across
    MULTISETS = "multisets"  # a row for each distinct value of a pair


class Sheet(NamedTuple):
    """A header and rows that can be read once. A missing number is NaN."""

    header: Sequence[str]
    rows: Iterable[Sequence[Cell]]


def pair_columns(result: Result, table: Table) -> dict[str, NDArray[Any]]:
    """The table's columns in the order of a file, where the intervals follow the shares."""
    columns = dict(table.columns())
    for flag in FLAGS:
        columns[flag] = columns.pop(flag)
    return columns | result.relearned_columns(table)


def chunks(table: Table, progress: Progress = silent) -> Iterator[Table]:
    for start in range(0, len(table), CHUNK):
        progress(STAGE, start / len(table))
        yield table if len(table) <= CHUNK else table.take(slice(start, start + CHUNK))


def effects(result: Result, table: Table, progress: Progress = silent) -> Iterator[Effect]:
    """The rows of a table, by name."""
    names = result.graph.names
    for chunk in chunks(table, progress):
        present = {name: column.tolist() for name, column in chunk.columns()}
        columns = (present.get(name) or [None] * len(chunk) for name in Effect._fields)
        for x, y, lower, upper, status, *rest in zip(*columns, strict=True):
            yield Effect(names[x], names[y], lower, upper, STATUSES[status], *rest)


def constants(result: Result) -> dict[str, Cell]:
    """The columns that are the same in every row of pairs."""
    level = {"confidence": result.options.confidence} if result.intervals else {}
    return {"rows_used": result.data.rows_used if result.data else None, **level}


def labelled(result: Result, header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> Sheet:
    """A sheet whose every row ends with the result's conditions and unusual units, if any."""
    labels = list(result.conditions)
    if result.data and result.data.standardized:
        labels.append("Effects are in standard-deviation units")
    elif result.data and result.data.transforms:
        labels.append(f"Transformed: {listing(list(result.data.transforms), 3)}")
    if note := "; ".join(labels):
        return Sheet([*header, "note"], ([*row, note] for row in rows))
    return Sheet(header, rows)


def pairs_sheet(result: Result, table: Table, progress: Progress = silent) -> Sheet:
    """A row for each row of `table`, which holds some of the result's pairs."""
    fields, same = list(pair_columns(result, table.take(slice(0)))), constants(result)
    own = [name for name in fields if name in Effect._fields]
    pairs = zip(effects(result, table, progress), _relearned_rows(result, table), strict=False)
    rows = ([*(getattr(e, name) for name in own), *more, *same.values()] for e, more in pairs)
    return labelled(result, [*fields, *same], rows)


def _relearned_rows(result: Result, table: Table) -> Iterator[Sequence[float]]:
    """Each row's `Stability`; or, if the graph was not relearned, nothing for every row."""
    columns = result.relearned_columns(table).values()
    return zip(*(column.tolist() for column in columns), strict=True) if columns else repeat(())


def by_treatment(result: Result, progress: Progress = silent) -> Iterator[tuple[str, list[int]]]:
    """Each treatment, with the place among the outcomes of each of its rows in `result.table`."""
    graph, table = result.graph, result.table
    ranks = np.zeros(len(graph), dtype=np.intp)
    ranks[[graph.index(name) for name in result.outcomes]] = np.arange(len(result.outcomes))
    places = ranks[table.outcome]
    counts = np.bincount(table.treatment, minlength=len(graph)).tolist()
    start = 0
    for done, name in enumerate(result.treatments):
        progress(STAGE, done / len(result.treatments))
        stop = start + counts[graph.index(name)]
        yield name, places[start:stop].tolist()
        start = stop


def pair_lines(
    result: Result,
    head: Callable[[str], str],
    label: Callable[[str], str],
    tails: Callable[[Table], list[str]],
    progress: Progress = silent,
) -> Iterator[str]:
    """Every requested pair as `head(treatment) + label(outcome) + tail`, a treatment at a time.

    Most pairs have no effect, so their text is made once for each outcome and then shared.
    """
    if result.relearning:  # which gives numbers of their own to those pairs too
        result = replace(result, table=result.full_table())
    nowhere = np.zeros(1, dtype=np.intp)
    (no_effect,) = tails(result.table.take(slice(0)).spread(nowhere, nowhere, nowhere[:0]))
    labels = [label(name) for name in result.outcomes]
    blank = [text + no_effect for text in labels]
    diagonal = {name: place for place, name in enumerate(result.outcomes)}
    found = (tail for chunk in chunks(result.table) for tail in tails(chunk))
    for name, places in by_treatment(result, progress):
        lines = blank.copy()
        for place in places:
            lines[place] = labels[place] + next(found)
        if name in diagonal:
            del lines[diagonal[name]]
        yield head(name).join(["", *lines])


def matrix_rows(
    result: Result, progress: Progress = silent
) -> Iterator[tuple[str, list[Effect | None]]]:
    """Each treatment with its effect on every outcome, and None for itself.

    The pairs with no effect share one entry, which has no names.
    """
    zero = Effect("", "", 0.0, 0.0, Status.NO_EFFECT, 1.0, 0.0, 0.0, True)
    if result.intervals:
        zero = zero._replace(ci_lower=0.0, ci_upper=0.0, ci_failed=0)
    found = effects(result, result.table)
    for name, places in by_treatment(result, progress):
        row = [None if outcome == name else zero for outcome in result.outcomes]
        for place in places:
            row[place] = next(found)
        yield name, row


def matrix_sheet(result: Result, progress: Progress = silent) -> Sheet:
    """Several columns for each outcome, so that bounds stay numbers and keep their status."""
    interval = "ci_lower", "ci_upper", *["all_values"] * bool(result.table.proved.any())
    own = "lower", "upper", "status", *interval * bool(result.intervals)
    parts = *own, *RELEARNED * bool(result.relearning)
    more = _relearned_rows(result, result.full_table() if result.relearning else result.table)
    header = ["treatment", *(f"{name} {part}" for name in result.outcomes for part in parts)]
    pick, itself = attrgetter(*own), [None] * len(parts)

    def cells(effect: Effect | None) -> Sequence[Cell]:
        return pick(effect) + tuple(next(more)) if effect else itself

    def rows() -> Iterator[list[Cell]]:
        for name, row in matrix_rows(result, progress):
            yield [name, *chain.from_iterable(map(cells, row))]

    return labelled(result, header, rows())


def multisets(
    result: Result, table: Table, progress: Progress = silent
) -> Iterator[tuple[Effect, tuple[Value, ...]]]:
    for done, effect in enumerate(effects(result, table)):
        progress(STAGE, done / len(table))
        yield effect, result.values(effect.treatment, effect.outcome)


def braced(names: Iterable[str]) -> str:
    """A set in braces, which tell the empty set from none at all."""
    return f"{{{', '.join(names)}}}"


def multiset_sheet(result: Result, table: Table, progress: Progress = silent) -> Sheet:
    """A row for each distinct value of each pair in `table`."""
    header = (
        "treatment outcome status estimate share exact_shares case adjustment_set reason "
        "invisible_edges all_values"
    )
    errors = value_errors(result)
    rows: Iterator[list[Cell]] = (
        [
            *(effect.treatment, effect.outcome, effect.status),
            *(value.estimate, value.share, effect.exact_shares, value.case),
            None if value.adjustment is None else braced(value.adjustment),
            value.reason or None,
            braced(invisible_edges([value])) if value.invisible else None,
            effect.all_values,
            *(getattr(value, name) for name in errors),
        ]
        for effect, values in multisets(result, table, progress)
        for value in values
    )
    return labelled(result, [*header.split(), *errors], rows)


def value_errors(result: Result) -> tuple[str, ...]:
    """The fields of each `Value` that a bootstrap has filled."""
    return ("standard_error", "ci_lower", "ci_upper") if result.intervals else ()
