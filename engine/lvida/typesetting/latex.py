"""A rounded table for a manuscript: LaTeX, or HTML for a word processor.

The LaTeX needs only booktabs and longtable, so the table is fitted to the page here: long text is
wrapped, and columns that are still too many go on in another table. Widths are in ems.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest

from lvida.typesetting.display import Display

_PAGE_WIDTH = 40.0
"""An article's 345 points, in type of 8 points."""
_LINES_ON_A_PAGE = 41
_GAP = 0.7
_NARROWEST = 6.0
"""Text is wrapped to no less than this, which holds any status."""
_WIDTHS = {
    sign: width
    for width, signs in {
        0.29: "il.,:;!'[]|",
        0.34: " fj-",
        0.4: "rst()I",
        0.45: "cez",
        0.5: "ag0123456789",
        0.56: "bdhknopquvxyJS",
        0.79: "wABCDEFGHKLNOPQRTUVXYZ<>+=&~_",
        0.84: "m%#",
        1.55: "‱",
    }.items()
    for sign in signs
}
"""In Computer Modern, rounded up."""
_GREEK = dict(
    zip(
        "αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩ−≤≥∞",
        "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho "  # noqa: SIM905
        "varsigma sigma tau upsilon varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma "
        "Upsilon Phi Psi Omega mathord- leq geq infty".split(),
        strict=True,
    )
)
_NEEDS_T1 = re.compile("[ĄąĘęĮįǪǫŲųÐðÞþĐđŊŋ«»‹›‚„˛]")
_SPECIAL = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "&%$#_{}"},
        **{sign: f"{{{sign}}}" for sign in "[]*"},  # after a row's \\ they would be its argument
        **dict.fromkeys(map(chr, (*range(32), 127)), " "),
        "\\": r"\textbackslash{}",
        "~": r"$\sim$",  # in a formula, the raised one would pass for an accent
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
    r"∞": r"\\infty",
    r"empty": r"\\mathrm{empty}",
    r" ([a-z!]+)$": r"{}^{\\mathrm{\1}}",
    r" \(": r"\\ (",
}


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it stands."""
    return re.sub(r"-(?=-)", "-{}", unicodedata.normalize("NFC", text).translate(_SPECIAL))


def _latex_number(text: str) -> str:
    for pattern, replacement in _IN_NUMBERS.items():
        text = re.sub(pattern, replacement, text)
    return f"${text}$" if text else ""


def latex_table(table: Display, comments: Iterable[str] = ()) -> str:
    """Booktabs tables with their notes, or longtables where one page would not hold them."""
    panels = [list(_panel(table, widths)) for widths in _layouts(table)]
    notes = _wrap(" ".join(table.notes), _PAGE_WIDTH)
    body = "\n".join(
        [
            "\n\\par\\medskip\n".join(map("\n".join, panels)),
            r"\par\smallskip\raggedright",
            *map(latex_text, notes),
        ]
    )
    long = r"\end{longtable}" in body
    lines = [
        rf"% Needs \usepackage{{booktabs{',longtable' * long}}}",
        *(f"% {' '.join(comment.split())}" for comment in comments),
        rf"\par\begingroup\fontsize{{8}}{{10}}\selectfont\setlength{{\tabcolsep}}{{{_GAP / 2}em}}",
        *_stand_ins(body),
        body,
        r"\par\endgroup\medskip",
    ]
    return "\n".join(lines) + "\n"


def _layouts(table: Display) -> Iterator[dict[int, float]]:
    """The columns of each panel, with their widths. Every panel repeats the columns of text."""
    widths: dict[int, float] = {}
    for column, title in enumerate(table.header):
        cells = {row[column] for row in table.rows}
        if column in table.numeric:
            widths[column] = max([min(_width(title), _NARROWEST), *map(_number_width, cells)])
        else:
            widths[column] = max(map(_width, {title, *cells}))

    def fitted(columns: Iterable[int], most: float) -> dict[int, float]:
        return {c: widths[c] if c in table.numeric else min(widths[c], most) for c in columns}

    def fits(columns: Iterable[int], most: float) -> bool:
        return _span(fitted(columns, most)) <= _PAGE_WIDTH

    texts = [column for column in widths if column not in table.numeric]
    if len(widths) - 1 in texts[1:] and not fits(widths, _PAGE_WIDTH):
        texts.pop()  # a closing remark goes under its row
    panels: list[list[int]] = [[]]
    for column in sorted(table.numeric):
        # Numbers that follow a column of text, such as the shares, are best kept together.
        group = [c for c in table.numeric if c >= column] if column - 1 in texts else [column]
        if panels[-1] and not fits([*texts, *panels[-1], *group], _NARROWEST):
            panels.append([])
        panels[-1].append(column)
    for numbers in panels:
        columns, most = sorted([*texts, *numbers]), _NARROWEST
        while most < _PAGE_WIDTH and fits(columns, most + 0.25):
            most += 0.25
        yield fitted(columns, most)


def _span(widths: dict[int, float]) -> float:
    return sum(widths.values()) + _GAP * (len(widths) - 1)


def _panel(table: Display, widths: dict[int, float]) -> Iterator[str]:
    """One tabular or longtable. A cell that is wrapped goes on in the lines below."""
    last = len(table.header) - 1
    remarked = last not in widths and last not in table.numeric

    def lines(row: Sequence[str], head: bool = False) -> list[str]:
        cells = [
            [_latex_number(row[column])]
            if column in table.numeric and not head
            else [*map(latex_text, _wrap(row[column], width))]
            for column, width in widths.items()
        ]
        found = [" & ".join(line) for line in zip_longest(*cells, fillvalue="")]
        for line in _wrap(row[last], _span(widths) - 1) if remarked else ():
            found.append(rf"\rlap{{\quad {latex_text(line)}}}")
        return found

    head, rows = lines(table.header, head=True), [lines(row) for row in table.rows]
    long = len(head) + sum(map(len, rows)) > _LINES_ON_A_PAGE
    parted = r"[3pt]" * any(len(row) > 1 for row in rows)
    columns = "".join("r" if column in table.numeric else "l" for column in widths)
    start = r"\begin{longtable}[l]" if long else r"\noindent\begin{tabular}"
    yield f"{start}{{@{{}}{columns}@{{}}}}"
    yield r"\toprule"
    yield from (rf"{line} \\" for line in head)
    yield r"\midrule" + r" \endhead" * long
    for row in rows:
        # The star keeps a row on one page, which only a short row can be promised.
        yield (" \\\\*\n" if len(row) <= 10 else " \\\\\n").join(row) + rf" \\{parted}"
    yield r"\bottomrule"
    yield r"\end{longtable}" if long else r"\end{tabular}"


def _width(text: str) -> float:
    signs = unicodedata.normalize("NFC", text)
    return sum(_WIDTHS.get(sign, 1.05 if sign.isascii() else 1.4) for sign in signs)


def _number_width(text: str) -> float:
    return _width(text) + 0.45 * text.count("-") + 1.8 * text.count("e") + 0.2 * text.count("n")


@lru_cache(4096)
def _wrap(text: str, width: float) -> list[str]:
    """Lines that end between words, at a name's joints or, failing that, anywhere."""
    if _width(text) <= width:
        return [text]
    lines = [""]
    for word in re.split(r"(?<= )|(?<=\w[_./-])(?=[^\W\d])|(?<=[a-z])(?=[A-Z])", text):
        for piece in [word] if _width(word.rstrip()) <= width else word:
            if lines[-1] and _width((lines[-1] + piece).rstrip()) > width:
                lines.append("")
            lines[-1] += piece
    return [line.strip() for line in lines]


def _stand_ins(text: str) -> Iterator[str]:
    """Let pdfLaTeX print the characters that it lacks. Other engines pass these lines by."""
    if _NEEDS_T1.search(text):
        yield r"\ifdefined\Umathchar\else\fontencoding{T1}\selectfont\fi"
    if signs := sorted(sign for sign in set(text) if not sign.isascii()):
        yield "% Where pdfLaTeX lacks a letter, it shows its Unicode number in a box."
        yield r"\def\standin#1{\expandafter\providecommand\csname u8:\detokenize{#1}\endcsname}"
        yield r"\def\code#1#2{{\fboxsep=.3pt\fboxrule=.2pt\fbox{\tiny\shortstack{#1\\[-2pt]#2}}}}"
    for sign in signs:
        code = f"{ord(sign):04X}"
        shown = rf"$\{_GREEK[sign]}$" if sign in _GREEK else rf"\code{{{code[:-2]}}}{{{code[-2:]}}}"
        yield rf"\standin{{{sign}}}{{{shown}}}"
