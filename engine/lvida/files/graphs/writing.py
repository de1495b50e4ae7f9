"""Writing a graph in any format."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lvida.errors import InputError
from lvida.files.disk import PathLike, replacing
from lvida.files.graphs import dagitty, dot, edge_list, matrix, tetrad
from lvida.files.graphs.sketch import check_choice
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Graph


class Format(NamedTuple):
    """A format that can be written. The first with a given suffix is that suffix's default."""

    title: str
    suffix: str
    write: Callable[[Drawing], str]
    keeps_layout: bool = False
    """It holds positions, treatments and outcomes."""


FORMATS = {
    "tetrad": Format("Tetrad text", ".txt", tetrad.write),
    "pcalg": Format("pcalg amat.pag", ".csv", partial(matrix.write_csv, coding="amat.pag")),
    "causal-learn": Format("causal-learn matrix", ".txt", matrix.write_array),
    "dagitty": Format("DAGitty", ".dagitty", dagitty.write, keeps_layout=True),
    "dot": Format("Graphviz DOT", ".dot", dot.write, keeps_layout=True),
    "edges": Format("Edge list", ".edges", edge_list.write),
    "amat.cpdag": Format(
        "pcalg amat.cpdag", ".csv", partial(matrix.write_csv, coding="amat.cpdag")
    ),
    "adjacency": Format("0/1 matrix", ".csv", partial(matrix.write_csv, coding="adjacency")),
}
_BY_SUFFIX = {entry.suffix: key for key, entry in reversed(FORMATS.items())} | {".gv": "dot"}


def format_for(path: PathLike) -> str:
    """The key in `FORMATS` that a file's extension picks."""
    suffix = Path(path).suffix.lower()
    if suffix not in _BY_SUFFIX:
        raise InputError(
            f"The extension of {Path(path).name} picks no graph format. "
            f"Use one of {' '.join(sorted(_BY_SUFFIX))}, or name the format."
        )
    return _BY_SUFFIX[suffix]


def format_graph(graph: Graph | Drawing, format: str = "tetrad") -> str:
    """The text of a graph. A name or an edge that the format cannot hold is an `InputError`."""
    check_choice("format", format, FORMATS)
    return FORMATS[format].write(graph if isinstance(graph, Drawing) else Drawing(graph))


def write_graph(graph: Graph | Drawing, path: PathLike, format: str | None = None) -> None:
    """Save a graph in the given format, or else in the one that the extension picks."""
    text = format_graph(graph, format or format_for(path))
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")
