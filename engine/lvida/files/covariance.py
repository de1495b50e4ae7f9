"""Covariance and correlation matrices."""

from __future__ import annotations

import numpy as np

from lvida.data.dataset import Covariance
from lvida.errors import InputError
from lvida.files.disk import PathLike, decode, reading


def read_covariance(path: PathLike, samples: int | None = None) -> Covariance:
    """Read a covariance or correlation matrix. `samples` replaces the file's sample size."""
    with reading(path, 10**9) as file:
        lines = [line for line in decode(file.read_bytes()).splitlines() if line.strip()]
        try:
            names = tuple(lines[1].split())
            matrix = np.empty((len(names), len(names)))
            for row in range(len(names)):
                values = list(map(float, lines[row + 2].split()[: row + 1]))
                matrix[row, : row + 1] = matrix[: row + 1, row] = values
            return Covariance(names, matrix, samples or int(lines[0]), file.name)
        except (ValueError, IndexError) as error:
            raise InputError("This is not a Tetrad covariance file.") from error
