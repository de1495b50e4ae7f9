"""Polychoric and polyserial correlations, from a matrix of moments.

An ordinal variable is a standard normal one, cut at thresholds that its proportions give. Its
score is a step function f of that. For two such, Mehler's formula gives the covariance of the
scores as the sum of a_k b_k r^k, where a_k and b_k are the Hermite coefficients of the steps and r
is the correlation behind them. Solving that for r needs no table of counts, so weights, clusters
and imputations need no code of their own. It is nearly as precise as maximum likelihood.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.polynomial.hermite_e import hermevander
from numpy.typing import ArrayLike

from lvida.arrays import Flags, Floats, Indices

_ORDERS = np.arange(1, 81)
_NORMS = np.sqrt(np.cumprod(_ORDERS, dtype=np.float64))
_STRONGEST = 0.995
_STEPS, _ROUNDS = 7, 40
_EVIDENCE = 15
_LEAST_EIGENVALUE = 1e-4


def _density(places: Floats) -> Floats:
    return np.exp(-places * places / 2) / math.sqrt(2 * math.pi)


def normal_scores(counts: ArrayLike) -> Floats:
    """The mean of the standard normal variable within each level."""
    from scipy.special import ndtri

    shares = np.divide(counts, np.sum(counts))
    return np.asarray(-np.diff(_density(ndtri(np.cumsum([0, *shares]).clip(max=1)))) / shares)


class Ordinals:
    """The ordinal variables of some rows, which hold their scores."""

    def __init__(self, variables: Sequence[int], rows: Floats) -> None:
        self.variables = np.array(variables, np.intp)
        scores = [np.unique(rows[:, variable]) for variable in variables]
        self._floors = np.concatenate([own[:-1] for own in scores])
        self._steps = np.concatenate([np.diff(own) for own in scores])
        sizes = [len(own) - 1 for own in scores]
        self._owners, self._starts = self.variables.repeat(sizes), np.cumsum([0, *sizes[:-1]])

        self._bent: tuple[Indices, Floats] | None = None

    def allow_for_steps(
        self, columns: Floats, curves: Sequence[int], above: Floats, weights: Floats | None
    ) -> None:
        """Correct the covariances with a design's `columns`, whose curves are far from normal.

        A score levels off at its end levels even where what it rates runs straight, and a curve
        would take that for its own. So each rating's ordered probit on the other columns is solved
        by moments, and what its steps add to each covariance is taken out from then on.
        """
        from scipy.special import ndtri

        weights = np.ones(len(columns)) if weights is None else weights
        weights, centred = weights / weights.sum(), columns - np.average(columns, 0, weights)
        others = np.setdiff1d(range(columns.shape[1]), self.variables)
        inputs = centred[:, others]
        inputs /= (scales := np.sqrt(weights @ inputs**2).clip(min=1e-150))
        weighted, bends = inputs.T * weights, []
        for variable in self.variables:
            marks, steps = above[:, own := self._owners == variable], self._steps[own]
            cuts = -ndtri((weights @ marks).clip(1e-12, 1 - 1e-12))
            index = inputs @ _probit(inputs, marks, weights, steps, cuts, np.isin(others, curves))
            rated = index / np.sqrt(1 + weights @ index**2)
            bends.append(weighted @ (centred[:, variable] / (steps @ _density(cuts)) - rated))
        self._bent = others, np.transpose(bends) * scales[:, None]

    def above(self, rows: Floats) -> Floats:
        """A column for each threshold, whose mean is the share of rows above it."""
        return (rows[:, self._owners] > self._floors).astype(np.float64)

    def latent(self, moments: Floats, shares: Floats) -> Floats:
        """The covariance matrix with the variables behind the scores in their place."""
        from scipy.special import ndtri

        thresholds = -ndtri(shares.clip(1e-12, 1 - 1e-12))
        hermite = hermevander(thresholds, len(_ORDERS) - 1) / _NORMS
        series = np.add.reduceat(
            hermite * (self._steps * _density(thresholds))[:, None], self._starts
        )
        own, (a, b) = self.variables, np.triu_indices(len(self.variables), 1)
        varying = moments[own, own] > 1e-12
        products, observed = series[a] * series[b], moments[own[a], own[b]]
        found = (observed / products[:, 0]).clip(-0.9, 0.9)
        for _ in range(_STEPS):  # of Newton's method
            powers = np.vander(found, len(_ORDERS), increasing=True) * products
            step = (powers.sum(axis=1) * found - observed) / (powers @ _ORDERS).clip(min=1e-12)
            found = (found - step).clip(-_STRONGEST, _STRONGEST)
        scale = np.ones(len(moments))
        scale[own] = varying / series[:, 0]
        latent = moments * scale * scale[:, None]
        latent[own[a], own[b]] = latent[own[b], own[a]] = found * varying[a] * varying[b]
        latent[own, own] = varying
        if self._bent:
            others, bends = self._bent
            latent[np.ix_(others, own)] -= bends * varying
            latent[np.ix_(own, others)] = latent[np.ix_(others, own)].T
        return _nearest_possible(latent)


def _probit(
    inputs: Floats, above: Floats, weights: Floats, steps: Floats, cuts: Floats, out: Flags
) -> Floats:
    """The slopes with which the expected scores have the observed moments, by Newton's method.

    Some columns stay `out` until a score test asks for them, since a needless curve runs wild in
    the tails, where a rating says nothing.
    """
    from scipy.special import ndtr

    out = np.r_[out, np.zeros(len(cuts), np.bool_)]
    slopes, counted = np.zeros(size := inputs.shape[1]), np.outer(weights, steps)
    for _ in range(_ROUNDS):
        places = (inputs @ slopes)[:, None] - cuts
        errors, rates = counted * (above - ndtr(places)), counted * _density(places)
        across = -inputs.T @ rates
        within = inputs.T * rates.sum(axis=1) @ inputs
        normal = np.block([[within, across], [across.T, np.diag(rates.sum(axis=0))]])
        sides = np.r_[errors.sum(axis=1) @ inputs, -errors.sum(axis=0)]
        normal[np.diag_indices_from(normal)] += 1e-7
        step, inverse = np.zeros(len(sides)), np.linalg.inv(normal[np.ix_(~out, ~out)])
        step[~out] = inverse @ sides[~out]
        # Where the columns all but decide a level, full steps would run away.
        step /= max(1.0, move := math.sqrt(weights @ (inputs @ step[:size]) ** 2))
        slopes, cuts = slopes + step[:size], cuts + step[size:].clip(-3, 3)
        if move < 1e-3:
            left = normal.diagonal() - (normal[~out] * (inverse @ normal[~out])).sum(axis=0)
            evidence = out * sides**2 / left.clip(min=1e-7) / (weights @ weights)
            if evidence.max() < _EVIDENCE:
                break
            out[evidence.argmax()] = False
    return slopes


def _nearest_possible(covariance: Floats) -> Floats:
    """Correlations that are estimated pair by pair may not fit together."""
    scale = np.sqrt(covariance.diagonal().clip(min=0))
    units = np.outer(scale, scale)
    correlation = np.divide(covariance, units, out=np.eye(len(scale)), where=units > 0)
    values, vectors = np.linalg.eigh(correlation)
    if values[0] > -1e-9:
        return covariance
    mended = vectors * values.clip(min=_LEAST_EIGENVALUE) @ vectors.T
    scale /= np.sqrt(mended.diagonal())
    return np.asarray(mended * np.outer(scale, scale))
