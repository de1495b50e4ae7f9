"""The sample of chosen columns of a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from lvida.arrays import Floats
from lvida.data import doubts
from lvida.data.columns import Numbers, code_values, column_numbers, holds_numbers, rough_numbers
from lvida.data.dataset import Dataset
from lvida.data.names import locate_columns, match_columns
from lvida.data.preparation import EVERY_COLUMN, Preparation, Transform
from lvida.data.sample import DataSummary, Sample
from lvida.data.soundness import FEWEST_ROWS, check_rank, has_unit_variances
from lvida.data.totals import LONGEST_FOOTER, last_digit, summary_rows
from lvida.errors import AmbiguityError, DoubtError, InputError
from lvida.phrases import excerpt, listing
from lvida.progress import Progress, silent

_STAGE = "Preparing the data"
_BLOCK_CELLS = 250_000
_COLUMNS_SUMMED = 12
_MOST_ROWS = 0.75
_NOISE = 4 * np.finfo(np.float64).eps
_VARIANCES = 1e-150, 1e150
"""Beyond these, products of covariances leave the range of floating point."""


class Observations:
    """Some variables of a table, without its totals and the rows that the user leaves out."""

    def __init__(self, dataset: Dataset, names: Sequence[str], preparation: Preparation) -> None:
        self.names, self.preparation, self._dataset = names, preparation, dataset
        header, numbers = dataset.names, dataset.row_numbers
        self.positions, self.notes = locate_columns(
            names, header, preparation, partial(_passed_over, dataset)
        )
        self.titles = [header[position] for position in self.positions]
        self.missing, self.kept = self._codes(preparation.missing), self._codes(preparation.keep)
        # Simulated rows are all real.
        self.trusted = preparation.keep_all or dataset.truth is not None
        aside = np.isin(numbers, preparation.drop_rows)
        if aside.sum() < len(preparation.drop_rows):
            absent = set(preparation.drop_rows).difference(numbers[aside].tolist())
            raise InputError(f"There is no row {listing(map(str, sorted(absent)))} to leave out.")
        totals = np.zeros(0, np.intp) if self.trusted else self._totals()
        totals = totals[~np.isin(numbers[totals], preparation.keep_rows + preparation.drop_rows)]
        for rows, said in (
            (preparation.drop_rows, "Rows left out by choice"),
            (numbers[totals].tolist(), "Rows set aside as totals or other statistics of the rest"),
        ):
            if rows:
                titles = [*map(self.row_title, rows[:12]), *map(str, rows[12:])]
                self.notes += (f"{said}: {listing(titles, 12)}.",)
        aside[totals] = True
        self.frame = dataset.frame[~aside] if aside.any() else dataset.frame
        self.numbers = numbers[~aside]
        below = len(numbers) - 1 - totals[-1] if len(totals) and totals[0] else 0
        few = 0 < below <= LONGEST_FOOTER and 2 * below < len(self.frame)
        self.stragglers = numbers[-below:].tolist() if few else []
        """The last few rows, if they stand below a total. They may be further statistics."""

    def column(self, index: int) -> Numbers:
        column = self.frame.iloc[:, self.positions[index]]
        return column_numbers(column, self.missing[index], self.names[index])

    def row_title(self, number: int) -> str:
        """A row's number, with its label if it has one."""
        frame, position = self._dataset.frame, int((self._dataset.row_numbers == number).argmax())
        label = next(
            (c for c in (frame.index[position], frame.iat[position, 0]) if isinstance(c, str)), ""
        )
        return f"{number} ({excerpt(label, 30)})" if label else str(number)

    def gaps(self, needed: int = FEWEST_ROWS) -> str:
        """A sentence on the columns that leave few rows complete; empty if most are."""
        absent = [np.isnan(self.column(index).values) for index in range(len(self.names))]
        count, total = int((~np.any(absent, axis=0)).sum()), len(self.frame)
        worst = sorted(
            (-int(gaps.sum()), title) for gaps, title in zip(absent, self.titles, strict=True)
        )
        return (
            f"Only {count:,} of {total:,} rows have a value for every variable in use. Values are "
            f"missing in {listing(f'{title} ({-gaps:,})' for gaps, title in worst if gaps)}."
        ) * (count < _MOST_ROWS * total or count < min(total, needed))

    def _codes(self, given: Mapping[str, tuple[str, ...]]) -> list[tuple[str, ...]]:
        """For each variable, the codes given for it, for its column or for all."""
        own: dict[str, tuple[str, ...]] = {}
        for key, codes in given.items():
            if name := match_columns([key], self.names).get(key):
                own[name] = own.get(name, ()) + codes
            elif key in self.titles:
                own[self.names[self.titles.index(key)]] = codes
        return [own.get(name, ()) + given.get(EVERY_COLUMN, ()) for name in self.names]

    def _totals(self) -> np.ndarray:
        """The variables in use give the evidence, with the first other columns of numbers."""
        frame, columns = self._dataset.frame, []
        for position in dict.fromkeys([*sorted(self.positions), *range(frame.shape[1])]):
            column = frame.iloc[:, position]
            if position in self.positions or holds_numbers(column):
                columns += [] if (values := rough_numbers(column)) is None else [values]
            if len(columns) == _COLUMNS_SUMMED:
                break
        return np.flatnonzero(summary_rows(np.array(columns).T) if columns else [])


