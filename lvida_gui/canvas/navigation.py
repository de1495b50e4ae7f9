"""Moving the selection with the keyboard."""

from __future__ import annotations

import cmath
import math

from lvida_gui.canvas.selection import Parts
from lvida_gui.canvas.viewport import Viewport


class Navigator:
    def __init__(self, view: Viewport) -> None:
        self._view, self._selection, self._sketch = view, view.stage.selection, view.stage.sketch

    def anchor(self) -> complex | None:
        """Where the latest part of the selection is."""
        parts = self._selection.parts
        if parts.end:
            return self._sketch.mark_centre(parts.end)
        return self._sketch.boxes[parts.nodes[-1]].centre if parts.nodes else None

    def step(self, way: complex, *, adding: bool = False) -> None:
        """Go to the nearest node in a direction; from nothing, to the one in the middle."""
        here = self.anchor()
        boxes = self._sketch.boxes
        if here is None:
            middle = self._view.to_scene(self._view.middle)
            costs = {name: abs(box.centre - middle) for name, box in boxes.items()}
        else:
            offsets = {name: (box.centre - here) / way for name, box in boxes.items()}
            costs = {name: o.real + 2.5 * abs(o.imag) for name, o in offsets.items() if o.real > 0}
        if costs:
            found = Parts((min(costs, key=costs.__getitem__),))
            self._go(self._selection.parts.minus(found).plus(found) if adding else found)

    def turn(self, by: int) -> None:
        """Go to the next or previous edge round the selected node, at its end there."""
        parts = self._selection.parts
        node = parts.end[0] if parts.end else parts.nodes[-1]
        centre = self._sketch.boxes[node].centre
        ends = [(node, a if b == node else b) for a, b in self._sketch.pairs_at(node)]
        ends.sort(key=lambda e: cmath.phase((self._sketch.mark_centre(e) - centre) * 1j) % math.tau)
        if ends:
            index = ends.index(parts.end) + by if parts.end else min(by, 0)
            self._go(Parts.of_end(ends[index % len(ends)]))

    def cross(self) -> None:
        """Go to the other end of the selected edge."""
        if end := self._selection.parts.end:
            self._go(Parts.of_end((end[1], end[0])))

    def _go(self, parts: Parts) -> None:
        self._selection.select(parts)
        self._view.reveal(parts.end[:1] if parts.end else parts.nodes[-1:])
