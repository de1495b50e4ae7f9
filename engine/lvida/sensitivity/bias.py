"""Which regressions give an unidentified effect, and how far hidden causes can bias them.

Given the hidden causes behind its directed edges, a linear model follows its MAG's canonical DAG.
So any formula for the effect in that DAG gives the truth, once those causes are added to each of
its regressions. The formula used here has as few regressions as it can:

- If the canonical DAG has an adjustment set Z, it is the coefficient of X in Y ~ X + Z. Only
  hidden causes behind an edge A --> C can bias it, where C is a child of X on a causal path, and
  A is X or is joined to X by a path that could be all <->.
- If not, it is the sum, over the parents P of Y, of the coefficient of P in the regression of Y
  on its parents, times the effect of X on P. Only hidden causes behind an edge A --> Y can bias
  that coefficient, where A is P or a child of P, or is joined to one of these likewise.

Let omitted variables explain the share a of a regressor's variance given the other regressors, and
the share b of the response's given all of them. By Cinelli and Hazlett (2020), adding them moves
the coefficient by at most

    sqrt(a b / (1 - a)) * sd(response | all regressors) / sd(regressor | the others).

The first factor is the bias factor, and the second the coefficient's scale.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from lvida.arrays import Floats, Indices
from lvida.data.design import DesignMatrix
from lvida.estimation.gaussian.regression import Regressions
from lvida.graph.bits import closure, members
from lvida.identification.adjustment import causal_order, nearest_sets
from lvida.identification.branching import MagProbe, Maybe, both, negated, sure
from lvida.progress import Progress

Arc = tuple[int, int]
_STRONGEST = 1 - 1e-9


class Summand(NamedTuple):
    """A coefficient, times the effect of the treatment on its regressor."""

    response: int
    regressor: int
    given: int
    exposed: bool
    """A hidden cause behind an invisible edge could bias it."""
    adjusted: bool
    """`given` is an adjustment set of the canonical DAG, and not the response's other parents."""


def formula(view: MagProbe, treatment: int, outcome: int) -> tuple[Summand, ...]:
    """The summands of each effect that the outcome's needs, causes first.

    There are none if the effect is zero, or if an adjustment set identifies it.
    """
    view.settle(treatment, outcome)
    mag, source = view.member, 1 << treatment
    below = closure(mag.tails, source) ^ source
    order = causal_order(mag, 1 << outcome, below)
    identified = nearest_sets(mag, treatment, below, order)
    if not order or outcome in identified or view.is_randomized(treatment):
        return ()
    # An arrowhead from a node that touches nothing else makes the treatment's edges visible.
    instrumented = mag.thaw()
    instrumented.arrows[treatment] |= 1 << len(mag)
    canonical = nearest_sets(instrumented, treatment, below, order)
    summands, needed = [], 1 << outcome
    for node in reversed(order):
        if not needed >> node & 1:
            continue
        view.settle(treatment, node)
        if node in canonical:
            summands.append(Summand(node, treatment, canonical[node], node not in identified, True))
            continue
        parents = view.parents(node)
        for parent in members(parents):
            if sure(view.causes(treatment, parent)):
                needed |= 1 << parent
                exposed = any(sure(answer) for _, answer in _entries(view, node, parent))
                summands.append(Summand(node, parent, parents ^ 1 << parent, exposed, False))
    return tuple(reversed(summands))


def in_columns(
    summands: Sequence[Summand], design: DesignMatrix | None, chosen: Mapping[int, int]
) -> tuple[Summand, ...]:
    """The same in a design's columns. A nominal variable has each contrast, or the `chosen`."""
    if design is None:
        return tuple(summands)

    def columns(node: int) -> tuple[int, ...]:
        return (chosen[node],) if node in chosen else design.contrasts(node)

    return tuple(
        Summand(y, x, design.beside(regressor, given) ^ 1 << x, exposed, adjusted)
        for response, regressor, given, exposed, adjusted in summands
        for y in columns(response)
        for x in columns(regressor)
    )


def biasing_edges(view: MagProbe, summand: Summand) -> Iterator[tuple[Arc, Maybe]]:
    """The edges behind which a hidden cause may bias a summand, each with whether it can."""
    response, regressor = summand[:2]
    if not summand.adjusted:
        yield from _spread(view, response, list(_entries(view, response, regressor)))
        return
    for child in members(view.member.adjacent[regressor]):
        if causal := view.tail(regressor, child) and view.causes(child, response):
            start = both(view.invisible(regressor, child), causal)
            yield from _spread(view, child, [(regressor, start)])


def _entries(view: MagProbe, child: int, parent: int) -> Iterator[tuple[int, Maybe]]:
    """The parent and its children, each with whether its edge into `child` is invisible."""
    yield parent, view.invisible(parent, child)
    for other in members(view.member.adjacent[parent] & view.possible_parents(child)):
        if below := view.tail(parent, other):
            yield other, both(below, view.invisible(other, child))


def _spread(
    view: MagProbe, child: int, starts: list[tuple[int, Maybe]]
) -> Iterator[tuple[Arc, Maybe]]:
    """The invisible edges into `child` from some parents, and from those linked to them.

    Hidden causes can link two nodes through <-> or an invisible edge. Had they also linked three
    in a row where the middle one is a cause of another, the outer two would be linked as well.
    So it is enough to follow <-> edges, and then one invisible edge against its direction.
    """
    queue = [(node, reached) for node, reached in starts if reached]
    left = view.possible_parents(child)
    for node, reached in queue:
        yield (node, child), reached
        left &= ~(1 << node)
        for other in members(view.member.adjacent[node] & left):
            if not (into := negated(view.tail(node, other))):
                continue
            if not (linked := both(reached, into, view.invisible(other, child))):
                continue
            if upstream := both(linked, view.invisible(other, node)):
                yield (other, child), upstream
            if spouse := both(linked, negated(view.tail(other, node))):
                left &= ~(1 << other)
                queue.append((other, spouse))