def _passed_over(dataset: Dataset) -> dict[str, str]:
    labels = [*dataset.frame.index[:100_000], *dataset.frame.iloc[:100_000, :1].to_numpy().flat]
    turned = dict.fromkeys((label for label in labels if isinstance(label, str)), TRANSPOSED)
    return turned | dict(dataset.passed_over)


TRANSPOSED = "Those names label the rows, so the table needs transposing (--transpose)."


def sample_of_rows(
    dataset: Dataset, names: tuple[str, ...], preparation: Preparation, progress: Progress = silent
) -> Sample:
    """Code, complete, question, transform and check the columns of the variables `names`."""
    table = Observations(dataset, names, preparation)
    columns = _read_all(table, progress)
    complete = np.ones(len(table.frame), dtype=bool)
    for column in columns:
        complete &= column.values == column.values
    count, total = int(complete.sum()), len(complete)
    if count < FEWEST_ROWS:
        for title, column in zip(table.titles, columns, strict=True):
            if total and np.isnan(column.values).all():
                raise InputError(f"Column {excerpt(title)} has no values: every row is missing.")
        needed = f"The data have too few rows: {count}, where at least {FEWEST_ROWS} are needed."
        raise InputError(f"{needed} {table.gaps()}".rstrip())
    rows = np.empty((count, len(names)), order="F")
    for index, column in enumerate(columns):
        progress(_STAGE, 0.3 + 0.2 * index / len(names))
        rows[:, index] = column.values if count == total else column.values[complete]
    gaps = table.gaps() if count < _MOST_ROWS * total else ""
    _refuse([_spread_fault(t, rows[:, i], total) for i, t in enumerate(table.titles)], gaps)
    if not table.trusted:
        _question_codes(table, rows, dataset.remarks)
    numbers, transforms = table.numbers[complete], {}
    for index, name in enumerate(names):
        if transform := preparation.transforms.get(name):
            values = rows[:, index]
            if transform is Transform.LOG and values.min() <= 0:
                position = (values <= 0).argmax()
                raise InputError(
                    f"Column {excerpt(table.titles[index])}, row {numbers[position]}, has "
                    f"{values[position]:g}, but the log transform needs values above zero. "
                    "The rank-normal transform takes any values."
                )
            rows[:, index], transforms[name] = transform.apply(values), transform.value
    if not table.trusted:
        _question_rows(table, rows, numbers, progress)
    covariance = _covariance(rows, progress)
    try:
        rounding = 0 if table.trusted else _rounding(rows, covariance.diagonal())
        check_rank(table.titles, covariance, count, rounding)
    except InputError as error:
        _refuse([str(error)], gaps)
    remarks = [dataset.remarks[title] for title in table.titles if title in dataset.remarks]
    summary = DataSummary(
        source=dataset.source,
        rows_read=total,
        rows_used=count,
        standardized=has_unit_variances(covariance),
        codings={name: c.coding for name, c in zip(names, columns, strict=True) if c.coding},
        transforms=transforms,
        notes=(*dataset.notes, *table.notes, *remarks, *_choices(preparation)),
    )
    return Sample(names, covariance, summary, rows)


