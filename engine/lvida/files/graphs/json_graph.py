"""Tetrad's JSON of each generation, and the `nodes` and `arcs` of bnlearn and pgmpy networks."""

from __future__ import annotations

from typing import Any

from lvida.errors import InputError
from lvida.files.graphs.attributes import add_node, mark_of
from lvida.files.graphs.sketch import Sketch
from lvida.files.graphs.tetrad import frequency
from lvida.files.json_text import parse_json
from lvida.files.text import brief
from lvida.graph.graph import Edge

# In the order of their ordinals, which older files hold instead of the words.
_ENDPOINTS = "tail", "arrow", "circle", "star", "null"
_NODE_TYPES = "measured", "latent", "selection"


def json_sketch(text: str) -> Sketch:
    top = parse_json(text)
    if isinstance(top, dict) and "nodes" not in top:
        top = top.get("graph")
    keys = [key for key in ("nodes", "edgesSet", "arcs") if isinstance(top, dict) and key in top]
    if len(keys) != 2 or "nodes" not in keys or not all(isinstance(top[k], list) for k in keys):
        raise InputError("The JSON holds no graph: it needs 'nodes', and 'edgesSet' or 'arcs'.")
    flags = {key.lower() for key, value in top.items() if value is True}
    is_cpdag, is_pag = bool(flags & {"pattern", "cpdag"}), "pag" in flags
    sketch = Sketch(undirected=None if is_cpdag == is_pag else "selection" if is_pag else "cpdag")
    for node in top["nodes"]:
        name, fields = _name(node), node if isinstance(node, dict) else {}
        kind = _constant(fields.get("nodeType") or "measured", _NODE_TYPES)
        if kind not in _NODE_TYPES:
            raise InputError(f"{brief(name)} has the type {brief(kind)}, not measured or latent.")
        add_node(sketch, name, {kind: ""})
        if (centre := (fields.get("centerX"), fields.get("centerY"))) != (-1, -1):
            sketch.place(name, *centre)
    for number, edge in enumerate(top[keys[1]], 1):
        match edge:
            case [a, b]:
                sketch.add_edge(Edge.of(_name(a), "-->", _name(b)))
            case {"node1": a, "node2": b, "endpoint1": at_a, "endpoint2": at_b}:
                ends = [_constant(end, _ENDPOINTS) for end in (at_a, at_b)]
                if ends != ["null", "null"]:
                    a, b = _name(a), _name(b)
                    at_a, at_b = (mark_of(a, b, "endpoint", end) for end in ends)
                    sketch.add_edge(Edge(a, b, at_a, at_b), _frequency(edge))
            case _:
                raise InputError(f"Edge {number} needs two nodes, and in Tetrad two endpoints.")
    return sketch


def _name(node: object) -> str:
    name = node.get("name") if isinstance(node, dict) else node
    if not isinstance(name, str):
        raise InputError(f"The node {brief(str(node))} has no name in quotes.")
    return name.strip()


def _constant(value: object, words: tuple[str, ...]) -> str:
    """A Java enum's name, whether it was saved as that or as an ordinal."""
    ordinal = value.get("ordinal") if isinstance(value, dict) else value
    known = {str(number): word for number, word in enumerate(words)}
    return known.get(str(ordinal).removesuffix(".0"), str(ordinal).strip().lower())


def _frequency(edge: dict[str, Any]) -> float:
    shares = edge.get("edgeTypeProbabilities")
    for entry in shares if isinstance(shares, list) else ():
        match entry:
            case {"edgeType": "nil" | {"ordinal": 0}, "probability": share}:
                return frequency(f"nil:{share}")
    return 1
