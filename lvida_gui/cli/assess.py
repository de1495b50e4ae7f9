"""`lvida assess`: a graph's fit to data, and why a pair has an edge or has none."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable, Sequence
from dataclasses import replace

from lvida.diagnostics.graph_fit import Assessment, Evidence, assess, explain
from lvida.diagnostics.independence import DEFAULT_ALPHA, check_alpha
from lvida.errors import InputError
from lvida.phrases import excerpt, listing
from lvida.typesetting.plain_text import table, wrapped
from lvida_gui.cli.data_options import (
    add_data_arguments,
    load_data,
    preparation_from,
    variable_named,
)
from lvida_gui.cli.graph_options import add_graph_options
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.study_options import load_study
from lvida_gui.cli.terminal import say, warn

_FEWEST_LISTED = 5


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("graph", metavar="G", help="a graph file, or a .lvida study")
    add_pair_option(parser)
    parser.add_argument(
        "--alpha",
        type=float,
        default=DEFAULT_ALPHA,
        metavar="A",
        help="the level of the tests of --explain (default: %(default)s)",
    )
    add_data_arguments(parser, required=False)
    add_graph_options(parser)
    parser.set_defaults(knowledge=None)  # it narrows the class, and leaves the fit as it is


def add_pair_option(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--explain",
        nargs=2,
        action="append",
        default=[],
        metavar=("X", "Y"),
        help="say why two variables have an edge, or have none; may be repeated",
    )


def run(args: Namespace) -> int:
    check_alpha(args.alpha)
    with progress_bar() as progress:
        data = load_data(args, progress)
        study = load_study(args.graph, args, progress, data.names if data else None)
        preparation = preparation_from(args, study.variables, study.preparation)
        study = replace(study, data=data or study.data, preparation=preparation)
        pairs = pairs_in(args, study.variables)
        if (sample := study.sample(progress)) is None:
            raise InputError("The fit needs data. Give --data or --covariance.")
        lines = assessment_lines(assess(study.graph, sample, progress=progress))
        lines += evidence_lines(
            explain(study.graph, sample, a, b, alpha=args.alpha, progress=progress)
            for a, b in pairs
        )
    say(*lines)
    for note in sample.summary.notes:
        warn(*wrapped(note, "lvida: "))
    return 0


def pairs_in(args: Namespace, names: Sequence[str]) -> list[tuple[str, str]]:
    return [
        (variable_named("--explain", a, names), variable_named("--explain", b, names))
        for a, b in args.explain
    ]


def assessment_lines(found: Assessment) -> list[str]:
    lines = [*wrapped(found.verdict), *wrapped(found.figures)]
    rows = [
        (
            f"{excerpt(test.a)}, {excerpt(test.b)}",
            listing(test.given, 6) or "nothing",
            f"{test.correlation:.3f}",
            f"{test.p_value:.2g}",
            "contradicted" * (place < found.violations),
        )
        for place, test in enumerate(found.worst[: max(found.violations, _FEWEST_LISTED)])
    ]
    if rows:
        lines += ["", *table(("weakest claims", "given", "r", "p", "verdict"), rows, right=(2, 3))]
    return lines


def evidence_lines(found: Iterable[Evidence]) -> list[str]:
    return [line for evidence in found for line in ("", *wrapped(str(evidence)))]