def bias_factor(treatment: ArrayLike, outcome: ArrayLike) -> Floats:
    factor: Floats = np.sqrt(np.multiply(treatment, outcome) / np.subtract(1, treatment))
    return factor


def equal_strength(factor: float) -> float:
    """The partial R² that gives a bias factor when it is the same on both sides."""
    return float(factor * (np.hypot(factor, 2) - factor) / 2)


def least_strength(suffices: Callable[[Floats], ArrayLike]) -> float | None:
    """The least equal strength whose bias factor suffices, if any short of 1 does."""
    low, high = 0.0, _STRONGEST
    for _ in range(20):
        strengths = np.linspace(low, high, 5)
        enough = np.flatnonzero(suffices(bias_factor(strengths, strengths)))
        if not len(enough):
            return None
        low, high = strengths[max(enough[0] - 1, 0)], strengths[enough[0]]
    return float(low)


@dataclass(frozen=True, eq=False)
class BiasBounds:
    """Numbered terms, of which term 0 is 1 and each other a sum of coefficients times terms."""

    centres: Floats
    scales: Floats
    """0 for a coefficient that no hidden cause can bias."""
    levels: tuple[Indices, ...]
    """Rows of term, coefficient and source term. A level's sources are in earlier levels."""
    roots: Indices
    """The terms that are values of the effect."""

    @property
    def known(self) -> bool:
        return bool(np.isfinite([*self.centres, *self.scales]).all())

    def __call__(self, factors: Floats) -> tuple[Floats, Floats]:
        """The least and the greatest value at each bias factor."""
        slack = factors[:, None] * self.scales
        weights = np.stack([self.centres - slack, self.centres + slack])
        terms = np.ones((2, len(factors), self.roots.max() + 1))
        for level in self.levels:
            term, coefficient, source = level.T
            firsts = np.flatnonzero(np.diff(term, prepend=-1))
            corners = weights[:, None, :, coefficient] * terms[None, :, :, source]
            ends = np.stack([corners.min(axis=(0, 1)), corners.max(axis=(0, 1))])
            terms[..., term[firsts]] = np.add.reduceat(ends, firsts, axis=-1)
        return terms[0][:, self.roots].min(axis=1), terms[1][:, self.roots].max(axis=1)


def widening(
    formulas: Collection[tuple[Summand, ...]],
    treatment: int,
    names: Sequence[str],
    fit: Callable[[int], Floats],
    progress: Progress,
) -> BiasBounds:
    """Regress on the covariance that `fit` gives for some nodes, where each formula gives exactly
    the canonical value. Without `names`, a regression that fails gives NaN and is not refused.
    """
    numbers: dict[Summand, int] = {}
    known: dict[tuple[tuple[int, int], ...], int] = {}
    depths, roots = [0], set()
    levels: dict[int, list[tuple[int, int, int]]] = {}
    for summands in formulas:
        progress("Widening the bounds", 0.0)
        by_response: dict[int, list[Summand]] = {}
        for summand in summands:
            by_response.setdefault(summand.response, []).append(summand)
        terms = {treatment: 0}
        for response, own in by_response.items():
            key = tuple((numbers.setdefault(s, len(numbers)), terms[s.regressor]) for s in own)
            term = terms[response] = known.setdefault(key, len(depths))
            if term == len(depths):
                depths.append(1 + max(depths[source] for _, source in key))
                levels.setdefault(depths[-1], []).extend((term, *product) for product in key)
        roots.add(terms[summands[-1].response])
    centres, scales = _coefficients(list(numbers), names, fit)
    ordered = tuple(np.array(levels[depth]) for depth in sorted(levels))
    return BiasBounds(centres, scales, ordered, np.array(sorted(roots)))


def signed_sum(
    signs: Sequence[int], summands: Sequence[Summand], names: Sequence[str], covariance: Floats
) -> BiasBounds:
    """The bounds on a sum or a difference of coefficients."""
    centres, scales = _coefficients(summands, names, lambda _: covariance)
    level = np.array([(1, place, 0) for place in range(len(signs))])
    return BiasBounds(centres * signs, scales, (level,), np.array([1]))


def _coefficients(
    summands: Sequence[Summand], names: Sequence[str], fit: Callable[[int], Floats]
) -> tuple[Floats, Floats]:
    regressions, needed = Regressions(), 0
    for response, regressor, given, *_ in summands:
        needed |= given | 1 << regressor | 1 << response
        regressions.add(response, given | 1 << regressor)
        if given:
            regressions.add(regressor, given)
    fitted = fit(needed)
    found = regressions.solve(fitted, names)

    def regress(target: int, predictors: int) -> tuple[Floats, float]:
        start, columns = regressions.starts.get((target, predictors), 0), list(members(predictors))
        weights = found[start : start + len(columns)]
        return weights, max(fitted[target, target] - weights @ fitted[target, columns], 0.0)

    centres, scales = [], []
    for response, regressor, given, exposed, _ in summands:
        weights, unexplained = regress(response, given | 1 << regressor)
        centres.append(weights[(given & (1 << regressor) - 1).bit_count()])
        scales.append((unexplained / regress(regressor, given)[1]) ** 0.5 if exposed else 0.0)
    return np.array(centres), np.array(scales)
