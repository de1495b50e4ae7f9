"""Tables of data and covariance matrices, from text, workbooks and statistics programs."""

from lvida.files.tables.opening import (
    DATA_SUFFIXES,
    ENCODINGS,
    open_data,
    open_text,
    parse_data,
    read_covariance,
    read_data,
)

__all__ = [
    "DATA_SUFFIXES",
    "ENCODINGS",
    "open_data",
    "open_text",
    "parse_data",
    "read_covariance",
    "read_data",
]
