"""The class that a drawing stands for.

A drawing is legal when some MAG keeps all its tails and arrowheads, and has no collider on an
unshielded triple or a discriminating path unless that collider is drawn. The orientation rules
ask about nothing else, so answering them from the drawing gives that MAG's PAG, without search.
"""

from __future__ import annotations

from lvida.equivalence.clauses import ContradictionError, build_groups
from lvida.graph.ancestry import almost_directed_cycles, directed_cycles, inducing_paths
from lvida.graph.bits import members
from lvida.graph.conversion import sparsest_member
from lvida.graph.marks import Marks, MarkView
from lvida.graph.orientation import oriented_like
from lvida.progress import Progress, silent


def close(drawing: MarkView, progress: Progress = silent) -> tuple[Marks, Marks]:
    """The closed PAG of a legal drawing, and that PAG with the drawn marks added.

    Raises ContradictionError if the drawing is not legal.
    """
    pag = oriented_like(drawing, progress)
    member = sparsest_member(pag)
    for node, into in enumerate(member.arrows):
        undrawn = members(into & ~drawing.arrows[node])
        if (
            member.tails[node] & member.far_tails[node]
            or pag.tails[node] & drawing.arrows[node]
            or pag.arrows[node] & drawing.tails[node]
            or any(into & member.strangers(other) for other in undrawn)
        ):
            raise ContradictionError(node)
    for find in directed_cycles, almost_directed_cycles, inducing_paths:
        for witness in find(member):
            raise ContradictionError(witness[0])
    marks = pag.thaw()
    for node in range(len(pag)):
        for other in members(pag.circles(node) & ~drawing.circles(node)):
            marks.set(node, other, drawing.mark_at(node, other))
    if list(drawing.arrows) != pag.arrows or marks.tails != pag.tails:
        shown = [own & drawn for own, drawn in zip(pag.arrows, drawing.arrows, strict=True)]
        build_groups(marks, shown, progress=progress)
    return pag, marks


def is_legal(drawing: MarkView, progress: Progress = silent) -> bool:
    """Whether some MAG fits the drawing. Every induced subgraph of a legal drawing is legal."""
    try:
        close(drawing, progress)
    except ContradictionError:
        return False
    return True
