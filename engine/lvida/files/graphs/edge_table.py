"""A table with a row for each edge, as R, pandas, Cytoscape and spreadsheets hold a graph."""

from __future__ import annotations

import re
from itertools import pairwise, product, zip_longest
from unicodedata import normalize

from lvida.errors import InputError
from lvida.files.graphs.attributes import ENDS, MARKS, SIDES, SYMBOLS, add_edge, key_of
from lvida.files.graphs.matrix import Table
from lvida.files.graphs.sketch import Sketch
from lvida.files.text import brief

_ROW_NAME = re.compile(r"\d+:?|\[\d+,\]")


def _heading(table: Table) -> tuple[int, list[str], str, str] | None:
    """The place of the header among the lines, its keys, and those of the two ends."""
    rows = [table.split(line[:2_000]) for _, line in table.lines[:20]]
    has_marks = any(cell.strip().lower() in SYMBOLS | MARKS for row in rows for cell in row[:9])
    pairs = [*product(*ENDS), *(zip(*SIDES, strict=True) if has_marks else ())]
    for place, (row, below) in enumerate(pairwise([*rows, rows[-1]] if rows else [])):
        keys = list(map(key_of, row))
        # Set off by mere spaces, these could be a title, or the first names of an edge list.
        if not table.separator and (len(row) > len(below) or re.search(r"[^\w. ]", "".join(row))):
            continue
        if any(cell.strip() in SYMBOLS or cell.strip().isdigit() for cell in row):
            continue
        for first, second in pairs:
            if first in keys and second in keys:
                start = "".join(below[keys.index(first) :][:1])
                return None if re.search("->|<-|o-o", start) else (place, keys, first, second)
    return None


def columns(text: str) -> int:
    """How many headings a table of edges has; 0 for any other text."""
    heading = _heading(Table(text[:20_000]))
    return len(heading[1]) if heading else 0


def parse(text: str) -> Sketch:
    table, sketch = Table(normalize("NFC", text)), Sketch()
    if not (heading := _heading(table)):
        raise InputError("The rows of the table of edges do not all have the same separator.")
    place, keys, first, second = heading
    if twice := next((key for key in keys if key and keys.count(key) > 1), None):
        raise InputError(f"The table of edges has two columns for {brief(twice)}.")
    keys += [""] * table.lines[place][1].endswith('""')  # over R's row names, moved to the end
    for number, line in table.lines[place + 1 :]:
        cells = [cell.strip() for cell in table.split(line)]
        if len(cells) == len(keys) + 1 and _ROW_NAME.fullmatch(cells[0]):
            del cells[0]  # R has no heading over its row names
        if not "".join(cells).strip("-: ") or list(map(key_of, cells)) == keys:
            continue
        row = dict(
            zip_longest(keys, ("" if cell == "NA" else cell for cell in cells), fillvalue="")
        )
        a, b, _ = row.pop(first), row.pop(second), row.pop("", "")
        is_whole = len(cells) <= len(keys) and line.count('"') % 2 == 0
        try:
            if is_whole and a and b and a not in SYMBOLS and b not in SYMBOLS:
                add_edge(sketch, a, b, row, "-->" if first in ENDS[0] else None)
            elif is_whole and len(f"{a} {b}".split()) == 1 and not any(row.values()):
                sketch.add_node(a or b)
            else:
                raise InputError(f"{brief(line)} is not an edge under the table's headings.")
        except InputError as error:
            error.locate(f"Line {number}")
            raise
    # No list of variables stands above the edges to show a slip, which would split one in two.
    cores: dict[str, str] = {}
    for name in sketch.names:
        other = cores.setdefault(normalize("NFKC", name).casefold().rstrip("."), name)
        if other != name and len(name) > 2:
            raise InputError(
                f"The table has both {brief(other)} and {brief(name)}. Use one spelling."
            )
    return sketch
