"""Where nodes go: automatic layouts, and places for those of a drawing that lack a usable one.

The same graph always gets the same layout, and no two nodes overlap.
"""

from __future__ import annotations

import cmath
import heapq
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lvida.graph.bits import members
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark
from lvida.graphics.geometry import Box, NodeGrid, bounds, spread, unit, whole
from lvida.graphics.steps import Steps
from lvida.graphics.text import Ruler

Places = dict[str, complex]
Links = Sequence[Sequence[int]]
"""Each node's neighbours. Nodes are numbered so that causes come before their effects."""
GAP = 40 + 40j
"""The least room between nodes, across and down: enough for a mark at each end of an edge."""
_LAYER_GAP = 46.0
_LANE = 26.0
_SUGIYAMA_WORK = 1500
"""The most edges, counted once for each layer crossed, for which crossings are minimised."""
_MOST_LAYERED = 60
_ALL_PIVOTS = 320
"""Up to this many nodes, the force layout weighs every pair."""
_ASPECT = 1.6
EXTENT = 5_000_000.0
"""No node lies farther than this from the origin."""
_TOO_SPARSE = 1500.0
_STEP = 96.0
_MOST_GROWN = 40


def automatic(graph: Graph, ruler: Ruler) -> Steps[Places]:
    """Layers read best, until the edges that cross them become too many."""
    sparse = len(graph.edges) <= min(_MOST_LAYERED, 2 * len(graph))
    return layered(graph, ruler) if sparse else force(graph, ruler)


def layered(graph: Graph, ruler: Ruler) -> Steps[Places]:
    """Causes above their effects."""
    return _by_component(graph, ruler, _layered)


def force(graph: Graph, ruler: Ruler) -> Steps[Places]:
    """Distances on the page follow distances in the graph."""
    return _by_component(graph, ruler, _force)


def _by_component(
    graph: Graph, ruler: Ruler, arrange: Callable[[Links, list[Box]], Steps[list[complex]]]
) -> Steps[Places]:
    neighbours, boxes = [], []
    for name, adjacent in zip(graph.names, graph.adjacent, strict=True):
        neighbours.append(list(members(adjacent)))
        boxes.append(ruler.label(name).box)
        yield
    order = yield from _causal_order(graph)
    component: dict[int, list[int]] = {}
    groups: list[list[int]] = []
    for node in order:
        if node not in component:
            groups.append([])
            component.update(dict.fromkeys(_distances(neighbours, node), groups[-1]))
        component[node].append(node)
    parts = []
    for nodes in sorted(groups, key=len, reverse=True):
        number = {node: index for index, node in enumerate(nodes)}
        links = [[number[other] for other in neighbours[node]] for node in nodes]
        centres = [0j]
        if len(nodes) > 1:
            centres = yield from arrange(links, [boxes[node] for node in nodes])
        parts.append({graph.names[n]: boxes[n].at(c) for n, c in zip(nodes, centres, strict=True)})
        yield
    return _shelved(parts)


def _causal_order(graph: Graph) -> Steps[list[int]]:
    """Each node after those that point at it, as far as cycles allow."""
    later = []
    waiting = [0] * len(graph)
    for node in range(len(graph)):
        pointed_at = graph.far_arrows[node] & ~graph.arrows[node]
        later.append(list(members(pointed_at | graph.tails[node] & ~graph.far_tails[node])))
        for other in later[-1]:
            waiting[other] += 1
        yield
    queue = sorted((count, node) for node, count in enumerate(waiting))
    order: dict[int, None] = {}
    while queue:
        _, node = heapq.heappop(queue)
        if node not in order:
            order[node] = None
            for other in later[node]:
                waiting[other] -= 1
                heapq.heappush(queue, (waiting[other], other))
            yield
    return list(order)


def _distances(links: Links, source: int) -> dict[int, int]:
    found = {source: 0}
    queue = [source]
    for node in queue:
        for other in links[node]:
            if other not in found:
                found[other] = found[node] + 1
                queue.append(other)
    return found


