"""Graphviz DOT, where an edge's marks are in its attributes and y grows upward."""

from __future__ import annotations

import math

from lvida.errors import InputError
from lvida.files.graphs.attributes import OPERATORS, add_node, mark_of, name_of, roles
from lvida.files.graphs.sketch import Sketch
from lvida.files.graphs.statements import Link, Statements, quote
from lvida.files.graphs.tetrad import frequency
from lvida.files.text import brief, require_writable
from lvida.graph.drawing import Drawing
from lvida.graph.graph import TOKENS, Edge
from lvida.graph.marks import Mark

_SHAPES = {Mark.TAIL: "none", Mark.ARROW: "normal", Mark.CIRCLE: "odot"}
_DRAWN_ENDS = {
    "forward": (False, True),
    "back": (True, False),
    "both": (True, True),
    "none": (False, False),
}


def build(found: Statements) -> Sketch:
    sketch = Sketch()
    names = {node: name_of(node, attributes) for node, attributes in found.nodes.items()}
    for node, attributes in found.nodes.items():
        add_node(sketch, names[node], attributes, upward=True)
        # A square is latent to causal-learn, which numbers its nodes; to most others it is not.
        if attributes.get("shape") == "square" and node.isdigit() and "label" in attributes:
            sketch.latent.add(names[node])
    for link in found.links:
        if "invis" not in link.own.get("style", link.defaults.get("style", "")):
            edge = Edge(names[link.a], names[link.b], *_marks(link))
            sketch.add_edge(edge, frequency(link.own.get("label", "")))
    return sketch


def _marks(link: Link) -> tuple[Mark, Mark]:
    if link.operator not in ("->", "--"):
        return TOKENS[OPERATORS[link.operator]]

    def setting(key: str, default: str) -> str:
        return (link.own.get(key) or link.defaults.get(key) or default).strip().lower()

    def mark(key: str, is_drawn: bool) -> Mark:
        return mark_of(link.a, link.b, key, setting(key, "normal")) if is_drawn else Mark.TAIL

    # Writers often leave out dir=both. A shape given to this very edge is meant all the same.
    implied = "arrowtail" in link.own, link.operator == "->" or "arrowhead" in link.own
    direction = setting("dir", "")
    if direction and direction not in _DRAWN_ENDS:
        raise InputError(f"An edge has dir={brief(direction)}; use {', '.join(_DRAWN_ENDS)}.")
    at_a, at_b = _DRAWN_ENDS.get(direction, implied)
    return mark("arrowtail", at_a), mark("arrowhead", at_b)


def write(drawing: Drawing) -> str:
    graph = drawing.graph
    require_writable(graph.names, "DOT", r"\\|^\s|\s$", "has a backslash or an outer space")
    lines = []
    if len(drawing.positions) == len(graph) > 1:
        # Graphviz takes positions in inches: scale them to leave room for each node.
        extent = max(
            max(axis) - min(axis) for axis in zip(*drawing.positions.values(), strict=True)
        )
        lines.append(f'layout=neato; inputscale="{extent / 2 / math.sqrt(len(graph)) or 1:.3g}"')
    for name, flags in roles(drawing).items():
        attributes = [f"{flag}=true" for flag in flags]
        if name in graph.latent:
            attributes.append("style=dashed")
        if name in drawing.positions:
            x, y = drawing.positions[name]
            attributes.append(f'pos="{x},{0.0 - y}!"')
        lines.append(quote(name) + (f" [{', '.join(attributes)}]" if attributes else ""))
    for a, b, at_a, at_b in graph.edges:
        marks = f"dir=both, arrowtail={_SHAPES[at_a]}, arrowhead={_SHAPES[at_b]}"
        lines.append(f"{quote(a)} -> {quote(b)} [{marks}]")
    return "digraph {\n" + "".join(f"  {line};\n" for line in lines) + "}\n"
