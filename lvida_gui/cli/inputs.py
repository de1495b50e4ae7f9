"""The study and the pairs that `estimate`, `advise` and `compare` are asked about."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lvida.equivalence.legality import IllegalGraphError, ProblemKind
from lvida.equivalence.repair import repair
from lvida.errors import InputError
from lvida.options import Method
from lvida.progress import Progress
from lvida.study import Study
from lvida_gui.cli.data_options import (
    add_data_arguments,
    load_data,
    preparation_from,
    variable_named,
)
from lvida_gui.cli.method_options import chosen_settings
from lvida_gui.cli.study_options import add_study_options, is_study, load_study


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


def input_paths(args: Namespace) -> tuple[str | None, ...]:
    """The files that an output must not replace."""
    return args.study, args.graph, args.data, args.covariance, args.knowledge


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
    saved = study.preparation if data is None else study.preparation.for_other_data()
    study = replace(
        study,
        data=study.data if data is None else data,
        preparation=preparation_from(args, study.variables, saved),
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