def _shelved(parts: list[dict[str, Box]]) -> Places:
    """Set the components side by side, in rows that make the whole about the shape of a screen."""
    frames = [bounds(part.values()) for part in parts]
    sizes = [high - low + GAP for low, high in frames]
    area = sum(size.real * size.imag for size in sizes)
    limit = max([math.sqrt(area * _ASPECT), 560.0, *(size.real for size in sizes)])
    places: Places = {}
    corner, bottom = 0j, 0.0
    for part, (low, _), size in zip(parts, frames, sizes, strict=True):
        if corner.real + size.real > limit:
            # Rows fill the room beside the largest component before they go beneath it.
            beside = bottom + size.imag <= sizes[0].imag and sizes[0].real + size.real <= limit
            bottom = bottom if beside else max(bottom, sizes[0].imag)
            corner = complex(sizes[0].real * beside, bottom)
        for name, box in part.items():
            places[name] = whole(box.centre - low + corner)
        if part is not parts[0]:
            bottom = max(bottom, corner.imag + size.imag)
        corner += size.real
    return places


def _layered(links: Links, boxes: list[Box]) -> Steps[list[complex]]:
    count = len(boxes)
    layers, crossed = _layers(links)
    ordered = crossed <= _SUGIYAMA_WORK and count <= 150
    if ordered:
        layers, links = _sugiyama(links)
    yield
    # Nodes past `count` stand for long edges where they cross a layer.
    widths = [2 * box.half.real + GAP.real for box in boxes] + [_LANE] * (len(links) - count)
    pitch = 2 * max(box.radius for box in boxes) + _LAYER_GAP
    limit = max(1200.0, math.sqrt(sum(widths) * pitch * 2 * _ASPECT))
    folds = [math.ceil(sum(widths[node] for node in layer) / limit) for layer in layers]
    x = [0.0] * len(links)
    sweep = list(zip(layers, folds, strict=True))
    for turn in range(24):
        for layer, fold in sweep[:: -1 if turn % 2 else 1]:
            wanted = {n: sum(x[other] for other in links[n]) / len(links[n]) for n in layer}
            if not ordered:
                layer.sort(key=wanted.__getitem__)
            for row in (layer[start::fold] for start in range(fold)):
                centres = spread([wanted[n] for n in row], [widths[n] for n in row])
                for node, centre in zip(row, centres, strict=True):
                    x[node] = centre
            yield
    places = [0j] * count
    y = 0.0
    for layer, fold in sweep:
        for start in range(fold):
            row = [node for node in layer[start::fold] if node < count]
            radius = max((boxes[node].radius for node in row), default=0.0)
            for node in row:
                places[node] = complex(x[node], y + radius)
            y += 2 * radius + GAP.imag
        y += _LAYER_GAP - GAP.imag + min(len(layer), 24) * 1.5  # shallow edges need more room
    return places


def _layers(links: Links) -> tuple[list[list[int]], int]:
    """Layers in which every edge leads down, and the total number of layers that edges span."""
    rank = [0] * len(links)
    for node, others in enumerate(links):
        rank[node] = max((rank[other] + 1 for other in others if other < node), default=0)
    for node in reversed(range(len(links))):
        below = [rank[other] for other in links[node] if other > node]
        if 2 * len(below) > len(links[node]):
            rank[node] = min(below) - 1
    layers: dict[int, list[int]] = {}
    for node, level in enumerate(rank):
        layers.setdefault(level, []).append(node)
    spans = sum(rank[b] - rank[a] for a, others in enumerate(links) for b in others if b > a)
    return [layers[level] for level in sorted(layers)], spans


def _sugiyama(links: Links) -> tuple[list[list[int]], Links]:
    """Layers ordered for few crossings, with a node added wherever an edge crosses one."""
    from fast_sugiyama import from_edges

    edges = [(a, b) for a, others in enumerate(links) for b in others if a < b]
    [(placed, _, _, pieces)] = from_edges(edges, dummy_vertices=True, check_layout=False)
    number = {node: index for index, node in enumerate(sorted(int(node) for node, _ in placed))}
    layers: dict[float, list[int]] = {}
    for node, (_, y) in sorted(placed, key=lambda entry: (-entry[1][1], entry[1][0])):
        layers.setdefault(y, []).append(number[int(node)])
    joined: list[list[int]] = [[] for _ in number]
    for a, b in pieces or ():
        joined[number[int(a)]].append(number[int(b)])
        joined[number[int(b)]].append(number[int(a)])
    return list(layers.values()), joined


