"""Files of SPSS, Stata, SAS and R, and Parquet files, all of which hold named and typed columns."""

from __future__ import annotations

import io
import warnings
from dataclasses import replace
from typing import Any

import pandas as pd

from lvida.data.dataset import Data, check_table_size, factor_types
from lvida.data.matrix import matrix_in
from lvida.errors import InputError
from lvida.files.tables.header import Heading
from lvida.files.tables.labels import described
from lvida.files.tables.request import ReadRequest
from lvida.files.tables.tidying import tidy
from lvida.phrases import excerpt


def read_statistical(raw: bytes, kind: str, request: ReadRequest) -> Data:
    """Labelled numbers keep their codes, as in the program itself. Declared missing is missing."""
    request.progress("Reading the data", 0)
    try:
        with warnings.catch_warnings(action="ignore"):
            frame, header = _load(raw, kind, request)
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:  # these readers have no one error for a damaged file
        hint = " Choose its encoding (--encoding)." * (
            "encoding" in str(error) or isinstance(error, UnicodeError)
        )
        raise InputError(
            f"This cannot be read as a .{kind} file ({excerpt(str(error), 100)}).{hint}"
        ) from error
    check_table_size(*frame.shape)
    if matrix := matrix_in(frame, point_is_decimal=True):
        return matrix
    if frame.index.name or (request.transpose and frame.index.dtype.kind == "O"):
        frame = frame.reset_index(allow_duplicates=True)
    about, remarks = described(frame, header) if header else (factor_types(frame), {})
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    table = tidy(frame, Heading([*map(str, frame.columns)]), request)
    if request.transpose:
        return table
    return replace(table, remarks={**table.remarks, **remarks}, about=about)


def _load(raw: bytes, kind: str, request: ReadRequest) -> tuple[pd.DataFrame, Any]:
    """The table, and what the file says of its columns, if its kind has such a header."""
    if kind == "parquet":
        from fastparquet import ParquetFile

        file = ParquetFile(io.BytesIO(raw))
        check_table_size(file.count(), len(file.columns))
        return file.to_pandas(), None
    if kind in ("rds", "rdata"):
        import rdata

        parsed = rdata.parser.parse_data(raw, extension=f".{kind}")
        found = rdata.conversion.convert(parsed, default_encoding=request.encoding or "utf-8")
        objects = found if isinstance(found, dict) else {"data": found}
        # A matrix with names comes as a labelled array.
        frames = {
            str(k): v.to_pandas() if hasattr(v, "to_pandas") else v for k, v in objects.items()
        }
        frames = {k: v for k, v in frames.items() if isinstance(v, pd.DataFrame)}
        sizes = {k: f"{len(v):,} rows of {v.shape[1]:,} columns" for k, v in frames.items()}
        return frames[request.choose(sizes)].rename_axis(index=None), None
    import pyreadstat

    read = getattr(pyreadstat, "read_xport" if kind == "xpt" else f"read_{kind}")
    options = {"encoding": request.encoding} if request.encoding and kind != "por" else {}
    _, about = read(io.BytesIO(raw), metadataonly=True, **options)
    check_table_size(about.number_rows or 0, about.number_columns)
    frame, header = read(io.BytesIO(raw), **options)
    return frame, header
