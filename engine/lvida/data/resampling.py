"""Resamples of a sample, as covariance matrices or as weights on its rows.

Each resample has a random stream of its own, named by the seed and its number. So it is the same
whichever others are drawn, and in whatever order.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from lvida.arrays import Floats
from lvida.data.preparation import Transform, blom_scores
from lvida.data.sample import Sample
from lvida.errors import InputError
from lvida.progress import Progress, silent

STAGE = "Resampling"
NO_SAMPLE_SIZE = (
    "Confidence intervals need the sample size of the covariance matrix, which is not known. "
    "Give the number of samples."
)
MANY_ROWS, GROUPS, MOST_GROUPED = 20_000, 1_000, 100
"""Past so many rows, of at most `MOST_GROUPED` variables, random groups stand in for rows."""
_CONSTANT = 1e-10
"""A variance that falls to this part of the sample's is rounding error."""
_BLOCK_CELLS = 1 << 20


class Resampler(ABC):
    drawn: str
    """What a resample is made of, to follow the word "resamples"."""
    freedom: float
    """The degrees of freedom of a standard error that endless resamples would give."""

    def __init__(self, sample: Sample, seed: int, size: int) -> None:
        self.size, self._seed = size, seed
        self._variances = sample.covariance.diagonal()
        summary, scaling = sample.summary, (Transform.STANDARDIZE, Transform.RANK_NORMAL)
        self._scaled = np.array(
            [summary.standardized or summary.transforms.get(n) in scaling for n in sample.names]
        )

    def covariance(self, number: int, progress: Progress = silent) -> Floats:
        """One resample's matrix. A variable that is constant in it has a row of zeros."""
        matrix = self._draw(self._stream(number), progress)
        varying = matrix.diagonal() > _CONSTANT * self._variances
        if self._scaled.any() or not varying.all():
            # A standard deviation is itself an estimate, so each resample has its own.
            scale = varying / np.sqrt(np.where(self._scaled & varying, matrix.diagonal(), 1))
            matrix *= scale * scale[:, None]
        return matrix

    def weights(self, number: int) -> Floats:
        """How often each row comes up in one resample."""
        raise InputError("This needs the rows of the data, which a matrix does not hold.")

    def _stream(self, number: int) -> np.random.Generator:
        return np.random.default_rng(np.random.SeedSequence(self._seed, spawn_key=(number,)))

    @abstractmethod
    def _draw(self, generator: np.random.Generator, progress: Progress) -> Floats: ...


def require_resampling(sample: Sample | None) -> int:
    """The number of rows that each resample will have."""
    if sample is None:
        raise InputError("Resampling needs data.")
    if sample.rows is not None:
        return len(sample.rows)
    if sample.summary.rows_used is None:
        raise InputError(NO_SAMPLE_SIZE)
    return sample.summary.rows_used


def resampler(sample: Sample, seed: int, progress: Progress = silent) -> Resampler:
    """Rows drawn with replacement, or Wishart draws if there is only a covariance matrix."""
    if sample.rows is None:
        return _Wishart(sample, seed, require_resampling(sample))
    ranked = Transform.RANK_NORMAL in sample.summary.transforms.values()
    if len(sample.rows) > MANY_ROWS and len(sample.names) <= MOST_GROUPED and not ranked:
        return _Groups(sample, seed, sample.rows, progress)
    return _Rows(sample, seed, sample.rows)


def _counts(generator: np.random.Generator, size: int) -> Floats:
    """How often each of `size` items comes up in as many draws."""
    return np.bincount(generator.integers(size, size=size), minlength=size).astype(np.float64)


def _from_sums(products: Floats, sums: Floats, count: float) -> Floats:
    products -= sums[:, None] * sums / count
    products /= count - 1
    return products


