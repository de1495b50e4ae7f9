"""The check of an output's name, made before the work so that none of it is wasted."""

from __future__ import annotations

from collections.abc import Collection, Iterable

from lvida.errors import InputError
from lvida.files.disk import check_writable, checked_suffix, same_file


def check_output(
    path: str | None,
    inputs: Iterable[str | None],
    suffixes: Collection[str] | None = None,
    also: Iterable[str | None] = (),
) -> None:
    """Refuse a file that cannot be made, is of no known format, or is one of the inputs.

    `also` holds the command's other outputs. A path of None was not asked for.
    """
    if path is None:
        return
    check_writable(path)
    if any(other is not None and same_file(path, other) for other in also):
        raise InputError(f"Cannot write two different tables to {path}.")
    if suffixes is not None:
        checked_suffix(path, suffixes)
    if any(source is not None and same_file(path, source) for source in inputs):
        raise InputError(f"Cannot write {path}: it is also an input, and would be lost.")
