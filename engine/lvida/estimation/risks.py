"""The two risks behind an adjusted effect on a binary outcome, or on one level of a nominal one.

They come by standardisation from the effect's own regression: its mean prediction with everyone at
the treatment's first level, and with everyone at the other. So their difference is the effect, and
their ratios are marginal. For an amount, they are the risk as it is and after a rise of one unit.
"""

from __future__ import annotations

from functools import cached_property

import numpy as np

from lvida.arrays import Floats
from lvida.data.sample import Sample
from lvida.estimation.gaussian.regression import Regressions
from lvida.graph.bits import members
from lvida.identification.estimands import Estimands
from lvida.identification.formulas import ADJUSTMENTS, Adjustments

_EDGE = 1e-9
"""A risk so near 0 or 1 is there but for rounding."""


class Standardisation:
    """`entries` are those of the estimands that have risks, ascending."""

    def __init__(self, estimands: Estimands, sample: Sample) -> None:
        self._sample, self._regressions, design = sample, Regressions(), sample.design
        grouped = [own.type.has_groups for own in sample.summary.variables.values()]
        plain = [(v, v) for v in range(len(sample.names))]
        sides = estimands.contrasts.sides if estimands.contrasts else plain
        pairs = np.arange(len(estimands.starts))
        pairs = pairs.repeat(np.diff(estimands.starts, append=len(estimands.kind)))
        chances = np.array([grouped[v] for v, _ in sides])[estimands.outcome[pairs]]
        self.entries = np.flatnonzero(chances & (estimands.kind == ADJUSTMENTS))
        adjustments = estimands.formulas[ADJUSTMENTS]
        assert isinstance(adjustments, Adjustments)
        effects, terms, sizes = [], [], []
        variables = list(sample.summary.variables.values())
        for row, entry in enumerate(self.entries.tolist()):
            x, cause = sides[estimands.treatment[pairs[entry]]]
            outcome = sides[estimands.outcome[pairs[entry]]][1]
            given = adjustments.rows[estimands.formula[entry]][2]
            columns = members(design.beside(x, given) if design else given | 1 << x)
            start = self._regressions.add(outcome, sum(1 << column for column in columns))
            effects.append((start + columns.index(cause), outcome))
            counts = variables[x].counts if grouped[x] else (sample.summary.rows_used or 1,) * 2
            sizes.append((counts[0], counts[1 + sample.contrasts(x).index(cause)]))
            for place, column in enumerate(columns if grouped[x] else (), start):
                extra = design and column >= len(plain) and design.terms[column - len(plain)]
                made_of = extra.variables if extra else (column,)
                if x in made_of:
                    terms.append((row, place, column))
        self._effects = np.array(effects, np.intp).reshape(-1, 2).T
        self._sizes = np.array(sizes, np.float64).reshape(-1, 2)
        self._terms = np.array(terms, np.intp).reshape(-1, 3).T

    @cached_property
    def _means(self) -> Floats:
        """Those of the columns that matter, over all imputations."""
        sample, design = self._sample, self._sample.design
        means = np.zeros(len(sample.moments))
        needed = {*self._effects[1].tolist(), *self._terms[2].tolist()}
        for rows in sample.completed() if needed else ():
            for column in needed:
                values = design.column(column, rows) if design else rows[:, column]
                means[column] += np.average(values, weights=sample.weights)
        return means / max(sample.summary.imputations, 1)

    @cached_property
    def own(self) -> Floats:
        """The sample's risks."""
        return np.asarray(self.risks(self._sample.moments[None], self._means[None])[0])

    @cached_property
    def own_ratios(self) -> Floats:
        """Their `log_ratios`. A risk of under half a case in its group is the fit's doing alone."""
        return log_ratios(self.own, 0.5 / self._sizes)

    def risks(self, moments: Floats, means: Floats) -> Floats:
        """For each of a stack of samples and each entry, the risk without and with treatment."""
        weights, (effect, outcome) = self._regressions.solve(moments), self._effects
        # A regression's mean prediction is the outcome's mean. Take the treatment's part out.
        # That of a product is its mean too, since both its factors are centred.
        without = means[:, outcome]
        rows, places, columns = self._terms
        np.subtract.at(without.T, rows, (weights[:, places] * means[:, columns]).T)
        return np.stack([without, without + weights[:, effect]], axis=-1)


def log_ratios(risks: Floats, edge: Floats | float = _EDGE) -> Floats:
    """The logs of the risk ratio and the odds ratio; NaN unless both risks lie within 0 to 1."""
    risks = np.where((risks > edge) & (risks < 1 - edge), risks, np.nan)
    return np.concatenate([np.diff(np.log(risks)), np.diff(np.log(risks / (1 - risks)))], axis=-1)
