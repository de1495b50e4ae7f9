"""The paths that bias one effect in a causal diagram, and the sets that block them.

These are the paths of the proper back-door graph, which lacks the first edge of each causal path.
A set of measured nodes is an adjustment set if it blocks them all, and holds no descendant of a
mediator (Shpitser, VanderWeele and Robins 2010). Among the pair's ancestors, blocking is plain
separation in the moral graph.

With held variables, only the paths that avoid them are causal. If a mediator also acts through a
held variable, no set will do, since the path can be blocked only below that mediator.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from lvida.errors import InputError
from lvida.graph.bits import closure, image, members, shortest_path
from lvida.graph.graph import Edge, Graph
from lvida.graph.separation import explicit
from lvida.identification.diagram import require_valid
from lvida.identification.question import as_names
from lvida.knowledge import Knowledge
from lvida.phrases import excerpt
from lvida.progress import Progress, silent


class Obstacle(NamedTuple):
    """Why adjustment cannot identify an effect."""

    hidden: tuple[str, ...]
    """Hidden causes that it would be enough to measure, and of which none can be spared."""
    given: tuple[str, ...]
    """The measured variables that would then complete an adjustment set."""
    paths: tuple[tuple[Edge, ...], ...]
    """For each hidden cause, a path that stays open without it, from treatment to outcome."""


class BackDoors:
    """A hidden cause that is drawn as an edge is named by that edge, in parentheses."""

    def __init__(
        self, graph: Graph, treatment: str, outcome: str, holding: Collection[str] = ()
    ) -> None:
        require_valid(graph, Knowledge())
        if treatment == outcome or graph.latent.intersection((treatment, outcome)):
            raise InputError("The treatment and the outcome must be two measured variables.")
        if {treatment, outcome, *graph.latent}.intersection(holding):
            raise InputError("Only measured variables other than the pair can be held.")
        self._drawn = graph
        self._dag = dag = explicit(graph.subgraph(sorted(graph.names)))
        self._x, self._y = x, y = dag.index(treatment), dag.index(outcome)
        below = closure(dag.tails, 1 << x, ~dag.mask(holding)) ^ 1 << x
        self._mediators = closure(dag.far_tails, 1 << y & below, below)
        after = closure(dag.tails, self._mediators)
        self._forbidden = after | 1 << x | 1 << y
        self._entangled = after & dag.mask(holding) & closure(dag.far_tails, 1 << y)
        self._hidden = dag.mask(dag.latent)
        self._cut = dag.thaw()
        for child in members(dag.tails[x] & self._mediators):
            self._cut.cut(x, child)
        self._moral = [0] * len(dag)
        for node in members(closure(self._cut.far_tails, 1 << x | 1 << y)):
            family = self._cut.far_tails[node] | 1 << node
            for member in members(family):
                self._moral[member] |= family ^ 1 << member
        self._allowed = ~(self._forbidden | self._hidden)

    @property
    def causal_edges(self) -> tuple[Edge, ...]:
        """The edges of the paths that carry the effect."""
        nodes = set(self._dag.named(self._mediators))
        causes = {*nodes, self._dag.names[self._x]}
        return tuple(
            e for e in self._drawn.edges if e.token == "-->" and e.a in causes and e.b in nodes
        )

    def _border(self, start: int, allowed: int) -> int:
        """The first `allowed` nodes on every way from some others."""
        inside = closure(self._moral, start, ~allowed)
        return image(self._moral, inside) & ~inside

    def _nearest(self, allowed: int) -> int | None:
        """The minimal separator among these that is nearest to the outcome, if there is any."""
        if self._entangled or closure(self._moral, 1 << self._y, ~allowed) >> self._x & 1:
            return None
        return self._border(1 << self._x, self._border(1 << self._y, allowed))

    def _named(self, nodes: int) -> tuple[str, ...]:
        """In the order of the drawing, with the causes that are drawn as edges last."""
        drawn = self._drawn
        names = self._dag.named(nodes)
        return tuple(
            sorted(names, key=lambda name: drawn.index(name) if name in drawn else len(drawn))
        )

    def nearest(self) -> tuple[str, ...] | None:
        """The minimal adjustment set nearest to the outcome."""
        return None if (found := self._nearest(self._allowed)) is None else self._named(found)

    def most_precise(self) -> tuple[str, ...] | None:
        """The adjustment set that leaves least variance, of all that hold only the pair's ancestors
        (Smucler, Sapienza and Rotnitzky 2022).
        """
        if self._nearest(self._allowed) is None:
            return None
        return self._named(self._border(1 << self._y, self._allowed))

    def minimal_sets(self, progress: Progress = silent) -> Iterator[tuple[str, ...]]:
        """Each adjustment set from which nothing can be dropped, by Takata's (2010) search."""
        # The nodes that must lie on the outcome's side, and those that must not.
        stack = [] if self._entangled else [(1 << self._y, 0)]
        while stack:
            progress("Listing adjustment sets", 0.0)
            inside, outside = stack.pop()
            allowed = self._allowed & ~inside
            if closure(self._moral, inside, ~allowed) >> self._x & 1:
                continue
            found = self._border(1 << self._x, self._border(inside, allowed))
            inside = closure(self._moral, inside, ~found)
            if inside & outside:
                continue
            if free := found & ~outside:
                stack += (inside | free & -free, outside), (inside, outside | free & -free)
            else:
                yield self._named(found)

    def sets(self, most: int, progress: Progress = silent) -> AdjustmentSets:
        found = list(islice(self.minimal_sets(progress), most + 1))
        minimal = sorted(found[:most], key=lambda names: (len(names), names))
        return AdjustmentSets(tuple(minimal), len(found) <= most, self.most_precise())

    def objection(self, given: Iterable[str]) -> tuple[str, tuple[Edge, ...]] | None:
        """None if this is an adjustment set; else a sentence on why not, and any open path."""
        chosen = self._dag.mask(given)
        if names := self._named(self._entangled):
            why = "is held, but is an effect of a variable on a causal path, so no set will do."
            return f"{excerpt(names[0])} {why}", ()
        if names := self._named(chosen & (1 << self._x | 1 << self._y)):
            return f"{excerpt(names[0])} is the treatment or the outcome itself.", ()
        if names := self._named(chosen & self._hidden):
            return f"{excerpt(names[0])} is not measured.", ()
        if names := self._named(chosen & self._forbidden):
            where = (
                "lies on"
                if self._dag.mask(names[:1]) & self._mediators
                else "is an effect of a variable on"
            )
            return (
                f"{excerpt(names[0])} {where} a causal path, so it must not be adjusted for.",
                (),
            )
        if path := self._open_path(chosen):
            return f"The path {spelled(path)} stays open.", path
        return None

    def obstacle(self) -> Obstacle | None:
        """None if adjustment identifies the effect, or if no measurement would make it do so."""
        if self._nearest(self._allowed) is not None or self._nearest(~self._forbidden) is None:
            return None
        needed = self._hidden & ~self._forbidden & closure(self._moral, 1 << self._y)
        for node in reversed(members(needed)):  # so that named nodes are preferred to edges
            if self._nearest(self._allowed | needed ^ 1 << node) is not None:
                needed ^= 1 << node
        given = self._nearest(self._allowed | needed) or 0
        paths = (self._open_path(given ^ 1 << node) for node in members(needed))
        return Obstacle(
            self._named(needed), self._named(given & ~needed), tuple(dict.fromkeys(paths))
        )

    def _open_path(self, given: int) -> tuple[Edge, ...]:
        """A shortest path that a set leaves open, if there is any."""
        cut, size = self._cut, len(self._cut)
        opened = closure(cut.far_tails, given)
        # The state is the node if it is reached from a child, and `size` more if from a parent.
        down = [children << size for children in cut.tails]
        steps = [(cut.far_tails[v] | down[v]) * (~given >> v & 1) for v in range(size)]
        steps += (
            cut.far_tails[v] * (opened >> v & 1) | down[v] * (~given >> v & 1) for v in range(size)
        )
        twice = 1 | 1 << size
        states = shortest_path(steps, 1 << self._x, twice << self._y, ~(twice << self._x))
        names, edges = [self._dag.names[state % size] for state in states], list[Edge]()
        drawn = [place for place, name in enumerate(names) if name in self._drawn]
        for a, b in pairwise(drawn):
            token = "<->" if b > a + 1 else "-->" if states[b] >= size else "<--"
            edges.append(Edge.of(names[a], token, names[b]))
        return tuple(edges)


