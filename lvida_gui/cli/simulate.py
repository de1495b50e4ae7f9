"""`lvida simulate`: data from a graph, with the true effects behind them."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from lvida.files.simulation import write_rows, write_truth
from lvida.simulation.designs import simulate
from lvida.typesetting.plain_text import wrapped
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.study_options import add_study_options, open_study
from lvida_gui.cli.terminal import warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "graph", metavar="G", help="a PAG, a MAG, a DAG with latent nodes, or a .lvida study"
    )
    parser.add_argument("--output", metavar="D", required=True, help="a .csv file for the data")
    parser.add_argument("--truth", metavar="T", help="a .csv file for the true total effects")
    parser.add_argument("--rows", type=int, default=1000, metavar="N", help="(default: 1000)")
    parser.add_argument("--seed", type=int, default=0, metavar="S", help="(default: 0)")
    parser.add_argument(
        "--confounded",
        action="store_true",
        help="put hidden causes behind invisible edges, which LV-IDA+ assumes away",
    )
    add_study_options(parser)


def run(args: Namespace) -> int:
    inputs = args.graph, args.knowledge
    check_output(args.output, inputs, [".csv"])
    check_output(args.truth, inputs, [".csv"], also=[args.output])
    with progress_bar() as progress:
        study = open_study(args.graph, args, progress)
        data = simulate(
            study.graph,
            args.rows,
            args.seed,
            knowledge=study.knowledge,
            confounded=args.confounded,
            progress=progress,
        ).data
        write_rows(data, args.output, progress)
    if args.truth is not None:
        write_truth(data.truth or {}, args.truth)
    warn(
        *wrapped(f"Wrote {' and '.join(filter(None, [args.output, args.truth]))}. {data.notes[0]}")
    )
    return 0
