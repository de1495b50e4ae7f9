"""Graphs to and from the objects of other Python libraries: NetworkX graphs and arrays."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from lvida.errors import InputError
from lvida.files.graphs.attributes import Attributes, add_edge, add_node, name_of, roles
from lvida.files.graphs.codings import array_sketch
from lvida.files.graphs.edge_list import format_edge_list, parse_edge_list
from lvida.files.graphs.sketch import Sketch
from lvida.files.text import brief
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Graph

if TYPE_CHECKING:
    import networkx as nx
    from numpy.typing import ArrayLike

_OTHERS = "other_edges"
_ROLES = "latent", "unobserved", "observed", "exposure", "outcome"


def to_networkx(graph: Graph | Drawing) -> nx.DiGraph[str]:
    """An arc for each edge -->, so that descendants in NetworkX are definite effects.

    All other edges are an edge list in `result.graph["other_edges"]`: text, which NetworkX can
    save. Nodes carry `latent`, `exposure` and `outcome` where true, and `pos` with y upward.
    """
    import networkx as nx

    drawing = graph if isinstance(graph, Drawing) else Drawing(graph)
    result: nx.DiGraph[str] = nx.DiGraph()
    for name, flags in roles(drawing).items():
        result.add_node(name, **dict.fromkeys(flags, True))
        if name in drawing.positions:
            x, y = drawing.positions[name]
            result.nodes[name]["pos"] = x, 0.0 - y
    edges = drawing.graph.edges
    result.add_edges_from((e.a, e.b, {"marks": e.token}) for e in edges if e.token == "-->")
    others = [edge for edge in edges if edge.token != "-->"]
    names = dict.fromkeys(name for edge in others for name in edge[:2])
    result.graph[_OTHERS] = format_edge_list(Graph(names, others))
    return result


def networkx_sketch(source: nx.Graph[Any], from_file: bool = False) -> Sketch:
    """The graph of a NetworkX object. Only from a file do labels name nodes and describe edges."""
    sketch, names = Sketch(), {}
    for node, given in source.nodes(data=True):
        said = _as_text(given, source.graph.get("node_default"))
        name = names[node] = name_of(str(node), said) if from_file else str(node)
        add_node(sketch, name, {key: said[key] for key in _ROLES if key in said})
        if np.shape(position := np.array(given.get("pos"), dtype=object)) == (2,):
            sketch.place(name, position[0], position[1], upward=True)
        elif from_file:
            sketch.place(name, said.get("x"), said.get("y"))
    for a, b, given in source.edges(data=True):
        said = _as_text(given, source.graph.get("edge_default"))
        said = said if from_file else {key: said[key] for key in said.keys() & {"marks"}}
        add_edge(sketch, names[a], names[b], said, "-->" if source.is_directed() else "---")
    for edge in () if source.is_directed() else (*sketch.edges, *sketch.rare):
        if edge.at_a is not edge.at_b:
            raise InputError(f"An undirected graph does not keep the direction of {edge}.")
    others, errors = parse_edge_list(str(source.graph.get(_OTHERS, "")))
    lost = [f"no node is {brief(name)}." for name in others.names if name not in sketch.names]
    for fault in *errors, *lost:
        raise InputError(f"The graph's {_OTHERS} must be brought up to date: {fault}")
    sketch.edges += others.edges
    return sketch


def _as_text(given: Mapping[Any, Any], defaults: object) -> Attributes:
    """Attributes over their defaults, with those that GML nests under `graphics`."""
    layers = [part for part in (defaults, given.get("graphics"), given) if isinstance(part, dict)]
    found = {str(key).lower(): v for layer in layers for key, v in layer.items() if str(v)}
    for key in (*_ROLES, "name", "label", "marks"):
        if isinstance(found.get(key), list):  # as NetworkX reads a repeated key
            raise InputError(f"A node or edge has several values of {key}: {found[key][:3]}.")
    return {key: str(value) for key, value in found.items()}


def drawing_from_networkx(source: nx.Graph[Any], *, undirected: str | None = None) -> Drawing:
    """The reverse of `to_networkx`. An arc without `marks` is -->, and a plain edge is ---."""
    return networkx_sketch(source).finish(undirected)


def from_networkx(source: nx.Graph[Any], *, undirected: str | None = None) -> Graph:
    """The graph alone of `drawing_from_networkx`."""
    return drawing_from_networkx(source, undirected=undirected).graph


def from_matrix(
    matrix: ArrayLike,
    names: Sequence[str],
    *,
    coding: str | None = None,
    undirected: str | None = None,
) -> Graph:
    """The graph of an array such as causal-learn's `G.graph`, with its rows' names in order."""
    return array_sketch(matrix, [str(name) for name in names], coding).finish(undirected).graph
