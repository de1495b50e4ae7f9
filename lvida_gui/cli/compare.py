"""`lvida compare`: IDA, LV-IDA and LV-IDA+ side by side."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from dataclasses import replace

from lvida.comparison import compare, comparison_display
from lvida.data.dataset import Dataset
from lvida.errors import InputError
from lvida.files.results.writing import write_comparison
from lvida.files.simulation import truth_in
from lvida.files.tables import read_data
from lvida.results.summary import data_notes
from lvida.typesetting.plain_text import bullets, table
from lvida_gui.cli.inputs import add_inputs, chosen, described_study, input_paths
from lvida_gui.cli.method_options import add_blanket_option, add_search_options
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.terminal import say, warn


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    method = parser.add_argument_group("method")
    add_search_options(method)
    add_blanket_option(method)
    parser.add_argument(
        "--truth", metavar="T", help="true effects, as `lvida simulate` writes them"
    )
    parser.add_argument("--output", metavar="OUT", help="a .csv file (default: print)")
    # All three methods are run, whichever a saved study names.
    parser.set_defaults(method="lv-ida+")


def run(args: Namespace) -> int:
    check_output(args.output, (*input_paths(args), args.truth), [".csv"])
    with progress_bar() as progress:
        study = described_study(args, progress)
        data = study.data
        assert data is not None
        if args.truth is not None:
            if not isinstance(data, Dataset):
                raise InputError("--truth goes with the rows of simulated data, not with a matrix.")
            data = replace(data, truth=truth_in(read_data(args.truth), data.names))
        comparison = compare(
            study.graph,
            data,
            treatments=chosen("treatment", args, study),
            outcomes=chosen("outcome", args, study) or study.blanket_outcomes,
            knowledge=study.knowledge,
            preparation=study.preparation,
            options=study.options,
            progress=progress,
        )
    shown = comparison_display(comparison)
    repairs = (f"Repaired: {change}" for change in study.repairs)
    summary = comparison.main.data
    used = (
        [f"The estimates use {summary.rows_used:,} rows."] if summary and summary.rows_used else []
    )
    notes = bullets([*repairs, *shown.notes, *used, *data_notes(summary)])
    if args.output is None:
        say(*table(*shown[:3]), "", *notes)
    else:
        write_comparison(comparison, args.output)
        warn(f"Wrote {args.output}.", *notes)
    return 0
