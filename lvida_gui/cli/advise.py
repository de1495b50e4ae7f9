"""`lvida advise`: what a bound rests on, and what to do next."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from functools import partial

from lvida.advisor import TOPICS, Advice, advise
from lvida.diagnostics.pair_checks import PairChecks
from lvida.errors import InputError
from lvida.files.results.writing import write_sheet
from lvida.options import Method
from lvida.results.summary import data_notes
from lvida.sensitivity.confounding import DEFAULT_STRENGTH, require_strengths
from lvida.study import Study
from lvida.typesetting.plain_text import bullets, wrapped
from lvida_gui.cli.inputs import add_inputs, chosen, described_study, input_paths, repair_hint
from lvida_gui.cli.method_options import add_blanket_option, add_search_options
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.resampling_options import PLOTS
from lvida_gui.cli.terminal import say, warn

_MOST = 40


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser)
    parser.usage = (
        "%(prog)s --graph G (--data D | --covariance C) --outcome Y [--treatment X] [options]\n"
        "       %(prog)s STUDY [options]"
    )
    asked = parser.add_argument_group("advice")
    asked.add_argument(
        "--about",
        choices=list(TOPICS),
        help="one question (default: all four, or only interventions if there is no treatment)",
    )
    asked.add_argument(
        "--strength",
        type=float,
        default=DEFAULT_STRENGTH,
        metavar="R2",
        help="the partial R2 of the hidden causes, from 0 to 1 (default: %(default)s)",
    )
    asked.add_argument(
        "--outcome-strength",
        type=float,
        metavar="R2",
        help="the same on the outcome's side, if it differs",
    )
    asked.add_argument(
        "--raw", action="store_true", help="rank causes per unit, not in standard deviations"
    )
    asked.add_argument("--output", metavar="OUT", help="a .csv file for one question's table")
    asked.add_argument(
        "--plot", metavar="OUT", help=f"a file for one question's plot: {', '.join(PLOTS)}"
    )
    method = parser.add_argument_group("method")
    method.add_argument(
        "--method", choices=list(map(str, Method)), type=str.lower, help="as for estimate"
    )
    add_search_options(method)
    add_blanket_option(method)


def run(args: Namespace) -> int:
    if args.outcome_strength is None:
        args.outcome_strength = args.strength
    require_strengths(args.strength, args.outcome_strength)
    inputs = input_paths(args)
    check_output(args.output, inputs, [".csv"])
    check_output(args.plot, inputs, PLOTS)
    with progress_bar() as progress:
        study = described_study(args, progress)
        treatment, outcome = _one("treatment", args, study), _one("outcome", args, study)
        topics = _topics(args, treatment, outcome)
        treatments = () if "interventions" in topics else [treatment]
        with repair_hint():
            result = study.bounds(progress, treatments=treatments, outcomes=[outcome])
        ask = partial(advise, result, treatment, outcome, most=_MOST, progress=progress)
        ask = partial(ask, strength=args.strength, outcome_strength=args.outcome_strength)
        lines: list[str] = []
        for topic in topics:
            lines += ["", TOPICS[topic], "=" * len(TOPICS[topic])] * (len(topics) > 1)
            try:
                answer = ask(topic, standardized=not args.raw)
            except InputError as error:
                if len(topics) == 1:
                    raise
                lines += wrapped(str(error))
            else:
                lines += wrapped(answer.sentence)
                lines += [*answer.lines(), *_remedies(answer)] * (args.output is None)
    if args.plot is not None:
        if not answer.charts:
            raise InputError(f"There is nothing to plot. {answer.sentence}")
        answer.charts[0].write(args.plot)
    if args.output is not None:
        write_sheet(answer.sheet, args.output, study.graph.names)
    notes = [*data_notes(result.data), *(f"Repair: {change}" for change in study.repairs)]
    say(*lines[len(topics) > 1 :], *[""] * bool(notes), *bullets(notes))
    if written := [path for path in (args.output, args.plot) if path is not None]:
        warn(f"Wrote {' and '.join(written)}.")
    return 0


def _one(role: str, args: Namespace, study: Study) -> str:
    """The variable that is given, or else marked in the study; empty if there is none."""
    names = set(chosen(role, args, study) or getattr(study.drawing, f"{role}s"))
    if len(names) > 1:
        raise InputError(f"Advice is about one {role}. Choose it with a single --{role}.")
    return next(iter(names), "")


def _topics(args: Namespace, treatment: str, outcome: str) -> list[str]:
    if not outcome:
        raise InputError("Give --outcome, and --treatment for advice about one effect.")
    if treatment == outcome:
        raise InputError("The treatment and the outcome must differ.")
    if not treatment and args.about not in (None, "interventions"):
        raise InputError(f"--about {args.about} needs a --treatment.")
    if args.about or not treatment:
        return [args.about or "interventions"]
    if args.output is not None or args.plot is not None:
        raise InputError("A file holds the answer to one question. Choose it with --about.")
    return list(TOPICS)


def _remedies(answer: Advice) -> Iterator[str]:
    """The options that apply the transforms which the model checks suggest."""
    for finding in answer.found.findings if isinstance(answer.found, PairChecks) else ():
        if options := [shlex.quote(f"{name}={kind}") for name, kind in finding.transforms.items()]:
            yield f"  Add: {' '.join(f'--transform {option}' for option in options)}"
