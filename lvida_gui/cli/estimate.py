"""`lvida estimate`: bounds on causal effects, printed or written to a file."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from lvida.errors import InputError
from lvida.files.results import SUFFIXES, Shape, write_result
from lvida.files.results.writing import write_edge_frequencies, write_em
from lvida.options import Fit, Method
from lvida.progress import Progress
from lvida.results.result import Result
from lvida.results.summary import reader_notes, result_lines
from lvida.results.wording import overview
from lvida.study import Study
from lvida.typesetting.plain_text import bullets, wrapped
from lvida_gui.cli.display import require_qt
from lvida_gui.cli.inputs import add_inputs, chosen, described_study, input_paths, repair_hint
from lvida_gui.cli.method_options import add_blanket_option, add_search_options
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.resampling_options import (
    PLOTS,
    add_resampling_options,
    settle_relearn,
    with_resampling,
    write_plot,
)
from lvida_gui.cli.terminal import say, warn

OUTPUTS = (*SUFFIXES, ".pdf")


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    # An option here sets the field of `Options` that has its name.
    method = parser.add_argument_group("method")
    method.add_argument(
        "--method",
        type=str.lower,
        choices=list(map(str, Method)),
        help="lv-ida+ (the default) fills in an effect that no adjustment identifies, lv-ida "
        "leaves it missing, and ida assumes that there are no hidden causes",
    )
    add_search_options(method)
    add_blanket_option(method)
    add_resampling_options(parser)

    output = parser.add_argument_group("output")
    output.add_argument(
        "--output", metavar="OUT", help=f"a file ending in {', '.join(OUTPUTS)} (default: print)"
    )
    output.add_argument(
        "--table",
        choices=list(map(str, Shape)),
        default=Shape.PAIRS,
        help="the table to print, or to write as .csv, .tsv or .tex (default: %(default)s)",
    )
    output.add_argument(
        "--em-output", metavar="OUT", help="a .csv file for EM's parameters and convergence"
    )
    output.add_argument(
        "--paper", choices=("a4", "letter"), default="a4", help="for .pdf (default: %(default)s)"
    )


def run(args: Namespace) -> int:
    inputs = input_paths(args)
    check_output(args.output, inputs, OUTPUTS)
    check_output(args.em_output, inputs, [".csv"], also=[args.output])
    check_output(args.edges_output, inputs, [".csv"], also=[args.output, args.em_output])
    check_output(args.plot, inputs, PLOTS, also=[args.output])
    settle_relearn(args)
    with progress_bar() as progress:
        study = with_resampling(described_study(args, progress), args)
        if args.em_output is not None and study.options.fit is not Fit.EM:
            raise InputError("--em-output can be written only if the fit is em. Add --fit em.")
        treatments, outcomes = chosen("treatment", args, study), chosen("outcome", args, study)
        with repair_hint():
            result = study.estimate(
                progress, treatments=treatments, outcomes=outcomes, cores=args.cores
            )
        if args.em_output is not None:
            write_em(result, args.em_output)
        if args.edges_output is not None:
            write_edge_frequencies(result, args.edges_output)
        if args.plot is not None:
            write_plot(result, args.plot)
        if args.output is not None:
            _write(result, study, args, progress)
    if args.output is None:
        say(*result_lines(result, args.table))
    else:
        # The file's reader may never look at its status column.
        warn(*wrapped(f"Wrote {args.output}. {overview(result)}"), *bullets(reader_notes(result)))
    return 0


def _write(result: Result, study: Study, args: Namespace, progress: Progress) -> None:
    if not args.output.lower().endswith(".pdf"):
        write_result(result, args.output, args.table, progress)
        return
    require_qt()
    from lvida_gui.report.pdf import write_report

    write_report(result, args.output, study.drawing, args.paper, progress=progress)
