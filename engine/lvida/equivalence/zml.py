"""ZML: listing the MAGs of a class by changes of a single mark (Malinsky and Spirtes 2017).

The published loop passes over the circles in one order, and can miss MAGs. Here the change of
Zhang and Spirtes's lemma 1 is applied in both directions until nothing new appears. Circles that
do not constrain each other are listed apart, and the class is the product of those lists.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import tee

from lvida.equivalence.counting import ClassSize, magnitude
from lvida.equivalence.mag_class import MagClass
from lvida.equivalence.moves import can_flip, keeps_choices
from lvida.errors import LimitError
from lvida.progress import Progress, silent

STAGE = "Listing MAGs"
MAX_LISTED = 1_000_000
DEFAULT_SEARCH = "The default search (local) gives the same bounds without listing."


def require_listable(size: ClassSize, member: str = "MAG", remedy: str = DEFAULT_SEARCH) -> None:
    if size.count > MAX_LISTED:
        raise LimitError(
            f"There are {magnitude(size)} {member}s to list, and the limit is {MAX_LISTED:,}. "
            f"{remedy}"
        )


def group_members(mags: MagClass, number: int, progress: Progress = silent) -> Iterator[int]:
    """Each way to fill in one group of circles, as `mags.circles` names its tails."""
    group, offset = mags.groups[number], mags.offsets[number]
    choices, walker = mags.choices, mags.walker()
    mag = walker.mag
    others = mags.circles.base_tails & ~(group.formula.real << offset)
    ends = [(1 << mark, a, b) for mark, (a, b) in enumerate(group.ends, offset)]
    size = mags.censuses[number].size
    seen: set[int] = set()
    # One start reaches the whole class of a PAG. Drawn marks and knowledge can cut it into islands.
    for start in group.formula.solutions():
        stack = [] if start << offset in seen else [start << offset]
        seen.update(stack)
        yield from tuple(stack)
        while stack:
            progress(STAGE, min(1.0, len(seen) / size.count))
            tails = stack.pop()
            walker.jump(tails | others)
            for bit, a, b in ends:
                if (
                    tails ^ bit not in seen
                    and can_flip(mag, a, b)
                    and (not choices or keeps_choices(mag, a, b, choices))
                ):
                    seen.add(tails ^ bit)
                    stack.append(tails ^ bit)
                    yield tails ^ bit
        if size == ClassSize(len(seen)):
            return


def combinations(lists: Sequence[Iterable[int]]) -> Iterator[int]:
    """Each union of one set from every list. The lists are read lazily, and once."""
    if len(lists) < 2:
        yield from lists[0] if lists else (0,)
        return
    inner = combinations(lists[: len(lists) // 2])
    for outer in combinations(lists[len(lists) // 2 :]):
        inner, again = tee(inner)
        for tails in again:
            yield outer | tails


def zml(mags: MagClass) -> Iterator[int]:
    """Every MAG of a class once, lazily, as `mags.circles` names it."""
    return combinations([group_members(mags, number) for number in range(len(mags.groups))])
