"""What a node or an edge means, in words, for tooltips and screen readers."""

from __future__ import annotations

from lvida.graph.marks import Mark
from lvida.graphics.picture import Picture, pair_of
from lvida_gui.canvas.editor import describe
from lvida_gui.canvas.selection import Parts

_CLAIMS = {Mark.TAIL: "causes", Mark.ARROW: "does not cause", Mark.CIRCLE: "may cause"}


def explain(parts: Parts, picture: Picture) -> str:
    if len(parts.nodes) == 1 and not parts.edges:
        style = picture.node(parts.nodes[0])
        roles = [
            role for role in ("treatment", "outcome", "adjusted", "latent") if getattr(style, role)
        ]
        return parts.nodes[0] + (f" ({', '.join(roles)})" if roles else "")
    edges = [edge for pair in parts.edges if (edge := picture.graph.edge(*pair))]
    if len(edges) != 1 or parts.nodes:
        return describe(parts.nodes, edges)
    [edge] = edges
    if edge.token in ("<--", "<-o", "o--"):
        edge = edge.reversed()
    lines = [str(edge)]
    for node, other, mark, _ in (edge, edge.reversed()):
        implied = picture.implied.get((node, other))
        lines.append(f"{'Implied: ' if implied else ''}{node} {_CLAIMS[implied or mark]} {other}.")
    if pair_of(edge.a, edge.b) in picture.visible:
        lines.append("Visible: no hidden common cause can lie behind this edge.")
    elif edge.token == "<->":
        lines.append("They have a hidden common cause.")
    return "\n".join(lines)
