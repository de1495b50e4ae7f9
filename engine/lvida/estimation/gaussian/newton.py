"""Newton's method on a district's likelihood, which climbs to the peak above its start.

It takes a handful of steps where iterative conditional fitting takes tens of sweeps. Far from a
peak, where the Hessian is not positive definite, the step is Fisher scoring instead. Every step is
halved until the likelihood does not fall.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Floats, Indices
from lvida.estimation.gaussian.regression import MAX_INFLATION, inverse, solve
from lvida.progress import Progress

STAGE = "Fitting the model"
MAX_STEPS = 500
TOLERANCE = 1e-13


class Peaks(NamedTuple):
    """E, W and the loss for each of a stack; all NaN where the climb did not converge."""

    residual: Floats
    errors: Floats
    loss: Floats


class Newton:
    """Minimizes log det W + tr(W^-1 E S E') over E = I - B and W, for a stack of correlations S."""

    def __init__(
        self, edges: list[tuple[int, int]], cells: list[tuple[int, int]], size: int
    ) -> None:
        self.child, self.parent = np.array(edges, dtype=np.intp).reshape(-1, 2).T
        self.row, self.column = np.array(cells, dtype=np.intp).T
        self.size = size

    def start(self, stack: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
        """E with these weights, or else those of least squares, and W with uncorrelated errors."""
        child, parent = self.child, self.parent
        if weights is None:
            normal = stack[:, parent[:, None], parent] * (child[:, None] == child)
            weights = solve(normal, stack[:, child, parent, None])[..., 0]
        residual = np.tile(np.eye(self.size, stack.shape[1]), (len(stack), 1, 1))
        residual[:, child, parent] = -weights
        return residual, residual @ stack @ residual.mT * np.eye(self.size)

    def climb(
        self,
        stack: Floats,
        start: tuple[Floats, Floats],
        progress: Progress,
        steps: int = MAX_STEPS,
    ) -> Peaks:
        """Climb from an E and a W for each matrix, or from one for them all."""
        residual, errors = (np.broadcast_to(m, (len(stack), *m.shape[-2:])).copy() for m in start)
        loss = _loss(residual, errors, stack)
        active = np.flatnonzero(np.isfinite(loss))
        for _ in range(steps):
            if not len(active):
                break
            progress(STAGE, 0.0)
            own, old = stack[active], (residual[active], errors[active])
            by_weight, by_error, decrement = self._direction(*old, own)
            length = np.ones((len(active), 1, 1))
            for _ in range(60):
                new = old[0] + length * by_weight, old[1] + length * by_error
                reached = _loss(*new, own)
                worse = ~(reached <= loss[active] + 1e-11) & np.isfinite(decrement)
                if not worse.any():
                    break
                length[worse] /= 2
            reached[worse] = np.nan
            residual[active], errors[active], loss[active] = *new, reached
            active = active[(abs(decrement) > TOLERANCE) & np.isfinite(reached)]
        failed = ~np.isfinite(loss)
        failed[active] = True
        residual[failed] = errors[failed] = loss[failed] = np.nan
        return Peaks(residual, errors, loss)

    def _direction(
        self, residual: Floats, errors: Floats, stack: Floats
    ) -> tuple[Floats, Floats, Floats]:
        """The full step in E and in W, and the fall in the loss that it promises."""
        i, j, a, b = self.child, self.parent, self.row, self.column
        precision = inverse(errors)
        pull = precision @ residual @ stack
        spread = pull @ residual.mT @ precision
        gradient = np.concatenate([pull[:, i, j], (precision - spread)[:, a, b]], axis=1)
        split = len(i)
        hessian = np.empty((*gradient.shape, gradient.shape[1]))
        hessian[:, :split, :split] = _at(precision, i, i) * _at(stack, j, j)
        cross = -_at(precision, i, a) * _at(pull.mT, j, b)
        cross -= _at(precision, i, b) * _at(pull.mT, j, a)
        hessian[:, :split, split:], hessian[:, split:, :split] = cross, cross.mT
        curve = spread - precision / 2
        aa, ab, bb = _at(precision, a, a), _at(precision, a, b), _at(precision, b, b)
        mixed = ab * _at(curve, b, a)
        straight = aa * _at(curve, b, b) + _at(curve, a, a) * bb
        hessian[:, split:, split:] = straight + (mixed + mixed.mT)
        far = ~_which_definite(hessian)
        if far.any():
            hessian[far, :split, split:] = hessian[far, split:, :split] = 0
            hessian[far, split:, split:] = aa[far] * bb[far] + ab[far] * ab[far].mT
        step = -solve(hessian, gradient[..., None])[..., 0]
        by_weight, by_error = np.zeros_like(residual), np.zeros_like(errors)
        by_weight[:, i, j], by_error[:, a, b] = step[:, :split], step[:, split:]
        return by_weight, by_error + by_error.mT, -(step * gradient).sum(axis=1)


def _at(matrices: NDArray[np.floating], rows: Indices, columns: Indices) -> Floats:
    """Some rows and columns of each matrix. One index array at a time is much the faster way."""
    return matrices.take(columns, axis=2).take(rows, axis=1).astype(np.float64, copy=False)


def _loss(residual: Floats, errors: Floats, stack: Floats) -> Floats:
    """The loss, or NaN where the errors' covariance is not safely positive definite."""
    values, vectors = np.linalg.eigh(np.nan_to_num(errors, posinf=0, neginf=0))
    turned = vectors.mT @ residual
    loss = (np.log(values) + (turned @ stack * turned).sum(axis=2) / values).sum(axis=1)
    return np.where(values[:, 0] > 1 / MAX_INFLATION, loss, np.nan)


def is_definite(matrices: Floats) -> bool:
    """Whether a symmetric matrix is positive definite, or each of a stack is."""
    try:
        np.linalg.cholesky(matrices)
    except np.linalg.LinAlgError:
        return False
    return True


def _which_definite(matrices: Floats) -> NDArray[np.bool_]:
    """By halves, since NumPy does not say which of a stack failed."""
    if (every := is_definite(matrices)) or len(matrices) == 1:
        return np.full(len(matrices), every)
    return np.concatenate([_which_definite(half) for half in np.array_split(matrices, 2)])
