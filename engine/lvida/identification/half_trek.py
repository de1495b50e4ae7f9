"""The equations of a causal diagram that half-treks identify (Foygel, Draisma and Drton 2012).

A node's weights solve a linear system, given as many instruments as it has parents, each
uncorrelated with its error. Any node that is not its spouse can serve: as it is, unless a half-trek
reaches it, and otherwise once its own equation is known and its parents are taken out.

The system must have full rank for almost all weights. That is tested on one random model of the
whole diagram, in exact arithmetic, because the criterion's own test does not see that two
<-> edges may stand for one latent node, and so pass only one signal.
"""

from __future__ import annotations

import random
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from lvida.graph.ancestry import topological_order
from lvida.graph.bits import image, mask, members
from lvida.graph.separation import explicit
from lvida.identification.diagram import Diagram
from lvida.identification.formulas import HalfTreks
from lvida.progress import Progress

_PRIME = 2**31 - 1
"""Products of two residues fit 64 bits. By chance, a rank is missed about once in so many tries."""
_Residues = NDArray[np.int64]


def half_trek_systems(diagram: Diagram, progress: Progress) -> dict[int, HalfTreks]:
    """The system of each identified node that has parents, after those that it relies on."""
    parents, spouses = diagram.parents, diagram.spouses
    plain, cleaned = _generic_covariances(diagram)
    solved = mask(node for node, own in enumerate(parents) if not own)
    systems: dict[int, HalfTreks] = {}
    tried: dict[int, int] = {}
    order = topological_order(parents, diagram.children)
    while True:
        before = solved
        for node in order:
            if solved >> node & 1:
                continue
            progress("Finding half-treks", len(systems) / len(order))
            barred = spouses[node] | 1 << node
            reached = image(diagram.descendants, barred)
            allowed = (1 << len(order)) - 1 & ~barred & (solved | ~reached)
            if tried.get(node) == allowed:
                continue
            tried[node] = allowed
            candidates = list(_nearest_first(diagram, parents[node], allowed))
            columns = list(members(parents[node]))
            rows = ((cleaned if reached >> y & 1 else plain)[y, columns] for y in candidates)
            chosen = mask(candidates[place] for place in _independent(rows, len(columns)))
            if chosen.bit_count() == len(columns):
                systems[node] = HalfTreks(parents[node], chosen & ~reached, chosen & reached)
                solved |= 1 << node
        if solved == before:
            return systems


def _nearest_first(diagram: Diagram, start: int, allowed: int) -> Iterator[int]:
    """The allowed nodes by their distance from some, since near instruments tend to be strong."""
    seen = layer = start
    while layer:
        yield from members(layer & allowed)
        steps = diagram.parents, diagram.spouses, diagram.children
        layer = mask(near for step in steps for near in members(image(step, layer) & ~seen))
        seen |= layer


def _independent(rows: Iterable[_Residues], most: int) -> Iterator[int]:
    """The places of the rows that add to the rank of those before them."""
    basis: list[tuple[int, _Residues]] = []
    for place, row in enumerate(rows):
        for pivot, known in basis:
            row = (row * known[pivot] - known * row[pivot]) % _PRIME
        if row.any():
            yield place
            basis.append((int(row.argmax()), row))
            if len(basis) == most:
                return


def _generic_covariances(diagram: Diagram) -> tuple[_Residues, _Residues]:
    """In a random model, each measured node's covariance with the others, and that of its error."""
    dag, size = explicit(diagram.whole), len(diagram.parents)
    rng = random.Random(0)
    order = topological_order(dag.far_tails, dag.tails)
    weights = {(u, v): rng.randrange(1, _PRIME) for v in order for u in members(dag.far_tails[v])}

    def spread(matrix: _Residues, sources: int = -1) -> _Residues:
        """Each row gains those of its parents among `sources`, times their weights."""
        for (parent, node), weight in weights.items():
            if sources >> parent & 1:
                matrix[node] = (matrix[node] + weight * matrix[parent]) % _PRIME
        return matrix

    noise = np.diag([rng.randrange(1, _PRIME) for _ in order])
    with_noise = np.ascontiguousarray(spread(noise)[:size].T)
    # A measured node's error gathers the noise of the latent nodes that reach it directly.
    return spread(with_noise.copy()), spread(with_noise, -1 << size)
