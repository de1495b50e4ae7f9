"""EM's convergence report and fitted parameters, as tables."""

from __future__ import annotations

from collections.abc import Iterator

from lvida.effects.result import Result
from lvida.effects.rounding import number
from lvida.files.results.display import Display
from lvida.files.results.sheets import Cell, Sheet
from lvida.gaussian.em import EmFit
from lvida.methods.fitted import fitted_dag
from lvida.phrases import counted, excerpt

HEADER = "Latents between", "Convergence", "Iterations", "Starts agreeing", "Log-likelihood"


def verdict(fit: EmFit) -> str:
    if not fit.converged:
        return "NOT converged"
    return "at boundary" if fit.at_boundary else "converged"


def by_concern(result: Result) -> list[int]:
    """The places in `result.em`, led by the fits that did not converge."""
    fits = result.em
    return sorted(range(len(fits)), key=lambda at: (fits[at].converged, not fits[at].at_boundary))


def fit_cells(result: Result, fit: EmFit) -> list[str]:
    names = result.plan.names
    latents = ", ".join(f"{names[a]} <-> {names[b]}" for a, b in fit.district.latents)
    agreeing = f"{fit.agreeing} of {len(fit.finals)}"
    return [
        excerpt(latents, 300),
        verdict(fit),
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
        HEADER, [fit_cells(result, result.em[at]) for at in order[:most]], (2, 3, 4), notes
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