def _choices(preparation: Preparation) -> list[str]:
    def spelled(codes: Mapping[str, tuple[str, ...]]) -> list[str]:
        return [f"{code} in {name or 'every column'}" for name in codes for code in codes[name]]

    real = [*spelled(preparation.keep), *(f"row {number}" for number in preparation.keep_rows)]
    said = {"Declared missing": spelled(preparation.missing), "Confirmed as real": real}
    return [f"{title}: {listing(items, 20)}." for title, items in said.items() if items]


def _read_all(table: Observations, progress: Progress) -> list[Numbers]:
    """Every variable's numbers, or one error for all that cannot be used."""
    columns, errors = [], []
    for index in range(len(table.names)):
        progress(_STAGE, 0.3 * index / len(table.names))
        try:
            columns.append(table.column(index))
        except InputError as error:
            errors.append(error)
    _refuse([str(e) for e in errors if not isinstance(e, AmbiguityError | DoubtError)])
    if errors:
        raise errors[0]
    return columns


def _refuse(faults: Sequence[str], remark: str = "") -> None:
    if found := [fault for fault in faults if fault]:
        more = f"{len(found) - 10:,} more columns cannot be used." * (len(found) > 10)
        raise InputError("\n".join(filter(None, [*found[:10], more, remark])))


def _spread_fault(title: str, values: Floats, total: int) -> str:
    low, high = float(values.min()), float(values.max())
    if high - low <= _NOISE * max(-low, high):
        where = "every row" if len(values) == total else f"all {len(values):,} complete rows"
        return (
            f"Column {excerpt(title)} is constant: it has one value in {where}. "
            "A variable that never varies has no effects; leave it out."
        )
    return (
        f"Column {excerpt(title)} runs from {low:g} to {high:g}, which is too extreme to "
        "compute with. Change its units, or declare a code missing (--missing)."
    ) * (not _VARIANCES[0] ** 0.5 < high - low < _VARIANCES[1] ** 0.5)


def _question_codes(table: Observations, rows: Floats, remarks: Mapping[str, str]) -> None:
    found, labels = {}, []
    for name, title, values, kept in zip(
        table.names, table.titles, rows.T, table.kept, strict=True
    ):
        if codes := doubts.far_codes(values, code_values(kept)):
            found[name] = values, codes
            labels += [remarks[title]] if title in remarks else []
    if found:
        raise doubts.code_question(found, " ".join(labels[:3]))


def _question_rows(
    table: Observations, rows: Floats, numbers: np.ndarray, progress: Progress
) -> None:
    odd = {number: "stands below a total" for number in table.stragglers if number in numbers}
    for position in doubts.odd_end_rows(list(rows.T)):
        shown = listing((f"{value:g}" for value in rows[position]), 5)
        odd[int(numbers[position])] = f"lies apart from the rest in most columns, with {shown}"
    for index, (title, values) in enumerate(zip(table.titles, rows.T, strict=True)):
        progress(_STAGE, 0.5 + 0.2 * index / len(table.names))
        if len(far := doubts.far_rows(values)):
            rest = f"{excerpt(title)}, which otherwise {doubts.span(np.delete(values, far))}"
            for position in far[~np.isin(values[far], code_values(table.kept[index]))]:
                odd[int(numbers[position])] = f"has {values[position]:g} for {rest}"
    if odd := {
        number: why for number, why in odd.items() if number not in table.preparation.keep_rows
    }:
        raise doubts.row_question(odd, table.row_title)


def _rounding(rows: Floats, variances: Floats) -> Floats:
    """Three times the share of each variance that is rounding. Ratings and counts have none."""
    shares: Floats = last_digit(rows[:: len(rows) // 200 + 1]).min(axis=0) ** 2 / 12 / variances
    # With few rows, variables come close to a relation by chance.
    return np.where((shares < 1e-3) & (len(rows) > 2 * rows.shape[1] + 10), 3 * shares, 0.0)


def _covariance(rows: Floats, progress: Progress) -> Floats:
    """In blocks that stay in the cache, and with no second copy of the rows."""
    count, size = rows.shape
    mean = rows.mean(axis=0)
    products = np.zeros((size, size))
    step = max(1000, _BLOCK_CELLS // size)
    for start in range(0, count, step):
        progress(_STAGE, 0.7 + 0.3 * start / count)
        block = rows[start : start + step] - mean
        products += block.T @ block
    products /= count - 1
    return products
