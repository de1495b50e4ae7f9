"""The report's sections on hidden causes, model checks and what to do next."""

from __future__ import annotations

from contextlib import suppress

from lvida.advice.tables import STRENGTH
from lvida.advisor import advise
from lvida.errors import InputError
from lvida.phrases import excerpt
from lvida.results.result import Result
from lvida.sensitivity.confounding import Confounding
from lvida_gui.report.flow import Flow
from lvida_gui.report.focus import Focus
from lvida_gui.report.ink import SMALL

_PAIRS = 3
_CAUSES = 12
_CIRCLES = 5
_LISTED = 12
_METHOD = (
    "The omitted-variable bound of Cinelli and Hazlett (2020), Making sense of sensitivity, "
    "Journal of the Royal Statistical Society B."
)


def has_effects(result: Result) -> bool:
    return result.data is not None and len(result.table) > 0


def has_approximate(result: Result) -> bool:
    return has_effects(result) and bool(result.table.share_unidentified.any())


def has_rows(result: Result) -> bool:
    return has_effects(result) and bool(result.data and result.data.rows_read)


def _advice(flow: Flow, focus: Focus, about: str, caption: str) -> None:
    """Each discussed pair's sentence and details, with a chart for the first that has one."""
    for x, y in focus.discussed[:_PAIRS]:
        try:
            advice = advise(focus.result, x, y, about, progress=focus.progress)
        except InputError as error:
            flow.paragraph(str(error))
            continue
        status = advice.found.effect.status if isinstance(advice.found, Confounding) else None
        flow.paragraph(advice.sentence, bullet=status, keep=any(advice.lists.values()))
        for heading, items in advice.lists.items():
            texts = [
                *items[:_LISTED],
                *[f"And {len(items) - _LISTED:,} more."] * (len(items) > _LISTED),
            ]
            if about == "checks":
                for text in texts:
                    flow.paragraph(text, SMALL, bullet="•", after=3)
            elif texts:
                flow.paragraph(
                    f"{heading}: {'; '.join(texts)}", SMALL, muted=True, bullet="", after=4
                )
        if caption and any(advice.lists.values()) and advice.charts:
            flow.plot(advice.charts[0], caption)
            caption = ""
        if advice.table.rows:
            flow.table(advice.table._replace(notes=()))


def confounding_section(flow: Flow, focus: Focus) -> None:
    _advice(flow, focus, "confounding", f"{_METHOD} {STRENGTH}")


def checks_section(flow: Flow, focus: Focus) -> None:
    _advice(flow, focus, "checks", "The first finding.")


def next_steps_section(flow: Flow, focus: Focus) -> None:
    result, pairs = focus.result, focus.discussed[:_PAIRS]
    for outcome in dict.fromkeys(y for _, y in pairs):
        advice = advise(result, "", outcome, "interventions", most=_CAUSES)
        flow.paragraph(advice.sentence, keep=len(advice.table.rows) > 1)
        if len(advice.table.rows) > 1:
            caption = f"The causes of {excerpt(outcome)}, by their smallest absolute effect."
            flow.plot(advice.charts[0], caption)
    for x, y in pairs:
        with suppress(InputError):  # advice that cannot be given is of no use to a reader
            advice = advise(result, x, y, "circles", most=_CIRCLES, progress=focus.progress)
            flow.paragraph(advice.sentence, keep=bool(advice.table.rows))
            if advice.table.rows:
                flow.table(advice.table)
