"""`lvida learn`: a graph from data alone."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

from lvida.data.dataset import Data
from lvida.data.names import distinct, locate_columns, match_columns
from lvida.data.preparation import Preparation
from lvida.data.variables import usable_columns
from lvida.discovery.learn import learn
from lvida.discovery.settings import LearnSettings
from lvida.errors import InputError
from lvida.files.graphs.formats import FORMATS, format_for, format_graph, write_graph
from lvida.files.knowledge import read_knowledge
from lvida.files.study import write_study
from lvida.graph.graph import Graph
from lvida.study import Study
from lvida.typesetting.plain_text import bullets, wrapped
from lvida_gui.cli.assess import add_pair_option, assessment_lines, evidence_lines, pairs_in
from lvida_gui.cli.data_options import add_data_arguments, load_data, preparation_from
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.search_options import add_search_settings, chosen_search
from lvida_gui.cli.study_options import is_study
from lvida_gui.cli.terminal import say, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output",
        required=True,
        metavar="G",
        help="the graph to write: .txt is Tetrad text; .lvida is a study that holds the data too",
    )
    parser.add_argument(
        "--format", choices=FORMATS, metavar="FORMAT", help="as for 'lvida convert'"
    )
    parser.add_argument("--knowledge", metavar="K", help="a Tetrad knowledge file")
    columns = parser.add_mutually_exclusive_group()
    for option, meaning in ("--variables", "use only these"), ("--exclude", "use all but these"):
        columns.add_argument(
            option, nargs="+", action="extend", metavar="NAME", help=f"{meaning} columns"
        )
    parser.add_argument("--assess", action="store_true", help="print the graph's fit to the data")
    add_pair_option(parser)
    search = parser.add_argument_group("search")
    add_search_settings(search)
    search.add_argument(
        "--seed", type=int, default=0, metavar="S", help="for random starts (default: 0)"
    )
    add_data_arguments(parser)


def run(args: Namespace) -> int:
    settings = LearnSettings(**chosen_search(args), seed=args.seed)
    key = args.format or (None if is_study(args.output) else format_for(args.output))
    check_output(args.output, [args.data, args.covariance, args.knowledge])
    with progress_bar() as progress:
        data = load_data(args, progress)
        assert data is not None
        chosen = _chosen(args, data)
        unwanted = _named(args.exclude, distinct(data.names)) if args.exclude else ()
        names = list(dict.fromkeys((*chosen, *distinct(data.names))))
        knowledge = None if args.knowledge is None else read_knowledge(args.knowledge, names)
        preparation = preparation_from(args, names)
        pairs = pairs_in(args, chosen or names)
        spelling = (
            _spelling(
                chosen or [n for n in usable_columns(data, preparation) if n not in unwanted],
                names,
                key,
            )
            if key
            else {}
        )
        learned = learn(
            data,
            variables=chosen,
            exclude=unwanted,
            knowledge=knowledge,
            preparation=preparation,
            settings=settings,
            progress=progress,
        )
        lines = evidence_lines(learned.explain(a, b, progress) for a, b in pairs)
        if args.assess:
            lines[:0] = ["", *assessment_lines(learned.assess(progress))]
        if key:
            write_graph(learned.graph.renamed(spelling), args.output, key)
        else:
            study = Study(knowledge=learned.knowledge, data=data, preparation=preparation)
            write_study(study.with_learned(learned), args.output)
    say(*wrapped(learned.summary), *bullets(map(str, learned.changes)), *lines)
    notes = [*learned.sample.summary.notes, *learned.cautions]
    if spelling:
        notes.append(
            "The file has _ for each space in a name. Such names still find their columns."
        )
    for note in notes:
        warn(*wrapped(note, "lvida: "))
    return 0


def _spelling(variables: Sequence[str], columns: Sequence[str], key: str) -> dict[str, str]:
    """New names for a format that cannot hold spaces. What it cannot hold at all is refused."""
    try:
        format_graph(Graph(variables), key)
    except InputError:
        joined = {name: "_".join(name.split()) for name in variables}
        matched = match_columns(joined.values(), columns)
        if any(matched.get(new) != old for old, new in joined.items()):
            raise
        format_graph(Graph(joined.values()), key)
        return joined
    return {}


def _chosen(args: Namespace, data: Data) -> tuple[str, ...]:
    """The variables that the options choose; none if they leave the choice to the search."""
    columns = distinct(data.names)
    renamed = [setting.partition("=")[0] for setting in args.column or ()]
    if args.variables:
        return _named(args.variables, [*renamed, *(c for c in columns if c not in renamed)])
    if renamed:
        raise InputError("--column needs --variables, to say which variables there are.")
    return ()


def _named(typed: Sequence[str], columns: Sequence[str]) -> tuple[str, ...]:
    """Columns as the data spell them. Commas separate names, unless they are part of one."""
    words = (word for text in typed for word in ([text] if text in columns else text.split(",")))
    names = list(dict.fromkeys(word for word in words if word.strip()))
    if not names:
        raise InputError("The list of columns is empty.")
    return tuple(columns[place] for place in locate_columns(names, columns, Preparation())[0])
