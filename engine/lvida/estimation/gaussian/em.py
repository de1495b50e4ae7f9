"""EM on the districts of canonical DAGs, from a covariance matrix.

Each <-> edge becomes a standard normal latent parent of its two ends. The likelihood is a product
over districts, so each is fitted alone, and those of one shape are fitted as one stack.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lvida.arrays import Floats
from lvida.errors import LimitError
from lvida.estimation.gaussian.em_steps import STAGE, Stack, climb
from lvida.identification.formulas import District
from lvida.progress import Progress, silent
from lvida.threads import in_threads

MAX_PARAMETERS = 1_000
_BATCH_CELLS = 1 << 17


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
    converged: NDArray[np.bool_],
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
