"""Rounded tables, set as plain text, HTML or LaTeX."""

from lvida.typesetting.display import Display, html_table
from lvida.typesetting.latex import latex_table
from lvida.typesetting.plain_text import bullets, fitted, printable, table, wrapped

__all__ = [
    "Display",
    "bullets",
    "fitted",
    "html_table",
    "latex_table",
    "printable",
    "table",
    "wrapped",
]
