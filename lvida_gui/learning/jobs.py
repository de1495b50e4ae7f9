"""What the engine process runs for these panes. It imports no Qt."""

from __future__ import annotations

from lvida.data.sample import Sample
from lvida.diagnostics.graph_fit import Assessment, Evidence, assess, explain
from lvida.progress import Progress, silent
from lvida.study import Study


def _sample(study: Study, progress: Progress) -> Sample:
    sample = study.sample(progress)
    assert sample is not None
    return sample


def assess_study(study: Study, progress: Progress = silent) -> Assessment:
    return assess(study.graph, _sample(study, progress), progress=progress)


def explain_pair(
    study: Study, a: str, b: str, given: tuple[str, ...] | None, progress: Progress = silent
) -> Evidence:
    sample, alpha = _sample(study, progress), study.learning.level
    return explain(study.graph, sample, a, b, alpha=alpha, given=given, progress=progress)
