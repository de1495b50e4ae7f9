"""The BIC of a DAG's parts: a variable's regression on its parents, or a block with hidden nodes.

A block is hidden nodes joined by shared children, together with those children. A DAG's likelihood
is a product over its blocks and its other families. A block's maximum is found only as closely as
ranking DAGs needs; no estimate is ever read from it.

Row v of the matrix T holds the equation of node v, scaled so that T y has unit noise, where y
lists the measured columns and then the hidden ones, h. Minus twice the log-likelihood of a row of
data is then log det(T_h' T_h) + E|T z|^2 - sum of log T_vv^2, where z is y with each hidden value
replaced by its posterior mean.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.estimation.gaussian.independence import LEAST_VARIANCE
from lvida.estimation.gaussian.regression import is_definite
from lvida.graph.bits import image, members

MOST_STEPS = 15
TOLERANCE = 0.2
"""In units of BIC."""
REBATE = 0.3
"""The share of an edge's price that a hidden node gets back, since it has no variance to fit."""
PAIR_REBATE = 0.9
"""One whose only edges lead to two children has one parameter; a direct edge still wins a tie."""
# The score and Wald statistics only approximate a change of BIC, so near misses are tried too.
_ADD_ABOVE, _REMOVE_BELOW = 0.7, 1.5


class ScoredFamily(NamedTuple):
    """A family's cost, and the single changes of its parents that would lower it, best first."""

    cost: float
    additions: list[tuple[float, int]]
    """Each change of cost with the node that makes it, like `removals`."""
    removals: list[tuple[float, int]]


class FamilyScore:
    """n log(residual variance) + a price for each parent. Lower is better."""

    def __init__(
        self, correlation: Floats, samples: int, price: float, most_parents: int | None = None
    ) -> None:
        self.correlation, self.samples, self.price = correlation, samples, price
        # With few rows, enough parents fit any variable perfectly.
        self.most_parents = min(
            most_parents or samples, int(samples / math.log(samples)), samples - 2
        )
        self._known: dict[tuple[int, int], ScoredFamily] = {}

    def __call__(self, node: int, parents: int) -> ScoredFamily:
        return self._known.get((node, parents)) or self._regress(node, parents)

    def _regress(self, node: int, parents: int) -> ScoredFamily:
        given = members(parents)
        rows = self.correlation.take(given, axis=0)
        inverse = np.linalg.inv(rows.take(given, axis=1))
        slopes = inverse @ rows
        left = 1 - (slopes * rows).sum(axis=0)
        variance = max(float(left[node]), LEAST_VARIANCE)

        left[node] = 0
        left[left < LEAST_VARIANCE] = np.inf
        remains = 1 - (self.correlation[node] - slopes[:, node] @ rows) ** 2 / (left * variance)
        worth = (remains < math.exp(-self.price / self.samples)).nonzero()[0]
        if variance == LEAST_VARIANCE:
            worth = worth[:0]
        shares = np.maximum(remains[worth], LEAST_VARIANCE / variance)
        gains = (self.samples * np.log(shares) + self.price).tolist()
        rises = slopes[:, node] ** 2 / (np.abs(inverse.diagonal()) * variance)
        losses = (self.samples * np.log1p(rises) - self.price).tolist()
        found = self._known[node, parents] = ScoredFamily(
            self.samples * math.log(variance) + self.price * len(given),
            sorted(zip(gains, worth.tolist(), strict=True)),
            sorted(pair for pair in zip(losses, given, strict=True) if pair[0] < 0),
        )
        return found


class Posterior(NamedTuple):
    """A hidden node given the measured ones: its mean as a weighted sum, and its variance."""

    nodes: Indices
    weights: Floats
    variance: float


class Hint(NamedTuple):
    """An edge to add or remove, with the change of cost that this is expected to make."""

    change: float
    parent: int
    child: int


@dataclass(eq=False, slots=True)
class Block:
    """Nodes that are scored together. A node without hidden parents is a block of its own."""

    nodes: int
    cost: float
    hints: list[Hint] = field(default_factory=list)
    posteriors: dict[int, Posterior] = field(default_factory=dict)
    work: float = 0.0


