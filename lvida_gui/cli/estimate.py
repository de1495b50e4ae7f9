"""`lvida estimate`: bounds on causal effects, printed or written to a file."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lvida.effects.options import Fit, Method
from lvida.effects.result import Result
from lvida.effects.wording import overview
from lvida.equivalence.problems import IllegalGraphError, ProblemKind
from lvida.equivalence.repair import repair
from lvida.errors import InputError
from lvida.files.results import SUFFIXES, Shape, write_result
from lvida.files.results.writing import write_edge_frequencies, write_em
from lvida.progress import Progress
from lvida.study import Study
from lvida_gui.cli.data_options import (
    add_data_arguments,
    load_data,
    preparation_from,
    variable_named,
)
from lvida_gui.cli.display import require_qt
from lvida_gui.cli.method_options import add_blanket_option, add_search_options, chosen_settings
from lvida_gui.cli.output import check_output
from lvida_gui.cli.resampling_options import (
    PLOTS,
    add_resampling_options,
    settle_relearn,
    with_resampling,
    write_plot,
)
from lvida_gui.cli.result_text import reader_notes, result_lines
from lvida_gui.cli.study_options import add_study_options, is_study, load_study
from lvida_gui.cli.terminal import bullets, progress_bar, say, warn, wrapped

OUTPUTS = (*SUFFIXES, ".pdf")


def add_inputs(parser: ArgumentParser) -> None:
    """The options that describe a study and choose its pairs."""
    parser.usage = (
        "%(prog)s --graph G (--data D | --covariance C) [options]\n       %(prog)s STUDY [options]"
    )
    parser.add_argument(
        "study", nargs="?", metavar="STUDY", help="a .lvida file; options override its settings"
    )
    parser.add_argument("--graph", metavar="G", help="a PAG, or a MAG, in any graph format")
    for role, letter in ("treatment", "X"), ("outcome", "Y"):
        parser.add_argument(
            f"--{role}",
            action="append",
            default=[],
            metavar=letter,
            help=f"only this {role} (default: every variable); may be repeated",
        )
    parser.add_argument(
        "--repair", action="store_true", help="mend an illegal graph first, and list the changes"
    )
    add_study_options(parser)
    add_data_arguments(parser, required=False)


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
    inputs = args.study, args.graph, args.data, args.covariance, args.knowledge
    if args.output is not None:
        check_output(args.output, inputs, OUTPUTS)
    if args.em_output is not None:
        check_output(args.em_output, inputs, [".csv"], also=[args.output])
    if args.edges_output is not None:
        check_output(args.edges_output, inputs, [".csv"], also=[args.output, args.em_output])
    if args.plot is not None:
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


@contextmanager
def repair_hint() -> Iterator[None]:
    """Add to the refusal of an illegal graph that it can be repaired."""
    try:
        yield
    except IllegalGraphError as error:
        if all(problem.kind is ProblemKind.KNOWLEDGE for problem in error.problems):
            raise
        raise InputError(f"{error}\nAdd --repair to use the nearest legal graph.") from error


def described_study(args: Namespace, progress: Progress) -> Study:
    if args.study is not None and not is_study(args.study):
        raise InputError(f"{args.study} is not a .lvida study. A graph goes after --graph.")
    if (args.study is None) == (args.graph is None):
        raise InputError("Give either --graph with its data, or a .lvida study.")
    if args.method == Method.IDA:  # it takes a CPDAG, so there is no need to ask what --- means
        args.undirected = args.undirected or "cpdag"
    data = load_data(args, progress)
    source = args.graph if args.study is None else args.study
    study = load_study(source, args, progress, None if data is None else data.names)
    if data is None and study.data is None:
        raise InputError("There is no data. Give --data or --covariance.")
    study = replace(
        study,
        data=study.data if data is None else data,
        preparation=preparation_from(args, study.variables, study.preparation),
        options=replace(
            study.options.using(args.method or study.options.method), **chosen_settings(args)
        ),
    )
    if args.repair:
        mended = repair(study.graph, progress=progress)
        study = study.with_graph(mended.graph)
        study = replace(study, repairs=study.repairs + mended.changes)
    return study


def chosen(role: str, args: Namespace, study: Study) -> list[str]:
    """The variables given as `--treatment` or `--outcome`, as the graph spells them."""
    return [variable_named(f"--{role}", name, study.variables) for name in getattr(args, role)]


def _write(result: Result, study: Study, args: Namespace, progress: Progress) -> None:
    if not args.output.lower().endswith(".pdf"):
        write_result(result, args.output, args.table, progress)
        return
    require_qt()
    from lvida_gui.report.pdf import write_report

    write_report(result, args.output, study.drawing, args.paper, progress=progress, study=study)
