"""`lvida advise`: what a bound rests on, and what to do next."""

from __future__ import annotations

import shlex
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from typing import NamedTuple

from lvida.effects.options import Method
from lvida.effects.result import Result
from lvida.errors import InputError
from lvida.files import advice
from lvida.files.results.display import Display
from lvida.files.results.provenance import data_notes
from lvida.files.results.sheets import Sheet
from lvida.files.results.writing import write_sheet
from lvida.plotting.advice import Check, Widening, causes, circles
from lvida.plotting.chart import Chart
from lvida.progress import Progress
from lvida.study import Study
from lvida.trust.circles import rank_circles
from lvida.trust.confounding import DEFAULT_STRENGTH, confounding, require_strengths
from lvida.trust.interventions import rank_causes
from lvida.trust.pair_checks import check_pair
from lvida_gui.cli.inputs import add_inputs, chosen, described_study, input_paths, repair_hint
from lvida_gui.cli.method_options import add_blanket_option, add_search_options
from lvida_gui.cli.output import check_output
from lvida_gui.cli.progress import progress_bar
from lvida_gui.cli.resampling_options import PLOTS
from lvida_gui.cli.terminal import bullets, say, table, warn, wrapped
from lvida_gui.trust.jobs import advise

_PLOTTED = 40


class Question(NamedTuple):
    study: Study
    result: Result
    pair: tuple[str, str]
    progress: Progress


class Answer(NamedTuple):
    sentence: str
    lines: list[str]
    sheet: Sheet
    plot: Chart | None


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
    for path, suffixes in (args.output, [".csv"]), (args.plot, PLOTS):
        if path is not None:
            check_output(path, inputs, suffixes)
    with progress_bar() as progress:
        study = described_study(args, progress)
        treatment, outcome = _one("treatment", args, study), _one("outcome", args, study)
        topics = _topics(args, treatment, outcome)
        treatments = () if "interventions" in topics else [treatment]
        with repair_hint():
            result = study.bounds(progress, treatments=treatments, outcomes=[outcome])
        question = Question(study, result, (treatment, outcome), progress)
        lines: list[str] = []
        for topic in topics:
            title, ask = TOPICS[topic]
            lines += ["", title, "=" * len(title)] * (len(topics) > 1)
            try:
                answer = ask(question, args)
            except InputError as error:
                if len(topics) == 1:
                    raise
                lines += wrapped(str(error))
            else:
                lines += wrapped(answer.sentence) + answer.lines * (args.output is None)
    if args.plot is not None:
        if answer.plot is None:
            raise InputError(f"There is nothing to plot. {answer.sentence}")
        answer.plot.write(args.plot)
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


def _lines(shown: Display) -> list[str]:
    return ["", *table(*shown[:3]), "", *bullets(shown.notes)] if shown.rows else []


def _confounding(question: Question, args: Namespace) -> Answer:
    found, strengths = advise(confounding, *question), (args.strength, args.outcome_strength)
    lines = _lines(advice.confounding_display(found, strengths))
    for title, items in ("Invisible edges", found.edges), ("Regressions", found.coefficients):
        lines += ["", f"{title}:", *(f"  {item}" for item in items)] * bool(items)
    plot = Widening(found, *strengths) if found.coefficients else None
    sheet = advice.confounding_sheet(question.result, found, strengths)
    return Answer(found.sentence(*strengths), lines, sheet, plot)


def _interventions(question: Question, args: Namespace) -> Answer:
    result = question.result
    ranking = rank_causes(result, question.pair[1], standardized=not args.raw)
    plot = causes(result, ranking, _PLOTTED) if ranking.causes else None
    lines = _lines(advice.causes_display(result, ranking))
    return Answer(ranking.sentence, lines, advice.causes_sheet(result, ranking), plot)


def _circles(question: Question, args: Namespace) -> Answer:
    ranking = advise(rank_circles, *question)
    plot = circles(ranking, _PLOTTED // 2) if ranking.circles else None
    lines = _lines(advice.circles_display(ranking))
    return Answer(ranking.sentence, lines, advice.circles_sheet(question.result, ranking), plot)


def _checks(question: Question, args: Namespace) -> Answer:
    checks = advise(check_pair, *question)
    plot = Check(checks.pictures[0]) if checks.pictures else None
    lines: list[str] = []
    for finding in checks.findings:
        lines += wrapped(finding.sentence, "- ")
        options = [f"--transform {shlex.quote(f'{n}={t}')}" for n, t in finding.transforms.items()]
        lines += [f"  Add: {' '.join(options)}"] * bool(options)
    return Answer(checks.sentence, lines, advice.checks_sheet(checks), plot)


TOPICS: dict[str, tuple[str, Callable[[Question, Namespace], Answer]]] = {
    "confounding": ("Hidden confounding", _confounding),
    "interventions": ("Which intervention", _interventions),
    "circles": ("Which circle", _circles),
    "checks": ("Model checks", _checks),
}
