"""The options that say how a graph is learned. Each sets its field of `LearnSettings`."""

from __future__ import annotations

from argparse import Namespace, _ArgumentGroup
from typing import Any

from lvida.diagnostics.independence import DEFAULT_ALPHA
from lvida.discovery.settings import Algorithm, LearnSettings


def add_search_settings(group: _ArgumentGroup) -> None:
    """All but the seed, which a command may need for more than the search."""
    group.add_argument(
        "--algorithm",
        type=str.lower,
        choices=[algorithm.value for algorithm in Algorithm],
        metavar="NAME",
        help=f"{', '.join(Algorithm)} (default: {LearnSettings.algorithm})",
    )
    group.add_argument(
        "--alpha",
        type=float,
        metavar="A",
        help=f"the level of each test (default: {DEFAULT_ALPHA}; for lv-boss, set by BIC)",
    )
    group.add_argument(
        "--depth", type=int, metavar="K", help="the largest conditioning set (default: automatic)"
    )
    group.add_argument(
        "--penalty",
        type=float,
        metavar="C",
        help="the multiple of log n that an edge costs (default: 1; for gfci and bfci, 2)",
    )
    group.add_argument(
        "--effort", type=float, metavar="E", help="scales the work of lv-boss (default: 1)"
    )


def chosen_search(args: Namespace) -> dict[str, Any]:
    """Those of these options that the command line gives."""
    names = "algorithm", "alpha", "depth", "penalty", "effort"
    return {name: value for name in names if (value := getattr(args, name)) is not None}
