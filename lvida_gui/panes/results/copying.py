"""Rows of the table in the forms that the clipboard takes. The engine process may make them."""

from __future__ import annotations

from enum import Enum, auto

from lvida.files.results.writing import sheet_lines, text_field
from lvida.progress import Progress, silent
from lvida.results.result import Result
from lvida.results.rounded import pairs_display
from lvida.results.sheets import pairs_sheet
from lvida.results.table import Table
from lvida.typesetting.display import html_table
from lvida.typesetting.latex import latex_table


class Form(Enum):
    SPREADSHEET = auto()  # tab-separated, at full precision
    MANUSCRIPT = auto()  # a rounded table with its notes, for a word processor
    LATEX = auto()


def clipboard_texts(
    result: Result, table: Table, form: Form, decimal: str, progress: Progress = silent
) -> tuple[str, str]:
    """The plain text, and HTML if the form has any."""
    if form is Form.SPREADSHEET:
        return "".join(sheet_lines(pairs_sheet(result, table, progress), "\t", decimal)), ""
    shown = pairs_display(result, table, progress)
    if form is Form.LATEX:
        return latex_table(shown), ""
    lines = [
        "\t".join([*map(text_field, row[:2]), *row[2:]]) for row in (shown.header, *shown.rows)
    ]
    return "\n".join([*lines, "", *shown.notes, ""]), html_table(shown)
