"""The options with which every subcommand takes data."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from lvida.data.cells import DECIMAL_MARKS
from lvida.data.dataset import Data
from lvida.data.names import match_columns
from lvida.data.preparation import Preparation
from lvida.data.transforms import Transform
from lvida.errors import InputError
from lvida.files.tables import open_data, read_covariance
from lvida.phrases import excerpt, listing
from lvida.progress import Progress, silent

_NEED_DATA = ("samples", "sheet", "header", "decimal")


def add_data_arguments(parser: ArgumentParser, required: bool = True) -> None:
    group = parser.add_argument_group("data")
    source = group.add_mutually_exclusive_group(required=required)
    source.add_argument(
        "--data", metavar="D", help="a table: CSV or other text, Excel, OpenDocument, SPSS, Stata"
    )
    source.add_argument("--covariance", metavar="C", help="a covariance or correlation matrix")
    group.add_argument("--samples", type=int, metavar="N", help="the matrix's sample size")
    group.add_argument("--sheet", metavar="NAME", help="the sheet to read, by name or number")
    group.add_argument(
        "--header", type=int, metavar="ROW", help="the row of column names (default: found)"
    )
    group.add_argument(
        "--decimal", choices=DECIMAL_MARKS, help="the decimal mark, for numbers such as 1,234"
    )
    group.add_argument(
        "--column",
        action="append_once",
        metavar="VARIABLE=COLUMN",
        help="take a variable from a column of another name; may be repeated",
    )
    group.add_argument(
        "--transform",
        action="append_once",
        metavar="[VARIABLE=]NAME",
        help=f"transform one variable, or all: {', '.join(Transform)}; may be repeated",
    )


def load_data(args: Namespace, progress: Progress = silent) -> Data | None:
    """The data that the options name. A matrix is recognised under either option."""
    if args.data is None and args.covariance is None:
        for option in _NEED_DATA:
            if getattr(args, option) is not None:
                raise InputError(f"--{option} needs --data or --covariance.")
        return None
    if args.covariance is None:
        return open_data(
            args.data,
            samples=args.samples,
            sheet=args.sheet,
            decimal=args.decimal,
            header=args.header,
            ask_early=False,
            progress=progress,
        )
    if args.header is not None:
        raise InputError("--header is for a table of data, not for a covariance matrix.")
    return read_covariance(
        args.covariance, args.samples, sheet=args.sheet, decimal=args.decimal, progress=progress
    )


def preparation_from(
    args: Namespace, names: Sequence[str], saved: Preparation | None = None
) -> Preparation:
    """The columns and transforms that the options choose for `names`, over any `saved` ones."""
    saved = saved or Preparation()
    columns = dict(saved.columns)
    for setting in args.column or ():
        variable, equals, column = setting.partition("=")
        if not equals:
            raise InputError(f"--column takes VARIABLE=COLUMN, not {excerpt(setting)}.")
        columns[variable_named("--column", variable, names)] = column
    for_all, for_one = {}, {}
    for setting in args.transform or ():
        variable, equals, name = setting.rpartition("=")
        transform = Transform.named(name)
        if equals:
            for_one[variable_named("--transform", variable, names)] = transform
        else:
            for_all = dict.fromkeys(names, transform)
    return Preparation(columns, {**saved.transforms, **for_all, **for_one})


def variable_named(option: str, typed: str, names: Sequence[str]) -> str:
    """The variable that the user means by the value of an option."""
    matched = match_columns([typed], names)
    if not matched:
        raise InputError(
            f"{option} names {excerpt(typed)}, which is not one of the variables: {listing(names)}."
        )
    return matched[typed]
