"""Values and rows that lie so far from the rest that only the user can say if they are real.

Skewed data have far values too, so a gap is measured against the tail below it. If the distances
from the median have a Pareto tail of index g, the logarithm of the ratio between the j-th largest
and the next, times j / g, is exponential with mean 1. That product is the `surprise` here, with g
estimated from the next ten distances (Hill's estimator).
"""

from __future__ import annotations

import re
import shlex
from collections.abc import Callable, Collection, Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from lvida.arrays import Floats, Indices
from lvida.data.cells import text_of
from lvida.errors import DoubtError, Remedy
from lvida.phrases import counted, excerpt, listing

_CODE = re.compile(r"-?(?:9*[6-9]|9{2,}[0-9]|6{2,}|7{2,}|8{2,}|9+\.9+|1{4,})|-[1-5]")
"""The shapes of the codes that surveys and instruments use."""
_TAIL = 10
_MOST_FAR_ROWS = 50
_FEWEST_ROWS = 5
_WEIGHT = 0.02
"""Values that hold less of a column's sum of squares hardly move a slope."""


def likely_codes(values: Floats) -> list[float]:
    """The least and greatest values, as far as they have the shape of a code."""
    found: list[float] = []
    for extreme in np.min, np.max:
        rest = values
        while len(rest) and _CODE.fullmatch(text_of(value := extreme(rest))) and len(found) < 12:
            found.append(float(value))
            rest = rest[rest != value]
            if len(rest) and abs(extreme(rest) - value) <= 2 and abs(extreme(rest)) < 6:
                break  # an ordinary scale goes on from here
    return list(dict.fromkeys(found))


