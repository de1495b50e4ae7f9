"""The largest data that are accepted."""

from __future__ import annotations

from lvida.errors import LimitError

MAX_BYTES = 6 * 10**9
MAX_UNPACKED_BYTES = 2 * 10**9
"""For a compressed table."""
MAX_CELLS = 250_000_000
MAX_COLUMNS = 100_000
MAX_VARIABLES = 10_000
"""In a covariance matrix, whether read from a file or computed for the variables in use."""


def check_table_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise LimitError(f"The table has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")
    if rows * columns > MAX_CELLS:
        raise LimitError(
            f"The table is past the limit of {MAX_CELLS:,} cells: with {columns:,} columns, "
            f"that is {MAX_CELLS // columns:,} rows."
        )


def check_variable_count(count: int) -> None:
    if count > MAX_VARIABLES:
        raise LimitError(f"There are {count:,} variables; the limit is {MAX_VARIABLES:,}.")
