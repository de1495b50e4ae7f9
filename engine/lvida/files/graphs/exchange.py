"""Graphs to and from the objects of other Python libraries: NetworkX graphs and arrays."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lvida.errors import InputError
from lvida.files.graphs import dagitty
from lvida.files.graphs.codings import CODINGS, decode
from lvida.files.graphs.sketch import Sketch, check_choice, check_size, numbered
from lvida.files.text import brief
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Edge, Graph

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import ArrayLike


def to_networkx(graph: Graph | Drawing) -> nx.DiGraph[str]:
    """One arc for each edge, with its token, such as `o->`, in the attribute `marks`.

    Nodes carry `latent`, `exposure` and `outcome` where true, and `pos` with y growing upward.
    """
    import networkx as nx

    drawing = graph if isinstance(graph, Drawing) else Drawing(graph)
    result: nx.DiGraph[str] = nx.DiGraph()
    for name, flags in dagitty.roles(drawing).items():
        result.add_node(name, **dict.fromkeys(flags, True))
        if name in drawing.positions:
            x, y = drawing.positions[name]
            result.nodes[name]["pos"] = x, 0.0 - y
    result.add_edges_from((e.a, e.b, {"marks": e.token}) for e in drawing.graph.edges)
    return result


def drawing_from_networkx(source: nx.Graph[Any], *, undirected: str | None = None) -> Drawing:
    """The reverse of `to_networkx`. An arc without `marks` is -->, and a plain edge is ---."""
    sketch = Sketch()
    for node, attributes in source.nodes(data=True):
        name = str(node)
        if name in sketch.names:
            raise InputError(f"The graph has two nodes that read {brief(name)}.")
        flags = "latent", "exposure", "outcome"
        dagitty.add_node(sketch, name, {flag: str(attributes.get(flag)) for flag in flags})
        if np.shape(position := attributes.get("pos", ())) == (2,):
            sketch.place(name, *position)
    sketch.positions = {name: (x, 0.0 - y) for name, (x, y) in sketch.positions.items()}
    for a, b, attributes in source.edges(data=True):
        token = attributes.get("marks", "-->" if source.is_directed() else "---")
        edge = Edge.of(str(a), str(token), str(b))
        if edge.at_a is not edge.at_b and not source.is_directed():
            raise InputError(f"An undirected graph does not keep the direction of {edge}.")
        sketch.add_edge(edge)
    return sketch.finish(undirected)


def from_networkx(source: nx.Graph[Any], *, undirected: str | None = None) -> Graph:
    """The graph alone of `drawing_from_networkx`."""
    return drawing_from_networkx(source, undirected=undirected).graph


def array_sketch(matrix: ArrayLike, names: Sequence[str] | None, coding: str | None) -> Sketch:
    """The graph of a square array, whose variables are numbered if it has no names."""
    try:
        array = np.asarray(matrix)
    except ValueError:
        raise InputError("The rows of the matrix differ in length.") from None
    if array.ndim != 2 or array.shape[0] != array.shape[1] or array.dtype.kind not in "biuf":
        raise InputError(
            f"A graph's matrix is square and numeric, not {array.shape} {array.dtype}."
        )
    check_size(len(array), int(np.count_nonzero(array)) // 2)
    if names is not None and len(names) != len(array):
        raise InputError(f"The matrix has {len(array)} rows, but there are {len(names)} names.")
    cells = {
        (row, column): float(array[row, column]) for row, column in np.argwhere(array).tolist()
    }
    sketch = decode(numbered(len(array)) if names is None else names, cells, coding)
    sketch.nameless = names is None
    return sketch


def from_matrix(
    matrix: ArrayLike,
    names: Sequence[str],
    *,
    coding: str | None = None,
    undirected: str | None = None,
) -> Graph:
    """The graph of an array such as causal-learn's `G.graph`, with its rows' names in order."""
    check_choice("coding", coding, CODINGS)
    return array_sketch(matrix, [str(name) for name in names], coding).finish(undirected).graph
