"""LV-IDA+ as published: an unidentified effect is that of the MAG's canonical DAG, fitted by EM.

Unlike the shared maximum-likelihood fit, EM can differ between MAGs with the same paths, so each
coefficient is tied to the district that it was fitted in. MAGs share a district where they can.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lvida.effects.options import Options
from lvida.effects.plan import Plan, PlanBuilder
from lvida.effects.status import UNIDENTIFIED
from lvida.equivalence.mag_class import MagClass
from lvida.errors import InputError, LimitError
from lvida.gaussian.em import District, EmFit, fit_em
from lvida.gaussian.em_steps import STAGE
from lvida.gaussian.regression import Regressions
from lvida.gaussian.sample import Floats
from lvida.graph.bits import closure, members
from lvida.graph.marks import MarkView
from lvida.phrases import listing
from lvida.progress import Progress, part, silent

MAX_DISTRICTS = 20_000
DEFAULT_FIT = "EM must list them, and the default fit (ml) need not."


def district_of(mag: MarkView, spouses: Sequence[int], node: int) -> District:
    nodes = members(closure(spouses, 1 << node))
    return District(nodes, tuple(mag.far_tails[v] for v in nodes), tuple(spouses[v] for v in nodes))


@dataclass(frozen=True, eq=False)
class EmPlan(Plan):
    """A plan whose path sums take their coefficients from EM.

    A regression of `path_sums` has, above the bits of the node's parents, the number of its
    district counted from 1. That number is 0 for a node with no <-> edge, which needs no EM.
    """

    districts: tuple[District, ...]
    options: Options

    def evaluate(
        self, covariance: Floats, fill: bool = True, progress: Progress = silent
    ) -> Floats:
        """As for any plan, except that a value is NaN if its EM fit does not converge."""
        if not fill:
            return super().evaluate(covariance, False, progress)
        stack = covariance.reshape(-1, *covariance.shape[-2:])
        values = super().evaluate(covariance, False, progress).reshape(len(stack), -1)
        step = MAX_DISTRICTS // max(len(self.districts), 1)
        for first in range(0, len(stack), step):
            some = stack[first : first + step]
            report = part(progress, STAGE, first / len(stack), (first + len(some)) / len(stack))
            for done, fits in enumerate(self.fit(some, report), first):
                report(STAGE, 1.0)
                values[done, self.case == UNIDENTIFIED] = self._sums(stack[done], fits)[1]
        return values.reshape(*covariance.shape[:-2], -1)

    def fit(self, stack: Floats, progress: Progress) -> list[list[EmFit]]:
        """The fits of `districts`, for each of a stack of covariance matrices."""
        options = self.options
        return fit_em(
            self.districts, stack, options.restarts, options.iterations, options.seed, progress
        )

    def values(self, covariance: Floats, fits: Sequence[EmFit]) -> tuple[Floats, NDArray[np.bool_]]:
        """Every entry as far as EM got, and which of them rest on a fit that did not converge."""
        values, unidentified = super().evaluate(covariance, False), self.case == UNIDENTIFIED
        for fit in fits:
            if np.isnan(fit.weights).any():
                raise _no_fit([self.names[node] for node in fit.district.nodes])
        values[unidentified], sure = self._sums(covariance, fits)
        if np.isnan(values).any():
            pair = np.searchsorted(self.starts, np.isnan(values).argmax(), "right") - 1
            raise _no_fit([self.names[self.outcome[pair]]])
        unconverged = np.zeros(len(values), dtype=np.bool_)
        unconverged[unidentified] = np.isnan(sure)
        return values, unconverged

    def _sums(self, covariance: Floats, fits: Sequence[EmFit]) -> Floats:
        """The unidentified entries in two rows: from all the fits, and from the converged ones."""
        size, tagged = len(self.pag), self.path_sums.regressions
        plain = Regressions()
        places = {key: plain.add(*key) for key in tagged.starts if not key[1] >> size}
        solved, found = plain.solve(covariance), np.full((2, tagged.count), np.nan)
        for (node, parents), start in tagged.starts.items():
            count = (parents & (1 << size) - 1).bit_count()
            if parents >> size:
                fit = fits[(parents >> size) - 1]
                earlier = fit.district.parents[: fit.district.nodes.index(node)]
                own = fit.weights[sum(map(int.bit_count, earlier)) :][:count]
                found[: 1 + fit.converged, start : start + count] = own
            else:
                found[:, start : start + count] = solved[places[node, parents] :][:count]
        return self.path_sums.evaluate(found)[:, self.formula[self.case == UNIDENTIFIED]]


def _no_fit(names: Sequence[str]) -> InputError:
    return InputError(
        f"EM cannot fit the causes of {listing(names, 12)}: their columns are collinear, or there "
        "are too few rows. The method lv-ida needs no fit."
    )


class EmBuilder(PlanBuilder):
    def __init__(self, mags: MagClass, options: Options) -> None:
        super().__init__(mags)
        self._options = options
        self._districts: dict[District, int] = {}

    def _path_terms(
        self, mag: MarkView, treatment: int, below: int, order: Sequence[int]
    ) -> dict[int, int]:
        spouses, parents, numbers = mag.spouse_sets(), list(mag.far_tails), {}
        for node in order:
            if spouses[node] and node not in numbers:
                district = district_of(mag, spouses, node)
                number = self._districts.setdefault(district, len(self._districts) + 1)
                numbers.update(dict.fromkeys(district.nodes, number))
            parents[node] |= numbers.get(node, 0) << len(mag)
        if len(self._districts) > MAX_DISTRICTS:
            raise LimitError(
                f"The canonical DAGs have more than {MAX_DISTRICTS:,} different districts, which "
                "is the limit for EM. Choose fewer pairs, or use the default fit (ml)."
            )
        tagged = mag.thaw()
        tagged.far_tails = parents
        return super()._path_terms(tagged, treatment, below, order)

    def build(self) -> EmPlan:
        plan = vars(super().build())
        return EmPlan(**plan, districts=tuple(self._districts), options=self._options)
