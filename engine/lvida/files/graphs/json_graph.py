"""Tetrad's JSON of each generation, and the `nodes` and `arcs` of bnlearn and pgmpy networks."""

from __future__ import annotations

from typing import Any

from lvida.errors import InputError
from lvida.files.graphs.attributes import add_node
from lvida.files.graphs.sketch import Sketch, selection_error
from lvida.files.json_text import parse_json
from lvida.files.text import brief
from lvida.graph.graph import Edge
from lvida.graph.marks import Mark

# In the order of their ordinals, which older files hold instead of the words.
_ENDPOINTS = "TAIL", "ARROW", "CIRCLE", "STAR", "NULL"
_NODE_TYPES = "MEASURED", "LATENT"


def parse(text: str) -> Sketch:
    top = parse_json(text)
    if isinstance(top, dict) and "nodes" not in top:
        top = top.get("graph")
    if not isinstance(top, dict) or len(top.keys() & {"edgesSet", "arcs"}) != 1:
        raise InputError("The JSON holds no graph: it needs 'nodes', and 'edgesSet' or 'arcs'.")
    sketch = Sketch()
    for node in _list(top, "nodes"):
        _add_node(sketch, node)
    if "edgesSet" in top:
        for number, edge in enumerate(_list(top, "edgesSet"), 1):
            _add_edge(sketch, edge, number)
    else:
        for number, arc in enumerate(_list(top, "arcs"), 1):
            if not isinstance(arc, list) or len(arc) != 2:
                raise InputError(f"Arc {number} is not a pair of names.")
            sketch.add_edge(Edge.of(_name(arc[0]), "-->", _name(arc[1])))
    flags = {key.lower() for key, value in top.items() if value is True}
    if bool(flags & {"pattern", "cpdag"}) != ("pag" in flags):
        sketch.undirected = "selection" if "pag" in flags else "cpdag"
    return sketch


def _list(top: dict[str, Any], key: str) -> list[Any]:
    found = top.get(key)
    if not isinstance(found, list):
        raise InputError(f"The graph's {key!r} must be a list.")
    return found


def _name(node: object) -> str:
    name = node.get("name") if isinstance(node, dict) else node
    if not isinstance(name, str):
        raise InputError(f"The node {brief(str(node))} has no name in quotes.")
    return name.strip()


def _constant(value: object, words: tuple[str, ...]) -> str:
    """A Java enum's name, whether it was saved as that or as an ordinal."""
    ordinal = value.get("ordinal") if isinstance(value, dict) else value
    known = {str(number): word for number, word in enumerate(words)}
    return known.get(str(ordinal).removesuffix(".0"), str(ordinal).strip().upper())


def _add_node(sketch: Sketch, node: object) -> None:
    name = _name(node)
    add_node(sketch, name, {})
    if isinstance(node, dict):
        kind = _constant(node.get("nodeType") or "MEASURED", _NODE_TYPES)
        if kind == "SELECTION":
            raise selection_error(name)
        if kind not in _NODE_TYPES:
            raise InputError(f"{brief(name)} has the type {brief(kind)}, not measured or latent.")
        if kind == "LATENT":
            sketch.latent.add(name)
        sketch.place(name, node.get("centerX"), node.get("centerY"))
        if sketch.positions.get(name) == (-1, -1):
            del sketch.positions[name]


def _add_edge(sketch: Sketch, edge: object, number: int) -> None:
    keys = "node1", "node2", "endpoint1", "endpoint2"
    if not isinstance(edge, dict) or any(edge.get(key) is None for key in keys):
        raise InputError(f"Edge {number} needs all of {', '.join(keys)}.")
    a, b = _name(edge["node1"]), _name(edge["node2"])
    ends = [_constant(edge[key], _ENDPOINTS) for key in keys[2:]]
    if ends == ["NULL", "NULL"]:
        return
    for end in ends:
        if end not in Mark.__members__:
            raise InputError(
                f"The edge between {brief(a)} and {brief(b)} has the end {brief(end)}, "
                "which is not a tail, an arrow or a circle."
            )
    frequency = 1.0
    for entry in _list(edge, "edgeTypeProbabilities") if edge.get("edgeTypeProbabilities") else ():
        match entry:
            case {"edgeType": "nil" | {"ordinal": 0}, "probability": float(share) | (1 as share)}:
                frequency -= share
    sketch.add_edge(Edge(a, b, Mark[ends[0]], Mark[ends[1]]), frequency)