def score_block(
    score: FamilyScore, parents: Sequence[int], nodes: int, start: Mapping[int, Posterior]
) -> Block:
    """Score a block, starting from a posterior for each hidden node. Failure costs infinity."""
    fit = _BlockFit(score, parents, nodes)
    try:
        loss = fit.minimize(fit.first_guess([start[node] for node in fit.hidden]))
        if math.isfinite(loss):
            rebate = REBATE * len(fit.hidden) + (PAIR_REBATE - REBATE) * len(fit.pairs)
            cost = score.samples * loss + score.price * (fit.edges - rebate)
            return Block(nodes, cost, fit.hints(), fit.posteriors(), fit.work)
    except np.linalg.LinAlgError:
        pass
    return Block(nodes, math.inf, work=fit.work)


class _Point(NamedTuple):
    """A value of T with the moments that follow from it. e is T z."""

    equations: Floats
    means: Floats
    """z as a function of the measured columns."""
    spread: Floats
    """The posterior covariance of y."""
    zz: Floats
    ez: Floats
    ee: Floats


class _BlockFit:
    best: _Point

    def __init__(self, score: FamilyScore, parents: Sequence[int], nodes: int) -> None:
        self.score, self.parents = score, parents
        self.nodes = members(nodes)
        self.columns = members(nodes | image(parents, nodes))
        self.hidden = [node for node in self.nodes if node >= len(score.correlation)]
        self.split = len(self.columns) - len(self.hidden)
        self.measured = np.array(self.columns[: self.split])
        self.with_all = score.correlation.take(self.measured, axis=0)
        self.correlation = self.with_all.take(self.measured, axis=1)
        place = {node: column for column, node in enumerate(self.columns)}
        self.own = [place[node] for node in self.nodes]
        cells = [(row, place[u]) for row, v in enumerate(self.nodes) for u in members(parents[v])]
        self.edges = len(cells)
        sources = [column for _, column in cells]
        self.pairs = [
            sources.index(place[node])
            for node in self.hidden
            if not parents[node] and sources.count(place[node]) == 2
        ]
        """The first edge of each hidden node that has just two, both to children."""
        # A hidden node has no scale of its own, so its T_vv stays at 1.
        cells += enumerate(self.own[: -len(self.hidden)])
        self.row, self.column = row, column = np.array(cells).T
        width = len(self.columns)
        self.cells = row * width + column
        self.by_rows = row[:, None] * len(self.nodes) + row
        self.by_columns = column[:, None] * width + column
        self.crossed = row[:, None] * width + column
        self.step_work = 1 + (len(cells) / 40) ** 2
        self.work = (2 + len(score.correlation) / 100) * self.step_work

    def first_guess(self, start: Sequence[Posterior]) -> Floats:
        """One step of EM: regress each node on its parents in the completed covariance."""
        split, width, rows = self.split, len(self.columns), np.arange(len(self.nodes))
        weights = np.zeros((len(start), len(self.score.correlation)))
        for row, posterior in zip(weights, start, strict=True):
            row[posterior.nodes] = posterior.weights
        used = np.flatnonzero(weights.any(axis=0))
        among, some = self.score.correlation[used[:, None], used], weights[:, used]
        completed = np.empty((width, width))
        completed[:split, :split] = self.correlation
        completed[:split, split:] = self.with_all @ weights.T
        completed[split:, :split] = completed[:split, split:].T
        completed[split:, split:] = some @ among @ some.T
        completed[split:, split:] += np.diag([posterior.variance for posterior in start])
        own = np.zeros((len(rows), width))
        own[rows, self.own] = 1
        family = own.copy()
        family.put(self.cells, 1)
        normal = completed * family[:, None, :] * family[:, :, None]
        normal.reshape(len(rows), -1)[:, :: width + 1] += 1 + 1e-12 - family
        equations: Floats = np.linalg.solve(normal, own[:, :, None])[:, :, 0].astype(float)
        equations /= np.sqrt(equations[rows, self.own])[:, None]
        equations[:, split:] /= equations[-len(self.hidden) :, split:].diagonal().copy()
        return equations

    def minimize(self, equations: Floats) -> float:
        """Newton's method, damped toward EM by leaving out a share of the missing information."""
        least, damping = math.inf, 0.1
        for _ in range(MOST_STEPS):
            self.work += self.step_work
            loss, point = self._evaluate(equations)
            if loss < least:
                least, self.best, damping = loss, point, damping / 5
                gradient, complete, missing = self._derivatives()
            elif least == math.inf:
                break
            else:
                damping = min(1.0, damping * 5 + 0.02)
            while damping < 1 and not is_definite(complete - (1 - damping) * missing):
                damping = min(1.0, damping * 4 + 0.02)
            step = np.linalg.solve(complete - (1 - damping) * missing, gradient)
            if self.score.samples * (gradient @ step) < TOLERANCE * (1.01 - damping) ** 4:
                break
            equations = self.best.equations.copy()
            equations.reshape(-1)[self.cells] -= step
        return least

    def _evaluate(self, equations: Floats) -> tuple[float, _Point]:
        split, width = self.split, len(self.columns)
        loadings = equations[:, split:]
        precision = loadings.T @ loadings
        single = len(precision) == 1
        spread = np.zeros((width, width))
        spread[split:, split:] = 1 / precision if single else np.linalg.inv(precision)
        means = -(equations @ spread).T @ equations[:, :split]
        means.reshape(-1)[: split * split : split + 1] = 1
        zz = means @ self.correlation @ means.T
        ez = equations @ zz
        ee = ez @ equations.T
        volume = math.log(precision[0, 0]) if single else np.linalg.slogdet(precision)[1]
        scales = equations.take(self.cells[self.edges :])
        # Less 1 for each measured node, which a family's cost leaves out too.
        loss = volume + ee.trace() - np.log(scales * scales).sum() - len(scales)
        return float(loss), _Point(equations, means, spread, zz, ez, ee)

    def _derivatives(self) -> tuple[Floats, Floats, Floats]:
        """Half the gradient, and half the Hessian as complete less missing (Louis 1982)."""
        equations, _, spread, zz, ez, ee = self.best
        edges, count = self.edges, len(self.cells)
        reciprocals = 1 / equations.take(self.cells[edges:])
        doubt = equations @ spread
        expected = ez + doubt
        gradient = expected.take(self.cells)
        gradient[edges:] -= reciprocals
        completed = (zz + spread).take(self.by_columns)
        complete = completed * (self.row[:, None] == self.row)
        complete.reshape(-1)[edges * (count + 1) :: count + 1] += reciprocals * reciprocals
        expected, ez = expected.take(self.crossed), ez.take(self.crossed)
        missing = (doubt @ equations.T).take(self.by_rows) * completed
        missing += ee.take(self.by_rows) * spread.take(self.by_columns)
        missing += expected * expected.T - ez * ez.T
        return gradient, complete, missing

    def posteriors(self) -> dict[int, Posterior]:
        means, spread = self.best.means, self.best.spread
        return {
            node: Posterior(self.measured, means[column].copy(), float(spread[column, column]))
            for column, node in enumerate(self.hidden, self.split)
        }

    def hints(self) -> list[Hint]:
        """Wald tests of the block's edges, and score tests of every other edge into it."""
        equations, means, spread, zz, ez, ee = self.best
        samples, price, split = self.score.samples, self.score.price, self.split
        crossed = ez.take(self.crossed)
        information = ee.take(self.by_rows) * zz.take(self.by_columns) + crossed * crossed.T
        information.reshape(-1)[:: len(information) + 1] *= 1 + 1e-6
        # Only the product of a pair's weights is identified. Hold one, or both would seem needless.
        information[self.pairs, self.pairs] *= 1e9
        covariance = np.linalg.inv(information)
        losses = (samples * equations.take(self.cells) ** 2 / covariance.diagonal())[: self.edges]
        hints = [
            Hint(float(losses[k]) - price, self.columns[self.column[k]], self.nodes[self.row[k]])
            for k in (losses < price * _REMOVE_BELOW).nonzero()[0].tolist()
        ]

        # The candidate parents: every measured node, then the block's hidden ones.
        size = len(self.score.correlation)
        zc = np.concatenate([means @ self.with_all, zz[:, split:]], axis=1)
        ec = equations @ zc
        variances = np.concatenate([np.ones(size), zz.diagonal()[split:]])
        shared = ee[:, self.row, None] * zc[self.column] + ez[:, self.column, None] * ec[self.row]
        left = ee.diagonal()[:, None] * variances + ec * ec
        left -= (shared * (covariance @ shared)).sum(axis=1)
        ec[:, size:] += equations @ spread[:, split:]
        gains = samples * ec * ec / np.maximum(left, 1e-3)
        for row, column in np.argwhere(gains > price * _ADD_ABOVE).tolist():
            parent, child = column if column < size else self.hidden[column - size], self.nodes[row]
            if parent != child and not self.parents[child] >> parent & 1:
                hints.append(Hint(price - float(gains[row, column]), parent, child))
        return hints
