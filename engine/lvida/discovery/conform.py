"""Bending a MAG to the knowledge, where the data led a search against it."""

from __future__ import annotations

from itertools import pairwise

from lvida.discovery.background import Background
from lvida.discovery.cpdag import dag_of
from lvida.errors import InputError
from lvida.graph.ancestry import ancestor_sets
from lvida.graph.bits import closure, members
from lvida.graph.conversion import to_mag
from lvida.graph.graph import Graph
from lvida.graph.marks import Mark, Marks
from lvida.progress import Progress, silent


def conform(mag: Graph, background: Background, progress: Progress = silent) -> Graph:
    """A MAG that the knowledge admits, with as many of these adjacencies as a greedy pass keeps.

    A directed edge that is ruled out becomes <->, or else turns round, or else goes.
    """
    if background.admits(mag):
        return mag
    marks = _directed_part(mag, background, progress)
    for a, b in mag.pairs():
        if not marks.adjacent[a] >> b & 1:
            progress("Applying the knowledge", a / len(mag))
            marks.join(a, b, Mark.ARROW, Mark.ARROW)
            if not background.admits(to_mag(mag.with_marks(marks))):
                marks.cut(a, b)
                turned = _direct(marks, a, b, background) or _direct(marks, b, a, background)
                if turned and not background.admits(to_mag(mag.with_marks(marks))):
                    marks.cut(a, b)
    return to_mag(mag.with_marks(marks))


def with_confounding(mag: Graph, background: Background) -> Graph:
    """A MAG with the edges that it needs once those between unlinked nodes become <->."""
    marks = mag.thaw()
    while pairs := background.false_separations(marks.adjacent, lambda t: marks.is_collider(*t)):
        ancestors = ancestor_sets(marks.far_tails, marks.tails)
        for pair in pairs:
            ends = (
                Mark.TAIL if ancestors[b] >> a & 1 else Mark.ARROW for a, b in (pair, pair[::-1])
            )
            marks.join(*pair, *ends)
    return to_mag(mag.with_marks(marks))


def _directed_part(mag: Graph, background: Background, progress: Progress) -> Marks:
    """The edges that the knowledge needs, then each of the MAG's that is still allowed."""
    needed = dag_of(background.required)
    while True:
        progress("Applying the knowledge", 0.0)
        dag = needed.thaw()
        for child, parents in enumerate(mag.far_tails):
            for parent in members(parents):
                _direct(dag, parent, child, background)
        for cause, effect in background.lacks_causes(dag.far_tails):
            for edge in pairwise(background.path(cause, effect)):
                _direct(needed, *edge, background)
            if not closure(needed.tails, 1 << cause) >> effect & 1:
                raise InputError(
                    f"The knowledge says that {mag.names[cause]} causes {mag.names[effect]}, but "
                    "leaves no way for it to do so. Require the edges of one such way."
                )
            break
        else:
            return dag


def _direct(marks: Marks, parent: int, child: int, background: Background) -> bool:
    """Add parent --> child, unless that makes a cycle or something that is ruled out."""
    allowed = (
        background.allowed[child] >> parent & 1
        and not closure(marks.tails, 1 << child) >> parent & 1
        and background.admits_paths(marks.far_tails, marks.tails, 1 << parent, child)
    )
    if allowed:
        marks.join(parent, child, Mark.TAIL, Mark.ARROW)
    return bool(allowed)
