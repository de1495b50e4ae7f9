"""The maximum-likelihood parameters of one district: nodes joined by <-> edges.

A MAG's Gaussian likelihood is a product over its districts (Drton and Richardson 2004). Where the
model fits badly, or the sample is small, it can have several peaks with quite different weights,
and the one above least squares need not be the highest. So a poor fit is tried from more starts.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Floats
from lvida.errors import LimitError
from lvida.estimation.gaussian.newton import Newton, Peaks
from lvida.estimation.gaussian.regression import MAX_INFLATION
from lvida.graph.bits import closure, image, members
from lvida.progress import Progress, silent

MAX_PARAMETERS = 8_000
POOR_FIT = 0.15
"""A fit is poor if it leaves a correlation this large where the model has none."""
MORE_STARTS = 24
_MORE_STEPS = 60
_MORE_WORK = 50_000_000
"""The most for starts times parameters cubed, so that a large district gets fewer starts."""
_SAME_LOSS = 1e-8


class DistrictFit(NamedTuple):
    """A fitted district. Leading axes are those of the covariance; a failed fit is all NaN."""

    nodes: tuple[int, ...]
    columns: tuple[int, ...]
    """The nodes, then their other parents."""
    weights: Floats
    """For each node, the coefficient of each column."""
    errors: Floats
    """The covariance of the nodes' errors."""
    loss: Floats
    """Minus twice the log-likelihood per row, without the constant in 2 pi."""


def fit_district(
    parents: Sequence[int],
    spouses: Sequence[int],
    district: int,
    covariance: Floats,
    progress: Progress = silent,
) -> DistrictFit:
    """Fit a district to a covariance matrix, or to each of a stack."""
    nodes = members(district)
    columns = (*nodes, *members(image(parents, district) & ~district))
    place = {node: index for index, node in enumerate(columns)}
    edges = [(place[v], place[u]) for v in nodes for u in members(parents[v])]
    cells = [(place[v], place[u]) for v in nodes for u in (v, *members(spouses[v])) if u >= v]
    if (parameters := len(edges) + len(cells)) > MAX_PARAMETERS:
        raise LimitError(
            f"{len(nodes):,} variables are joined by <-> edges, which takes more than the limit of "
            f"{MAX_PARAMETERS:,} parameters to fit."
        )
    index, newton = np.array(columns), Newton(edges, cells, len(nodes))
    block = covariance[..., index[:, None], index].reshape(-1, len(index), len(index))
    with np.errstate(all="ignore"):
        scale = np.sqrt(np.diagonal(block, axis1=1, axis2=2))
        own = scale[:, : len(nodes), None]
        stack = block / scale[:, :, None] / scale[:, None, :]
        best = newton.climb(stack, newton.start(stack), progress)
        if starts := min(MORE_STARTS, _MORE_WORK // parameters**3):
            unrelated = _unrelated(parents, spouses, nodes, columns)
            for peak in _rival_peaks(newton, stack, best, unrelated, starts, progress):
                best = _higher(best, newton.climb(stack, peak, progress))
        weights = (np.eye(len(nodes), len(index)) - best.residual) * own / scale[:, None, :]
        errors, loss = best.errors * own * own.mT, best.loss + 2 * np.log(own).sum(axis=(1, 2))
    lead = covariance.shape[:-2]
    return DistrictFit(
        nodes,
        columns,
        weights.reshape(*lead, *weights.shape[1:]),
        errors.reshape(*lead, *errors.shape[1:]),
        loss.reshape(lead),
    )


def _unrelated(
    parents: Sequence[int], spouses: Sequence[int], nodes: Sequence[int], columns: Sequence[int]
) -> NDArray[np.bool_]:
    """Whether each node's error is independent of each error, and then of each other parent."""
    sources = [1 << v for v in nodes] + [closure(parents, 1 << u) for u in columns[len(nodes) :]]
    return np.array([[not own & (spouses[v] | 1 << v) for own in sources] for v in nodes])


def _rival_peaks(
    newton: Newton,
    stack: Floats,
    first: Peaks,
    unrelated: NDArray[np.bool_],
    starts: int,
    progress: Progress,
) -> list[tuple[Floats, Floats]]:
    """E and W at each peak of a poor fit, unless it has only the first.

    A stack holds resamples of one data set, so they share the search, which is made on their mean.
    """
    sound = stack[np.isfinite(stack).all(axis=(1, 2))]
    centre = sound.sum(axis=0, keepdims=True) / len(sound)
    if len(stack) > 1:
        first = newton.climb(centre, newton.start(centre), progress)
    turn = np.eye(centre.shape[1])
    turn[: newton.size] = first.residual[0]
    moments = turn @ centre[0] @ turn.T
    scale = np.sqrt(moments.diagonal())
    if (abs(moments / scale / scale[:, None])[: newton.size][unrelated] < POOR_FIT).all():
        return []
    # With more columns than rows the likelihood has no top, and a higher peak is no better.
    if not np.linalg.eigvalsh(np.nan_to_num(centre[0]))[0] > 1 / MAX_INFLATION:
        return []
    spread = np.geomspace(0.5, 3, starts)[:, None]
    guesses = spread * np.random.default_rng(0).standard_normal((starts, len(newton.child)))
    copies = centre.repeat(starts, axis=0)
    found = newton.climb(copies, newton.start(copies, guesses), progress, _MORE_STEPS)
    peaks: dict[float, tuple[Floats, Floats]] = {}
    for residual, errors, loss in zip(
        *map(np.concatenate, zip(first, found, strict=True)), strict=True
    ):
        if loss < np.inf and all(abs(loss - other) > _SAME_LOSS for other in peaks):
            peaks[loss] = residual, errors
    return [] if list(peaks) == [first.loss[0]] else list(peaks.values())


def _higher(one: Peaks, other: Peaks) -> Peaks:
    """For each matrix, the higher of two peaks; the first, if they tie."""
    gains = np.isnan(one.loss) | (other.loss < one.loss - _SAME_LOSS)
    for kept, offered in zip(one, other, strict=True):
        kept[gains] = offered[gains]
    return one
