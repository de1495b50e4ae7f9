"""What the plots of pairs share."""

from __future__ import annotations

from lvida.effects.resampling_notes import level
from lvida.effects.result import Effect, Result
from lvida.effects.rounding import interval
from lvida.effects.status import Status
from lvida.effects.table import Table
from lvida.effects.wording import status_note
from lvida.files.results.display import present
from lvida.phrases import excerpt
from lvida_gui.plots.symbols import KEYS

_WITHOUT_DATA = {Status.APPROXIMATE: "approximate: no adjustment set in some MAG"}


def status_keys(result: Result, table: Table) -> dict[Status, str]:
    """The legend for these rows."""
    keys = KEYS if result.data else KEYS | _WITHOUT_DATA
    return {status: keys[status] for status in present(table)}


def plot_note(result: Result, *notes: str) -> str:
    """A plot's note, led by the conditions that go wherever the result's numbers go."""
    return " ".join([*(f"{label}." for label in result.conditions), *notes])


def effect_tip(effect: Effect, result: Result) -> str:
    bounds = f": {interval(effect.lower, effect.upper)}" if result.data else ""
    if effect.ci_lower is not None and effect.ci_upper is not None:
        ends = interval(effect.ci_lower, effect.ci_upper)
        bounds += f"\n{level(result)} confidence interval: {ends}"
        bounds += ", in the MAGs examined" * (not effect.all_values)
    return (
        f"Effect of {excerpt(effect.treatment, 200)} on {excerpt(effect.outcome, 200)}{bounds}\n"
        f"{effect.status.capitalize()}: {status_note(effect.status, result.member)}."
    )
