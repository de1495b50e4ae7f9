"""Where the nodes of a drawing are shown, when its positions are missing or on another scale."""

from __future__ import annotations

import cmath

import numpy as np

from lvida.graph.drawing import Drawing
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark
from lvida.graphics.cells import Grid
from lvida.graphics.geometry import Box, bounds, unit
from lvida.graphics.layout import GAP, Places, automatic
from lvida.graphics.steps import Steps
from lvida.graphics.text import Ruler

EXTENT = 5_000_000.0
"""No node lies farther than this from the origin."""
_TOO_SPARSE = 1500.0
_STEP = 96.0
_MOST_GROWN = 40


def placing_all(drawing: Drawing, ruler: Ruler) -> Steps[Places]:
    known = yield from _rescaling(given(drawing), ruler)
    return (yield from completing(drawing.graph, known, ruler))


def given(drawing: Drawing) -> Places:
    places = {name: complex(*at) for name, at in drawing.positions.items() if name in drawing.graph}
    return {name: place for name, place in places.items() if cmath.isfinite(place)}


def _rescaling(places: Places, ruler: Ruler) -> Steps[Places]:
    """Positions as they are, unless most nodes would overlap or be lost in empty space."""
    if len(set(places.values())) < 2:
        return {name: at for name, at in places.items() if len(places) == 1 and abs(at) < EXTENT}
    halves = []
    for name in places:
        halves.append(ruler.label(name).box.half)
        yield
    half, z = np.array(halves), np.array(list(places.values()))
    touching: list[float] = []
    roomy: list[float] = []
    nearest = []
    for node in range(0, len(z), 1 + len(z) // 200):
        others = z != z[node]
        apart, reach = z[others] - z[node], half[others] + half[node]
        for scales, need in ((touching, reach + 8 + 8j), (roomy, reach + GAP * 1.25)):
            room = np.maximum(np.abs(apart.real) / need.real, np.abs(apart.imag) / need.imag)
            scales.append(1 / max(float(room.min()), 1e-300))
        nearest.append(np.abs(apart).min())
        yield
    if np.median(touching) <= 1 and np.median(nearest) <= _TOO_SPARSE and np.abs(z).max() < EXTENT:
        return places
    # One close pair must not blow up the whole picture: the few that still touch are moved apart.
    scale = min(float(np.quantile(roomy, 0.9)), 2 * float(np.median(roomy)))
    z -= np.median(z.real) + 1j * np.median(z.imag)
    grid = Grid()
    for name, place in zip(places, np.round(z * scale).tolist(), strict=True):
        if abs(place) < EXTENT:
            grid.put(name, grid.free_spot(ruler.label(name).box.at(place), GAP * 0.6))
        yield
    return {name: box.centre for name, box in grid.boxes.items()}


def completing(graph: Graph, known: Places, ruler: Ruler) -> Steps[Places]:
    """Places for all nodes: a new one goes beside its neighbours, or else below the rest."""
    if not known:
        return (yield from automatic(graph, ruler))
    missing = [name for name in graph.names if name not in known]
    if not missing:
        return known
    grid = Grid()
    for name, place in known.items():
        grid.put(name, ruler.label(name).box.at(place))
        yield
    queue = [name for name in missing if any(other in known for other in graph.neighbours(name))]
    # A whole new region reads better with a layout of its own than grown a node at a time.
    for name in queue if len(missing) - len(queue) <= _MOST_GROWN else ():
        if name not in grid.boxes:
            box = ruler.label(name).box
            grid.put(name, grid.free_spot(box.at(_beside(graph, name, box, grid)), GAP))
            queue += [other for other in graph.neighbours(name) if other not in grid.boxes]
            yield
    unplaced = graph.subgraph(name for name in missing if name not in grid.boxes)
    rest = yield from automatic(unplaced, ruler)
    low, high = bounds(grid.boxes.values())
    for name, place in rest.items():
        if len(rest) > 1:
            grid.put(
                name, ruler.label(name).box.at(place + complex(low.real, high.imag + _STEP / 2))
            )
        else:
            grid.put(name, grid.free_spot(ruler.label(name).box.at((low + high) / 2), GAP * 1.5))
    return {name: box.centre for name, box in grid.boxes.items()}


def _beside(graph: Graph, name: str, box: Box, grid: Grid) -> complex:
    """Above its effects and below its causes; off the line between two neighbours."""
    placed = [other for other in graph.neighbours(name) if other in grid.boxes]
    centres = [grid.boxes[other].centre for other in placed]
    middle = sum(centres) / len(centres)
    marks = [graph.mark_at(graph.index(name), graph.index(other)) for other in placed]
    down = 1 if 2 * marks.count(Mark.TAIL) < len(marks) else -1
    if len(centres) != 2:
        return middle + down * _STEP * 1j
    across = unit(centres[1] - centres[0]) * 1j
    across *= down if across.imag >= 0 else -down
    spots = [middle + side * across * _STEP * 0.6 for side in (1, -1)]
    return min(spots, key=lambda spot: abs(grid.free_spot(box.at(spot), GAP).centre - spot))
