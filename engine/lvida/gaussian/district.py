"""The maximum-likelihood parameters of one district: nodes joined by <-> edges.

A MAG's Gaussian likelihood is a product over its districts (Drton and Richardson 2004). Newton's
method reaches the point that their iterative conditional fitting converges to, in a handful of
steps rather than tens of sweeps. Far from it, where the Hessian is not positive definite, the
step is Fisher scoring instead. Every step is halved until the likelihood does not fall.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lvida.errors import LimitError
from lvida.gaussian.regression import MAX_INFLATION
from lvida.gaussian.sample import Floats
from lvida.graph.bits import image, members
from lvida.progress import Progress, silent

MAX_PARAMETERS = 8_000
MAX_STEPS = 500
TOLERANCE = 1e-13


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
    if len(edges) + len(cells) > MAX_PARAMETERS:
        raise LimitError(
            f"{len(nodes):,} variables are joined by <-> edges, which takes more than the limit of "
            f"{MAX_PARAMETERS:,} parameters to fit."
        )
    index = np.array(columns)
    block = covariance[..., index[:, None], index].reshape(-1, len(index), len(index))
    with np.errstate(all="ignore"):
        scale = np.sqrt(np.diagonal(block, axis1=1, axis2=2))
        own = scale[:, : len(nodes), None]
        search = _Search(edges, cells, len(nodes), block / scale[:, :, None] / scale[:, None, :])
        residual, errors, loss = search.run(progress)
        weights = (np.eye(len(nodes), len(index)) - residual) * own / scale[:, None, :]
        loss = loss + 2 * np.log(own).sum(axis=(1, 2))
    lead = covariance.shape[:-2]
    return DistrictFit(
        nodes,
        columns,
        weights.reshape(*lead, *weights.shape[1:]),
        (errors * own * own.mT).reshape(*lead, *errors.shape[1:]),
        loss.reshape(lead),
    )


class _Search:
    """Minimizes log det W + tr(W^-1 E S E') over E = I - B and W, for a stack of correlations S."""

    def __init__(
        self, edges: list[tuple[int, int]], cells: list[tuple[int, int]], size: int, stack: Floats
    ) -> None:
        self.child, self.parent = np.array(edges, dtype=np.intp).reshape(-1, 2).T
        self.row, self.column = np.array(cells, dtype=np.intp).T
        self.size, self.stack = size, stack

    def run(self, progress: Progress) -> tuple[Floats, Floats, Floats]:
        residual, errors = self._start()
        loss = _loss(residual, errors, self.stack)
        active = np.flatnonzero(np.isfinite(loss))
        for _ in range(MAX_STEPS if self.size > 1 else 0):
            if not len(active):
                break
            progress("Fitting the model", 0.0)
            stack, old = self.stack[active], (residual[active], errors[active])
            by_weight, by_error, decrement = self._direction(*old, stack)
            length = np.ones((len(active), 1, 1))
            for _ in range(60):
                new = old[0] + length * by_weight, old[1] + length * by_error
                reached = _loss(*new, stack)
                worse = ~(reached <= loss[active] + 1e-11) & np.isfinite(decrement)
                if not worse.any():
                    break
                length[worse] /= 2
            reached[worse] = np.nan
            residual[active], errors[active], loss[active] = *new, reached
            active = active[(decrement > TOLERANCE) & np.isfinite(reached)]
        failed = ~np.isfinite(loss)
        failed[active] |= self.size > 1
        residual[failed] = errors[failed] = loss[failed] = np.nan
        return residual, errors, loss

    def _start(self) -> tuple[Floats, Floats]:
        """Least squares for each node, with uncorrelated errors."""
        stack, child, parent = self.stack, self.child, self.parent
        residual = np.tile(np.eye(self.size, stack.shape[1]), (len(stack), 1, 1))
        normal = stack[:, parent[:, None], parent] * (child[:, None] == child)
        residual[:, child, parent] = -_solve(normal, stack[:, child, parent])
        return residual, residual @ stack @ residual.mT * np.eye(self.size)

    def _direction(
        self, residual: Floats, errors: Floats, stack: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The full step in E and in W, and the fall in the loss that it promises."""
        i, j, a, b = self.child, self.parent, self.row, self.column
        ic, jc, ac, bc = i[:, None], j[:, None], a[:, None], b[:, None]
        precision = np.linalg.inv(errors)
        pull = precision @ residual @ stack
        spread = pull @ residual.mT @ precision
        gradient = np.concatenate([pull[:, i, j], (precision - spread)[:, a, b]], axis=1)
        split = len(i)
        hessian = np.empty((*gradient.shape, gradient.shape[1]))
        hessian[:, :split, :split] = precision[:, ic, i] * stack[:, jc, j]
        cross = -precision[:, ic, a] * pull[:, b, jc] - precision[:, ic, b] * pull[:, a, jc]
        hessian[:, :split, split:], hessian[:, split:, :split] = cross, cross.mT
        curve = spread - precision / 2
        mixed = precision[:, ac, b] * curve[:, bc, a]
        hessian[:, split:, split:] = (
            precision[:, ac, a] * curve[:, bc, b] + curve[:, ac, a] * precision[:, bc, b]
        ) + (mixed + mixed.mT)
        far = ~_positive_definite(hessian)
        if far.any():
            precision = precision[far]
            hessian[far, :split, split:] = hessian[far, split:, :split] = 0
            hessian[far, split:, split:] = (
                precision[:, ac, a] * precision[:, bc, b]
                + precision[:, ac, b] * precision[:, bc, a]
            )
        step = -_solve(hessian, gradient)
        by_weight, by_error = np.zeros_like(residual), np.zeros_like(errors)
        by_weight[:, i, j], by_error[:, a, b] = step[:, :split], step[:, split:]
        return by_weight, by_error + by_error.mT, -(step * gradient).sum(axis=1)


def _loss(residual: Floats, errors: Floats, stack: Floats) -> Floats:
    """The loss, or NaN where the errors' covariance is not safely positive definite."""
    values, vectors = np.linalg.eigh(np.nan_to_num(errors, posinf=0, neginf=0))
    turned = vectors.mT @ residual
    loss = (np.log(values) + (turned @ stack * turned).sum(axis=2) / values).sum(axis=1)
    return np.where(values[:, 0] > 1 / MAX_INFLATION, loss, np.nan)


def _positive_definite(matrices: Floats) -> np.ndarray[tuple[int], np.dtype[np.bool_]]:
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        # NumPy does not say which of a stack failed.
        if len(matrices) == 1:
            return np.zeros(1, dtype=np.bool_)
        return np.concatenate([_positive_definite(half) for half in np.array_split(matrices, 2)])
    return np.ones(len(matrices), dtype=np.bool_)


def _solve(matrices: Floats, vectors: Floats) -> Floats:
    """Solve each system, with NaN for a singular one."""
    try:
        return np.linalg.solve(matrices, vectors[..., None])[..., 0].astype(np.float64, copy=False)
    except np.linalg.LinAlgError:
        if len(matrices) == 1:
            return np.full_like(vectors, np.nan)
        halves = zip(np.array_split(matrices, 2), np.array_split(vectors, 2), strict=True)
        return np.concatenate([_solve(*half) for half in halves])
