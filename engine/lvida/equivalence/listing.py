"""ZML: listing the MAGs of a class by changes of a single mark (Malinsky and Spirtes 2017).

The published loop passes over the circles in one order, and can miss MAGs. Here the change of
Zhang and Spirtes's lemma 1 is applied in both directions until nothing new appears. Circles that
do not constrain each other are listed apart, and the class is the product of those lists.
"""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from lvida.equivalence.circles import Circles, Walker, can_flip, keeps_choices
from lvida.equivalence.counting import ClassSize, magnitude
from lvida.equivalence.dag_class import DagClass
from lvida.equivalence.mag_class import MagClass, class_of
from lvida.errors import InputError, LimitError
from lvida.graph.bits import unions
from lvida.graph.conversion import to_mag
from lvida.graph.graph import Graph
from lvida.knowledge import Knowledge
from lvida.phrases import short_repr
from lvida.progress import Progress, silent

STAGE = "Listing MAGs"
MAX_LISTED = 1_000_000
DEFAULT_SEARCH = "The default search (local) gives the same bounds without listing."
_REMEDY = "List only the first few. Estimates by the default search (local) need no list."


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
    size = mags.counters[number].size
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


def zml(mags: MagClass) -> Iterator[int]:
    """Every MAG of a class once, lazily, as `mags.circles` names it."""
    return unions([group_members(mags, number) for number in range(len(mags.groups))])


class MagList:
    """Every MAG that a graph and knowledge stand for, once, made by ZML as it is asked for.

    With `dags`, only the DAGs. A list of more than `MAX_LISTED` is refused at once, unless `first`
    keeps it shorter. The order of the list does not depend on the order of the graph's nodes.
    A causal diagram has one MAG, over its measured nodes.
    """

    def __init__(
        self,
        graph: Graph,
        knowledge: Knowledge | None = None,
        *,
        first: int | None = None,
        dags: bool = False,
        progress: Progress = silent,
    ) -> None:
        self.member = "DAG" if dags else "MAG"
        if first is not None and not 1 <= first <= MAX_LISTED:
            raise InputError(f"The number to list must be from 1 to {MAX_LISTED:,}.")
        if graph.is_diagram:
            graph, knowledge = to_mag(graph), None
        self.graph = graph
        self._mags = class_of(graph, knowledge, progress)
        self._dags = DagClass(self._mags, progress) if dags else None
        if first is None:
            require_listable(self.size, self.member, _REMEDY)
        self.first = first

    @cached_property
    def size(self) -> ClassSize:
        """That of the whole class, whatever `first` is."""
        return (self._dags or self._mags).size()

    @property
    def count(self) -> int:
        """The length of the list; an estimate, if `size` is one and `first` is not below it."""
        return min(self.size.count, self.first or self.size.count)

    def __str__(self) -> str:
        whole = f"{magnitude(self.size)} {self.member}{'s' * (self.size.count > 1)}"
        return whole if self.count == self.size.count else f"the first {self.count:,} of {whole}"

    def sample(self, rng: random.Random) -> Graph:
        """A random member of the whole class."""
        return (self._dags or self._mags).sample(rng).subgraph(self.graph.names)

    def __iter__(self) -> Iterator[Graph]:
        graph, named = self.graph, self._mags.circles
        place = [graph.index(name) for name in named.base.names]
        ends = tuple((place[node], place[other]) for node, other in named.ends)
        walker = Walker(Circles(named.base.subgraph(graph.names), ends, named.base_tails), ())
        for tails in islice(self._dags.listed() if self._dags else zml(self._mags), self.first):
            walker.jump(tails)
            yield graph.with_marks(walker.mag)

    def __repr__(self) -> str:
        return short_repr(self, f"{self.member}s of {self.graph!r}")
