"""Which pairs the table lists, and in what order. A pair is held as one number, its key."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Indices
from lvida.results.ranking import least_size
from lvida.results.result import Result
from lvida.results.table import Status, Table

Filter = Callable[[Table], NDArray[np.bool_]]

POSSIBLE, ALL = "Possible effects", "All pairs"


def _with_status(status: Status) -> Filter:
    return lambda table: table.status == status.code


FILTERS: dict[str, Filter] = {
    POSSIBLE: lambda table: table.status != Status.NO_EFFECT.code,
    ALL: lambda table: np.ones(len(table), dtype=bool),
    "Bounds exclude zero": lambda table: least_size(table) > 0,
    **{status.replace("-", " ").capitalize(): _with_status(status) for status in Status},
}


@dataclass(frozen=True)
class Query:
    kind: str = POSSIBLE
    text: str = ""
    """Part of either name, or `part > part` for the treatment's and the outcome's."""
    column: str | None = None
    descending: bool = False

    def includes_no_effect(self, result: Result) -> bool:
        nowhere = np.zeros(1, dtype=np.intp)
        return bool(FILTERS[self.kind](rows_of(result, nowhere))[0])


def keys_of(result: Result, table: Table) -> Indices:
    return table.treatment * len(result.graph) + table.outcome


def rows_of(result: Result, keys: Indices, known: Indices | None = None) -> Table:
    """The rows of any pairs. `known` saves working out `keys_of(result, result.table)`."""
    known = keys_of(result, result.table) if known is None else known
    places = np.searchsorted(known, keys)
    found = np.flatnonzero(places < len(known))
    found = found[known[places[found]] == keys[found]]
    treatments, outcomes = np.divmod(keys, len(result.graph))
    return result.table.take(places[found]).spread(treatments, outcomes, found)


def arrange(result: Result, query: Query) -> Indices:
    """The keys of the pairs that a query lists. It touches no Qt, so any thread may call it."""
    table = result.full_table() if query.includes_no_effect(result) else result.table
    kept = FILTERS[query.kind](table)
    names = [name.casefold() for name in result.graph.names]
    if text := query.text.strip().casefold():
        kept &= _matches(table, names, text)
    keys: Indices = keys_of(result, table)[kept]
    if query.column is None or (column := getattr(table, query.column)) is None:
        return keys
    values = column[kept]
    if query.column in ("treatment", "outcome"):
        values = _name_ranks(names)[values]
    # Negating, unlike reversing, keeps ties in order and missing bounds last.
    return keys[np.argsort(-values if query.descending else values, kind="stable")]


def _matches(table: Table, names: list[str], text: str) -> NDArray[np.bool_]:
    def having(part: str) -> NDArray[np.bool_]:
        return np.array([part.strip() in name for name in names])

    either = having(text)
    if ">" in text and not either.any():
        before, _, after = text.partition(">")
        return having(before.rstrip("- "))[table.treatment] & having(after)[table.outcome]
    return either[table.treatment] | either[table.outcome]


def _name_ranks(names: list[str]) -> NDArray[Any]:
    """Each name's place in natural order, where X2 comes before X10."""
    keys = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in names]
    order = sorted(range(len(names)), key=keys.__getitem__)
    # Sixteen bits hold every graph, and sort by radix.
    return np.argsort(order).astype(np.int16)
