"""EM on the districts of canonical DAGs, from a covariance matrix.

Each <-> edge becomes a standard normal latent parent of its two ends. The likelihood is a product
over districts, so each is fitted alone, and those of one shape are fitted as one stack.

EM crawls near the maximum, and comes to a halt short of it where a noise variance tends to zero.
So after some plain steps, each is followed by a Newton step on the same likelihood, which also
tells whether a maximum has been reached. A step that would lower the likelihood is not taken.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Flags, Floats, Indices
from lvida.errors import LimitError
from lvida.estimation.gaussian.regression import coefficients, inverse, solve
from lvida.identification.formulas import District
from lvida.progress import Progress, silent
from lvida.threads import in_threads

STAGE = "Fitting canonical DAGs by EM"
PLAIN_STEPS = 10
_TINY = 1e-14
MAX_PARAMETERS = 1_000
_BATCH_CELLS = 1 << 17


class Stack(NamedTuple):
    """Models of one shape, each with the correlations S of its columns.

    With E = I - B and G = [loadings | noise deviations], the errors' covariance is W = G G', and
    the loss is log det W + tr(W^-1 E S E'). The loadings are those of the latents' negatives.
    """

    moments: Floats
    rows: Indices
    cells: Indices
    size: int
    hidden: int

    def take(self, which: Indices) -> Stack:
        return Stack(self.moments[which], self.rows[which], self.cells[which], *self[3:])

    def _unpack(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """E, G and W."""
        width = self.moments.shape[1]
        whole = np.zeros((len(values), self.size, width + self.hidden + self.size))
        whole[:, range(self.size), range(self.size)] = 1
        whole[np.arange(len(values))[:, None], self.rows, self.cells] = values
        mixing = whole[..., width:]
        errors = mixing @ mixing.mT
        errors[:, range(self.size), range(self.size)] *= 1 + _TINY
        return whole[..., :width], mixing, errors

    def loss(self, values: Floats) -> Floats:
        residual, _, errors = self._unpack(values)
        spread = solve(errors, residual @ self.moments @ residual.mT)
        loss: Floats = np.linalg.slogdet(errors)[1] + np.trace(spread, axis1=1, axis2=2)
        return loss

    def em_step(self, values: Floats) -> Floats:
        """Take the expected moments of the latents, and regress each node on all its parents."""
        residual, mixing, errors = self._unpack(values)
        loadings = mixing[..., : self.hidden]
        gain = -solve(errors, loadings).mT
        cross = gain @ residual @ self.moments
        own = cross @ (gain @ residual).mT + np.eye(self.hidden) + gain @ loadings
        moments = np.block([[self.moments, cross.mT], [cross, own]])
        rows, cells = self.rows[:, : -self.size], self.cells[:, : -self.size]
        each = np.arange(len(values))[:, None]
        normal = _gather(moments, cells, cells) * (rows[:, :, None] == rows[:, None, :])
        products = moments[each, rows, cells]
        found = coefficients(normal, products)
        belongs = rows[:, None, :] == np.arange(self.size)[:, None]
        explained = belongs @ (found * products)[..., None]
        return np.concatenate([-found, np.sqrt(np.maximum(1 - explained[..., 0], _TINY))], axis=1)

    def curvature(self, values: Floats) -> tuple[Floats, Floats, Floats]:
        """Half the gradient and half the Hessian of the loss, and each parameter's natural unit."""
        residual, mixing, errors = self._unpack(values)
        precision = inverse(errors)
        pull = precision @ residual @ self.moments
        spread = pull @ residual.mT @ precision
        slope, curve = precision - spread, spread - precision / 2
        turned, bent = precision @ mixing, curve @ mixing
        split = self.rows.shape[1] - 2 * self.hidden - self.size
        i, j = self.rows[:, :split], self.cells[:, :split]
        a, b = self.rows[:, split:], self.cells[:, split:] - self.moments.shape[1]
        each = np.arange(len(values))[:, None]
        gradient = np.concatenate([pull[each, i, j], (slope @ mixing)[each, a, b]], axis=1)
        by_weights = _gather(precision, i, i) * _gather(self.moments, j, j)
        across = -_gather(precision, i, a) * _gather(pull.mT @ mixing, j, b)
        across -= _gather(turned, i, b) * _gather(pull.mT, j, a)
        mixed = _gather(turned, a, b) * _gather(bent.mT, b, a)
        by_mixing = (
            _gather(slope, a, a) * (b[:, :, None] == b[:, None, :])
            + _gather(precision, a, a) * _gather(mixing.mT @ bent, b, b)
            + _gather(curve, a, a) * _gather(mixing.mT @ turned, b, b)
            + (mixed + mixed.mT)
        )
        hessian = np.block([[by_weights, across], [across.mT, by_mixing]])
        return gradient, hessian, precision[each, self.rows, self.rows] ** -0.5


def _gather(matrices: NDArray[np.floating], rows: Indices, columns: Indices) -> Floats:
    count, height, width = matrices.shape
    starts = (np.arange(count)[:, None] * height + rows) * width
    cells: Floats = matrices.take(starts[:, :, None] + columns[:, None, :])
    return cells


def climb(
    stack: Stack, values: Floats, iterations: int, progress: Progress
) -> tuple[Floats, Floats, Flags]:
    """The parameters reached, the loss after each iteration (NaN once done), and who converged."""
    loss = stack.loss(values)
    losses, converged = [loss.copy()], np.zeros(len(values), dtype=np.bool_)
    active = np.flatnonzero(np.isfinite(loss))

    def improve(which: Indices, proposed: Floats) -> Flags:
        reached = stack.take(which).loss(proposed)
        better = (reached < loss[which]) & np.isfinite(reached)
        values[which[better]], loss[which[better]] = proposed[better], reached[better]
        return better

    for iteration in range(iterations):
        if not len(active):
            break
        progress(STAGE, 0.0)
        own, before = stack.take(active), loss[active]
        proposed = own.em_step(values[active])
        if not iteration:  # the parents are collinear, so there is nothing to converge to
            values[active[np.isnan(proposed).any(axis=1)]] = np.nan
        improve(active, proposed)
        done = np.isnan(values[active]).any(axis=1)
        if iteration >= PLAIN_STEPS:
            gradient, hessian, unit = own.curvature(values[active])
            scaled = np.nan_to_num(hessian * unit[:, :, None] * unit[:, None, :])
            bends, axes = np.linalg.eigh(scaled)
            along = ((gradient * unit)[:, None, :] @ axes)[:, 0]
            damping = np.linalg.norm(along, axis=1, keepdims=True) / 4
            trying = np.arange(len(active))
            for _ in range(8):
                step = along[trying] / (abs(bends[trying]) + damping[trying] + 1e-10)
                step = (axes[trying] @ step[..., None])[..., 0] * unit[trying]
                trying = trying[~improve(active[trying], values[active[trying]] - step)]
                if not len(trying):
                    break
                damping *= 6
            # A maximum: no direction curves upward, and the gain that is left is mere rounding.
            left, stuck = (along**2 / (abs(bends) + 1e-8)).sum(axis=1), loss[active] == before
            converged[active] = (bends[:, 0] > -1e-4) & (left < np.where(stuck, 1e-9, 1e-13))
            done |= converged[active] | stuck
        losses.append(np.full(len(values), np.nan))
        losses[-1][active] = loss[active]
        active = active[~done]
    return values, np.array(losses).T, converged


@dataclass(frozen=True, eq=False)
class EmFit:
    """The best of several runs of EM on one district, in the units of the data."""

    district: District
    weights: Floats = field(repr=False)
    """The coefficient of each of the district's `edges`; NaN if the data allow no fit."""
    loadings: Floats = field(repr=False)
    """A row for each of its `latents`. The data determine only the product of a row."""
    noise: Floats = field(repr=False)
    """The variance of each node's own noise."""
    converged: bool
    at_boundary: bool
    """Latents with two children each cannot express the errors' covariance, so some node is left
    with no noise, and the effects differ from those of the MAG's maximum-likelihood fit."""
    trace: Floats = field(repr=False)
    """The log-likelihood per row at the start and after each iteration."""
    finals: Floats = field(repr=False)
    """Where each restart's log-likelihood per row ended."""

    @property
    def iterations(self) -> int:
        return len(self.trace) - 1

    @property
    def agreeing(self) -> int:
        """How many restarts reached the best likelihood."""
        return int((self.finals > self.trace[-1] - 1e-7).sum())


class _Layout(NamedTuple):
    """Where a district's parameters lie in the matrix [I - B | loadings | noise deviations]."""

    columns: list[int]
    rows: list[int]
    cells: list[int]


def fit_em(
    districts: Sequence[District],
    covariances: Floats,
    restarts: int,
    iterations: int,
    seed: int,
    progress: Progress = silent,
) -> list[list[EmFit]]:
    """For each of a stack of covariance matrices, the fit of each district.

    A fit depends on the seed, but not on what else is fitted with it.
    """
    shapes: dict[tuple[int, ...], list[tuple[int, int]]] = {}
    layouts, matrices = list(map(_layout, districts)), range(len(covariances))
    for number, (district, layout) in enumerate(zip(districts, layouts, strict=True)):
        shape = len(layout.rows), len(district.nodes), len(layout.columns), len(district.latents)
        shapes.setdefault(shape, []).extend((matrix, number) for matrix in matrices)
    batches = []
    for (count, size, *_), jobs in sorted(shapes.items(), reverse=True):
        if count > MAX_PARAMETERS:
            raise LimitError(
                f"{size:,} variables are joined by <-> edges, which takes more than EM's limit of "
                f"{MAX_PARAMETERS:,} parameters. Use the default fit (ml)."
            )
        step = max(1, _BATCH_CELLS // (restarts * count * count))
        batches += [jobs[first : first + step] for first in range(0, len(jobs), step)]

    def fit_batch(batch: list[tuple[int, int]], report: Progress) -> list[EmFit]:
        own = [districts[number] for _, number in batch]
        runs = ((matrix, *layouts[number]) for matrix, number in batch)
        source, columns, rows, cells = (
            np.repeat(part, restarts, axis=0) for part in zip(*runs, strict=True)
        )
        size = len(own[0].nodes)
        starts = np.random.default_rng(seed).uniform(-0.6, 0.6, (restarts, rows.shape[1]))
        starts[:, -size:] = 0.5 + abs(starts[:, -size:])
        blocks = covariances[source[:, None, None], columns[:, :, None], columns[:, None, :]]
        with np.errstate(all="ignore"):
            scale = np.sqrt(np.diagonal(blocks, axis1=1, axis2=2))
            correlations = blocks / scale[:, :, None] / scale[:, None, :]
            stack = Stack(correlations, rows, cells, size, len(own[0].latents))
            reached = climb(stack, np.tile(starts, (len(batch), 1)), iterations, report)
            return list(_best(own, stack, scale, *reached))

    fits: dict[tuple[int, int], EmFit] = {}
    total = len(districts) * len(matrices)
    answers = in_threads(fit_batch, batches, lambda: progress(STAGE, len(fits) / total))
    for batch, found in zip(batches, answers, strict=True):
        fits.update(zip(batch, found, strict=True))
    return [[fits[matrix, number] for number in range(len(districts))] for matrix in matrices]


def _layout(district: District) -> _Layout:
    edges, latents, size = district.edges, district.latents, len(district.nodes)
    columns = list(dict.fromkeys((*district.nodes, *(parent for parent, _ in edges))))
    place = {node: index for index, node in enumerate(columns)}
    entries = [(place[child], place[parent]) for parent, child in edges]
    entries += [(place[v], cell) for cell, pair in enumerate(latents, len(columns)) for v in pair]
    entries += [(row, len(columns) + len(latents) + row) for row in range(size)]
    return _Layout(columns, [row for row, _ in entries], [cell for _, cell in entries])


def _best(
    districts: list[District],
    stack: Stack,
    scale: Floats,
    values: Floats,
    losses: Floats,
    converged: Flags,
) -> Iterator[EmFit]:
    """Each district's best run, taken back to the units of the data."""
    size, each = stack.size, np.arange(len(values))[:, None]
    split = values.shape[1] - 2 * stack.hidden - size
    least_noise = (values[:, -size:] ** 2).min(axis=1)
    values = values * scale[each, stack.rows]
    weights = -values[:, :split] / scale[each, stack.cells[:, :split]]
    constant = np.log(scale[:, :size]).sum(axis=1) + size * math.log(2 * math.pi) / 2
    traces = -losses / 2 - constant[:, None]
    finals = np.fmax.reduce(traces, axis=1).reshape(len(districts), -1)
    merit = np.nan_to_num(finals + 1e-8 * converged.reshape(finals.shape), nan=-np.inf)
    for number, district in enumerate(districts):
        run = number * finals.shape[1] + int(merit[number].argmax())
        loadings = values[run, split:-size].reshape(-1, 2)
        yield EmFit(
            district,
            weights[run],
            loadings * np.copysign(1, loadings[:, :1]),
            values[run, -size:] ** 2,
            bool(converged[run]),
            bool(least_noise[run] < 1e-9 and converged[run]),
            traces[run][~np.isnan(traces[run])],
            finals[number],
        )
