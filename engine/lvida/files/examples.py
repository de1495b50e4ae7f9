"""Copies of the worked examples' files, for the user to open and change."""

from __future__ import annotations

from pathlib import Path

from lvida.errors import InputError
from lvida.files.disk import replacing
from lvida_resources.examples import FOLDER


def copy_examples(folder: Path) -> None:
    """Write them all, or none if that would replace a file of the user's."""
    shipped = (file for file in FOLDER.iterdir() if file.suffix in (".csv", ".txt"))
    copies = {folder / file.name: file.read_bytes() for file in sorted(shipped)}
    try:
        for copy, content in copies.items():
            if copy.exists() and copy.read_bytes() != content:
                raise InputError(f"{copy} exists and is not the example's. Choose another folder.")
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror or error}.") from error
    for copy, content in copies.items():
        with replacing(copy) as scratch:
            scratch.write_bytes(content)
