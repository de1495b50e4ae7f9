"""Two groups compared by augmented inverse-probability weighting, and how far they overlap.

The estimate is consistent if either the propensity or the outcome's model is right (Robins,
Rotnitzky and Zhao 1994). Its influence function includes the fitting of both, so the interval
holds in either case too.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lvida.arrays import Flags, Floats, Indices
from lvida.data.sample import Sample
from lvida.data.types import VariableType
from lvida.graph.bits import members

OUTSIDE, CLIP = 20, 50
"""A row is outside the common support if its chance of being in a group that it is compared with is
under that group's share of all rows divided by the first. For weights, chances stop at the share
divided by the second. In groups of one size that is 2.5% and 1%."""
MOST_OUTSIDE = 0.1
_FALSE_ALARMS = 0.001
_RIDGE, _LINEAR_RIDGE = 0.01, 1e-7
"""On uncorrelated columns of unit variance. They matter only under separation or collinearity."""
_SPARE_ROWS = 5
_BINS, _WIDEST_LOGIT = 28, 9.2


class Interval(NamedTuple):
    """An estimate with its confidence interval. A ratio's standard error is that of its log."""

    estimate: float = math.nan
    standard_error: float = math.nan
    lower: float = math.nan
    upper: float = math.nan


class Overlap(NamedTuple):
    """How alike two groups are. Each pair of numbers has the reference group first."""

    rows: tuple[int, ...]
    effective_rows: tuple[float, ...]
    """Kish's effective sample sizes after weighting."""
    outside: tuple[float, ...]
    """The share of each group that is outside the common support."""
    others_outside: float
    """The same for the rows at a nominal treatment's other levels."""
    clipped: int
    """The rows whose weights were capped."""
    poor: bool
    edges: Floats
    heights: Floats
    """A histogram of the log odds of treatment: by group, inside or outside, and bin."""


class Balance(NamedTuple):
    """A covariate's standardized difference between the groups, before and after weighting."""

    name: str
    before: float
    after: float


class _Regression:
    """A linear or logistic fit, in which rows of weight 0 are only predicted."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, logistic: bool) -> None:
        self._x, self._used = x, np.flatnonzero(weights)
        self._own = x if len(self._used) == len(x) else x.T.take(self._used, axis=1).T
        own_y, w = y[self._used], weights[self._used]
        own, self._w, self._slopes = self._own, w, w
        ridge = np.full(x.shape[1], _RIDGE if logistic else _LINEAR_RIDGE)
        ridge[0] *= 1e-4
        if logistic:
            self.linear = x @ self._newton(own_y, ridge)
            self.fitted = _expit(self.linear)
        else:
            self._inverse = np.linalg.inv(own.T * w @ own + np.diag(ridge))
            mean = np.average(own_y, weights=w)
            self.linear = self.fitted = mean + x @ (self._inverse @ (w * (own_y - mean) @ own))
        self.residuals = (y - self.fitted) * (weights > 0)
        self.gradient = self.fitted * (1 - self.fitted) if logistic else np.ones(len(y))

    def _newton(self, y: Floats, ridge: Floats) -> Floats:
        x, w = self._own, self._w
        beta, step, least = np.zeros(len(ridge)), np.zeros(len(ridge)), math.inf
        beta[0] = math.log((w @ y + 0.5) / (w @ (1 - y) + 0.5))
        for _ in range(100):
            linear = x @ (tried := beta + step)
            loss = float(w @ (_softplus(linear) - y * linear) + ridge @ tried**2 / 2)
            if loss > least:
                step /= 2
                continue
            beta, least, chances = tried, loss, _expit(linear)
            self._slopes = w * chances * (1 - chances)
            self._inverse = np.linalg.inv(x.T * self._slopes @ x + np.diag(ridge))
            step = self._inverse @ (score := w * (y - chances) @ x - ridge * beta)
            if step @ score < 1e-8:
                break
        return beta

    def unshrunk(self) -> Floats:
        """The residuals with the variance that fitting took from them put back (HC2)."""
        leverage, own = np.zeros(len(self._x)), self._own.T
        leverage[self._used] = self._slopes * np.einsum("ij,ij->j", self._inverse @ own, own)
        return np.asarray(self.residuals / np.sqrt((1 - leverage).clip(min=0.05)))

    def influence(self, derivatives: Floats) -> Floats:
        """What a unit of each row's residual adds, through this fit, to a statistic that has these
        derivatives by the rows' linear predictors.
        """
        found = np.zeros(len(self._x))
        found[self._used] = self._w * (self._own @ (self._inverse @ (derivatives @ self._x)))
        return found


def _expit(linear: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-linear.clip(-40, 40))))


def _softplus(linear: Floats) -> Floats:
    """Several times quicker than NumPy's logaddexp."""
    return np.asarray(linear.clip(min=0) + np.log1p(np.exp(-abs(linear))))


