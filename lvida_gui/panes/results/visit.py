"""One MAG of a study's class, with a pair's effect in it. The engine process runs this."""

from __future__ import annotations

import random
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from lvida.equivalence.listing import MAX_LISTED, MagList
from lvida.graph.graph import Graph
from lvida.options import Method
from lvida.progress import Progress, silent
from lvida.results.values import Value
from lvida.study import Study


class Place(NamedTuple):
    """A MAG's rank in the listing, or the seed that draws it at random."""

    number: int = 0
    drawn: bool = False


class Visit(NamedTuple):
    mag: Graph
    value: Value
    converged: bool


def visit(
    study: Study, place: Place, treatment: str, outcome: str, progress: Progress = silent
) -> Visit | None:
    """None if the listing ends before that rank."""
    dags = study.options.method is Method.IDA
    mags = MagList(study.graph, study.knowledge, first=MAX_LISTED, dags=dags, progress=progress)
    if place.drawn:
        mag = mags.sample(random.Random(place.number))
    elif (listed := next(islice(mags, place.number, None), None)) is None:
        return None
    else:
        mag = listed
    alone = replace(study, drawing=replace(study.drawing, graph=mag))
    result = alone.bounds(progress, treatments=[treatment], outcomes=[outcome])
    return Visit(mag, result.values(treatment, outcome)[0], all(fit.converged for fit in result.em))
