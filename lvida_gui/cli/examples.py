"""`lvida examples`: copies of the worked examples' files."""

from __future__ import annotations

import argparse
from pathlib import Path

from lvida.files.examples import copy_examples
from lvida.typesetting.plain_text import wrapped
from lvida_gui.cli.terminal import say
from lvida_resources.examples import EXAMPLES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the files go")


def run(args: argparse.Namespace) -> int:
    copy_examples(args.folder)
    for example in EXAMPLES:
        say(f"{args.folder / example.graph.name} with {args.folder / example.data.name}")
        say(*wrapped(f"{example.title}. {example.summary}", "    "))
    return 0
