"""`lvida self-test`: proof that an installation works."""

from __future__ import annotations

import argparse
import os

from lvida_gui.cli.display import has_display, require_display
from lvida_gui.cli.terminal import warn


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "It exits with status 0 if all is well."


def run(args: argparse.Namespace) -> int:
    if not has_display():
        warn("There is no display, so the window is drawn off screen.")
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    require_display()
    from lvida_gui.self_test import run as self_test

    return self_test()
