"""A rounded table for a manuscript: LaTeX, or HTML for a word processor."""

from __future__ import annotations

import html
import re
from collections.abc import Iterable, Sequence

from lvida.files.results.display import Display

_ROWS_ON_A_PAGE = 40
_SPECIAL = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's \\ they would be its argument
        **dict.fromkeys(map(chr, (*range(32), 127)), " "),
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\texttt{\char34}",
        "`": r"\textasciigrave{}",
    }
)
_IN_NUMBERS = {
    r"e(-?\d+)": r"\\times10^{\1}",
    r"%": r"\\%",
    r"~": r"{\\sim}",
    r"([<>])": r"{\1}",
    r"n/a": r"\\mathrm{n/a}",
    r" ([a-z])$": r"{}^{\\mathrm{\1}}",
}


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it stands."""
    return re.sub(r"-(?=-)", "-{}", text.translate(_SPECIAL))


def _latex_number(text: str) -> str:
    for pattern, replacement in _IN_NUMBERS.items():
        text = re.sub(pattern, replacement, text)
    return f"${text}$" if text else ""


def latex_table(table: Display, comments: Iterable[str] = ()) -> str:
    """A booktabs table with its notes, or a longtable where one page would not hold it."""

    def line(cells: Sequence[str], numeric: Iterable[int] = ()) -> str:
        converted = [latex_text(cell) for cell in cells]
        for column in numeric:
            converted[column] = _latex_number(cells[column])
        return " & ".join(converted) + r" \\"

    long = len(table.rows) > _ROWS_ON_A_PAGE
    environment = "longtable" if long else "tabular"
    columns = "".join(
        "r" if column in table.numeric else "p{14em}" if _is_prose(table, column) else "l"
        for column in range(len(table.header))
    )
    lines = [
        rf"% Needs \usepackage{{booktabs{',longtable' * long}}}",
        *(f"% {' '.join(comment.split())}" for comment in comments),
        rf"\begin{{{environment}}}{{{columns}}}",
        r"\toprule",
        line(table.header),
        r"\midrule" + r" \endhead" * long,
        *(line(row, table.numeric) for row in table.rows),
        r"\bottomrule",
        rf"\end{{{environment}}}",
        rf"\par\smallskip\noindent{{\footnotesize {latex_text(' '.join(table.notes))}\par}}",
    ]
    return "\n".join(lines) + "\n"


def _is_prose(table: Display, column: int) -> bool:
    return any(len(row[column]) > 40 for row in table.rows)


def html_table(table: Display) -> str:
    def line(cells: Sequence[str], tag: str) -> str:
        sides = ("right" if column in table.numeric else "left" for column in range(len(cells)))
        parts = (
            f'<{tag} align="{side}">{html.escape(cell)}</{tag}>'
            for side, cell in zip(sides, cells, strict=True)
        )
        return f"<tr>{''.join(parts)}</tr>"

    rows = "".join([line(table.header, "th"), *(line(row, "td") for row in table.rows)])
    notes = html.escape(" ".join(table.notes))
    return f'<meta charset="utf-8"><table>{rows}</table><p><small>{notes}</small></p>'
