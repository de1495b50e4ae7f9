"""The sample of chosen columns of a table."""

from __future__ import annotations

import numpy as np
import pandas as pd

from lvida.data.dataset import Dataset
from lvida.data.names import locate_columns
from lvida.data.preparation import Preparation
from lvida.data.soundness import check_entries, check_rank, has_unit_variances
from lvida.gaussian.sample import DataSummary, Sample
from lvida.progress import Progress


def sample_of_rows(
    data: Dataset | pd.DataFrame,
    names: tuple[str, ...],
    preparation: Preparation,
    progress: Progress,
) -> Sample:
    dataset = data if isinstance(data, Dataset) else Dataset(data)
    positions, notes = locate_columns(names, dataset.names, preparation)
    rows = dataset.frame.iloc[:, positions].dropna().to_numpy(np.float64, copy=True)
    transforms = {n: t for n, t in preparation.transforms.items() if n in names}
    for name, transform in transforms.items():
        rows[:, names.index(name)] = transform.apply(rows[:, names.index(name)])
    matrix = check_entries(names, np.atleast_2d(np.cov(rows, rowvar=False)))
    check_rank(names, matrix, len(rows))
    summary = DataSummary(
        dataset.source,
        len(dataset.frame),
        len(rows),
        has_unit_variances(matrix),
        {},
        transforms,
        notes,
    )
    return Sample(names, matrix, summary, rows)
