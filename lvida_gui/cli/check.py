"""`lvida check`: the size of a graph's class, or the reasons why it has none."""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace

from lvida.api import check
from lvida.equivalence.legality import ProblemKind
from lvida.typesetting.plain_text import fitted
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.study_options import add_study_options, load_study
from lvida_gui.cli.terminal import say, warn


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("graph", metavar="G", help="a graph file, or a .lvida study")
    add_study_options(parser)
    parser.epilog = "If the graph is not legal, it prints each problem and exits with status 1."


def run(args: Namespace) -> int:
    with progress_bar() as progress:
        study = load_study(args.graph, args, progress)
        verdict = check(study.graph, study.knowledge, progress)
    if not verdict.problems:
        say(f"MAGs: {verdict.size}")
        return 0
    say(*fitted(map(str, verdict.problems), sys.stdout))
    if all(problem.kind is ProblemKind.KNOWLEDGE for problem in verdict.problems):
        warn("lvida: No MAG of this graph agrees with the knowledge.")
    else:
        warn("lvida: No MAG fits this graph. 'lvida convert G OUT --repair' can mend it.")
    return 1
