"""The options of `lvida estimate` for sampling error and graph error."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from lvida.data.resampling import NO_SAMPLE_SIZE
from lvida.discovery.settings import LearnSettings
from lvida.errors import InputError
from lvida.options import USUAL_BOOTSTRAP, USUAL_RELEARN, Options
from lvida.results.result import Result
from lvida.study import Study
from lvida_gui.cli.search_options import add_search_settings, chosen_search

PLOTS = (".svg", ".pdf", ".png")
_AS_BOOTSTRAP = object()


def add_resampling_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("sampling error and graph error")
    group.add_argument(
        "--bootstrap",
        type=int,
        metavar="B",
        help=f"confidence intervals from B resamples, such as {USUAL_BOOTSTRAP} (default: none)",
    )
    group.add_argument(
        "--confidence",
        type=float,
        metavar="C",
        help=f"the intervals' level (default: {Options.confidence})",
    )
    group.add_argument(
        "--relearn",
        type=int,
        nargs="?",
        const=_AS_BOOTSTRAP,
        metavar="B",
        help="also learn the graph again in each of B resamples (default: as many as "
        f"--bootstrap gives, or {USUAL_RELEARN})",
    )
    group.add_argument("--cores", type=int, metavar="N", help="for relearning (default: all)")
    group.add_argument(
        "--edges-output", metavar="OUT", help="a .csv file for how often each edge is relearned"
    )
    group.add_argument(
        "--plot", metavar="OUT", help=f"a picture of one pair's intervals: {', '.join(PLOTS)}"
    )
    add_search_settings(parser.add_argument_group("the search for --relearn"))


def settle_relearn(args: Namespace) -> None:
    """Give a bare `--relearn` its number."""
    if args.relearn is _AS_BOOTSTRAP:
        args.relearn = args.bootstrap or USUAL_RELEARN
    elif args.bootstrap == 0 and args.relearn is None:
        args.relearn = 0


def with_resampling(study: Study, args: Namespace) -> Study:
    """Take in the search's settings, and refuse what cannot be done before any work is spent."""
    options, search = study.options, chosen_search(args)
    for option in (*search, "cores", "edges_output"):
        if getattr(args, option) is not None and not options.relearn:
            raise InputError(f"--{option.replace('_', '-')} is only for --relearn.")
    for option in "confidence", "plot":
        if getattr(args, option) is not None and not options.bootstrap:
            raise InputError(f"--{option} needs --bootstrap.")
    if (args.bootstrap or args.relearn or args.plot) and not study.can_resample:
        raise InputError(f"{NO_SAMPLE_SIZE.removesuffix('.')} with --samples.")
    if args.plot is not None and not len(args.treatment) == len(args.outcome) == 1:
        raise InputError("--plot shows one pair. Give one --treatment and one --outcome.")
    # Another algorithm may not take the settings that were saved for this one.
    saved = LearnSettings() if "algorithm" in search else study.learning
    return replace(study, learning=replace(saved, **search))


def write_plot(result: Result, path: str) -> None:
    from lvida.plotting.results import intervals, relearned_interval

    chart = relearned_interval if result.relearning else intervals
    chart(result, result.treatments[0], result.outcomes[0]).write(path)
