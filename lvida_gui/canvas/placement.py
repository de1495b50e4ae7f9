"""Where the nodes of a drawing are shown, when its positions are missing or on another scale."""

from __future__ import annotations

import cmath
import weakref
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lvida.graph.drawing import Drawing, Point
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark
from lvida.study import Study
from lvida_gui.canvas.cells import Grid
from lvida_gui.canvas.geometry import bounds, unit
from lvida_gui.canvas.labels import label
from lvida_gui.canvas.layout import GAP, Places, automatic
from lvida_gui.canvas.steps import Steps, finish

EXTENT = 5_000_000.0
"""No node lies farther than this from the origin."""
_TOO_SPARSE = 1500.0
_STEP = 96.0
_QUICKLY_PLACED, _MOST_GROWN = 100, 40

_shown: dict[int, Places] = {}
"""The places of each living drawing, by identity, so that undo and exports find the same map."""


def remember(drawing: Drawing, places: Places) -> Places:
    if id(drawing) not in _shown:
        weakref.finalize(drawing, _shown.pop, id(drawing))
    _shown[id(drawing)] = places
    return places


def placing(drawing: Drawing, before: Drawing | None = None) -> Steps[Places]:
    """The place of each node. Nodes that were shown in the drawing `before` stay where they are."""
    if id(drawing) in _shown:
        return _shown[id(drawing)]
    if before is not None and (kept := _kept(before, drawing)):
        return remember(drawing, (yield from completing(drawing.graph, given(drawing) | kept)))
    return (yield from placing_afresh(drawing))


def placing_afresh(drawing: Drawing) -> Steps[Places]:
    known = yield from _rescaling(given(drawing))
    return remember(drawing, (yield from completing(drawing.graph, known)))


def placing_picture(drawing: Drawing, graph: Graph, before: Drawing | None = None) -> Steps[Places]:
    """Places for a graph that is shown for the drawing, and may have latent nodes of its own."""
    places = yield from placing(drawing, before)
    if graph is drawing.graph:
        return places
    return (yield from completing(graph, {n: at for n, at in places.items() if n in graph}))


def edited(study: Study, graph: Graph, moves: Mapping[str, complex] | None = None) -> Study:
    """The study with another graph and some nodes moved, and the others pinned where they show.

    If many nodes lack a place, they are left for the canvas to place in the background.
    """
    old = study.drawing
    if id(old) not in _shown and len(old.graph) > _QUICKLY_PLACED:
        return study.with_graph(graph, as_positions(moves or {}))
    places = {**finish(placing(old)), **(moves or {})}
    places = {name: place for name, place in places.items() if name in graph}
    complete = len(graph) - len(places) <= _QUICKLY_PLACED
    if complete:
        places = finish(completing(graph, places))
    study = study.with_graph(graph)
    drawing = replace(study.drawing, positions=as_positions(places))
    if complete:
        remember(drawing, places)
    return replace(study, drawing=drawing)


def renamed_in_place(study: Study, old: str, new: str) -> Study:
    """`Study.renamed`, with every node kept where it shows."""
    after = edited(study, study.graph).renamed({old: new})
    if id(study.drawing) in _shown:
        remember(after.drawing, given(after.drawing))
    return after


def as_positions(places: Mapping[str, complex]) -> dict[str, Point]:
    return {name: (place.real, place.imag) for name, place in places.items()}


def given(drawing: Drawing) -> Places:
    places = {name: complex(*at) for name, at in drawing.positions.items() if name in drawing.graph}
    return {name: place for name, place in places.items() if cmath.isfinite(place)}


def _kept(before: Drawing, drawing: Drawing) -> Places:
    kept = {
        name: place
        for name, place in _shown.get(id(before), {}).items()
        if name in drawing.graph
        and drawing.positions.get(name) in (before.positions.get(name), (place.real, place.imag))
    }
    return kept if 2 * len(kept) >= min(len(drawing.graph), len(before.graph)) else {}


def _rescaling(places: Places) -> Steps[Places]:
    """Positions as they are, unless most nodes would overlap or be lost in empty space."""
    if len(set(places.values())) < 2:
        return {name: at for name, at in places.items() if len(places) == 1 and abs(at) < EXTENT}
    halves = []
    for name in places:
        halves.append(label(name).box.half)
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
            grid.put(name, grid.free_spot(label(name).box.at(place), GAP * 0.6))
        yield
    return {name: box.centre for name, box in grid.boxes.items()}


def completing(graph: Graph, known: Places) -> Steps[Places]:
    """Places for all nodes: a new one goes beside its neighbours, or else below the rest."""
    if not known:
        return (yield from automatic(graph))
    missing = [name for name in graph.names if name not in known]
    if not missing:
        return known
    grid = Grid()
    for name, place in known.items():
        grid.put(name, label(name).box.at(place))
        yield
    queue = [name for name in missing if any(other in known for other in graph.neighbours(name))]
    # A whole new region reads better with a layout of its own than grown a node at a time.
    for name in queue if len(missing) - len(queue) <= _MOST_GROWN else ():
        if name not in grid.boxes:
            grid.put(name, grid.free_spot(label(name).box.at(_beside(graph, name, grid)), GAP))
            queue += [other for other in graph.neighbours(name) if other not in grid.boxes]
            yield
    rest = yield from automatic(graph.subgraph(name for name in missing if name not in grid.boxes))
    low, high = bounds(grid.boxes.values())
    for name, place in rest.items():
        if len(rest) > 1:
            grid.put(name, label(name).box.at(place + complex(low.real, high.imag + _STEP / 2)))
        else:
            grid.put(name, grid.free_spot(label(name).box.at((low + high) / 2), GAP * 1.5))
    return {name: box.centre for name, box in grid.boxes.items()}


def _beside(graph: Graph, name: str, grid: Grid) -> complex:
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
    box = label(name).box
    spots = [middle + side * across * _STEP * 0.6 for side in (1, -1)]
    return min(spots, key=lambda spot: abs(grid.free_spot(box.at(spot), GAP).centre - spot))
