"""The files that a command line names: its graph, data, knowledge or study, and its outputs."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

from lvida import (
    AmbiguityError,
    Drawing,
    IllegalGraphError,
    InputError,
    Method,
    Options,
    Preparation,
    ProblemKind,
    Quantity,
    Reading,
    Study,
    Transform,
    read_drawing,
    read_knowledge,
    read_study,
    repair,
    to_mag,
)
from lvida.data import DECIMAL_MARKS, EVERY_COLUMN, Data, match_columns, with_spare_columns
from lvida.equivalence import NOT_A_DIAGRAM, ONLY_A_DIAGRAM
from lvida.files import (
    CODINGS,
    NAME_SOURCES,
    RARE_EDGES,
    UNDIRECTED,
    check_writable,
    checked_suffix,
    open_data,
    same_file,
)
from lvida.phrases import excerpt, listing
from lvida.progress import Progress, silent
from lvida_gui.cli.settings import chosen_settings
from lvida_gui.system.terminal import warn

_EITHER_READING = "Add --reading diagram, or else --reading ancestral --repair."
_NEED_DATA = ("samples", "sheet", "header", "decimal", "encoding", "transpose")


def add_graph_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("reading a graph that could mean several things")
    group.add_argument(
        "--reading",
        type=str.lower,
        choices=list(map(str, Reading)),
        help="diagram: it shows every hidden cause; ancestral: it is a PAG or MAG (default: "
        "diagram for a DAGitty dag, or with latent nodes or <-> beside an arrow)",
    )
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
    if args.names and args.names not in NAME_SOURCES:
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


def add_data_arguments(parser: ArgumentParser, required: bool = True) -> None:
    group = parser.add_argument_group("data")
    source = group.add_mutually_exclusive_group(required=required)
    source.add_argument(
        "--data",
        metavar="D",
        help="a table: text, Excel, OpenDocument, SPSS, Stata, SAS, R or Parquet",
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
    group.add_argument("--encoding", metavar="NAME", help="the text's encoding, such as cp1251")
    group.add_argument(
        "--transpose", action="store_true", default=None, help="each row is a variable"
    )
    for option, meaning in (
        ("missing", "a number or text that means missing"),
        ("keep", "a real value that looks like such a code"),
    ):
        group.add_argument(
            f"--{option}",
            action="append",
            metavar="[VARIABLE=]CODE",
            help=f"{meaning}, in one variable or all; may be repeated",
        )
    for option, meaning in ("drop-row", "rows to leave out"), ("keep-row", "rows that are real"):
        group.add_argument(
            f"--{option}", action="extend", nargs="+", type=int, metavar="ROW", help=meaning
        )
    group.add_argument("--keep-all", action="store_true", help="take every row and value as real")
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
    if args.covariance is not None and (args.header is not None or args.transpose):
        raise InputError("--header and --transpose are for a table, not for a covariance matrix.")
    return open_data(
        args.data if args.covariance is None else args.covariance,
        matrix=args.covariance is not None,
        ask_early=False,
        progress=progress,
        **{option: getattr(args, option) for option in _NEED_DATA},
    )


def preparation_from(
    args: Namespace, names: Sequence[str], saved: Preparation | None = None
) -> Preparation:
    """The preparation that the options choose for `names`, over any `saved` ones."""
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
    chosen = replace(saved, columns=columns, transforms={**saved.transforms, **for_all, **for_one})
    return chosen.adding(
        missing=_codes("--missing", args.missing, names),
        keep=_codes("--keep", args.keep, names),
        drop_rows=args.drop_row or (),
        keep_rows=args.keep_row or (),
        keep_all=args.keep_all,
    )


def _codes(option: str, settings: list[str] | None, names: Sequence[str]) -> dict[str, list[str]]:
    codes: dict[str, list[str]] = {}
    for setting in settings or ():
        variable, equals, code = setting.partition("=")
        if equals and variable.strip("<>"):  # <=5 is a code
            codes.setdefault(variable_named(option, variable, names), []).append(code)
        else:
            codes.setdefault(EVERY_COLUMN, []).append(setting)
    return codes


def variable_named(option: str, typed: str, names: Sequence[str]) -> str:
    """The variable that the user means by the value of an option."""
    matched = match_columns([typed], names)
    if not matched:
        garbled = not (typed.isascii() or "".join(names).isascii())
        raise InputError(
            f"{option} names {excerpt(typed)}, which is not one of the variables: {listing(names)}."
            + " If those look garbled, give the file's --encoding." * garbled
        )
    return matched[typed]


def add_study_options(parser: ArgumentParser) -> None:
    parser.add_argument("--knowledge", metavar="K", help="a Tetrad knowledge file")
    add_graph_options(parser)


def is_study(path: str) -> bool:
    return Path(path).suffix.lower() == ".lvida"


def load_study(
    path: str, args: Namespace, progress: Progress, columns: Sequence[str] | None = None
) -> Study:
    """`path` is a study or a graph. `columns` are the data's, which can name a bare matrix."""
    if is_study(path):
        study = read_study(path, progress)
    else:
        study = Study(load_drawing(path, args, columns), options=Options())
    if args.reading is not None:
        study = _read_as(study, args.reading)
    if args.knowledge is None:
        return study
    # As in learning, what it says of columns that are not in the graph is set aside.
    nodes = study.graph.names
    names = with_spare_columns(nodes, columns or (study.data.names if study.data else ()))
    knowledge = read_knowledge(args.knowledge, names)
    return replace(study, knowledge=knowledge.renamed({name: name for name in nodes}))


