"""Zhang's (2008) orientation rules for graphs without selection edges: R0 to R4 and R8 to R10.

The rules only ever replace circles, so marks that are already set, by knowledge for example,
stay as they are.
"""

from __future__ import annotations

from collections.abc import Callable

from lvida.graph.ancestry import Reach
from lvida.graph.bits import image, mask, members
from lvida.graph.marks import Mark, Marks, MarkView
from lvida.graph.visibility import Path, discriminating_paths
from lvida.progress import Progress, silent

ColliderTest = Callable[[Path], bool]
"""Says whether the last node but one of an unshielded triple or discriminating path collides."""


def orient(marks: Marks, is_collider: ColliderTest, progress: Progress = silent) -> None:
    """Apply every rule to a skeleton until none changes a mark."""
    for middle, neighbours in enumerate(marks.adjacent):
        for left in members(neighbours):
            for right in members(neighbours & marks.nonadjacent(left) & -(1 << left)):
                if is_collider((left, middle, right)):
                    marks.settle(middle, 1 << left | 1 << right, Mark.ARROW)
    propagate(marks, is_collider, progress)


def propagate(marks: Marks, is_collider: ColliderTest, progress: Progress = silent) -> None:
    """Apply every rule but R0, which has oriented the unshielded colliders."""
    nodes = range(len(marks))
    while True:
        pending = [node for node in nodes if marks.circles(node)]
        while pending:
            progress("Orienting edges", 0.0)
            changed = mask(node for node in pending if _local_rules(marks, node))
            near = changed | image(marks.adjacent, changed)
            pending = [node for node in members(near) if marks.circles(node)]
        if not (_discriminate(marks, is_collider) or _ancestor_tails(marks)):
            return


def oriented_like(graph: MarkView, progress: Progress = silent) -> Marks:
    """The PAG that the rules give for a graph's skeleton and its drawn colliders."""
    marks = Marks(graph.adjacent)
    # R0 on whole sets, since a hub has too many triples to ask about singly.
    for middle, into in enumerate(graph.arrows):
        for left in members(into):
            if into & graph.nonadjacent(left):
                marks.set(middle, left, Mark.ARROW)
    propagate(marks, lambda path: graph.is_collider(*path[-3:]), progress)
    return marks


def _direct(marks: Marks, cause: int, effect: int) -> None:
    marks.settle(cause, 1 << effect, Mark.TAIL)
    marks.settle(effect, 1 << cause, Mark.ARROW)


def _local_rules(marks: Marks, node: int) -> bool:
    """Settle circles at `node` by the rules that look at its neighbours alone."""
    before = marks.circles(node)
    arrows, tails = marks.arrows, marks.tails
    far_arrows, far_tails = marks.far_arrows, marks.far_tails
    for other in members(before):
        into = arrows[node]
        parents, children = into & far_tails[node], tails[node] & far_arrows[node]
        if far_arrows[other] & (parents | into & tails[other]):
            marks.set(node, other, Mark.ARROW)  # R2
        elif into & marks.nonadjacent(other) and not far_tails[node] >> other & 1:
            _direct(marks, node, other)  # R1
        elif _has_nonadjacent(marks, into & marks.circles(other)):
            marks.set(node, other, Mark.ARROW)  # R3
        elif far_arrows[node] >> other & 1 and children & far_tails[other] & arrows[other]:
            marks.set(node, other, Mark.TAIL)  # R8
    return marks.circles(node) != before


def _has_nonadjacent(graph: MarkView, nodes: int) -> bool:
    """Whether two of the nodes are not adjacent."""
    return any(nodes & graph.nonadjacent(node) for node in members(nodes))


def _discriminate(marks: Marks, is_collider: ColliderTest) -> bool:
    """R4: a discriminating path decides whether the node before its end is a collider."""
    changed = False
    for end in range(len(marks)):
        if undecided := marks.far_circles(end):
            for path in list(discriminating_paths(marks, end, undecided)):
                before, node = path[-3:-1]
                if not marks.circles(node) >> end & 1:
                    continue
                changed = True
                if is_collider(path):
                    marks.settle(node, 1 << before | 1 << end, Mark.ARROW)
                    marks.settle(end, 1 << node, Mark.ARROW)
                else:
                    _direct(marks, node, end)
    return changed


def _ancestor_tails(marks: Marks) -> bool:
    """R9 and R10: a o-> c is a --> c when two non-adjacent first steps would each lead to c.

    Those two cannot both have an arrowhead at a, so in every MAG a is an ancestor of c.
    """
    reach = Reach(marks)
    changed = False
    for node in range(len(marks)):
        ends = marks.circles(node) & marks.far_arrows[node]
        firsts = marks.adjacent[node] & ~marks.arrows[node]
        if ends and _has_nonadjacent(marks, firsts):
            reached = [(first, reach(node, first)) for first in members(firsts)]
            for end in members(ends):
                goal = 1 << end | marks.far_tails[end] & marks.arrows[end]
                if _has_nonadjacent(marks, mask(first for first, nodes in reached if nodes & goal)):
                    marks.set(node, end, Mark.TAIL)
                    changed = True
    return changed
