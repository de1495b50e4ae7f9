"""`lvida examples`: copies of the worked examples' files."""

from __future__ import annotations

import argparse
from pathlib import Path

from lvida.errors import InputError
from lvida.files.disk import replacing
from lvida_gui.cli.terminal import say, wrapped
from lvida_resources.examples import EXAMPLES, FOLDER


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the files go")


def run(args: argparse.Namespace) -> int:
    shipped = (file for file in FOLDER.iterdir() if file.suffix in (".csv", ".txt"))
    copies = {args.folder / file.name: file.read_bytes() for file in sorted(shipped)}
    for copy, content in copies.items():
        if copy.exists() and copy.read_bytes() != content:
            raise InputError(f"{copy} exists and is not the example's. Choose another folder.")
    args.folder.mkdir(parents=True, exist_ok=True)
    for copy, content in copies.items():
        with replacing(copy) as scratch:
            scratch.write_bytes(content)
    for example in EXAMPLES:
        say(f"{args.folder / example.graph.name} with {args.folder / example.data.name}")
        say(*wrapped(f"{example.title}. {example.summary}", "    "))
    return 0
