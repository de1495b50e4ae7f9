"""Reading a graph in any format."""

from __future__ import annotations

from lvida.files.disk import PathLike, decode, reading
from lvida.files.graphs import tetrad
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Graph

MAX_BYTES = 200_000_000


def parse_drawing(text: str, *, undirected: str | None = None) -> Drawing:
    """The graph in a text, with its positions and roles."""
    return tetrad.parse(text).finish(undirected)


def read_drawing(path: PathLike, *, undirected: str | None = None) -> Drawing:
    """The graph in a file, with its positions and roles."""
    with reading(path, MAX_BYTES) as file:
        return parse_drawing(decode(file.read_bytes()), undirected=undirected)


def read_graph(path: PathLike, *, undirected: str | None = None) -> Graph:
    """The graph in a file."""
    return read_drawing(path, undirected=undirected).graph
