"""The labels and types that SPSS, Stata and SAS keep for their columns, and how far they hold.

SPSS gives every column a measure, whether or not anyone chose it. So a measure counts only where
the values bear it out, and "scale" never makes amounts of codes that have names.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from lvida.data.cells import text_of
from lvida.data.columns import holds_numbers
from lvida.data.types import FEW_LEVELS, MAX_LEVELS, ColumnInfo, VariableType
from lvida.phrases import listing

_LONGEST_RATING = 11


def described(frame: pd.DataFrame, header: Any) -> tuple[dict[str, ColumnInfo], dict[str, str]]:
    """What pyreadstat's `header` says of each column, and a remark on each one's value labels."""
    numeric = {name for name, column in frame.items() if holds_numbers(column)}
    measures = {name: header.variable_measure.get(name) for name in numeric}
    if set(measures.values()) == {"nominal"}:
        measures = {}
    about, remarks = {}, {}
    for key, column in frame.items():
        name, labels = str(key).strip(), header.variable_value_labels.get(key, {})
        measure, kind, codes = measures.get(key), None, {}
        if labels or measure in ("nominal", "ordinal"):
            counts = column.value_counts()
            labels = {c: " ".join(str(t).split()) for c, t in labels.items() if c in counts.index}
            if key in numeric:
                codes = {float(code): text for code, text in labels.items() if np.isfinite(code)}
                kind = _type(counts, codes, measure)
            if labels:
                shown = listing(f"{text_of(code)} = {text}" for code, text in labels.items())
                caution = " Codes count as numbers unless declared missing."
                scaled = len(counts) > 2 and kind in (VariableType.CONTINUOUS, VariableType.ORDINAL)
                remarks[name] = f"In column {name}, {shown}.{caution * scaled}"
        label = (header.column_names_to_labels.get(key) or "").strip()
        if (info := ColumnInfo(label * (label != name), codes, kind)) != ColumnInfo():
            about[name] = info
    return about, remarks


def _type(counts: pd.Series[int], labels: Mapping[float, str], measure: str | None) -> VariableType:
    """`counts` has the rows of each value, and `labels` only values that occur."""
    levels = len(counts)
    if levels > MAX_LEVELS or (counts.index.to_numpy(float) % 1).any():
        return VariableType.CONTINUOUS
    # A long scale may label each number with itself, which names nothing.
    names = [c for c, text in labels.items() if levels <= FEW_LEVELS or text != text_of(c)]
    # Labels on a few values mark the ends of a scale, or codes such as "don't know".
    named = len(names) > 0.75 * levels and counts.loc[names].sum() > 0.75 * counts.sum()
    if measure == "ordinal" and (named or levels <= _LONGEST_RATING):
        return VariableType.ORDINAL
    stated = measure == "nominal" and levels <= FEW_LEVELS and not labels
    return VariableType.NOMINAL if named or stated else VariableType.CONTINUOUS
