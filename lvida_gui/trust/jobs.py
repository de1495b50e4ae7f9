"""Advice about a study's result. The engine process runs this, and does without Qt."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from lvida.effects.result import Result
from lvida.progress import Progress, silent
from lvida.study import Study

_T = TypeVar("_T")


def advise(
    question: Callable[..., _T],
    study: Study,
    result: Result,
    pair: tuple[str, str],
    progress: Progress = silent,
) -> _T:
    """Ask `confounding`, `rank_circles` or `check_pair` about a pair."""
    return question(result, study.sample(progress), *pair, progress=progress)
