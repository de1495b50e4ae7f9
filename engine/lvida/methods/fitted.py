"""What EM fitted, under the names of the graph."""

from __future__ import annotations

from itertools import count
from typing import NamedTuple

from lvida.effects.multiset import Value
from lvida.effects.result import Result
from lvida.effects.status import Case
from lvida.gaussian.em import EmFit
from lvida.graph.bits import closure, members
from lvida.graph.graph import Edge, Graph
from lvida.methods.canonical import district_of


class FittedDag(NamedTuple):
    """The part of a canonical DAG that one fit covers: a district, its parents and its latents."""

    dag: Graph
    weights: dict[tuple[str, str], float]
    """By parent and child. The data determine only the product of a latent's two weights."""
    noise: dict[str, float]
    """The noise variance of each node of the district, and 1 for each latent."""


def fitted_dag(result: Result, fit: EmFit) -> FittedDag:
    """The parameters of one of `result.em`."""
    names, district = result.plan.names, fit.district
    spare = (name for number in count(1) if (name := f"L{number}") not in result.graph)
    latents = [next(spare) for _ in district.latents]
    weights = {
        (names[parent], names[child]): weight
        for (parent, child), weight in zip(district.edges, fit.weights.tolist(), strict=True)
    }
    for latent, children, row in zip(latents, district.latents, fit.loadings.tolist(), strict=True):
        weights.update(
            {(latent, names[v]): weight for v, weight in zip(children, row, strict=True)}
        )
    noise = dict(zip((names[v] for v in district.nodes), fit.noise.tolist(), strict=True))
    measured = sorted(
        {name for edge in weights for name in edge} - {*latents}, key=result.graph.index
    )
    dag = Graph([*measured, *latents], (Edge.of(a, "-->", b) for a, b in weights), latents)
    return FittedDag(dag, weights, noise | dict.fromkeys(latents, 1.0))


def fits_behind(result: Result, value: Value) -> list[int]:
    """The places in `result.em` of the fits that a value rests on."""
    if value.case is not Case.UNIDENTIFIED or not result.em:
        return []
    mag = value.mag.subgraph(result.plan.names)
    spouses, below = mag.spouse_sets(), closure(mag.tails, mag.tails[mag.index(value.treatment)])
    mediators = members(closure(mag.far_tails, 1 << mag.index(value.outcome), below))
    districts = {district_of(mag, spouses, node) for node in mediators}
    return [place for place, fit in enumerate(result.em) if fit.district in districts]
