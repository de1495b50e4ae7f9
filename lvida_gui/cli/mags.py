"""`lvida mags`: every MAG that a graph stands for."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from lvida.equivalence.listing import MagList
from lvida.files.mag_list import SUFFIXES, with_edges, write_mags
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.study_options import add_study_options, load_study
from lvida_gui.cli.terminal import say, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("graph", metavar="G", help="a graph file, or a .lvida study")
    parser.add_argument(
        "--output",
        metavar="OUT",
        help=".csv for a row of edges each, or .txt for Tetrad graphs (default: print a line each)",
    )
    parser.add_argument("--first", type=int, metavar="N", help="stop after this many")
    parser.add_argument("--dags", action="store_true", help="only the DAGs, over which IDA ranges")
    add_study_options(parser)


def run(args: Namespace) -> int:
    check_output(args.output, (args.graph, args.knowledge), SUFFIXES)
    if args.dags:
        args.undirected = args.undirected or "cpdag"
    with progress_bar() as progress:
        study = load_study(args.graph, args, progress)
        mags = MagList(
            study.graph, study.knowledge, first=args.first, dags=args.dags, progress=progress
        )
        if args.output is not None:
            write_mags(mags, args.output, progress)
    if args.output is None:
        for _, edges in with_edges(mags):
            say(", ".join(edges))
    warn(f"Listed {mags}.")
    return 0
