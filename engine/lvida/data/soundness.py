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
_MOST_RELATIONS = 20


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


def check_rank(
    names: Sequence[str], matrix: Floats, samples: int | None, rounding: Floats | float = 0
) -> None:
    """Refuse duplicate and collinear variables, and a matrix that no data could give.

    `rounding` is the share of each variance that counts as nothing. With no more rows than
    variables the whole matrix is bound to be singular, and only its small blocks are ever inverted,
    so that alone is no fault.
    """
    if samples is not None and samples < FEWEST_ROWS:
        raise InputError(
            f"A sample of {samples} is too few rows: at least {FEWEST_ROWS} are needed."
        )
    size = len(names)
    correlations = _correlations(matrix, matrix.diagonal())
    short = samples is not None and samples <= size
    floors = np.full(size, _SINGULAR) + rounding
    if not short and _eigenvalues_exceed(correlations, floors):
        return
    faults = _duplicates(names, correlations)
    # In order of name, so that the message does not depend on the order of the columns.
    order = sorted(set(range(size)) - faults.keys(), key=names.__getitem__)
    if not _eigenvalues_exceed(correlations, -_PRINTED * size**0.5 if short else -_ROUNDING):
        name, others = _first_relation(correlations, order, np.full(size, -_ROUNDING))
        raise InputError(
            "This is no covariance matrix (it is not positive definite): no data could give the "
            f"entries in row {excerpt(names[name])} together with those of "
            f"{listing(sorted(names[i] for i in others[:5]))}. Look for a typing error, too much "
            "rounding, or entries computed from different rows."
        )
    while not short and len(faults) < _MOST_RELATIONS:
        if _eigenvalues_exceed(correlations[np.ix_(order, order)], floors[order]):
            break
        name, others = _first_relation(correlations, order, floors)
        # A relation among very many variables is the sign of few rows, if their number is unknown.
        if samples is None and len(others) > _LONGEST_RELATION:
            break
        part = np.ix_([name, *others], [name, *others])
        rounded = _eigenvalues_exceed(correlations[part], _SINGULAR)
        how = "up to rounding a" if rounded else "an exact"
        parts = listing(sorted(names[i] for i in others))
        faults[name] = f"{excerpt(names[name])} is {how} linear function of {parts}"
        order.remove(name)
    if faults:
        raise InputError(
            f"Columns are collinear: {'; '.join([*faults.values()][:_MOST_RELATIONS])}. Their "
            "effects cannot be told apart, so leave out one column of each such set."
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


def _eigenvalues_exceed(correlations: Floats, floor: Floats | float) -> bool:
    np.fill_diagonal(correlations, 1 - floor)
    try:
        return bool(np.isfinite(np.linalg.cholesky(correlations)[-1, -1]))
    except np.linalg.LinAlgError:
        return False
    finally:
        np.fill_diagonal(correlations, 1)


def _duplicates(names: Sequence[str], correlations: Floats) -> dict[int, str]:
    """A sentence on each variable that repeats an earlier one."""
    found = {}
    for row, column in np.argwhere(np.tril(np.abs(correlations) >= 1 - _SINGULAR, -1)).tolist():
        if abs(correlations[row, column]) > 1 + _ROUNDING:
            raise InputError(
                f"This is no covariance matrix: the entry in {_entry(names, row, column)} implies "
                f"a correlation of {correlations[row, column]:.7g}, outside -1 to 1."
            )
        if row not in found:
            pair = listing(sorted([names[column], names[row]]))
            found[row] = f"{pair} are duplicates, apart from any change of units"
    return found


def _first_relation(
    correlations: Floats, order: list[int], floors: Floats
) -> tuple[int, list[int]]:
    """The first variable to bring an eigenvalue down to the floor, and its parts by weight."""
    from scipy.linalg import cho_solve, lapack

    matrix = correlations[np.ix_(order, order)]
    factor, failed = lapack.dpotrf(matrix - np.diag(floors[order]), lower=1)
    last = (failed or len(order)) - 1
    weights = np.abs(cho_solve((factor[:last, :last], True), matrix[last, :last]))
    least = max(1e-4 * weights.max(), 0.5 * max(floors[order[: last + 1]].max(), 0) ** 0.5)
    return order[last], [order[i] for i in np.argsort(-weights) if weights[i] > least]
