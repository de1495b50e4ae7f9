"""The report's doubly robust estimates, with their pictures of overlap and balance."""

from __future__ import annotations

from lvida import InputError, Population, Result, advise
from lvida.advisor import topics
from lvida.phrases import excerpt
from lvida_gui.report.flow import Flow
from lvida_gui.report.focus import Focus

_PAIRS = 3
_METHOD = (
    "Augmented inverse-probability weighting with a logistic propensity, and a model of the "
    "outcome in each group. It is right in large samples if either model is."
)


def has_groups(result: Result) -> bool:
    return "groups" in topics(result) and bool(result.table.share_adjusted.any())


def groups_section(flow: Flow, focus: Focus) -> None:
    flow.paragraph(_METHOD, keep=True)
    for x, y in focus.discussed[:_PAIRS]:
        for population in Population:
            try:
                advice = advise(
                    focus.result, x, y, "groups", population=population, progress=focus.progress
                )
            except InputError as error:
                flow.paragraph(str(error))
                break
            flow.paragraph(advice.sentence, keep=True)
            whom = "everyone" if population is Population.EVERYONE else "the treated"
            flow.plot(
                advice.charts[0], f"The groups of {excerpt(x)}, weighted to stand for {whom}."
            )
            last = population is Population.TREATED
            flow.table(advice.table if last else advice.table._replace(notes=()))