def _read_as(study: Study, reading: str) -> Study:
    graph = study.graph
    if reading == Reading.ANCESTRAL and (graph.latent or graph.bows):
        graph = to_mag(graph)
        warn(
            "lvida: Only a diagram has latent nodes or <-> beside an arrow, so its MAG is used. "
            "That no longer says where the hidden causes are."
        )
    return study.with_graph(graph.with_reading(reading))


def add_inputs(parser: ArgumentParser) -> None:
    """The options that describe a study and choose its pairs."""
    parser.usage = (
        "%(prog)s --graph G (--data D | --covariance C) [options]\n       %(prog)s STUDY [options]"
    )
    parser.add_argument(
        "study", nargs="?", metavar="STUDY", help="a .lvida file; options override its settings"
    )
    parser.add_argument(
        "--graph", metavar="G", help="a PAG, a MAG or a causal diagram, in any format"
    )
    for role, letter in ("treatment", "X"), ("outcome", "Y"):
        parser.add_argument(
            f"--{role}",
            action="append",
            default=[],
            metavar=letter,
            help=f"only this {role} (default: every variable); may be repeated",
        )
    parser.add_argument(
        "--holding",
        action="append",
        metavar="M",
        help="hold this variable fixed (default: none, for total effects); may be repeated",
    )
    parser.add_argument(
        "--effect",
        type=str.lower,
        choices=list(map(str, Quantity)),
        help="with --holding: direct (the default) avoids the held variables, mediated passes "
        "through them, and joint raises them along with the treatment",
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
        if str(error).startswith(ONLY_A_DIAGRAM):
            raise InputError(f"{error}\n{_EITHER_READING}") from error
        is_knowledge = all(problem.kind is ProblemKind.KNOWLEDGE for problem in error.problems)
        if is_knowledge or str(error).startswith(NOT_A_DIAGRAM):
            raise
        raise InputError(f"{error}\nAdd --repair to use the nearest legal graph.") from error


def described_study(args: Namespace, progress: Progress, diagram_alone: bool = False) -> Study:
    if args.study is not None and not is_study(args.study):
        raise InputError(f"{args.study} is not a .lvida study. A graph goes after --graph.")
    if (args.study is None) == (args.graph is None):
        raise InputError("Give either --graph with its data, or a .lvida study.")
    if args.method == Method.IDA:  # it takes a CPDAG, so there is no need to ask what --- means
        args.undirected = args.undirected or "cpdag"
    data = load_data(args, progress)
    source = args.graph if args.study is None else args.study
    study = load_study(source, args, progress, None if data is None else data.names)
    if data is None and study.data is None and not (diagram_alone and study.graph.is_diagram):
        raise InputError("There is no data. Give --data or --covariance.")
    saved = study.preparation if data is None else study.preparation.for_other_data()
    settings = chosen_settings(args)
    if args.holding:
        settings["holding"] = chosen("holding", args, study)
    study = replace(
        study,
        data=study.data if data is None else data,
        preparation=preparation_from(args, study.variables, saved),
        options=replace(study.options.using(args.method or study.options.method), **settings),
    )
    if args.repair:
        mended = repair(study.graph, progress=progress)
        study = study.with_graph(mended.graph)
        study = replace(study, repairs=study.repairs + mended.changes)
    return study


def chosen(role: str, args: Namespace, study: Study) -> list[str]:
    """The variables given as `--treatment`, `--outcome` or `--holding`, as the graph has them."""
    return [variable_named(f"--{role}", name, study.graph.names) for name in getattr(args, role)]


def check_output(
    path: str | None,
    inputs: Iterable[str | None],
    suffixes: Collection[str] | None = None,
    also: Iterable[str | None] = (),
) -> None:
    """Refuse a file that cannot be made, is of no known format, or is one of the inputs.

    `also` holds the command's other outputs. A path of None was not asked for.
    """
    if path is None:
        return
    check_writable(path)
    if any(other is not None and same_file(path, other) for other in also):
        raise InputError(f"Cannot write two different tables to {path}.")
    if suffixes is not None:
        checked_suffix(path, suffixes)
    if any(source is not None and same_file(path, source) for source in inputs):
        raise InputError(f"Cannot write {path}: it is also an input, and would be lost.")