def _column(sample: Sample, number: int, rows: Floats) -> Floats:
    return sample.design.column(number, rows) if sample.design else rows[:, number]


def _whitened(sample: Sample, given: int, rows: Floats) -> Floats:
    """A constant, and uncorrelated columns that span a set's terms."""
    columns = [_column(sample, number, rows) for number in members(sample.expanded(given))]
    x = np.array(columns).reshape(len(columns), len(rows))
    varies = np.ptp(x, axis=1) > 0
    x -= x.mean(axis=1, keepdims=True)
    covariance = x @ x.T / len(rows)
    scales = varies / np.sqrt(np.where(varies, covariance.diagonal(), 1))
    values, vectors = np.linalg.eigh(covariance * scales * scales[:, None])
    kept = values > 1e-9
    whitened = np.ones((1 + kept.sum(), len(rows)))
    np.matmul((vectors[:, kept] / np.sqrt(values[kept])).T * scales, x, out=whitened[1:])
    return whitened.T


class Weighting:
    """A level of a treatment and its first level, weighted to stand for everyone or the treated.

    The propensity is a multinomial logit, fitted for each level against the first.
    """

    def __init__(
        self,
        sample: Sample,
        rows: Floats,
        weights: Floats | None,
        contrast: tuple[int, int],
        given: int,
        treated: bool,
    ) -> None:
        self._sample, self._rows, self._given, self._treated = sample, rows, given, treated
        self._w = w = np.ones(len(rows)) if weights is None else weights
        self._x, self._levels = _whitened(sample, given, rows), (0, contrast[1])
        codes = rows[:, contrast[0]].astype(np.intp)
        shares = np.bincount(codes, w) / w.sum()
        self._groups: list[Flags] = [codes == level for level in self._levels]
        self._fits = [
            _Regression(self._x, 1.0 * (codes == level), w * np.isin(codes, (0, level)), True)
            for level in range(1, len(shares))
        ]
        logits = np.array([np.zeros(len(rows)), *(fit.linear for fit in self._fits)])
        self._logits, odds = logits[contrast[1]], np.exp(logits - logits.max(axis=0))
        self._chances = odds / odds.sum(axis=0)
        self._relative = self._chances[self._levels,] / shares[self._levels, None]
        target = w * self._groups[1] if treated else w
        self._target = target / target.sum()
        tilt = self._chances[contrast[1]].clip(min=1e-300) if treated else 1
        own = w * self._groups * tilt / self._relative.clip(min=1 / CLIP)
        self._clipped = (self._relative < 1 / CLIP) & self._groups
        if treated:
            own[1], self._clipped[1] = target, False
        self._weights = own / own.sum(axis=1, keepdims=True)

    def overlap(self) -> Overlap:
        from scipy.special import chdtrc

        w, (controls, treated) = self._w, self._groups
        rare = self._relative < 1 / OUTSIDE
        outside = rare[0] & treated
        if not self._treated:
            outside |= rare[1] & ~treated | rare[0] & ~controls
        parts = controls, treated, ~controls & ~treated
        shares = [float(w @ (outside & part) / (w @ part or 1)) for part in parts]
        # A small trial can be all but separated by chance, which the likelihood ratio tells.
        sizes = np.array([w @ controls, w @ treated])
        losses = w @ (_softplus(self._logits) * ~parts[2] - self._logits * treated)
        gain = -sizes @ np.log(sizes / sizes.sum()) - losses
        real = chdtrc(max(self._x.shape[1] - 1, 1), 2 * gain * w.sum() / (w @ w)) < _FALSE_ALARMS
        logits = self._logits.clip(-_WIDEST_LOGIT, _WIDEST_LOGIT)
        edges = np.linspace(logits[~parts[2]].min() - 0.2, logits[~parts[2]].max() + 0.2, _BINS + 1)
        heights = [
            [
                np.histogram(logits, edges, weights=w * (own & side))[0]
                for side in (~outside, outside)
            ]
            for own in self._groups
        ]
        return Overlap(
            tuple(int(own.sum()) for own in self._groups),
            tuple((1 / (self._weights**2).sum(axis=1)).tolist()),
            tuple(shares[:2]),
            shares[2],
            int(self._clipped.sum()),
            bool(real and max(*shares[:2], w @ outside / w.sum()) > MOST_OUTSIDE),
            edges,
            np.array(heights) / sizes[:, None, None],
        )

    def balance(self) -> Iterator[Balance]:
        """Both differences are in units of the groups' mean variance before weighting."""
        plain = self._w * self._groups
        plain /= plain.sum(axis=1, keepdims=True)
        for variable in members(self._given):
            name, values = self._sample.names[variable], self._rows[:, variable].copy()
            own, columns = self._sample.summary.variables[name], {name: values}
            if own.type is VariableType.NOMINAL:
                columns = {f"{name} = {v}": 1.0 * (values == at) for at, v in enumerate(own.levels)}
            for label, column in columns.items():
                means = plain @ column
                within = sum(w @ (column - m) ** 2 for w, m in zip(plain, means, strict=True))
                # A covariate that repeats the treatment varies only between the groups.
                gap = abs(means[1] - means[0])
                spread = max(math.sqrt(within / 2), gap / 10) or 1
                before, after = np.diff([means, self._weights @ column])[:, 0] / spread
                yield Balance(label, float(before), float(after))

    def means(self, outcome: int, binary: bool) -> tuple[Floats, Floats]:
        """A column's mean under each level, and their covariance. NaN for too small a group."""
        if min(own.sum() for own in self._groups) < self._x.shape[1] + _SPARE_ROWS:
            return np.full(2, np.nan), np.full((2, 2), np.nan)
        y = _column(self._sample, outcome, self._rows)
        means, influences = zip(*(self._mean(side, y, binary) for side in (0, 1)), strict=True)
        clusters: Indices | None = self._sample.clusters
        sums = np.array([v if clusters is None else np.bincount(clusters, v) for v in influences])
        return np.array(means), np.cov(sums) * sums.shape[1]

    def _mean(self, side: int, y: Floats, binary: bool) -> tuple[float, Floats]:
        group, weights, target = self._groups[side], self._weights[side], self._target
        if not np.ptp(y[group]):
            return float(y[group][0]), np.zeros(len(y))
        fit = _Regression(self._x, y, self._w * group, binary)
        predicted, correction = target @ fit.fitted, weights @ fit.residuals
        residuals = fit.unshrunk()
        influence = target * (fit.fitted - predicted) + weights * (residuals - correction)
        influence += residuals * fit.influence((target - weights) * fit.gradient)
        pulls = weights * (fit.residuals - correction)
        for level, propensity in enumerate(self._fits, 1):
            # The derivatives of the log of each row's weight by this level's logit.
            own, tilt = ((level == self._levels[s]) - self._chances[level] for s in (side, 1))
            slopes = tilt * self._treated - own * ~self._clipped[side]
            influence += propensity.residuals * propensity.influence(pulls * slopes)
        return float(predicted + correction), influence


