"""The whole result as one JSON document, written a line at a time."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from decimal import Decimal
from functools import partial
from typing import Any

from lvida.graph.graph import Edge
from lvida.progress import Progress, part, silent
from lvida.results.em_fits import em_sheet
from lvida.results.relearned import edges_sheet
from lvida.results.result import Result
from lvida.results.sheets import STATUSES, multisets, pair_columns, pair_lines, value_errors
from lvida.results.summary import PROGRAM
from lvida.results.table import Table
from lvida.results.wording import SHARES, caveats, overview, status_note
from lvida.version import __version__

FORMAT = 1

_encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False).encode


def _finite(value: float | None) -> float | None:
    return value if value is not None and math.isfinite(value) else None


def _edge(edge: Edge | None) -> dict[str, str] | None:
    return None if edge is None else {"from": edge.a, "type": edge.token, "to": edge.b}


def _heading(result: Result) -> dict[str, Any]:
    knowledge = result.knowledge
    statuses = STATUSES[:2] if result.member == "DAG" else STATUSES
    return {
        "program": PROGRAM,
        "version": __version__,
        "format": FORMAT,
        "summary": overview(result),
        "caveats": [*caveats(result), SHARES.replace("MAG", result.member)],
        "statuses": {status: status_note(status, result.member) for status in statuses},
        "graph": {"nodes": result.graph.names, "edges": list(map(_edge, result.graph.edges))},
        # Text, because most readers would round a count of many digits.
        f"{result.member.lower()}s": {
            "count": f"{Decimal(result.class_size.count)}",
            "exact": result.class_size.exact,
        },
        "repairs": [
            {"before": _edge(change.before), "after": _edge(change.after), "reason": change.reason}
            for change in result.repairs
        ],
        "knowledge": {
            "tiers": [asdict(tier) for tier in knowledge.tiers],
            "statements": [statement._asdict() for statement in knowledge.statements],
            "randomized": knowledge.randomized,
        },
        "settings": asdict(result.options),
        "data": result.data and asdict(result.data),
        "treatments": result.treatments,
        "outcomes": result.outcomes,
    }


def _resampling(result: Result) -> Iterator[tuple[str, dict[str, Any]]]:
    if intervals := result.intervals:
        how = {"resamples": intervals.resamples, "drawn": intervals.drawn}
        yield "bootstrap", {**how, "singular": intervals.failed}
    if found := result.relearning:
        names = "resamples", "search", "singular", "repaired", "cut_short"
        header, rows = edges_sheet(result)
        edges = [dict(zip(header, row, strict=True)) for row in rows]
        yield "relearning", {**{name: getattr(found, name) for name in names}, "edges": edges}


def _tails(result: Result, table: Table) -> list[str]:
    arrays = list(pair_columns(result, table).items())[2:]
    columns = {name: column.tolist() for name, column in arrays}
    for name, cells in columns.items():
        if name == "status":
            columns[name] = [STATUSES[code] for code in cells]
        else:
            columns[name] = list(map(_finite, cells))
    rows = zip(*columns.values(), strict=True)
    return [_encode(dict(zip(columns, row, strict=True)))[1:] for row in rows]


def _values(result: Result, progress: Progress) -> Iterator[str]:
    for effect, values in multisets(result, result.table, progress):
        for value in values:
            entry = {
                "treatment": effect.treatment,
                "outcome": effect.outcome,
                "estimate": _finite(value.estimate),
                "share": value.share,
                "exact_shares": effect.exact_shares,
                "case": value.case,
                "adjustment_set": value.adjustment,
                "reason": value.reason or None,
                "invisible_edges": sorted(map(str, value.invisible)),
                "all_values": effect.all_values,
                **{name: _finite(getattr(value, name)) for name in value_errors(result)},
            }
            yield f",\n  {_encode(entry)}"


def _array(key: str, pieces: Iterable[str]) -> Iterator[str]:
    """An array from pieces whose items each start with a comma."""
    filled = filter(None, pieces)
    yield f' "{key}": [{next(filled, "").removeprefix(",")}'
    yield from filled
    yield "\n ]"


def json_lines(result: Result, progress: Progress = silent) -> Iterator[str]:
    yield "{\n"
    for key, value in (*_heading(result).items(), *_resampling(result)):
        yield f' "{key}": {_encode(value)},\n'
    pairs = pair_lines(
        result,
        lambda name: f',\n  {{"treatment": {_encode(name)}, ',
        lambda name: f'"outcome": {_encode(name)}, ',
        partial(_tails, result),
        part(progress, "Writing the effects", 0, 0.3),
    )
    yield from _array("effects", pairs)
    yield ",\n"
    yield from _array("multisets", _values(result, part(progress, "Writing the multisets", 0.3, 1)))
    if result.em:
        header, rows = em_sheet(result)
        yield ",\n"
        yield from _array(
            "em", (f",\n  {_encode(dict(zip(header, row, strict=True)))}" for row in rows)
        )
    yield "\n}\n"
