"""All that produced a result, as labelled lines of text."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict

from lvida.data.sample import DataSummary
from lvida.equivalence.counting import class_size
from lvida.knowledge import Knowledge
from lvida.options import Fit
from lvida.phrases import counted, excerpt, listing
from lvida.results.result import Result
from lvida.version import __version__

PROGRAM = "LV-IDA Studio"

Fact = tuple[str, str]


def data_facts(data: DataSummary | None) -> Iterator[Fact]:
    if data is None:
        yield "Data", "None. The graph alone gives statuses and adjustment sets."
        return
    if data.source:
        yield "Data", excerpt(data.source, 300)
    used = "Not known" if data.rows_used is None else f"{data.rows_used:,}"
    yield "Rows used", used + (f" of {data.rows_read:,} read" if data.rows_read else "")
    yield "Units", "Standard deviations" if data.standardized else "Those of each variable"
    for name, (zero, one) in data.codings.items():
        yield "Coding", f"{name}: {zero} = 0, {one} = 1"
    for name, transform in data.transforms.items():
        yield "Transform", f"{name}: {transform}"
    for note in data.notes:
        yield "Note", note


def data_notes(data: DataSummary | None) -> Iterator[str]:
    """What the sign, the unit and the sample of an effect depend on, if anything, in sentences."""
    if data is None:
        return
    if data.rows_read and data.rows_used and data.rows_used < data.rows_read:
        dropped = data.rows_read - data.rows_used
        yield f"Dropped for missing values: {dropped:,} of {counted(data.rows_read, 'row')}."
    if data.standardized:
        yield "Effects are in standard-deviation units."
    for name, (zero, one) in data.codings.items():
        yield f"Coding of {excerpt(name)}: {excerpt(zero)} = 0, {excerpt(one)} = 1."
    for kind in dict.fromkeys(data.transforms.values()):
        names = (name for name, transform in data.transforms.items() if transform == kind)
        yield f"Transformed by {kind}: {listing(names, 20)}."
    yield from data.notes


def _knowledge_facts(knowledge: Knowledge) -> Iterator[Fact]:
    for number, tier in enumerate(knowledge.tiers, 1):
        within = "; no directed edge within the tier" * tier.forbid_within
        beyond = "; directed edges reach only the next tier" * tier.only_next
        yield f"Tier {number}", ", ".join(tier.names) + within + beyond
    for statement in knowledge.statements:
        yield "Knowledge", str(statement)
    if knowledge.randomized:
        yield "Randomized", ", ".join(knowledge.randomized)
    if not knowledge:
        yield "Knowledge", "None"


def graph_facts(result: Result) -> Iterator[Fact]:
    graph = result.graph
    yield "Graph", f"{counted(len(graph), 'variable')}, {counted(len(graph.edges), 'edge')}"
    size = result.class_size
    yield f"{result.member}s", class_size(size) + " (estimated)" * (not size.exact)
    for repair in result.repairs or ["None"]:
        yield "Repair", str(repair)
    yield from _knowledge_facts(result.knowledge)


def setting_facts(result: Result) -> Iterator[Fact]:
    unused: tuple[str, ...] = () if result.options.fit is Fit.EM else ("restarts", "iterations")
    unused += ("bootstrap", "confidence") * (not result.intervals)
    unused += ("relearn",) * (not result.relearning)
    for name, value in asdict(result.options).items():
        if isinstance(value, bool):
            value = "yes" if value else "no"
        elif isinstance(value, tuple):
            value = ", ".join(map(str, value)) or None
        if name not in unused and value is not None:
            yield name.replace("_", " ").capitalize(), str(value)
    yield "Program", f"{PROGRAM} {__version__}"


def facts(result: Result) -> list[Fact]:
    return [*data_facts(result.data), *graph_facts(result), *setting_facts(result)]