def pooled(
    found: Sequence[tuple[Floats, Floats]], scale: str, units: int, confidence: float
) -> Interval:
    """The "difference", "risk" ratio or "odds" ratio of two means, by Rubin's rules.

    `found` has the means and their covariance under each imputation, and `units` counts the
    smaller group's clusters, or else its rows.
    """
    from scipy.special import stdtrit

    means, covariances = (np.array(part) for part in zip(*found, strict=True))
    slopes, ratio = np.ones_like(means), scale != "difference"
    if np.isnan(means).any() or (ratio and not ((means > 0) & (means < 1)).all()):
        return Interval()
    if ratio:
        rest = 1 - means * (scale == "odds")
        means, slopes = np.log(means / rest), 1 / (means * rest)
    values, slopes = means @ (-1, 1), slopes * (-1, 1)
    between = values.var(ddof=1) * (1 + 1 / len(values)) if len(values) > 1 else 0
    variance = max(np.einsum("mi,mij,mj->m", slopes, covariances, slopes).mean(), 0) + between
    if not variance:
        return Interval(float(values.mean()))
    missing = between / variance  # Barnard and Rubin's degrees of freedom
    freedom = 1 / (missing**2 / max(len(values) - 1, 1) + 1 / max((units - 1) * (1 - missing), 1))
    reach = stdtrit(freedom, (1 + confidence) / 2) * math.sqrt(variance)
    ends = values.mean() + np.array([0, -reach, reach])
    estimate, lower, upper = (np.exp(ends.clip(-700, 700)) if ratio else ends).tolist()
    return Interval(estimate, math.sqrt(variance), lower, upper)