def shared_obstacle(parts: Sequence[BackDoors]) -> Obstacle | None:
    """What keeps some effects from all having adjustment sets; None if nothing measured would do.

    Each effect has its own covariates, so none are given for several.
    """
    found = [doors.obstacle() for doors in parts if doors.nearest() is None]
    obstacles = list(filter(None, found))
    if not found or len(obstacles) < len(found):
        return None
    hidden = dict.fromkeys(name for own in obstacles for name in own.hidden)
    paths = dict.fromkeys(path for own in obstacles for path in own.paths)
    return Obstacle(tuple(hidden), obstacles[0].given * (len(parts) == 1), tuple(paths))


def spelled(path: Sequence[Edge]) -> str:
    """A path as one line, such as `x <-- u --> y`."""
    return " ".join([excerpt(path[0].a), *(f"{edge.token} {excerpt(edge.b)}" for edge in path)])


@dataclass(frozen=True)
class AdjustmentSets:
    """The sets that identify one effect in a causal diagram."""

    minimal: tuple[tuple[str, ...], ...]
    """Those from which nothing can be dropped, the smallest first. Empty if no set will do."""
    complete: bool
    """False if there are more of those than were asked for."""
    most_precise: tuple[str, ...] | None
    """The set that gives the least variance, of all that hold only ancestors of the pair."""


def adjustment_sets(
    diagram: Graph,
    treatment: str,
    outcome: str,
    *,
    holding: str | Iterable[str] = (),
    most: int = 100,
    progress: Progress = silent,
) -> AdjustmentSets:
    """List the adjustment sets of an effect in a causal diagram.

    Parameters
    ----------
    diagram : Graph
        It is read as a causal diagram.
    treatment, outcome : str
    holding : str or list of str
        Variables that are held fixed. A set includes those of them that it needs.
    most : int
        The most minimal sets to list.
    progress : callable, optional

    Returns
    -------
    AdjustmentSets

    Examples
    --------
    >>> diagram = lvida.Graph.of("a --> x", "a --> b", "b --> y", "x --> y", "c --> y")
    >>> lvida.adjustment_sets(diagram, "x", "y")
    AdjustmentSets(minimal=(('a',), ('b',)), complete=True, most_precise=('b', 'c'))
    """
    return BackDoors(diagram, treatment, outcome, as_names(holding)).sets(most, progress)
