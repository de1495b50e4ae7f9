"""Work for the engine process, which does without Qt."""

from __future__ import annotations

from pathlib import Path

from lvida.equivalence.listing import MagList
from lvida.files.mag_list import write_mags
from lvida.options import Method
from lvida.progress import Progress, silent
from lvida.study import Study


def export_members(study: Study, first: int | None, path: Path, progress: Progress = silent) -> str:
    """Write the MAGs of a study, or its DAGs under IDA, and say what was written."""
    dags = study.options.method is Method.IDA
    mags = MagList(study.graph, study.knowledge, first=first, dags=dags, progress=progress)
    write_mags(mags, path, progress)
    return f"Wrote {mags} to {path.name}."
