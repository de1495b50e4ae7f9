"""The key to a picture. It explains only what the picture contains."""

from __future__ import annotations

from typing import NamedTuple

from lvida.graph.marks import Mark
from lvida.graphics.colors import Colors
from lvida.graphics.geometry import Box
from lvida.graphics.picture import PLAIN_EDGE, EdgeStyle, NodeStyle, Picture
from lvida.graphics.routing import Route
from lvida.graphics.shapes import Layer, Shape, Text, edge_shapes, node_shapes
from lvida.graphics.text import NOTE_SIZE, Ruler

TAIL, ARROW, CIRCLE = Mark.TAIL, Mark.ARROW, Mark.CIRCLE
MEANINGS = {
    (TAIL, ARROW): "cause",
    (CIRCLE, ARROW): "cause or hidden cause",
    (CIRCLE, CIRCLE): "direction unknown",
    (ARROW, ARROW): "hidden common cause",
    (TAIL, CIRCLE): "cause, mark open",
    (TAIL, TAIL): "two tails",
}
_ROW, _SPACE = 19.0, 14.0


class Entry(NamedTuple):
    text: str
    style: NodeStyle | EdgeStyle
    marks: tuple[Mark, Mark] = (TAIL, ARROW)


def entries(picture: Picture) -> list[Entry]:
    graph = picture.graph
    kinds = {(edge.at_a, edge.at_b) for edge in graph.edges}
    found = [Entry(text, PLAIN_EDGE, marks) for marks, text in MEANINGS.items() if marks in kinds]
    if picture.visible:
        found[:1] = [Entry("cause (visible)", EdgeStyle(visible=True))]
        if sum(edge.token == "-->" for edge in graph.edges) > len(picture.visible):
            found.insert(1, Entry("cause, maybe confounded", PLAIN_EDGE))
    for mark in (ARROW, TAIL):
        if mark in picture.implied.values():
            text = "implied arrowhead" if mark is ARROW else "implied tail"
            found.append(Entry(text, EdgeStyle(implied=(None, mark)), (TAIL, CIRCLE)))
    roles = (
        (picture.treatments, Entry("treatment", NodeStyle(treatment=True))),
        (picture.outcomes, Entry("outcome", NodeStyle(outcome=True))),
        (picture.adjusted, Entry("adjusted for", NodeStyle(adjusted=True))),
        (graph.latent, Entry("latent", NodeStyle(latent=True))),
    )
    return found + [entry for names, entry in roles if names]


def legend_shapes(
    listed: list[Entry], corner: complex, width: float, colors: Colors, ruler: Ruler
) -> tuple[list[Shape], complex]:
    """The entries in rows no wider than `width`, and the size that they take."""
    shapes: list[Shape] = []
    x = y = widest = 0.0
    for text, style, marks in listed:
        sample = 22.0 if isinstance(style, NodeStyle) else 33.0
        words = ruler.width(text, NOTE_SIZE)
        if x and x + sample + 6 + words > width:
            x, y = 0.0, y + _ROW
        left = corner + complex(x, y + _ROW / 2)
        if isinstance(style, NodeStyle):
            shapes += node_shapes(Box(left + sample / 2, 4.5, 6.5), (), style, colors)
        else:
            shapes += edge_shapes(Route(left, (), left + sample), marks, style, colors, ruler)
        shapes.append(
            Text(Layer.TEXT, text, left + sample + 6 + words / 2, NOTE_SIZE, colors.muted)
        )
        widest = max(widest, x + sample + 6 + words)
        x += sample + 6 + words + _SPACE
    return shapes, complex(widest, y + _ROW if listed else 0.0)
