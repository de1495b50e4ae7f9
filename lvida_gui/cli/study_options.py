"""The study that a command line describes: a saved one, or a graph with its knowledge."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lvida.data.names import with_spare_columns
from lvida.errors import InputError
from lvida.files.knowledge import read_knowledge
from lvida.options import Options
from lvida.phrases import listing
from lvida.progress import Progress
from lvida.study import Study
from lvida_gui.cli.graph_options import add_graph_options, load_drawing


def add_study_options(parser: ArgumentParser) -> None:
    parser.add_argument("--knowledge", metavar="K", help="a Tetrad knowledge file")
    add_graph_options(parser)


def is_study(path: str) -> bool:
    return Path(path).suffix.lower() == ".lvida"


def open_study(
    path: str, args: Namespace, progress: Progress, columns: Sequence[str] | None = None
) -> Study:
    """`path` is a study or a graph. `columns` are the data's, which can name a bare matrix."""
    if is_study(path):
        from lvida.files.study import read_study

        study = read_study(path, progress)
    else:
        study = Study(load_drawing(path, args, columns), options=Options())
    if args.knowledge is None:
        return study
    # As in learning, what it says of columns that are not in the graph is set aside.
    nodes = study.graph.names
    names = with_spare_columns(nodes, columns or (study.data.names if study.data else ()))
    knowledge = read_knowledge(args.knowledge, names)
    return replace(study, knowledge=knowledge.renamed({name: name for name in nodes}))


def load_study(
    path: str, args: Namespace, progress: Progress, columns: Sequence[str] | None = None
) -> Study:
    """As `open_study`, for work that needs every variable to be measured."""
    study = open_study(path, args, progress, columns)
    if latent := sorted(study.graph.latent):
        raise InputError(
            f"The graph has latent nodes ({listing(latent)}). Turn it into the MAG or PAG of its "
            "measured variables first: lvida convert G OUT --to mag (or --to pag)."
        )
    return study
