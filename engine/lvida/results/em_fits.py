"""What EM fitted, under the names of the graph, and its convergence, as tables."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

from lvida.estimation.gaussian.em import EmFit
from lvida.graph.bits import closure, members
from lvida.graph.graph import Edge, Graph
from lvida.identification.formulas import Case, district_of
from lvida.phrases import counted, excerpt, number
from lvida.results.result import Result
from lvida.results.sheets import Cell, Sheet
from lvida.results.values import Value
from lvida.typesetting.display import Display

EM_HEADER = "Latents between", "Convergence", "Iterations", "Starts agreeing", "Log-likelihood"


class FittedDag(NamedTuple):
    """The part of a canonical DAG that one fit covers: a district, its parents and its latents."""

    dag: Graph
    weights: dict[tuple[str, str], float]
    """By parent and child. The data determine only the product of a latent's two weights."""
    noise: dict[str, float]
    """The noise variance of each node of the district, and 1 for each latent."""


def fitted_dag(result: Result, fit: EmFit) -> FittedDag:
    """The parameters of one of `result.em`.

    Parameters
    ----------
    result : Result
        From `estimate` with `fit="em"`.
    fit : EmFit

    Returns
    -------
    FittedDag

    Examples
    --------
    >>> result = lvida.estimate(graph, data, fit="em")
    >>> fitted = lvida.fitted_dag(result, result.em[0])
    """
    names, district = result.question.names, fit.district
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
    mag = value.mag.subgraph(result.question.names)
    spouses, below = mag.spouse_sets(), closure(mag.tails, mag.tails[mag.index(value.treatment)])
    mediators = members(closure(mag.far_tails, 1 << mag.index(value.outcome), below))
    districts = {district_of(mag, spouses, node) for node in mediators}
    return [place for place, fit in enumerate(result.em) if fit.district in districts]


def em_verdict(fit: EmFit) -> str:
    if not fit.converged:
        return "NOT converged"
    return "at boundary" if fit.at_boundary else "converged"


def by_concern(result: Result) -> list[int]:
    """The places in `result.em`, led by the fits that did not converge."""
    fits = result.em
    return sorted(range(len(fits)), key=lambda at: (fits[at].converged, not fits[at].at_boundary))


def fit_cells(result: Result, fit: EmFit) -> list[str]:
    names = result.question.names
    latents = ", ".join(f"{names[a]} <-> {names[b]}" for a, b in fit.district.latents)
    agreeing = f"{fit.agreeing} of {len(fit.finals)}"
    return [
        excerpt(latents, 300),
        em_verdict(fit),
        f"{fit.iterations:,}",
        agreeing,
        f"{fit.trace[-1]:.6f}",
    ]


def em_display(result: Result, most: int) -> Display:
    order = by_concern(result)
    notes = [
        "Each row is EM's fit of one district of a canonical DAG. Log-likelihoods are per row."
    ]
    if more := len(order[most:]):
        notes.append(f"Not listed: {counted(more, 'more fit')}, which a JSON export lists.")
    return Display(
        EM_HEADER, [fit_cells(result, result.em[at]) for at in order[:most]], (2, 3, 4), notes
    )


def parameters(result: Result, fit: EmFit) -> Iterator[tuple[str, str, str, float]]:
    """The kind, source, target and value of each parameter."""
    dag, weights, noise = fitted_dag(result, fit)
    for (a, b), weight in weights.items():
        yield "loading" if a in dag.latent else "coefficient", a, b, weight
    for name, variance in noise.items():
        yield "latent variance" if name in dag.latent else "noise variance", "", name, variance


def parameter_cells(result: Result, fit: EmFit) -> list[tuple[str, str, str]]:
    return [
        (kind, excerpt(f"{a} --> {b}" if a else b, 200), number(value))
        for kind, a, b, value in parameters(result, fit)
    ]


def em_sheet(result: Result) -> Sheet:
    """A row for each parameter of each fit, with how that fit ended."""
    header = (
        "fit converged at_boundary iterations starts_agreeing log_likelihood kind from to value"
    )
    rows: Iterator[list[Cell]] = (
        [
            *(place, fit.converged, fit.at_boundary, fit.iterations, fit.agreeing),
            *(float(fit.trace[-1]), *parameter),
        ]
        for place, fit in enumerate(result.em, 1)
        for parameter in parameters(result, fit)
    )
    return Sheet(header.split(), rows)
