"""The report's sections on sampling error and graph error."""

from __future__ import annotations

from lvida.phrases import counted, excerpt
from lvida.plotting import results as charts
from lvida.results.interval_notes import interval_notes, relearning_notes
from lvida.results.rounded import edges_display, notable_pairs, stability_display
from lvida.results.wording import graph_error, sampling_error
from lvida_gui.report.figures import labelled_graph
from lvida_gui.report.flow import Flow
from lvida_gui.report.focus import ALL_PAIRS, Focus
from lvida_gui.trust.frequencies import Shown, frequencies

_PLOTTED = 2
_MOST_EDGES = 80


def sampling_section(flow: Flow, focus: Focus) -> None:
    result, table = focus.result, focus.result.table
    assert table.ci_lower is not None
    assert table.ci_upper is not None
    clear = int(((table.lower > 0) | (table.upper < 0)).sum())
    still = int(((table.ci_lower > 0) | (table.ci_upper < 0)).sum())
    tally = (
        f"The bounds exclude zero for {counted(clear, 'pair')}, and the intervals for {still:,}. "
        "The intervals are not adjusted for the number of pairs."
    )
    flow.paragraph(" ".join([*interval_notes(result), tally]), keep=bool(focus.discussed))
    for place, (x, y) in enumerate(focus.discussed):
        flow.paragraph(sampling_error(result, x, y), bullet=result.effect(x, y).status)
        if place < _PLOTTED:
            examined = " of those examined" * (not result.effect(x, y).all_values)
            caption = (
                f"The interval for the effect of {excerpt(x)} on {excerpt(y)} holds that of each "
                f"value, whichever {result.member}{examined} is true."
            )
            flow.plot(charts.intervals(result, x, y), caption)


def relearning_section(flow: Flow, focus: Focus) -> None:
    result = focus.result
    flow.paragraph(" ".join(relearning_notes(result)), keep=True)
    for place, (x, y) in enumerate(focus.discussed):
        flow.paragraph(graph_error(result, x, y), bullet="•")
        if place < _PLOTTED:
            caption = (
                f"What doubt about the graph adds to the effect of {excerpt(x)} on {excerpt(y)}."
            )
            flow.plot(charts.relearned_interval(result, x, y), caption)
    labelled_graph(flow, focus, frequencies(result, Shown.EDGES))
    if (edges := edges_display(result, _MOST_EDGES)).rows:
        flow.heading("Edges and marks", 12)
        flow.table(edges)
    pairs = notable_pairs(result)
    if len(pairs):
        flow.heading("Effects", 12)
        if len(pairs) > ALL_PAIRS:
            pairs = focus.listed
            flow.paragraph("These are the leading pairs; a CSV export lists all.", keep=True)
        shown = stability_display(result, pairs)
        flow.table(shown._replace(notes=shown.notes[:1]))
