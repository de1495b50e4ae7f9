"""A forest plot: the bounds of each possible cause of an outcome, one to a line."""

from __future__ import annotations

import math

import numpy as np

from lvida.effects.ranking import by_importance, standardized
from lvida.effects.resampling_notes import level
from lvida.effects.result import Effect, Result
from lvida.effects.rounding import interval, percents
from lvida.files.results.sheets import effects
from lvida.phrases import counted, excerpt, listing
from lvida_gui.canvas.highlight import Pair
from lvida_gui.plots.ink import CENTRE, Ink
from lvida_gui.plots.pairs import effect_tip, plot_note, status_keys
from lvida_gui.plots.rows import RowsPlot
from lvida_gui.plots.symbols import draw_bounds, draw_interval, draw_symbols


class ForestPlot(RowsPlot):
    """Its items are pairs. Without data, bars show the share of MAGs with a causal path.

    `scaled` gives effects in standard deviations, and `most` keeps only the leading causes.
    """

    def __init__(
        self, result: Result, outcome: str, *, scaled: bool = False, most: int | None = None
    ) -> None:
        self.result = result
        causes = result.table.take(result.table.outcome == result.graph.index(outcome))
        table = causes.take(by_importance(result, causes)[:most])
        table = standardized(result, table) if scaled else table
        if result.data:
            table = table.take(np.argsort(-table.lower - table.upper, kind="stable"))
        self.rows = list(effects(result, table))
        name = excerpt(outcome)
        if result.data is None:
            axis_title = f"Percent of {result.member}s with a causal path (not a probability)"
            extent = np.array([100.0])
        else:
            deviations = scaled or result.data.standardized
            unit = "in standard deviations" if deviations else "per unit of each cause"
            axis_title = f"Bounds on the effect on {name}, {unit}"
            ends = table.lower, table.upper, table.ci_lower, table.ci_upper
            extent = np.concatenate([end for end in ends if end is not None])
        notes = [f"Thin lines are {level(result)} confidence intervals."] * bool(result.intervals)
        if result.intervals and not table.all_values.all():
            partial = [row.treatment for row in self.rows if not row.all_values]
            notes.append(f"They cover only the MAGs examined for {listing(partial, 3)}.")
        if weaker := len(causes) - len(table):
            notes.append(f"Not shown: {counted(weaker, 'weaker possible cause')}.")
        if others := len(result.treatments) - (outcome in result.treatments) - len(causes):
            notes.append(f"No effect in any {result.member}: {counted(others, 'other variable')}.")
        super().__init__(
            [effect.treatment for effect in self.rows],
            {"": [self._figures(effect) for effect in self.rows]},
            extent,
            axis_title,
            status_keys(result, table),
            plot_note(result, *notes),
            f"Possible causes of {name}",
        )
        self.items = [effect[:2] for effect in self.rows]

    def _figures(self, effect: Effect) -> str:
        if self.result.data:
            return interval(effect.lower, effect.upper)
        return percents([_with_path(effect), effect.share_zero], effect.exact_shares)[0]

    def draw(self, ink: Ink) -> None:
        if self.rows:
            super().draw(ink)
        else:
            text, middle = "No variable can be a cause of this outcome.", self.body.center().x()
            ink.text(
                middle, self.body.top() + self.row_height, text, CENTRE, color=ink.colors.muted
            )

    def draw_row(self, ink: Ink, row: int, y: float) -> None:
        effect = self.rows[row]
        status = effect.status
        if self.result.data is None:
            ends = [self.axis(0), self.axis(100 * _with_path(effect))]
        elif math.isnan(effect.lower):
            # At the edge, because on the axis it would read as a value.
            draw_symbols(ink, status, [(self.axis.stop + 7, y)])
            return
        else:
            ends = [self.axis(effect.lower), self.axis(effect.upper)]
        low, high = effect.ci_lower, effect.ci_upper
        if low is not None and high is not None and math.isfinite(high - low):
            draw_interval(ink, self.axis(low), self.axis(high), y)
        draw_bounds(ink, status, ends[0], ends[1], y, both_ends=bool(self.result.data))

    def tip(self, key: Pair) -> str:
        return effect_tip(self.result.effect(*key), self.result)


def _with_path(effect: Effect) -> float:
    return effect.share_adjusted + effect.share_unidentified
