"""SPSS and Stata files, whose columns can carry value labels and codes for missing values."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyreadstat

from lvida.data.cells import text_of
from lvida.data.columns import holds_numbers
from lvida.data.dataset import Dataset
from lvida.data.limits import check_table_size
from lvida.errors import InputError
from lvida.files.tables.request import Request
from lvida.files.tables.tidying import tidy
from lvida.phrases import listing

_READERS: dict[str, Any] = {
    ".sav": pyreadstat.read_sav,
    ".por": pyreadstat.read_por,
    ".dta": pyreadstat.read_dta,
}


def read_labelled(file: Path, suffix: str, request: Request) -> Dataset:
    """Labelled numbers keep their codes, as in the program itself. Declared missing is missing."""
    read = _READERS[suffix]
    request.progress("Reading the data", 0)
    try:
        _, about = read(file, metadataonly=True)
        check_table_size(about.number_rows or 0, about.number_columns)
        frame, about = read(file)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        program = "Stata" if suffix == ".dta" else "SPSS"
        raise InputError(f"This cannot be read as a file of {program}: {error}.") from error
    frame.index = pd.RangeIndex(1, len(frame) + 1)
    remarks: dict[str, str] = {}
    for name, column in frame.items():
        if not holds_numbers(column):
            frame[name] = column.where(column != "")
        if labels := about.variable_value_labels.get(name):
            remarks |= _remark(name, frame[name], labels)
    return tidy(frame, list(frame.columns), request, remarks=remarks, has_footer=False)


def _remark(name: str, column: pd.Series[Any], labels: Mapping[Any, str]) -> dict[str, str]:
    present = set(column.dropna())
    shown = [f"{text_of(code)} = {label}" for code, label in labels.items() if code in present]
    if not shown:
        return {}
    caution = " These codes are used as numbers." * (len(present) > 2 and holds_numbers(column))
    return {name: f"In column {name}, {listing(shown)}.{caution}"}
