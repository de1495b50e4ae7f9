"""`lvida convert`: a graph in another format, repaired, or turned into its MAG or PAG."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from lvida.equivalence.legality import is_legal
from lvida.equivalence.mag_class import MagClass
from lvida.equivalence.repair import repair
from lvida.files.graphs.formats import FORMATS, format_for, write_graph
from lvida.graph.ancestry import directed_cycles
from lvida.graph.conversion import to_mag, to_pag
from lvida.graph.drawing import Drawing
from lvida.graph.graph import Graph
from lvida.progress import Progress
from lvida.typesetting.plain_text import fitted
from lvida_gui.cli.graph_options import add_graph_options
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.study_options import open_study
from lvida_gui.cli.terminal import say, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("graph", metavar="G", help="a graph file in any format, or a .lvida study")
    parser.add_argument(
        "output",
        metavar="OUT",
        help="the file to write: .txt is Tetrad text, .csv is pcalg's amat.pag; "
        "also .dagitty, .dot and .edges",
    )
    parser.add_argument(
        "--format",
        choices=FORMATS,
        metavar="FORMAT",
        help=f"instead of the one that the extension picks: {', '.join(FORMATS)}",
    )
    parser.add_argument(
        "--to",
        choices=("mag", "pag"),
        help="turn a DAG into the MAG or PAG over its measured variables",
    )
    parser.add_argument(
        "--latent",
        action="append",
        default=[],
        metavar="NAME",
        help="mark a variable as unmeasured; may be repeated",
    )
    parser.add_argument(
        "--repair",
        action="store_true",
        help="write the nearest legal graph, and print each change with its reason",
    )
    add_graph_options(parser)
    parser.set_defaults(knowledge=None)


def run(args: Namespace) -> int:
    key = args.format or format_for(args.output)
    check_output(args.output, [args.graph])
    changes = []
    with progress_bar() as progress:
        drawing = open_study(args.graph, args, progress).drawing
        graph = drawing.graph.with_latent(drawing.graph.latent.union(args.latent))
        # Read as a DAG, where <-> is a hidden cause, a graph needs no more than to be acyclic.
        if args.to and _is_dag(graph):
            graph = to_mag(graph)
        if args.repair:
            mended = repair(graph, progress)
            graph, changes = mended.graph, list(map(str, mended.changes))
        if args.to:
            graph = to_mag(graph) if args.to == "mag" else _pag(graph, progress)
        legal = args.repair or is_legal(graph, progress)
    kept = Drawing(
        graph,
        {name: point for name, point in drawing.positions.items() if name in graph},
        tuple(name for name in drawing.treatments if name in graph),
        tuple(name for name in drawing.outcomes if name in graph),
    )
    write_graph(kept, args.output, key)
    if args.repair:
        say(*fitted(changes, sys.stdout) or ["The graph is legal, so nothing was changed."])
    if not legal:
        remedy = ", or --to mag if it is a DAG with hidden causes" if _is_dag(graph) else ""
        warn(f"lvida: The graph was written, but no MAG fits it. Try --repair{remedy}.")
    if kept != Drawing(graph) and not FORMATS[key].keeps_layout:
        warn(f"lvida: {FORMATS[key].title} keeps no positions or roles; DAGitty and DOT do.")
    return 0


def _is_dag(graph: Graph) -> bool:
    oriented = all(edge.token in ("-->", "<->") for edge in graph.edges)
    return oriented and not any(directed_cycles(graph))


def _pag(graph: Graph, progress: Progress) -> Graph:
    """The PAG of a DAG or MAG, or of the class that a graph with circles stands for."""
    has_circles = any(graph.circles(node) for node in range(len(graph)))
    return to_pag(MagClass(graph, None, progress).member() if has_circles else graph)
