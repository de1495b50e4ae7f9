"""What plots of effects share: each status's look and key, and the words of notes and tips."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Literal, NamedTuple

from lvida.graphics.colors import Colors
from lvida.identification.formulas import Case
from lvida.phrases import counted, excerpt, interval
from lvida.results.interval_notes import level
from lvida.results.result import Effect, Result
from lvida.results.table import Status
from lvida.results.wording import status_note


class Look(NamedTuple):
    """Shape and line say what colour says. Only an identified bound is drawn solid."""

    marker: str
    line: Literal["-", "--", "-.", ":"]
    hue: str
    key: str

    def color(self, colors: Colors) -> str:
        return str(getattr(colors, self.hue))


LOOKS = {
    Status.NO_EFFECT: Look("_", "-", "muted", "no effect"),
    Status.IDENTIFIED: Look("o", "-", "good", "identified"),
    Status.APPROXIMATE: Look(
        "D", "--", "warning", "approximate: assumes no hidden cause behind an invisible edge"
    ),
    Status.INCOMPLETE: Look("s", "-.", "warning", "incomplete: leaves out some MAGs"),
    Status.UNIDENTIFIED: Look("x", "-", "error", "unidentified: no bounds"),
    Status.SAMPLED: Look("^", ":", "adjusted", "sampled: may be too narrow, and approximate"),
    Status.UNCONVERGED: Look(
        "v", "-.", "error", "unconverged: EM stopped short, so not to be relied on"
    ),
}
OF_CASE = {
    Case.ZERO: Status.NO_EFFECT,
    Case.ADJUSTED: Status.IDENTIFIED,
    Case.UNIDENTIFIED: Status.APPROXIMATE,
}
"""A single value borrows the symbol of the status that it would give a pair by itself."""


def status_keys(statuses: Iterable[Status], with_data: bool = True) -> dict[Status, str]:
    present = set(statuses)
    keys = {status: look.key for status, look in LOOKS.items() if status in present}
    if Status.APPROXIMATE in keys and not with_data:
        keys[Status.APPROXIMATE] = "approximate: no adjustment set in some MAG"
    return keys


def plot_note(result: Result, *notes: str) -> str:
    """A plot's note, led by the conditions that go wherever the result's numbers go."""
    return " ".join([*(f"{label}." for label in result.conditions), *notes])


def not_shown(count: int, noun: str) -> list[str]:
    return [f"Not shown: {counted(count, noun)}."] * bool(count)


def effect_title(effect: Effect, most: int = 60) -> str:
    return f"Effect of {excerpt(effect.treatment, most)} on {excerpt(effect.outcome, most)}"


def effect_tip(effect: Effect, result: Result) -> str:
    bounds = f": {interval(effect.lower, effect.upper)}" if result.data else ""
    if effect.ci_lower is not None and effect.ci_upper is not None:
        ends = interval(effect.ci_lower, effect.ci_upper)
        bounds += f"\n{level(result)} confidence interval: {ends}"
        bounds += ", in the MAGs examined" * (not effect.all_values)
    return (
        f"{effect_title(effect, 200)}{bounds}\n"
        f"{effect.status.capitalize()}: {status_note(effect.status, result.member)}."
    )
