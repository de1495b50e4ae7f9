"""Tell a file's format, and whether it holds rows of data or a covariance matrix.

Reading a matrix from text needs no pandas, which takes longer to import than most analyses.
"""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import re
import zipfile
import zlib
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePath
from typing import IO, TYPE_CHECKING, Any

from lvida.data.dataset import MAX_BYTES, MAX_UNPACKED_BYTES, Covariance, Data, Dataset
from lvida.data.matrix import Outline, matrix_in, rows_of_frame
from lvida.errors import AmbiguityError, InputError, LimitError
from lvida.files.disk import PathLike, decode, reading
from lvida.files.knowledge import parse_knowledge
from lvida.files.tables.request import ReadRequest
from lvida.files.tables.text import WHITESPACE, DelimitedText
from lvida.progress import Progress, silent

if TYPE_CHECKING:
    import pandas as pd

DATA_SUFFIXES = (
    *(".csv", ".tsv", ".tab", ".txt", ".dat", ".cov", ".gz", ".bz2", ".xz", ".zip"),
    *(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".sav", ".zsav", ".por", ".dta"),
    *(".sas7bdat", ".xpt", ".rds", ".rda", ".RData", ".parquet"),
)
ENCODINGS = {
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp932": "Japanese",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp949": "Korean",
    "mac_roman": "Western, from an older Mac",
}
"""The usual ones that have to be named. Any other that Python knows will do too."""
_SIGNATURES = {
    "sav": rb"\$FL[23]@\(#\)",
    "dta": rb"<stata_dta>",
    "xpt": rb"HEADER RECORD\*{7}LIB",
    "rdata": rb"RD[XAB][23]\r?\n",
    "rds": rb"X\n\0\0\0",
    "parquet": rb"PAR1[\x00-\x1f]",
}
_KINDS = *_SIGNATURES, "por", "sas7bdat"
_DAMAGE = zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, lzma.LZMAError, EOFError
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip, b"BZh91AY": bz2, b"\xfd7zXZ": lzma}


def read_data(
    path: PathLike,
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    header: int | None = None,
    encoding: str | None = None,
    transpose: bool = False,
    progress: Progress = silent,
) -> Dataset:
    """Read a table with one row per observation or, with `transpose`, one per variable.

    Parameters
    ----------
    path : str or Path
    sheet : str or int, optional
        The name or number, from 1, of a sheet, or of a table in a zip or R file.
    decimal : {"point", "comma"}, optional
        Needed only to use a column of numbers such as 1,234, which stays text without it.
    header : int, optional
        The row of names, counting from 1.
    encoding : str, optional
        Needed for text that is not in UTF-8, UTF-16 or the Western Windows encoding.
    transpose : bool
    progress : callable, optional

    Returns
    -------
    Dataset

    Examples
    --------
    >>> lvida.read_data("sleep.csv").names[:3]
    ('workload', 'caffeine', 'screen_time')
    """
    return _rows_only(
        _read_file(path, ReadRequest(sheet, decimal, header, encoding, transpose, progress))
    )


def parse_data(text: str, *, decimal: str | None = None, header: int | None = None) -> Dataset:
    """Read a table from text, such as cells copied from a spreadsheet.

    Parameters
    ----------
    text : str
    decimal, header
        As for `read_data`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> lvida.parse_data(data.frame.head(20).to_csv(index=False)).frame.shape
    (20, 6)
    """
    return _rows_only(_read_text(text, ReadRequest(None, decimal, header)))


def read_covariance(
    path: PathLike | pd.DataFrame,
    samples: int | None = None,
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    progress: Progress = silent,
) -> Covariance:
    """Read a covariance or correlation matrix from a file or a frame.

    Parameters
    ----------
    path : str, Path or DataFrame
    samples : int, optional
        The sample size, which replaces any in the file.
    sheet, decimal, encoding
        As for `read_data`.
    progress : callable, optional

    Returns
    -------
    Covariance

    Examples
    --------
    >>> lvida.read_data("sleep.csv").frame.cov().to_csv("covariance.csv")
    >>> lvida.read_covariance("covariance.csv", samples=500).matrix.shape
    (6, 6)
    """
    request = ReadRequest(sheet, decimal, encoding=encoding, progress=progress, matrix=True)
    if isinstance(path, str | os.PathLike):
        return _with_samples(_read_file(path, request), samples)
    return _with_samples(Outline(rows_of_frame(path)).read(request.mark, True, progress), samples)


def open_data(
    path: PathLike, *, samples: int | None = None, ask_early: bool = True, **options: Any
) -> Data:
    """Read a file as the table or the matrix that it holds, with the options of `read_data`."""
    data = _read_file(path, ReadRequest(ask_early=ask_early, **options))
    return data if samples is None else _with_samples(data, samples)


def open_text(text: str, **options: Any) -> Data:
    """Read pasted text as the table or the matrix that it holds."""
    return replace(_read_text(text, ReadRequest(ask_early=True, **options)), source="pasted text")


def _rows_only(data: Data) -> Dataset:
    if isinstance(data, Covariance):
        raise InputError(
            f"{data.source or 'This'} is a covariance or correlation matrix, not rows of data. "
            "Read it with read_covariance."
        )
    return data


def _with_samples(data: Data, samples: int | None) -> Covariance:
    if isinstance(data, Dataset):
        raise InputError(f"{data.source} holds rows of data, so it takes no sample size.")
    if samples is None or samples == data.samples:
        return data
    note = f"The sample size was set to {samples}; the file says {data.samples}."
    return replace(data, samples=samples, notes=data.notes + (note,) * bool(data.samples))


