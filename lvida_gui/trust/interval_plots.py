"""One pair's intervals as bars: value by value, and with and without graph error."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from lvida.effects.multiset import Value
from lvida.effects.resampling_notes import level
from lvida.effects.result import Effect, Result
from lvida.effects.rounding import interval, number
from lvida.effects.status import Case, Status
from lvida.effects.wording import explain
from lvida.phrases import counted, excerpt, listing
from lvida_gui.plots.ink import Ink
from lvida_gui.plots.pairs import plot_note
from lvida_gui.plots.rows import RowsPlot
from lvida_gui.plots.symbols import KEYS, OF_CASE, draw_bounds, draw_interval

_MOST_VALUES = 6


class Bar(NamedTuple):
    label: str
    status: Status
    bounds: tuple[float, float]
    interval: tuple[float | None, float | None]
    tip: str = ""

    @property
    def ends(self) -> list[float]:
        """Those of the interval, or none if there is none."""
        return [end for end in self.interval if end is not None and math.isfinite(end)]


class _Bars(RowsPlot):
    """Its items are positions in `bars`."""

    def __init__(self, result: Result, effect: Effect, bars: Sequence[Bar], *notes: str) -> None:
        self.bars = bars
        self._texts = [interval(*bar.ends) if bar.ends else "none" for bar in bars]
        where = " in the MAGs examined" * (not effect.all_values)
        super().__init__(
            [bar.label for bar in bars],
            {"": self._texts},
            [end for bar in bars for end in (*bar.bounds, *bar.ends)],
            f"Effect of {excerpt(effect.treatment)} on {excerpt(effect.outcome)}",
            {bar.status: KEYS[bar.status] for bar in bars},
            plot_note(
                result, f"Thin lines and figures are {level(result)} intervals{where}.", *notes
            ),
        )

    def draw_row(self, ink: Ink, row: int, y: float) -> None:
        bar = self.bars[row]
        if bar.ends:
            draw_interval(ink, self.axis(bar.ends[0]), self.axis(bar.ends[1]), y)
        if not math.isnan(bar.bounds[0]):
            start, stop = map(self.axis, bar.bounds)
            draw_bounds(ink, bar.status, start, stop, y)

    def tip(self, key: int) -> str:
        bar = self.bars[key]
        return f"{interval(*bar.bounds)}, with the interval {self._texts[key]}\n{bar.tip}".strip()


def _whole(label: str, effect: Effect) -> Bar:
    return Bar(label, effect.status, effect[2:4], (effect.ci_lower, effect.ci_upper))


class SamplingPlot(_Bars):
    """The pair's interval, and under it those of its values. `values` go with the bars."""

    def __init__(self, result: Result, treatment: str, outcome: str) -> None:
        effect = result.effect(treatment, outcome)
        values = [v for v in result.values(treatment, outcome) if not math.isnan(v.estimate)]
        shown = _leading(values)
        bars = [_value_bar(value) for value in shown]
        self.values: list[Value | None] = [*shown]
        if len(values) != 1 or bars[0].status is not effect.status:
            bars.insert(
                0,
                _whole(
                    f"All {result.member}s" + " examined" * (not effect.all_values),
                    effect,
                ),
            )
            self.values.insert(0, None)
        notes = []
        if more := len(values) - len(shown):
            notes.append(f"Not shown: {counted(more, 'rarer value')} within the first line.")
        super().__init__(result, effect, bars, *notes)


def _leading(values: list[Value]) -> list[Value]:
    """The values that set the ends of the bounds and the interval, then the commonest."""
    places = range(len(values))
    if len(values) <= _MOST_VALUES:
        return values
    lowest = min(places, key=lambda place: values[place].ci_lower or 0.0)
    highest = max(places, key=lambda place: values[place].ci_upper or 0.0)
    common = sorted(places, key=lambda place: -values[place].share)
    kept = list(dict.fromkeys([0, places[-1], lowest, highest, *common]))[:_MOST_VALUES]
    return [values[place] for place in sorted(kept)]


def _value_bar(value: Value) -> Bar:
    label = "no causal path" if value.case is Case.ZERO else "canonical DAG"
    if value.adjustment is not None:
        label = f"given {listing(value.adjustment, 3)}" if value.adjustment else "no adjustment"
    tip = explain(value)
    if value.standard_error is not None:
        tip += f" The standard error is {number(value.standard_error)}."
    point = value.estimate, value.estimate
    return Bar(label, OF_CASE[value.case], point, (value.ci_lower, value.ci_upper), tip)


class GraphErrorPlot(_Bars):
    """The pair's interval with the graph held fixed, and with it learned anew."""

    def __init__(self, result: Result, treatment: str, outcome: str) -> None:
        fixed = _whole("Graph held fixed", result.effect(treatment, outcome))
        found = result.stability(treatment, outcome)
        relearned = fixed._replace(label="Graph relearned", interval=found[:2])
        note = "Symbols mark the drawn graph's bounds."
        super().__init__(result, result.effect(treatment, outcome), [fixed, relearned], note)
