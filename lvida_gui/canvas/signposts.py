"""Names for the nodes that matter most, when the zoom is too far out for all to have theirs."""

from __future__ import annotations

import heapq

from PySide6.QtCore import QObject, QRectF

from lvida.graphics.geometry import Box
from lvida.graphics.shapes import Layer, Lettering, Shape, Stroke, outline
from lvida.graphics.text import NOTE_SIZE
from lvida.phrases import excerpt
from lvida_gui.canvas.labels import text_width
from lvida_gui.canvas.painting import qrect
from lvida_gui.canvas.viewport import Viewport
from lvida_gui.theme import theme
from lvida_gui.widgets import timer

_MOST, _TRIED, _LONGEST = 40, 300, 24
_RADIUS, _APART = 7.5, 9.0
"""In pixels on the screen, whatever the zoom."""


class Signposts(QObject):
    """As on a map, a name is left out if it would cover a more important name or node."""

    def __init__(self, view: Viewport) -> None:
        super().__init__(view)
        self._view = view
        self._pause = timer(self, 80, self._put_up)
        view.stage.dragged.connect(self._take_down)
        view.stage.arranged.connect(self._take_down)
        view.stage.redrawn.connect(self._follow)
        view.moved.connect(self._follow)

    def _follow(self) -> None:
        if self._view.stage.distant:
            self._pause.start()
        else:
            self._take_down()

    def _take_down(self) -> None:
        self._pause.stop()
        self._view.stage.overlay("signposts")

    def _ranked(self) -> list[str]:
        """Those in sight: the treatments and outcomes, the selected, the lit, and then hubs."""
        stage, sight = self._view.stage, self._view.in_sight
        picture, graph = stage.picture, stage.picture.graph
        roles, selected = picture.treatments | picture.outcomes, set(stage.selection.parts.nodes)
        degree = {
            name: adjacent.bit_count()
            for name, adjacent in zip(graph.names, graph.adjacent, strict=True)
            if sight.contains(stage.places[name].real, stage.places[name].imag)
        }
        return heapq.nlargest(
            _TRIED, degree, lambda n: (n in roles, n in selected, n in picture.focus, degree[n])
        )

    def _put_up(self) -> None:
        stage, colors, pixel = self._view.stage, theme.colors, 1 / self._view.zoom
        if stage.runner.busy:
            return  # `redrawn` will follow
        size, picture, boxes = round(NOTE_SIZE * pixel), stage.picture, stage.sketch.boxes
        names, roles = self._ranked(), picture.treatments | picture.outcomes
        keys = [name for name in names[:_MOST] if name in roles or name in picture.focus]
        taken = [_frame(boxes[name], 0.0) for name in keys]
        shapes: list[Shape] = []
        for name in names:
            text, node = excerpt(name, _LONGEST), boxes[name]
            spine, radius = max(text_width(text, NOTE_SIZE) / 2 - 3, 0.0) * pixel, _RADIUS * pixel
            for side in (-1j, 1j) if name in keys else (-1j,):
                tag = Box(node.centre + side * (node.radius + radius + pixel), spine, radius)
                if not any(map(_frame(tag, 0.0).intersects, taken)):
                    taken.append(_frame(tag, 0.0 if name in keys else _APART * pixel))
                    ink = colors.faint if picture.focus and name not in keys else colors.text
                    ground = Stroke(Layer.OVERLAY, outline(tag), fill="#d8" + colors.surface[1:])
                    shapes += ground, Lettering(Layer.OVERLAY, text, tag.centre, size, ink)
                    break
            if len(taken) == len(keys) + _MOST:
                break
        stage.overlay("signposts", shapes)


def _frame(box: Box, margin: float) -> QRectF:
    half = box.half + margin * (1 + 1j)
    return qrect(box.centre - half, box.centre + half)
