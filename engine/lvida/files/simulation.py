"""The files of simulations: networks to draw from, data with their true effects, and scores.

A Gaussian Bayesian network is in the JSON form of pgmpy's example models:

{"nodes": ["a", "b"], "arcs": [["a", "b"]],
 "cpds": {"a": {"coefficients": {"(Intercept)": [0]}, "variance": [1]},
          "b": {"coefficients": {"(Intercept)": [2], "a": [0.5]}, "variance": [4]}}}
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal

from lvida.data.dataset import Dataset, Truth
from lvida.errors import InputError
from lvida.files.disk import PathLike, decode, reading
from lvida.files.results.writing import write_sheet
from lvida.files.text import parse_json
from lvida.graph.graph import Edge, Graph
from lvida.phrases import MISSING, excerpt
from lvida.progress import Progress, silent
from lvida.results.sheets import Cell, Sheet
from lvida.simulation.evaluation import Evaluation, MethodSummary, Spread
from lvida.simulation.model import LinearModel
from lvida.typesetting.display import Display

MAX_BYTES = 50 * 10**6
INTERCEPT = "(Intercept)"
_HEADER = "treatment", "outcome", "effect"
METRICS = {
    "error": ("AIntMSE", "aintmse", 4),
    "simple_nas": ("Simple NAs", "simple_nas", 0),
    "extreme_nas": ("Extreme NAs", "extreme_nas", 2),
    "coverage": ("Coverage", "coverage", 3),
    "width": ("Width", "width", 3),
    "seconds": ("Seconds", "seconds", 3),
}
"""The title, the column's name and the decimals of each `Spread` in a `MethodSummary`."""
_WITH_DEVIATION = "error", "simple_nas", "extreme_nas"


def read_network(path: PathLike, hidden: Iterable[str] = ()) -> LinearModel:
    """The model in a network file, with the nodes in `hidden` unmeasured."""
    with reading(path, MAX_BYTES) as file:
        return _model(parse_json(decode(file.read_bytes())), hidden)


def _model(content: object, hidden: Iterable[str]) -> LinearModel:
    match content:
        case {"nodes": list(nodes), "arcs": list(arcs), "cpds": dict(regressions)}:
            dag = Graph(map(str, nodes), map(_arc, arcs), hidden)
        case _:
            raise InputError('A Gaussian network needs "nodes", "arcs" and "cpds".')
    weights, deviations, intercepts = {}, {}, {}
    for name in dag.names:
        match regressions.get(name):
            case {"coefficients": dict(coefficients), "variance": variance}:
                numbers = {term: _number(value, name) for term, value in coefficients.items()}
            case _:
                raise InputError(f'The node {name!r} needs "coefficients" and a "variance".')
        deviations[name] = math.sqrt(max(_number(variance, name), 0))
        intercepts[name] = numbers.pop(INTERCEPT, 0)
        weights.update({(parent, name): weight for parent, weight in numbers.items()})
    return LinearModel(dag, weights, deviations, intercepts)


def _arc(arc: object) -> Edge:
    match arc:
        case [parent, child]:
            return Edge.of(str(parent), "-->", str(child))
    raise InputError("Each arc must be a list of two nodes.")


def _number(value: object, name: str) -> float:
    """A number, which R writes as a list of one."""
    match value:
        case [int(number) | float(number)] | int(number) | float(number):
            if abs(number) <= sys.float_info.max:
                return float(number)
    raise InputError(f"Each coefficient and variance of {name!r} must be one finite number.")


def write_rows(data: Dataset, path: PathLike, progress: Progress = silent) -> None:
    values = data.frame.to_numpy()

    def rows() -> Iterator[Sequence[Cell]]:
        for done, row in enumerate(values):
            progress("Writing the data", done / len(values))
            yield row.tolist()

    write_sheet(Sheet(data.names, rows()), path, data.names)


def write_truth(truth: Truth, path: PathLike) -> None:
    """A row for each pair whose effect is not zero."""
    rows = ((x, y, effect) for x, own in truth.items() for y, effect in own.items())
    write_sheet(Sheet(_HEADER, rows), path, truth)


def truth_in(table: Dataset, columns: Sequence[str]) -> Truth:
    """The effects in a table like that of `write_truth`, which must be about these columns."""
    if not set(_HEADER).issubset(table.names):
        raise InputError("A table of true effects needs the columns treatment, outcome and effect.")
    # A name that a spreadsheet would run is written after an apostrophe; one of digits is a number.
    known: dict[object, str] = {float(name): name for name in columns if name.isdecimal()}
    known |= {spelling: name for name in columns for spelling in (f"'{name}", name)}
    truth: dict[str, dict[str, float]] = {}
    for row, x, y, effect in table.frame[list(_HEADER)].itertuples():
        for name in x, y:
            if name not in known:
                raise InputError(f"The true effects name {excerpt(str(name))}; the data do not.")
        if not isinstance(effect, float) or not math.isfinite(effect) or x == y:
            raise InputError(f"Row {row} of the true effects needs two variables and a number.")
        if truth.setdefault(known[x], {}).setdefault(known[y], effect) != effect:
            raise InputError(f"Row {row} of the true effects gives a pair a second, other effect.")
    return truth


def _rounded(value: Decimal | float, decimals: int) -> str:
    if value != value:
        return MISSING
    if not min(10.0**-decimals, 0.01) <= value < 1e6:  # too long, or it would read as zero
        return f"{Decimal(value):.1e}".replace("e+", "e") if value else "0"
    return f"{value:,.{decimals if value >= 1 else max(decimals, 2)}f}"


def _cells(summary: MethodSummary) -> Iterator[str]:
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
