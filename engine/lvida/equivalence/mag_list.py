"""The list of a graph's MAGs, or of its DAGs."""

from __future__ import annotations

import random
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from lvida.equivalence.circles import Circles
from lvida.equivalence.counting import ClassSize, magnitude
from lvida.equivalence.dag_class import DagClass
from lvida.equivalence.mag_class import class_of
from lvida.equivalence.moves import Walker
from lvida.equivalence.zml import MAX_LISTED, require_listable, zml
from lvida.errors import InputError
from lvida.graph.graph import Graph
from lvida.knowledge import Knowledge
from lvida.progress import Progress, silent

_REMEDY = "List only the first few. Estimates by the default search (local) need no list."


class MagList:
    """Every MAG that a graph and knowledge stand for, once, made by ZML as it is asked for.

    With `dags`, only the DAGs. A list of more than `MAX_LISTED` is refused at once, unless `first`
    keeps it shorter. The order of the list does not depend on the order of the graph's nodes.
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
