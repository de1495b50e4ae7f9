"""Restriction to the Markov blanket of an outcome.

The blanket chooses the treatments; the graph stays whole. Cutting it down to the blanket would
lose the causal paths and the confounders that lie outside, and give wrong effects as identified.
"""

from __future__ import annotations

from lvida.equivalence.mag_class import MagClass
from lvida.errors import InputError
from lvida.graph.bits import closure, image, mask, members
from lvida.graph.graph import Graph
from lvida.graph.reach import possible_descendants
from lvida.phrases import counted, listing


def markov_blanket(graph: Graph, outcome: str) -> tuple[str, ...]:
    """The fewest variables given which the outcome is independent of all the others.

    They are those that a collider path joins to it, which are the same in every MAG of a class.
    """
    return graph.named(_blanket(MagClass(graph).member(), graph.index(outcome)))


def _blanket(mag: Graph, node: int) -> int:
    colliders = closure(mag.spouse_sets(), 1 << node | mag.tails[node])
    return (colliders | image(mag.far_tails, colliders)) ^ 1 << node


def restrict(mags: MagClass, treatments: int, outcomes: int) -> tuple[int, str]:
    """The treatments in the blanket of some outcome, and a note on what that leaves out."""
    graph = mags.member()
    inside = image({node: _blanket(graph, node) for node in members(outcomes)}, outcomes)
    about = f"Markov blanket of {listing(graph.named(outcomes), 3)}"
    if not treatments & inside:
        cause = "holds none of the chosen treatments" if inside else "is empty"
        raise InputError(f"The {about} {cause}.")
    descendants = possible_descendants(mags.marks)
    causes = mask(v for v, nodes in enumerate(descendants) if nodes & outcomes)
    omitted = graph.named(treatments & causes & ~inside)
    note = f"Only the variables in the {about} were examined as treatments, in the whole graph."
    if omitted:
        left_out = counted(len(omitted), "possible indirect cause")
        note += f" That leaves out {left_out}: {listing(omitted, 8)}."
    return treatments & inside, note
