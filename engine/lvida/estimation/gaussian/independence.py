"""Fisher's z test of a vanishing partial correlation, for thousands of hypotheses in one call."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, islice
from statistics import NormalDist

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.errors import InputError
from lvida.graph.bits import mask, members

DEFAULT_ALPHA = 0.01
MOST_SETS = 5_000
"""Without a stated depth, a pair's search stops at the first size that has more sets than this."""
LEAST_VARIANCE = 1e-10
"""A standardized variable with less residual variance is an exact function of the others."""
_BATCH = 1 << 18  # matrix entries at a time: a few milliseconds, and within the processor's cache


class FisherZ:
    """The test on a correlation matrix. What cannot be tested counts as dependent."""

    def __init__(self, correlation: Floats, samples: int, alpha: float) -> None:
        self.correlation = np.ascontiguousarray(correlation)
        self.samples = samples
        self.critical = critical_value(alpha)

    def partial_correlations(self, tests: Indices) -> Floats:
        """NaN where the conditioning set determines one of the pair."""
        # Gaussian elimination with the tests along the last axis: for such small matrices this is
        # ten times faster than a stack of LAPACK calls.
        block = self.correlation.take(tests[:, None] * len(self.correlation) + tests)
        while len(block) > 2:
            pivot = np.where(block[0, 0] > LEAST_VARIANCE, block[0, 0], np.inf)
            block = block[1:, 1:] - block[1:, :1] * (block[0, 1:] / pivot)
        testable = np.minimum(block[0, 0], block[1, 1]) > LEAST_VARIANCE
        found: Floats = block[0, 1] / np.sqrt(np.where(testable, block[0, 0] * block[1, 1], np.nan))
        return found

    def statistics(self, tests: Indices) -> Floats:
        """One for each column, a set and then the pair. Below `critical` means independent."""
        freedom = self.samples - len(tests) - 1
        if freedom < 1:
            return np.full(tests.shape[1], np.inf)
        strength = np.fmin(np.abs(self.partial_correlations(tests)), 1 - 1e-16)
        return np.arctanh(strength) * math.sqrt(freedom)


def critical_value(alpha: float) -> float:
    """The statistic whose p-value is alpha."""
    return -NormalDist().inv_cdf(alpha / 2)


def p_value(statistic: float) -> float:
    """The two-sided tail of the standard normal distribution."""
    return math.erfc(statistic / math.sqrt(2))


def statistics_of(test: FisherZ, claims: Sequence[tuple[int, int, int]]) -> Floats:
    """The statistic of each claim (a, b, set), whatever the sizes of the sets."""
    found = np.empty(len(claims))
    for size, places in _by_size(given for _, _, given in claims).items():
        for batch in _batches(places, _BATCH // (size + 2) ** 2):
            chosen = (claims[place] for place in batch)
            tests = np.array([(*members(given), a, b) for a, b, given in chosen])
            found[batch] = test.statistics(tests.T)
    return found


def weakest_subsets(
    test: FisherZ, searches: Sequence[tuple[int, int, int]], size: int
) -> Iterator[tuple[int, int, int, float]]:
    """For each search (a, b, pool), the subset of `size` nodes that leaves a and b least dependent.

    Yields (a, b, subset, statistic); a search too large for one batch yields once for each batch.
    """
    room = max(1, _BATCH // (size + 2) ** 2)
    for count, places in _by_size(pool for _, _, pool in searches).items():
        for choices in _choices(count, size, room):
            for batch in _batches(places, room // choices.shape[1]):
                chosen = [searches[place] for place in batch]
                nodes = np.array([(*members(pool), a, b) for a, b, pool in chosen])
                tests = nodes[:, choices].transpose(1, 0, 2)
                found = test.statistics(tests.reshape(size + 2, -1)).reshape(len(batch), -1)
                best = tests[:, np.arange(len(batch)), found.argmin(axis=1)].T.tolist()
                for (*given, a, b), least in zip(best, found.min(axis=1).tolist(), strict=True):
                    yield a, b, mask(given), least


def _by_size(sets: Iterable[int]) -> dict[int, list[int]]:
    places: dict[int, list[int]] = {}
    for place, nodes in enumerate(sets):
        places.setdefault(nodes.bit_count(), []).append(place)
    return places


def _batches(places: list[int], length: int) -> Iterator[list[int]]:
    length = max(1, length)
    return (places[start : start + length] for start in range(0, len(places), length))


def _choices(count: int, size: int, room: int) -> Iterator[Indices]:
    """Tables whose columns are the ways to choose among `count` places, each before the pair's."""
    if math.comb(count, size) > room:
        ways = combinations(range(count), size)
        while some := list(islice(ways, room)):
            yield _table(some, count)
    elif size <= count:
        yield _whole_table(count, size)


@lru_cache(maxsize=256)
def _whole_table(count: int, size: int) -> Indices:
    return _table(list(combinations(range(count), size)), count)


def _table(ways: list[tuple[int, ...]], count: int) -> Indices:
    chosen = np.fromiter(chain.from_iterable(ways), np.intp).reshape(len(ways), len(ways[0]))
    return np.vstack([chosen.T, np.full((2, len(ways)), [[count], [count + 1]])])


def check_alpha(alpha: float) -> None:
    if not 1e-300 < alpha < 1:
        raise InputError(f"Alpha must be between 0 and 1, not {alpha}.")
