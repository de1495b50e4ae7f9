"""A table from delimited text."""

from __future__ import annotations

import re
from itertools import zip_longest

from lvida.data import cells
from lvida.data.cells import COMMA, POINT, Kind, Row
from lvida.data.dataset import Dataset
from lvida.files.tables.bulk import Dialect, read_rows
from lvida.files.tables.header import Heading, NoHeaderError, find_heading, head_of
from lvida.files.tables.request import Request
from lvida.files.tables.text import Text
from lvida.files.tables.tidying import tidy
from lvida.phrases import listing

_WHOLE = re.compile(r"-?[0-9]+")


def read_delimited(text: Text, request: Request) -> Dataset:
    text, heading = _heading(text, request.header)
    names = [""] * _has_row_names(text, heading) + heading.names
    mark = _decimal_mark(heading.body, text.separator, request.mark)
    width = max(len(names), *(len(row.cells) for row in heading.body))
    columns = zip_longest(*(row.cells for row in heading.body), fillvalue="")
    whole = [i for i, c in enumerate(columns) if all(map(_WHOLE.fullmatch, map(str, c)))]
    dialect = Dialect(text.separator, mark, names, width, text.is_padded(), whole)
    frame, short = read_rows(text, heading.body[0].number, dialect, request.progress)
    notes = list(heading.notes)
    if count := text.comment_count:
        notes.append(f"{count:,} comment {'lines were' if count > 1 else 'line was'} skipped.")
    if short:
        notes.append(
            f"There are fewer cells than names in row{'s' * (len(short) > 1)} "
            f"{listing(map(str, short))}; the last columns were taken as missing there."
        )
    return tidy(frame, names, request, notes, parsed_with=mark)


def _heading(text: Text, header: int | None) -> tuple[Text, Heading]:
    if header and text.is_comment(header):
        text = Text(text.source, commented_header=header)
    head = head_of(text.rows(), header)
    try:
        return text, find_heading(head, header)
    except NoHeaderError:
        # NumPy and many instruments write the names as a comment.
        if not text.is_comment(head[0].number - 1):
            raise
        text = Text(text.source, commented_header=head[0].number - 1)
        return text, find_heading(head_of(text.rows()))


def _has_row_names(text: Text, heading: Heading) -> bool:
    """R's write.table starts each row with its name, and leaves that cell out of the header."""
    rows = [row.cells for row in heading.body if len(row.cells) > 1]
    if {len(row) for row in rows} != {len(heading.names) + 1} or not any(r[-1] for r in rows):
        return False
    labels = [str(row[0]) for row in rows]
    if len(set(labels)) < len(labels):
        return False
    quoted = next(text.blocks_from(heading.body[0].number)).startswith('"')
    if quoted or all(cells.kind_of(label) is Kind.TEXT for label in labels):
        return True
    # Between commas, one more cell in each row is more likely a decimal comma.
    return text.separator != "," and all(map(str.isdecimal, labels))


def _decimal_mark(body: list[Row], separator: str, chosen: str | None) -> str | None:
    """The mark that the first rows prove, in those columns that hold only numbers."""
    proven = set()
    for column in zip_longest(*(row.cells for row in body), fillvalue=""):
        mark = cells.proven_mark(column)
        if mark and mark not in proven and Kind.TEXT not in map(cells.kind_of, column):
            proven.add(mark)
    if not proven and separator == "," and chosen != COMMA:
        return POINT
    if len(proven) != 1 or (chosen and chosen not in proven) or separator in proven:
        return None
    return proven.pop()
