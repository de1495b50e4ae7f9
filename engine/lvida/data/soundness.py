"""Whether a matrix is a covariance on which regressions can be run.

Everything is judged on correlations, so the units of a variable never matter.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from lvida.arrays import Floats
from lvida.errors import InputError
from lvida.phrases import excerpt, listing

FEWEST_ROWS = 3
_SINGULAR = 1e-11
"""An eigenvalue of the correlations below which a regression keeps under five digits."""
_ASYMMETRY = 1e-6
_ROUNDING = 1e-6
_PRINTED = 0.006
"""Times the root of the size, how far printing at two decimals can move an eigenvalue."""
_LONGEST_RELATION = 10


def check_entries(names: Sequence[str], matrix: Floats) -> Floats:
    """Refuse missing entries, impossible variances and asymmetry; return it exactly symmetric."""
    if not np.isfinite(matrix).all():
        row, column = np.argwhere(np.tril(~np.isfinite(matrix + matrix.T)))[0]
        raise InputError(f"The matrix has no usable number in {_entry(names, row, column)}.")
    variances = matrix.diagonal()
    if variances.min() <= 0:
        worst = int(variances.argmin())
        verdict = "it is constant" if variances[worst] == 0 else "this is no covariance matrix"
        raise InputError(
            f"The variance of {excerpt(names[worst])}, on the diagonal, is "
            f"{variances[worst]:g}, so {verdict}."
        )
    if (matrix == matrix.T).all():
        return matrix
    gaps = _correlations(np.abs(matrix - matrix.T), variances)
    if gaps.max() > _ASYMMETRY:
        column, row = divmod(int(gaps.argmax()), len(names))
        raise InputError(
            f"The matrix is not symmetric, so it is no covariance matrix: it has "
            f"{matrix[row, column]:.10g} in {_entry(names, row, column)}, but "
            f"{matrix[column, row]:.10g} in {_entry(names, column, row)}."
        )
    return matrix / 2 + matrix.T / 2


def check_rank(names: Sequence[str], matrix: Floats, samples: int | None) -> None:
    """Refuse duplicate and collinear variables, and a matrix that no data could give.

    With no more rows than variables the whole matrix is bound to be singular, and only its small
    blocks are ever inverted, so that alone is no fault.
    """
    if samples is not None and samples < FEWEST_ROWS:
        raise InputError(
            f"A sample of {samples} is too few rows: at least {FEWEST_ROWS} are needed."
        )
    size = len(names)
    correlations = _correlations(matrix, matrix.diagonal())
    short = samples is not None and samples <= size
    if not short and _eigenvalues_exceed(correlations, _SINGULAR):
        return
    _check_pairs(names, correlations)
    if short and _eigenvalues_exceed(correlations, -_PRINTED * size**0.5):
        return
    # In order of name, so that the message does not depend on the order of the columns.
    order = sorted(range(size), key=names.__getitem__)
    correlations = correlations[np.ix_(order, order)]
    possible = _eigenvalues_exceed(correlations, -_ROUNDING)
    last, weights = _first_relation(correlations, _SINGULAR if possible else -_ROUNDING)
    name = excerpt(names[order[last]])
    others = [names[order[i]] for i in np.flatnonzero(weights > weights.max() * 1e-4)]
    if not possible:
        leading = sorted(names[order[i]] for i in np.argsort(-weights)[: min(len(others), 5)])
        raise InputError(
            "This is no covariance matrix (it is not positive definite): no data could give the "
            f"entries in row {name} together with those of {listing(leading)}. Look for a typing "
            "error, too much rounding, or entries computed from different rows."
        )
    # A relation among very many variables is the sign of few rows, when their number is unknown.
    if samples is not None or len(others) <= _LONGEST_RELATION:
        raise InputError(
            f"The columns are collinear: {name} is an exact linear function of "
            f"{listing(others)}, so their effects cannot be told apart. Leave one of them out."
        )


def has_unit_variances(matrix: Floats) -> bool:
    """Whether this is a correlation matrix, whose effects are in standard-deviation units."""
    return bool(np.abs(matrix.diagonal() - 1).max() < _ROUNDING)


def _entry(names: Sequence[str], row: int, column: int) -> str:
    return f"row {excerpt(names[row])}, column {excerpt(names[column])}"


def _correlations(matrix: Floats, variances: Floats) -> Floats:
    scale = variances**-0.5
    with np.errstate(over="ignore"):
        scaled = matrix * scale
        scaled *= scale[:, None]
    return scaled


def _eigenvalues_exceed(correlations: Floats, floor: float) -> bool:
    np.fill_diagonal(correlations, 1 - floor)
    try:
        return bool(np.isfinite(np.linalg.cholesky(correlations)[-1, -1]))
    except np.linalg.LinAlgError:
        return False
    finally:
        np.fill_diagonal(correlations, 1)


def _check_pairs(names: Sequence[str], correlations: Floats) -> None:
    strengths = np.abs(correlations)
    np.fill_diagonal(strengths, 0)
    column, row = sorted(divmod(int(strengths.argmax()), len(names)))
    if strengths[row, column] > 1 + _ROUNDING:
        raise InputError(
            f"This is no covariance matrix: the entry in {_entry(names, row, column)} implies "
            f"a correlation of {correlations[row, column]:.7g}, outside -1 to 1."
        )
    if strengths[row, column] >= 1 - _SINGULAR:
        raise InputError(
            f"Columns {listing(sorted([names[column], names[row]]))} are duplicates, apart from "
            "any change of units: they are perfectly collinear. Leave one of them out."
        )


def _first_relation(correlations: Floats, floor: float) -> tuple[int, Floats]:
    """The first variable to bring an eigenvalue down to `floor`, and the earlier ones' weights."""
    from scipy.linalg import cho_solve, lapack

    factor, failed = lapack.dpotrf(correlations - floor * np.eye(len(correlations)), lower=1)
    last = (failed or len(correlations)) - 1
    weights: Floats = cho_solve((factor[:last, :last], True), correlations[last, :last])
    return last, np.abs(weights)
