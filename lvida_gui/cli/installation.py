"""The commands for a new installation: `examples` and `self-test`."""

from __future__ import annotations

import os
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Mapping
from pathlib import Path

from lvida.files import copy_examples
from lvida.typesetting import wrapped
from lvida_gui.system.display import has_display, require_display
from lvida_gui.system.terminal import say, warn
from lvida_resources.examples import EXAMPLES


def examples_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where the files go")


def run_examples(args: Namespace) -> int:
    copy_examples(args.folder)
    for example in EXAMPLES:
        say(f"{args.folder / example.graph.name} with {args.folder / example.data.name}")
        say(*wrapped(f"{example.title}. {example.summary}", "    "))
        if options := " ".join(_options(**example.preparation)):
            say(f"    Give it {options}")
    return 0


def _options(types: Mapping[str, str] | None = None, **columns: str) -> Iterator[str]:
    yield from (f"--type {name}={kind}" for name, kind in (types or {}).items())
    yield from (f"--{option} {column}" for option, column in columns.items())


def self_test_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "It exits with status 0 if all is well."


def run_self_test(args: Namespace) -> int:
    if not has_display():
        warn("There is no display, so the window is drawn off screen.")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    require_display()
    from lvida_gui.self_test import run as self_test

    return self_test()