def _read_file(path: PathLike, request: ReadRequest) -> Data:
    with reading(path, MAX_BYTES) as file:
        try:
            data = _read_bytes(*_unpacked(file.read_bytes(), file, request))
        except (*_DAMAGE, RuntimeError) as error:
            raise InputError("The file is damaged, or packed with a password.") from error
        said = (f"The text was read as {request.encoding}.",) * bool(request.encoding)
        return replace(data, source=file.name, notes=said + data.notes)


def _unpacked(
    raw: bytes, name: PurePath, request: ReadRequest
) -> tuple[bytes, PurePath, ReadRequest]:
    stream: IO[bytes] | None = None
    if raw.startswith(b"PK\x03\x04"):
        archive = zipfile.ZipFile(io.BytesIO(raw))
        if {"[Content_Types].xml", "mimetype"}.isdisjoint(archive.namelist()):  # else a workbook
            sizes = {
                m.filename: f"{m.file_size:,} bytes" for m in archive.infolist() if m.file_size
            }
            members = {m: size for m, size in sizes.items() if not re.search(r"(^|/)\.", m)}
            suffixes = tuple(map(str.lower, DATA_SUFFIXES))
            tables = {m: size for m, size in members.items() if m.lower().endswith(suffixes)}
            chosen, request = request.choose(tables or members), replace(request, sheet=None)
            stream, name = archive.open(chosen), PurePath(chosen)
    for start, module in _UNPACKERS.items():
        if raw.startswith(start):
            packed = name.suffix.lower() in (".gz", ".bz2", ".xz")
            stream, name = module.open(io.BytesIO(raw)), PurePath(name.stem if packed else name)
    if stream is None:
        return raw, name, request
    content = io.BytesIO()
    while block := stream.read(10**7):
        request.progress("Unpacking the data", 0)
        if content.tell() + len(block) > MAX_UNPACKED_BYTES:
            raise LimitError(f"It unpacks to over {MAX_UNPACKED_BYTES // 10**6:,} MB, the limit.")
        content.write(block)
    return content.getvalue(), name, request


def _read_bytes(raw: bytes, name: PurePath, request: ReadRequest) -> Data:
    signed = (kind for kind, start in _SIGNATURES.items() if re.match(start, raw))
    kind = next(signed, name.suffix[1:].lower())
    if raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        from lvida.files.tables.workbook import Worksheet

        sheet = Worksheet(raw, request)
        if request.matrix or Outline(sheet.rows()).is_matrix():
            data: Data = Outline(sheet.rows()).read(request.mark, False, request.progress)
        else:
            data = _or_matrix(sheet.table(request), request)
        return replace(data, notes=sheet.notes + data.notes)
    if request.sheet is not None and kind not in ("rds", "rdata"):
        raise InputError("This is not a workbook, so it has no sheets to choose from.")
    if kind in _KINDS:
        from lvida.files.tables.statistical import read_statistical

        data = read_statistical(raw, kind, request)
        return _or_matrix(data, request) if isinstance(data, Dataset) else data
    try:
        content = raw.decode(request.encoding) if request.encoding else decode(raw)
    except LookupError:
        raise InputError(
            f"There is no encoding {request.encoding!r}. Try {', '.join(ENCODINGS)}."
        ) from None
    except (UnicodeError, InputError):
        if b"\0" in raw[:1000] and not request.encoding:
            raise InputError(
                "This is not a table in a known format. Save it as CSV or Excel."
            ) from None
        tried = request.encoding or "UTF-8, UTF-16 or the Western Windows encoding"
        raise AmbiguityError(
            f"The text is not in {tried}. Which encoding has it?", "encoding", ENCODINGS
        ) from None
    on_disk = isinstance(name, Path) and content.isascii() and len(content) == len(raw)
    return _read_text(content, request, Path(name) if on_disk and os.path.isfile(name) else None)


def _read_text(content: str, request: ReadRequest, file: Path | None = None) -> Data:
    if content.startswith("Graph Nodes:"):
        raise InputError("This is a graph, not data.")
    # Tetrad's covariance files can end with knowledge.
    stated = "/" in content and re.search(r"\n/knowledge\b", content, re.IGNORECASE)
    text = DelimitedText(content[: stated.start()] if stated else content)
    outline = Outline(text.rows())
    if not (request.matrix or (stated and outline.samples) or outline.is_matrix()):
        from lvida.files.tables.delimited import read_delimited

        return _or_matrix(read_delimited(text, request, file), request)
    matrix = _read_matrix(text, request)
    if not stated:
        return matrix
    note = "The file holds knowledge, which guides a search unless other is given."
    return replace(matrix, knowledge=parse_knowledge(content, matrix.names), notes=(note,))


def _read_matrix(text: DelimitedText, request: ReadRequest) -> Covariance:
    try:
        return Outline(text.rows()).read(request.mark, text.separator == ",", request.progress)
    except InputError:
        if text.separator == "\t":  # typed by hand, a matrix may mix tabs and spaces
            text.separator = WHITESPACE
            with suppress(InputError):
                return Outline(text.rows()).read(request.mark, False, request.progress)
        raise


def _or_matrix(table: Dataset, request: ReadRequest) -> Data:
    """A matrix may show only once the titles and notes around it are gone."""
    if request.matrix:
        return Outline(rows_of_frame(table.frame)).read(request.mark, True, request.progress)
    return matrix_in(table.frame, request.mark) or table