def _force(links: Links, boxes: list[Box]) -> Steps[list[complex]]:
    count = len(boxes)
    z = yield from _stress(links)
    # Lay the long axis level, with causes to the left.
    z -= z.mean()
    z *= np.exp(-0.5j * np.angle((z**2).sum()))
    if z.real @ np.arange(count) < 0:
        z = -z
    cell = complex(np.mean([2 * box.half for box in boxes])) + GAP
    z.real *= cell.real + 44
    z.imag *= cell.imag + 44
    # A large graph is densest in the middle. Push it outward until every disc has room to spare.
    inside_out = np.argsort(np.abs(z), kind="stable")
    room = np.sqrt(np.arange(count) * cell.real * cell.imag * 2.4 / math.pi)
    z[inside_out] *= np.maximum(1, room / np.maximum(np.abs(z[inside_out]), 1))
    if count > _ALL_PIVOTS:
        yield from _fan_out(z, cell)
    grid = NodeGrid()
    for node in inside_out.tolist():
        grid.put(str(node), grid.free_spot(boxes[node].at(complex(z[node])), GAP))
        yield
    return [grid.boxes[str(node)].centre for node in range(count)]


def _fan_out(z: NDArray[np.complex128], cell: complex) -> Steps[None]:
    """Part the nodes along each ring around the middle.

    Pivots cannot tell a hub's leaves apart, and finding each a spot in their heap is quadratic.
    """
    rings = np.abs(z) // cell.imag
    for ring in np.unique(rings[rings > 0]):
        nodes = np.flatnonzero(rings == ring)
        nodes = nodes[np.argsort(np.angle(z[nodes]), kind="stable")]
        angles = np.angle(z[nodes])
        first = int(np.diff(angles, prepend=angles[-1] - math.tau).argmax())
        nodes, angles = np.roll(nodes, -first), np.roll(angles, -first)
        angles[len(nodes) - first :] += math.tau
        width = min(1.5 * cell.real / (ring * cell.imag), math.tau / len(nodes))
        parted = np.array(spread(angles.tolist(), [width] * len(nodes)))
        z[nodes] = np.abs(z[nodes]) * np.exp(1j * parted)
        yield


def _stress(links: Links) -> Steps[NDArray[np.complex128]]:
    """Stress majorization, with edges of length 1. Far-apart pivots stand for a large graph."""
    count = len(links)
    pivots = [0]
    distance = np.empty((count, count if count <= _ALL_PIVOTS else 64), np.float32)
    nearest = np.full(count, np.inf)
    for column in distance.T:
        found = _distances(links, pivots[-1])
        column[list(found)] = list(found.values())
        nearest = np.minimum(nearest, column)
        pivots.append(int(nearest.argmax()))
        yield
    del pivots[-1]

    # Start from classical scaling, shaken so that twins can part.
    squares = distance[:, :48].astype(float) ** 2
    squares -= squares.mean(axis=0)
    squares -= squares.mean(axis=1, keepdims=True)
    x, y = (squares @ np.linalg.eigh(squares.T @ squares)[1][:, :-3:-1]).T
    start = (x + 1j * y) * distance.mean() / max(np.hypot(x, y).mean(), 1e-9) / 1.5
    z = (start + np.random.default_rng(0).normal(0, 0.05, (count, 2)) @ [1, 1j]).astype(
        np.complex64
    )
    yield

    weight = np.where(distance > 1, count / len(pivots) / np.maximum(distance, 1) ** 2, 0)
    weight = (weight / max(1.0, weight.sum(axis=1).mean() / 6)).astype(np.float32)
    degree = np.array([len(others) for others in links])
    near, far = np.repeat(np.arange(count), degree), np.concatenate(links)
    firsts = np.cumsum(degree) - degree
    total = weight.sum(axis=1) + degree
    pull = weight * distance
    for _ in range(120):
        apart = z[:, None] - z[pivots]
        wanted = weight @ z[pivots] + (apart * (pull / (np.abs(apart) + 1e-6))).sum(axis=1)
        along = z[near] - z[far]
        wanted += np.add.reduceat(z[far] + along / (np.abs(along) + 1e-6), firsts)
        z += 0.9 * (wanted / total - z)
        yield
    return np.asarray(z, np.complex128)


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
    grid = NodeGrid()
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
    grid = NodeGrid()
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


def _beside(graph: Graph, name: str, box: Box, grid: NodeGrid) -> complex:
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