class _Rows(Resampler):
    drawn = "of the rows"

    def __init__(self, sample: Sample, seed: int, rows: Floats) -> None:
        super().__init__(sample, seed, len(rows))
        # Rows count by the square of a predictor, which for a normal one triples the variance.
        self.freedom = (self.size - 2) / 3
        self._rows = np.subtract(rows, rows.mean(axis=0), order="C")
        self._levels = {
            column: np.unique(rows[:, column], return_inverse=True)[1]
            for column, name in enumerate(sample.names)
            if sample.summary.transforms.get(name) == Transform.RANK_NORMAL
        }

    def weights(self, number: int) -> Floats:
        return _counts(self._stream(number), self.size)

    def _draw(self, generator: np.random.Generator, progress: Progress) -> Floats:
        counts = _counts(generator, self.size)
        rows = self._rows.copy() if self._levels else self._rows  # threads share the original
        for column, levels in self._levels.items():
            rows[:, column] = blom_scores(np.bincount(levels, counts))[levels]
        width = rows.shape[1]
        products, sums = np.zeros((width, width)), np.zeros(width)
        present, step = np.flatnonzero(counts), max(1000, _BLOCK_CELLS // width)
        for start in range(0, len(present), step):
            progress(STAGE, start / len(present))
            chosen = present[start : start + step]
            roots = np.sqrt(counts[chosen])
            block = rows.take(chosen, axis=0)
            block *= roots[:, None]
            products += block.T @ block
            sums += roots @ block
        return _from_sums(products, sums, self.size)


class _Groups(Resampler):
    """Groups dealt at random are as independent as rows, and their sums are taken only once."""

    drawn = f"of the rows, in {GROUPS:,} random groups"
    freedom = GROUPS - 1

    def __init__(self, sample: Sample, seed: int, rows: Floats, progress: Progress) -> None:
        super().__init__(sample, seed, len(rows))
        self._dealt = np.random.default_rng(seed).permutation(len(rows))
        groups = np.array_split(self._dealt, GROUPS)
        mean, width = rows.mean(axis=0), rows.shape[1]
        self._sizes = np.array([len(group) for group in groups])
        self._sums, self._products = np.empty((GROUPS, width)), np.empty((GROUPS, width, width))
        for place, group in enumerate(groups):
            progress(STAGE, place / GROUPS)
            block = rows[np.sort(group)] - mean
            self._sums[place], self._products[place] = block.sum(axis=0), block.T @ block

    def weights(self, number: int) -> Floats:
        weights = np.empty(self.size)
        weights[self._dealt] = _counts(self._stream(number), GROUPS).repeat(self._sizes)
        return weights

    def _draw(self, generator: np.random.Generator, progress: Progress) -> Floats:
        progress(STAGE, 0.0)
        counts = _counts(generator, GROUPS)
        products = np.tensordot(counts, self._products, 1)
        return _from_sums(products, counts @ self._sums, counts @ self._sizes)


class _Wishart(Resampler):
    drawn = "of the covariance matrix, as Wishart draws"

    def __init__(self, sample: Sample, seed: int, size: int) -> None:
        super().__init__(sample, seed, size)
        self.freedom = size - 2
        deviations = np.sqrt(self._variances)[:, None]
        values, vectors = np.linalg.eigh(sample.covariance / deviations / deviations.T)
        # The symmetric root exists for a singular matrix too, and unlike the vectors is unique.
        root = (vectors * np.sqrt(values.clip(min=0) / (size - 1))) @ vectors.T
        self._root = deviations * root
        self._below = np.tri(len(root), min(len(root), size - 1), -1, dtype=np.bool_)

    def _draw(self, generator: np.random.Generator, progress: Progress) -> Floats:
        """Bartlett's decomposition, cut to the rank that so many rows can give."""
        progress(STAGE, 0.0)
        factor = np.zeros(self._below.shape)
        factor[self._below] = generator.standard_normal(np.count_nonzero(self._below))
        diagonal = np.arange(factor.shape[1])
        factor[diagonal, diagonal] = np.sqrt(generator.chisquare(self.size - 1.0 - diagonal))
        half = self._root @ factor
        matrix: Floats = half @ half.T
        return matrix
