"""DAGitty's model code, in its present form and the older one of two lists."""

from __future__ import annotations

import re
from urllib.parse import unquote

from lvida.errors import InputError
from lvida.files.graphs.attributes import OPERATORS, add_node, roles
from lvida.files.graphs.sketch import Sketch
from lvida.files.graphs.statements import Statements, quote
from lvida.files.text import brief, require_writable
from lvida.graph.ancestry import is_mag
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Edge, Graph

_OLD_NODE = r"[ \t]*+\S++[ \t]++(?:[EOAUS]++|[01])(?:[ \t]++@\S++)?[ \t]*+(?:\n|\Z)"
OLD_FORM = re.compile(rf"\s*+(?=.*[ \t](?:[EOAUS]\b|@)|(?:.+\n)+?.*[ \t][EO]\b)(?>{_OLD_NODE})++\n")
_UNDIRECTED = {"pdag": "cpdag", "mag": "selection", "pag": "selection"}
_OPERATOR = {token: operator for operator, token in OPERATORS.items()}


def build(found: Statements) -> Sketch:
    sketch = Sketch(undirected=_UNDIRECTED.get(found.kind))
    for name, attributes in found.nodes.items():
        add_node(sketch, name, attributes)
    for link in found.links:
        sketch.add_edge(Edge.of(link.a, OPERATORS[link.operator], link.b))
    return sketch


def parse_old(text: str) -> Sketch:
    """Lines of `name status @x,y`, a blank line, then each node's children or a 0/1 matrix."""
    nodes, _, edges = text.strip().partition("\n\n")
    sketch = Sketch()
    for name, status, *rest in map(str.split, nodes.split("\n")):
        position = {"pos": rest[0][1:]} if rest else {}
        add_node(sketch, unquote(name), dict.fromkeys(status.lower(), "") | position)
    names = list(sketch.names)
    rows = [line.split() for line in edges.split("\n") if line.strip()]
    if len(rows) == len(names) and all(len(r) == len(names) and {*r} <= {"0", "1"} for r in rows):
        rows = [
            [cause, *(name for name, cell in zip(names, row, strict=True) if cell == "1")]
            for cause, row in zip(names, rows, strict=True)
        ]
    else:
        rows = [[unquote(word) for word in row if word[0] != "@"] for row in rows]
    for name in (name for row in rows for name in row if name not in sketch.names):
        raise InputError(f"{brief(name)} has an edge but is not in the list of variables.")
    arcs = {(row[0], effect): None for row in rows for effect in row[1:]}
    for a, b in arcs:  # this form writes <-> as an arc each way
        sketch.add_edge(Edge.of(a, "<->" if (b, a) in arcs else "-->", b))
    return sketch


def write(drawing: Drawing) -> str:
    graph = drawing.graph
    require_writable(
        graph.names,
        "DAGitty",
        r"\\|^(graph|node)$|^\s|\s$",
        "has a backslash or an outer space, or is 'graph' or 'node'",
    )
    spelled = {n: n if re.fullmatch(r"[\w.]+", n, re.ASCII) else quote(n) for n in graph.names}
    lines = [f"{_kind(graph)} {{"]
    for name, attributes in roles(drawing).items():
        if name in drawing.positions:
            attributes.append('pos="{},{}"'.format(*drawing.positions[name]))
        lines.append(spelled[name] + (f" [{','.join(attributes)}]" if attributes else ""))
    lines += (f"{spelled[e.a]} {_OPERATOR[e.token]} {spelled[e.b]}" for e in graph.edges)
    return "\n".join(lines) + "\n}\n"


def _kind(graph: Graph) -> str:
    tokens = {edge.token for edge in graph.edges}
    if any("o" in token for token in tokens):
        return "pag"
    # In a dag, an arrow would also claim that no hidden cause lies behind it.
    return "mag" if "---" in tokens or (not graph.latent and is_mag(graph)) else "dag"
