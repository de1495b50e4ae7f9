"""The options that say how a method runs. Each sets its field of `Options`."""

from __future__ import annotations

from argparse import Namespace, _ArgumentGroup
from dataclasses import fields
from typing import Any

from lvida.options import Fit, Options, Search


def add_search_options(group: _ArgumentGroup) -> None:
    group.add_argument(
        "--search",
        choices=list(map(str, Search)),
        help=f"enumerate lists every MAG, as published (default: {Options.search})",
    )
    group.add_argument(
        "--fit",
        choices=list(map(str, Fit)),
        help=f"em fits each MAG's canonical DAG by EM, as published (default: {Options.fit})",
    )
    for name, meaning in ("restarts", "random starts"), ("iterations", "most iterations"):
        text = f"EM's {meaning} (default: {getattr(Options, name)})"
        group.add_argument(f"--{name}", type=int, metavar="N", help=text)
    group.add_argument(
        "--budget",
        type=int,
        metavar="N",
        help=f"the work for one pair; past it, bounds may be sampled (default: {Options.budget})",
    )
    group.add_argument(
        "--seed", type=int, metavar="S", help=f"for all random choices (default: {Options.seed})"
    )


def add_blanket_option(group: _ArgumentGroup) -> None:
    group.add_argument(
        "--markov-blanket",
        dest="blanket",
        action="store_const",
        const=True,
        help="take as treatments only the variables in the Markov blanket of --outcome",
    )


def chosen_settings(args: Namespace) -> dict[str, Any]:
    """The fields of `Options` that the command line gives."""
    given = {field.name: getattr(args, field.name, None) for field in fields(Options)}
    return {name: value for name, value in given.items() if value is not None}
