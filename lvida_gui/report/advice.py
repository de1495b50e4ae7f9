"""The report's sections on hidden causes, model checks and what to do next."""

from __future__ import annotations

from collections.abc import Sequence

from lvida.effects.result import Result
from lvida.errors import InputError
from lvida.files.advice import STRENGTH, circles_display, confounding_display
from lvida.phrases import excerpt
from lvida.plotting.advice import Check, Widening, causes
from lvida.trust.circles import rank_circles
from lvida.trust.confounding import DEFAULT_STRENGTH, confounding
from lvida.trust.interventions import rank_causes
from lvida.trust.pair_checks import check_pair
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


def _list(flow: Flow, title: str, items: Sequence[object], most: int) -> None:
    if items:
        texts = [
            *map(str, items[:most]),
            *[f"and {len(items) - most:,} more"] * (len(items) > most),
        ]
        flow.paragraph(f"{title}: {'; '.join(texts)}.", SMALL, muted=True, bullet="", after=4)


def confounding_section(flow: Flow, focus: Focus) -> None:
    plotted, sample = False, focus.sample
    for x, y in focus.discussed[:_PAIRS]:
        try:
            found = confounding(focus.result, sample, x, y, progress=focus.progress)
        except InputError as error:
            flow.paragraph(str(error))
            continue
        flow.paragraph(found.sentence(), bullet=found.effect.status)
        _list(flow, "Invisible edges", found.edges, 3 * _LISTED)
        _list(flow, "Regressions", found.coefficients, _LISTED)
        if not found.coefficients:
            continue
        if not plotted:
            caption = f"{_METHOD} {STRENGTH}"
            flow.plot(Widening(found, DEFAULT_STRENGTH, DEFAULT_STRENGTH), caption)
        plotted = True
        flow.table(confounding_display(found)._replace(notes=()))


def checks_section(flow: Flow, focus: Focus) -> None:
    plotted, sample = False, focus.sample
    for x, y in focus.discussed[:_PAIRS]:
        try:
            checks = check_pair(focus.result, sample, x, y, progress=focus.progress)
        except InputError as error:
            flow.paragraph(str(error))
            return
        flow.paragraph(checks.sentence, keep=bool(checks.findings))
        for finding in checks.findings[:_LISTED]:
            flow.paragraph(finding.sentence, SMALL, bullet="•", after=3)
        if checks.findings and not plotted:
            plotted = True
            flow.plot(Check(checks.pictures[0]), "The first finding.")


def next_steps_section(flow: Flow, focus: Focus) -> None:
    result, sample, pairs = focus.result, focus.sample, focus.discussed[:_PAIRS]
    for outcome in dict.fromkeys(y for _, y in pairs):
        ranking = rank_causes(result, outcome)
        flow.paragraph(ranking.sentence, keep=len(ranking.causes) > 1)
        if len(ranking.causes) > 1:
            caption = f"The causes of {excerpt(outcome)}, by their smallest absolute effect."
            flow.plot(causes(result, ranking, _CAUSES), caption)
    for x, y in pairs:
        try:
            circles = rank_circles(result, sample, x, y, progress=focus.progress)
        except InputError:
            continue  # advice that cannot be given is of no use to a reader
        flow.paragraph(circles.sentence, keep=bool(circles.circles))
        if circles.circles:
            flow.table(circles_display(circles, _CIRCLES))
