"""Writing a result in the format that a file's name asks for."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from lvida.comparison import Comparison, comparison_sheet
from lvida.errors import InputError
from lvida.files.disk import PathLike, checked_suffix, replacing
from lvida.files.results.delimited import every_pair, matrix_lines, sheet_lines
from lvida.files.results.record import json_lines
from lvida.options import Fit
from lvida.progress import Progress, silent
from lvida.results.em_fits import em_sheet
from lvida.results.relearned import edges_sheet, relearned_displays
from lvida.results.result import Result
from lvida.results.rounded import display
from lvida.results.sheets import Shape, Sheet, multiset_sheet
from lvida.results.summary import facts
from lvida.results.wording import caveats
from lvida.typesetting.latex import latex_table

SUFFIXES = (".csv", ".tsv", ".tex", ".json", ".xlsx")

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


def write_result(
    result: Result, path: PathLike, shape: Shape | str = Shape.PAIRS, progress: Progress = silent
) -> None:
    """Write a .csv, .tsv, .tex, .json or .xlsx file, whole or not at all.

    `shape` chooses the table for the first three: pairs, matrix or multisets. JSON and the
    workbook hold the whole result, with the graph and the settings.
    """
    suffix = checked_suffix(path, SUFFIXES)
    if shape not in tuple(Shape):
        raise InputError(f"There is no table {shape!r}. Choose from {', '.join(Shape)}.")
    if suffix == ".xlsx":
        from lvida.files.results.workbook import write_workbook

        with replacing(path) as scratch:
            write_workbook(result, scratch, progress)
    else:
        write_lines(_lines(result, suffix, Shape(shape), progress), path, result.graph.names)


def write_em(result: Result, path: PathLike) -> None:
    """Write the parameters that EM fitted, and how each fit ended, as CSV."""
    if result.options.fit is not Fit.EM:
        raise InputError("There are EM parameters to write only if the fit is em.")
    write_sheet(em_sheet(result), path, result.graph.names)


def write_edge_frequencies(result: Result, path: PathLike) -> None:
    """Write how often the relearned graphs have each edge and mark, as CSV."""
    write_sheet(edges_sheet(result), path, result.graph.names)


def write_sheet(sheet: Sheet, path: PathLike, names: Iterable[str] = ()) -> None:
    """Write any table as CSV. `names` are the user's words in it."""
    write_lines(sheet_lines(sheet, ","), path, names)


def write_lines(lines: Iterable[str], path: PathLike, names: Iterable[str] = ()) -> None:
    # Excel reads UTF-8 only after a byte-order mark, which plain names can do without.
    marked = Path(path).suffix.lower() in _SEPARATORS and not all(map(str.isascii, names))
    encoding = "utf-8-sig" if marked else "utf-8"
    # A data file's name may hold bytes that are no text; JSON reads their escapes.
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        file.writelines(lines)


def _lines(result: Result, suffix: str, shape: Shape, progress: Progress) -> Iterable[str]:
    if suffix == ".json":
        return json_lines(result, progress)
    if suffix == ".tex":
        comments = [f"{label}: {text}" for label, text in facts(result)]
        comments += [*caveats(result), *(f"Edge: {edge}" for edge in result.graph.edges)]
        more = (f"\n{latex_table(shown)}" for shown in relearned_displays(result))
        return [latex_table(display(result, shape, progress), comments), *more]
    if shape is Shape.PAIRS:
        return every_pair(result, _SEPARATORS[suffix], progress)
    if shape is Shape.MATRIX:
        return matrix_lines(result, _SEPARATORS[suffix], progress)
    return sheet_lines(multiset_sheet(result, result.table, progress), _SEPARATORS[suffix])


def write_comparison(comparison: Comparison, path: PathLike) -> None:
    write_sheet(comparison_sheet(comparison), path, comparison.main.graph.names)
