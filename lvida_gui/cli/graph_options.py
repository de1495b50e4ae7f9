"""The options that settle how a graph file is read, for each subcommand that takes one."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from functools import partial

from lvida.errors import AmbiguityError, InputError
from lvida.files.graphs.draft import RARE_EDGES, UNDIRECTED
from lvida.files.graphs.formats import NAMES, read_drawing
from lvida.files.graphs.matrix import CODINGS
from lvida.graph.drawing import Drawing
from lvida_gui.cli.terminal import warn


def add_graph_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading a graph that could mean several things")
    group.add_argument(
        "--coding", choices=CODINGS, metavar="CODING", help=f"of a matrix: {', '.join(CODINGS)}"
    )
    group.add_argument(
        "--undirected",
        choices=UNDIRECTED,
        help="whether --- is an unknown direction or selection bias",
    )
    group.add_argument(
        "--rare-edges",
        choices=RARE_EDGES,
        help="what to do with the edges of a bootstrapped graph that most resamples lack",
    )
    group.add_argument(
        "--names",
        metavar="NAMES",
        help="of a matrix that has none: 'data' for the data's columns in their order, "
        "'numbered' for X1, X2 and so on, or a list such as age,dose,pain",
    )


def load_drawing(path: str, args: Namespace, columns: Sequence[str] | None = None) -> Drawing:
    """Read a graph file as the options say. `columns` are the data's, if there are data."""
    answers = {key: getattr(args, key) for key in ("coding", "undirected", "rare_edges")}
    read = partial(read_drawing, path, **answers)
    if args.names == "data":
        if columns is None:
            raise InputError("There are no data to take names from. List them: --names a,b,c")
        return read(names=columns)
    if args.names and args.names not in NAMES:
        return read(names=[name.strip() for name in args.names.split(",")])
    try:
        return read(names=args.names)
    except AmbiguityError as error:
        if error.option != "names" or columns is not None:
            raise
    # Without data, no column can be mistaken for another.
    drawing = read(names="numbered")
    warn("lvida: The matrix has no names, so row 1 is X1 and so on. --names a,b,c gives others.")
    return drawing
