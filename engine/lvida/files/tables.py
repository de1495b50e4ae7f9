"""Tables of data."""

from __future__ import annotations

import io
from dataclasses import replace

from lvida.data.dataset import Dataset
from lvida.files.disk import PathLike, decode, reading


def parse_data(text: str) -> Dataset:
    """Read a table from text, such as cells copied from a spreadsheet."""
    import pandas as pd

    separator = max("\t;, ", key=text.partition("\n")[0].count)
    return Dataset(pd.read_csv(io.StringIO(text), sep=separator, na_values=["*"]))


def read_data(path: PathLike) -> Dataset:
    """Read a table with one row per observation."""
    with reading(path, 4 * 10**9) as file:
        return replace(parse_data(decode(file.read_bytes())), source=file.name)
