"""A drawing as a figure with a legend, for a file, a report or a notebook."""

from __future__ import annotations

from typing import NamedTuple

from lvida.graphics.colors import Colors
from lvida.graphics.geometry import Box, bounds
from lvida.graphics.layout import Places
from lvida.graphics.legend import entries, legend_shapes
from lvida.graphics.picture import Picture
from lvida.graphics.shapes import Layer, Shape, Text, edge_shapes, node_shapes
from lvida.graphics.sketch import Sketch
from lvida.graphics.steps import finish
from lvida.graphics.text import NOTE_SIZE

_MARGIN, _NARROWEST, _EDGE_ROOM = 8.0, 420.0, 10.0


class Part(NamedTuple):
    """Shapes whose point z lies at `corner + scale * z` in the figure."""

    shapes: list[Shape]
    corner: complex
    scale: float


def compose(
    picture: Picture, places: Places, sketch: Sketch, colors: Colors, caption: str = ""
) -> tuple[complex, list[Part]]:
    """The size of the figure, in pixels at 96 to the inch, and its graph and key."""
    ruler = sketch.ruler
    finish(sketch.update(picture.graph, places, picture.adjusted))
    finish(sketch.settle())
    graph: list[Shape] = []
    taken = [box._replace(radius=box.radius + 3) for box in sketch.boxes.values()]
    for pair, edge in sorted(sketch.edges.items()):
        route = sketch.route(pair)
        graph += edge_shapes(route, edge[2:], picture.edge(pair), colors, ruler)
        taken += [Box(point, 0.0, _EDGE_ROOM) for point in route.points()[1:-1]]
    for name, box in sorted(sketch.boxes.items()):
        graph += node_shapes(box, ruler.label(name).lines, picture.node(name), colors)
    low, high = bounds(taken)
    frame = high - low

    # The key grows with a large graph, so that it can be read when the whole is on one page.
    scale = max(1.0, frame.real / 800, frame.imag / 1000)
    room = max(frame.real / scale, _NARROWEST)
    key, key_size = legend_shapes(entries(picture), 0j, room, colors, ruler)
    for line in ruler.wrapped(" ".join(caption.split()), room, NOTE_SIZE) if caption else ():
        across = ruler.width(line, NOTE_SIZE)
        centre = complex(across / 2, key_size.imag + 11)
        key.append(Text(Layer.TEXT, line, centre, NOTE_SIZE, colors.text))
        key_size = complex(max(key_size.real, across), key_size.imag + 18)
    key_size *= scale
    width = max(frame.real, key_size.real) + 2 * _MARGIN
    below = _MARGIN + frame.imag + 14 * scale * bool(key)
    return complex(width, below + key_size.imag + _MARGIN), [
        Part(graph, complex((width - frame.real) / 2, _MARGIN) - low, 1.0),
        Part(key, complex((width - key_size.real) / 2, below), scale),
    ]
