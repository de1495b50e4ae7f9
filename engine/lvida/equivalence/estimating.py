"""Estimating how many solutions a formula has, when they cannot be counted.

This is stochastic enumeration (Rubinstein 2013): settle one mark at a time both ways, and thin the
surviving states at random. A state with more open marks has far more solutions, so it is likelier
to survive, and then counts for less. Even thinning is also unbiased, but on a clique of 16 it is
usually a hundred times too low.
"""

from __future__ import annotations

import math
import random

import numpy as np

from lvida.arrays import Floats
from lvida.equivalence.counting import STAGE
from lvida.equivalence.formula import Formula
from lvida.graph.bits import members
from lvida.progress import Progress

_FIRST_GUESS = 0.3
"""The doublings of the count that each open mark brings."""
_CAUTION = 0.8
"""Too high a guess does more harm than too low a one."""


def estimate(
    formula: Formula, population: int, rng: random.Random, progress: Progress
) -> tuple[int, list[int]]:
    """An unbiased estimate of the count, with the tails of roughly uniform solutions."""
    pilot, _ = _enumerate(formula, max(4, population // 4), _FIRST_GUESS, rng, progress)
    rate = _CAUTION * pilot / formula.real.bit_count()
    doublings, solutions = _enumerate(formula, population, rate, rng, progress)
    whole = max(0, int(doublings) - 50)
    return round(2 ** (doublings - whole)) << whole, solutions


def _enumerate(
    formula: Formula,
    population: int,
    rate: float,
    rng: random.Random,
    progress: Progress,
    careful: bool = False,
) -> tuple[float, list[int]]:
    """The count's binary logarithm, and solutions. The weights of states are logarithms too."""
    assert formula.root is not None
    states, weights = [formula.root], np.zeros(1)
    marks = members(formula.real)
    for done, variable in enumerate(marks):
        progress(STAGE, done / len(marks))
        grown, origins = [], []
        for origin, state in enumerate(states):
            is_open = formula.undecided(state) >> variable & 1
            for side in formula.branches(state, variable) if is_open else (state,):
                if side is not None and (not careful or formula.solve(side) is not None):
                    grown.append(side)
                    origins.append(origin)
        if not grown:
            # Propagation seldom lets a dead end through, so only now is it worth checking each.
            return _enumerate(formula, population, rate, rng, progress, careful=True)
        states, weights = grown, weights[origins]
        if len(states) > population:
            promise = weights + [rate * formula.undecided(state).bit_count() for state in states]
            chances = np.exp2(promise - promise.max())
            # Each state is kept if one of some evenly spaced points falls in its stretch.
            chances = np.minimum(1, chances * _scale(chances, population))
            kept = np.flatnonzero(np.diff(np.floor(chances.cumsum() + rng.random()), prepend=0))
            states = [states[place] for place in kept]
            weights = weights[kept] - np.log2(chances[kept])
    shares = np.exp2(weights - weights.max()).tolist()
    drawn = rng.choices(states, shares, k=population)
    return weights.max() + math.log2(sum(shares)), [true & formula.real for true, _ in drawn]


def _scale(chances: Floats, total: int) -> float:
    """The factor under which the chances, each at most 1, add up to `total`."""
    ordered = np.sort(chances)[::-1]
    rests = ordered[::-1].cumsum()[::-1][:total]
    return float(((total - np.arange(total)) / rests.clip(min=1e-300)).max())
