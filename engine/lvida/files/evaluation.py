"""The results of simulation studies as tables."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from decimal import Decimal

from lvida.files.disk import PathLike
from lvida.files.results.writing import write_sheet
from lvida.phrases import MISSING
from lvida.results.sheets import Cell, Sheet
from lvida.simulation.evaluation import Evaluation, Spread, Summary
from lvida.typesetting.display import Display

METRICS = {
    "error": ("AIntMSE", "aintmse", 4),
    "simple_nas": ("Simple NAs", "simple_nas", 0),
    "extreme_nas": ("Extreme NAs", "extreme_nas", 2),
    "coverage": ("Coverage", "coverage", 3),
    "width": ("Width", "width", 3),
    "seconds": ("Seconds", "seconds", 3),
}
"""The title, the column's name and the decimals of each `Spread` in a `Summary`."""
_WITH_DEVIATION = "error", "simple_nas", "extreme_nas"


def _rounded(value: Decimal | float, decimals: int) -> str:
    if value != value:
        return MISSING
    if not min(10.0**-decimals, 0.01) <= value < 1e6:  # too long, or it would read as zero
        return f"{Decimal(value):.1e}".replace("e+", "e") if value else "0"
    return f"{value:,.{decimals if value >= 1 else max(decimals, 2)}f}"


def _cells(summary: Summary) -> Iterator[str]:
    yield from (str(summary.size), summary.method.label)
    for field, (_, _, decimals) in METRICS.items():
        mean, deviation = getattr(summary, field)
        spread = field in _WITH_DEVIATION and deviation.is_finite() and deviation > 0
        yield _rounded(mean, decimals) + (f" ± {_rounded(deviation, decimals)}" if spread else "")
    yield from (_rounded(summary.precision, 2), _rounded(summary.recall, 2))


def evaluation_display(evaluation: Evaluation) -> Display:
    header = ["Size", "Method", *(title for title, _, _ in METRICS.values()), "Precision", "Recall"]
    rows = [list(_cells(summary)) for summary in evaluation.summaries]
    notes = [
        "Figures are means over the models, ± the standard deviation. AIntMSE is the mean distance "
        "from a true effect to its bounds, so read it with their width.",
        f"Precision and recall are for effects of size {evaluation.experiment.large:g} or more, "
        "found by bounds that lie wholly that far from zero.",
    ]
    return Display(header, rows, [0, *range(2, len(header))], notes)


def _floats(spreads: Iterable[Spread]) -> list[Cell]:
    return [float(part) for spread in spreads for part in spread]


def write_summaries(evaluations: Iterable[Evaluation], path: PathLike) -> None:
    """Write CSV with a row for each design, size and method, at full precision."""
    spreads = [f"{name}{end}" for _, name, _ in METRICS.values() for end in ("", "_sd")]
    header = ["design", "size", "method", "models", *spreads, "precision", "recall", "note"]
    rows: Iterator[list[Cell]] = (
        [
            *(evaluation.experiment.design, row.size, row.method, row.models),
            *_floats(getattr(row, field) for field in METRICS),
            *(row.precision, row.recall, " ".join([evaluation.description, *evaluation.warnings])),
        ]
        for evaluation in evaluations
        for row in evaluation.summaries
    )
    write_sheet(Sheet(header, rows), path)


def write_trials(evaluations: Iterable[Evaluation], path: PathLike) -> None:
    """Write CSV with a row for each model and method. One that gave no result has the reason."""
    header = "design size model method aintmse width coverage extreme_nas simple_nas seconds"

    def rows() -> Iterator[list[Cell]]:
        for evaluation in evaluations:
            design = evaluation.experiment.design
            for trial in evaluation.trials:
                counts = trial.simple_nas, trial.seconds, trial.doubtful
                yield [design, *trial[:3], *trial.accuracy, *counts, None]
            for refusal in evaluation.refusals:
                yield [design, *refusal[:3], *[math.nan] * 7, refusal.reason]

    write_sheet(Sheet([*header.split(), "sampled_or_unconverged", "refused"], rows()), path)