def far_codes(values: Floats, kept: Collection[float] = ()) -> list[float]:
    """The likely codes that lie apart from the other values."""
    codes = [code for code in likely_codes(values) if code not in kept]
    middle = np.median(values[:: len(values) // 2000 + 1]) if codes else 0
    codes.sort(key=lambda code: -abs(code - middle) - 1e300 * (code == middle))
    for count in range(len(codes), 0, -1):
        coded = np.isin(values, codes[:count])
        rest, repeats = values[~coded], int(coded.sum())
        if len(rest) < _FEWEST_ROWS or np.ptp(rest) == 0 or not _matters(values, coded):
            continue
        centre, code = np.median(rest), codes[count - 1]
        tail = _largest(np.abs(rest - centre), _TAIL + 1)
        ratio, surprise = _gap(abs(code - centre), repeats, tail, _grain(rest))
        levels = len(np.unique(rest[:2000]))
        if abs(code) < 10 and levels <= _TAIL and 4 * repeats > len(values):
            continue  # a level of the design, as in doses of 0, 3 and 9
        # Few measurements are exactly 999, or negative among values that never are.
        shaped = abs(code) > 10 and repeats > 2 and ratio > 1.05
        shaped |= ratio > 3 and (levels <= _TAIL or "99" in text_of(code))
        wrong_sign = code < 0 <= rest.min() and (code < -6 or _breaks_off(rest, repeats, levels))
        if shaped or wrong_sign or (ratio > 1.3 and surprise > 5):
            return codes[:count]
    return []


def _breaks_off(rest: Floats, repeats: int, levels: int) -> bool:
    """Whether a few values such as -1 are too many or too few to carry on the scale of the rest."""
    if levels <= _TAIL:
        return bool(rest.min() > 0 or 4 * repeats + 5 < (rest == 0).sum())
    thin_tail = repeats - 2 <= (rest <= 2).sum() < 0.15 * len(rest) and _grain(rest) >= 1
    return repeats > 1 and not thin_tail


def far_rows(values: Floats) -> Indices:
    """The positions of a few values, whatever they are, that lie far beyond all the others."""
    none = np.zeros(0, np.intp)
    usual = values[:: len(values) // 2000 + 1]
    centre = np.median(usual)
    reach = max(values.max() - centre, centre - values.min())
    most = min(_MOST_FAR_ROWS, max(3, len(values) // 10), len(values) - _FEWEST_ROWS)
    ordered = np.sort(np.abs(usual - centre))
    if most < 1 or reach <= 4 * ordered[-most - 1]:
        return none
    distances, bulk = np.abs(values - centre), ordered[len(usual) * 3 // 4]
    top = _largest(distances, most + _TAIL + 1)
    for count in np.flatnonzero(top[:-1] > 4 * top[1:])[::-1] + 1:
        far = distances >= top[count - 1]
        if count <= most and np.ptp(values[~far]) > 0 and _matters(values, far):
            tail = top[count:][: _TAIL + 1]
            ratio, surprise = _gap(top[count - 1], count, tail, _grain(values[~far]))
            light_tailed = top[count] < 3 * bulk and (len(values) >= 40 or ratio > 9)
            if (
                light_tailed
                or ratio > 25
                or surprise > (9 if ratio < 10 else 4.5) + 2 * (count - 1)
            ):
                return np.flatnonzero(far)
    return none


def odd_end_rows(columns: Sequence[Floats]) -> list[int]:
    """The first or last row, if it lies apart in most columns, as a row of units or years does."""
    found = []
    for position in (0, len(columns[0]) - 1) if len(columns[0]) > _FEWEST_ROWS else ():
        votes = 0
        for values in columns:
            rest = values[1:] if position == 0 else values[:-1]
            inside = rest[:99].min() < values[position] < rest[:99].max()
            if not inside and values[position] in (values.min(), values.max()) and np.ptp(rest) > 0:
                centre = rest.mean()
                tail = _largest(np.abs(rest - centre), _TAIL + 1)
                ratio, surprise = _gap(abs(values[position] - centre), 1, tail, 0)
                # The ratio bounds the index: data sorted by size also start with a far row.
                votes += ratio > 20 or (ratio > 1.4 and surprise > max(2.5, np.log(ratio) / 0.4))
        if votes > max(1, len(columns) / 2):
            found.append(position)
    return found


def _largest(distances: Floats, count: int) -> Floats:
    count = min(count, len(distances))
    return np.sort(np.partition(distances, -count)[-count:])[::-1]


def _grain(values: Floats) -> float:
    """The step between values, which makes ties."""
    steps = np.diff(np.unique(values[:2000]))
    return float(steps.min()) if len(steps) else 0


def _gap(distance: float, count: int, tail: Floats, grain: float) -> tuple[float, float]:
    """The ratio and the surprise, for `count` values at `distance` and the next ones in `tail`."""
    tail = tail[tail > 0]
    if not len(tail) or distance <= tail[0]:
        return 1, 0
    ratio = distance / (tail[0] + grain / 2)
    # Ties would make any tail look light, so they are spread over their step.
    index = np.log(tail / tail[-1]).sum() / max(1, len(tail) - 1) + 1e-9
    index += min(0.25, grain / tail[0] / 4)
    # An index from few distances is itself uncertain.
    return ratio, min(count, _TAIL) * np.log(ratio) / index * (len(tail) - 1) / _TAIL


def _matters(values: Floats, chosen: np.ndarray) -> bool:
    squares = (values - values[~chosen].mean()) ** 2
    return bool(squares[chosen].sum() > _WEIGHT * squares.sum())


def span(values: Floats) -> str:
    return f"runs from {values.min():g} to {values.max():g}"


def _answer(text: str, option: str, codes: Mapping[str, Sequence[str]]) -> Remedy:
    flags = (f"--{option} {shlex.quote(f'{n}={code}')}" for n, own in codes.items() for code in own)
    return Remedy(text, " ".join(flags), {option: dict(codes)})


def code_question(found: Mapping[str, tuple[Floats, list[float]]], remarks: str) -> DoubtError:
    """`found` has the values and the far codes of some variables."""
    facts = []
    for name, (values, own) in list(found.items())[:8]:
        rest = values[~np.isin(values, own)]
        facts.append(
            f"{excerpt(name)} is {' or '.join(map(text_of, own))} in "
            f"{counted(len(values) - len(rest), 'row')}, and otherwise {span(rest)}"
        )
    if len(found) > len(facts):
        facts.append(f"{len(found) - len(facts):,} more variables have such values")
    codes = {name: [*map(text_of, own)] for name, (_, own) in found.items()}
    return DoubtError(
        f"Is this a code for a missing value? {'; '.join(facts)}. {remarks}".rstrip(),
        _answer("Treat as missing", "missing", codes),
        _answer("Keep as real", "keep", codes),
    )


def row_question(rows: Mapping[int, str], title: Callable[[int], str]) -> DoubtError:
    """`rows` says what is odd about each row, by its number."""
    numbers = sorted(rows)
    facts = " ".join(f"Row {title(number)} {rows[number]}." for number in numbers[:3])
    facts += f" So do rows {listing(map(str, numbers[3:]))}." * (len(numbers) > 3)
    one, listed = len(numbers) == 1, " ".join(map(str, numbers))
    return DoubtError(
        f"{'Is this an observation' if one else 'Are these observations'}? {facts}",
        Remedy("Leave out", f"--drop-row {listed}", {"drop_rows": numbers}),
        Remedy("Keep as real", f"--keep-row {listed}", {"keep_rows": numbers}),
    )


def misspelt(levels: Sequence[str], counts: Sequence[int]) -> dict[str, str]:
    """Each level that occurs once and is spelt nearly as a common one, with that one."""
    common = [level for level, count in zip(levels, counts, strict=True) if count >= 10]
    return {
        level: near
        for level, count in zip(levels, counts, strict=True)
        if count == 1
        for near in get_close_matches(level, common, 1, 0.75)
        if re.findall(r"\d", level) == re.findall(r"\d", near)
    }


def level_question(variable: str, slips: Mapping[str, str]) -> DoubtError:
    facts = (f"{excerpt(one)!r} once, beside {excerpt(near)!r}" for one, near in slips.items())
    return DoubtError(
        f"Is this a slip? {excerpt(variable)} has {listing(facts, 4)}. If so, correct it.",
        _answer("Treat as missing", "missing", {variable: [*slips]}),
        _answer("Keep as real", "keep", {variable: [*slips]}),
    )


def text_question(first: str, variable: str, texts: Sequence[str]) -> DoubtError:
    """For text in a column of numbers. `first` names the first such cell."""
    others = f" ({len(texts):,} rows have text)" * (len(texts) > 1)
    limits = " Leaving out values beyond a limit of detection can bias an effect."
    return DoubtError(
        f"{first}, which is text in a column of numbers{others}. Correct it, or declare it missing."
        + limits * texts[0].startswith(tuple("<>≤≥")),
        _answer(
            "Treat as missing", "missing", {variable: [*map(excerpt, dict.fromkeys(texts))][:8]}
        ),
    )
