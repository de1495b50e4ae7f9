"""Which regressions give an unidentified effect, and which invisible edges can bias them.

Given the hidden causes behind its directed edges, a linear model follows its MAG's canonical DAG.
So any formula for the effect in that DAG gives the truth, once those causes are added to each of
its regressions. The formula used here has as few regressions as it can:

- If the canonical DAG has an adjustment set Z, it is the coefficient of X in Y ~ X + Z. Only
  hidden causes behind an edge A --> C can bias it, where C is a child of X on a causal path, and
  A is X or is joined to X by a path that could be all <->.
- If not, it is the sum, over the parents P of Y, of the coefficient of P in the regression of Y
  on its parents, times the effect of X on P. Only hidden causes behind an edge A --> Y can bias
  that coefficient, where A is P or a child of P, or is joined to one of these likewise.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from lvida.graph.bits import closure, members
from lvida.identification.adjustment import adjustment_sets, causal_order
from lvida.identification.branching import MagProbe, Maybe, both, negated, sure

Arc = tuple[int, int]


class Summand(NamedTuple):
    """A coefficient, times the effect of the treatment on its regressor."""

    response: int
    regressor: int
    given: int
    exposed: bool
    """A hidden cause behind an invisible edge could bias it."""
    adjusted: bool
    """`given` is an adjustment set of the canonical DAG, and not the response's other parents."""


def formula(view: MagProbe, treatment: int, outcome: int) -> tuple[Summand, ...]:
    """The summands of each effect that the outcome's needs, causes first.

    There are none if the effect is zero, or if an adjustment set identifies it.
    """
    view.settle(treatment, outcome)
    mag, source = view.member, 1 << treatment
    below = closure(mag.tails, source) ^ source
    order = causal_order(mag, 1 << outcome, below)
    identified = adjustment_sets(mag, treatment, below, order)
    if not order or outcome in identified or view.is_randomized(treatment):
        return ()
    # An arrowhead from a node that touches nothing else makes the treatment's edges visible.
    instrumented = mag.thaw()
    instrumented.arrows[treatment] |= 1 << len(mag)
    canonical = adjustment_sets(instrumented, treatment, below, order)
    summands, needed = [], 1 << outcome
    for node in reversed(order):
        if not needed >> node & 1:
            continue
        view.settle(treatment, node)
        if node in canonical:
            summands.append(Summand(node, treatment, canonical[node], node not in identified, True))
            continue
        parents = view.parents(node)
        for parent in members(parents):
            if sure(view.causes(treatment, parent)):
                needed |= 1 << parent
                exposed = any(sure(answer) for _, answer in _entries(view, node, parent))
                summands.append(Summand(node, parent, parents ^ 1 << parent, exposed, False))
    return tuple(reversed(summands))


def suspects(view: MagProbe, summand: Summand) -> Iterator[tuple[Arc, Maybe]]:
    """The edges behind which a hidden cause may bias a summand, each with whether it can."""
    response, regressor = summand[:2]
    if not summand.adjusted:
        yield from _spread(view, response, list(_entries(view, response, regressor)))
        return
    for child in members(view.member.adjacent[regressor]):
        if causal := view.tail(regressor, child) and view.causes(child, response):
            start = both(view.invisible(regressor, child), causal)
            yield from _spread(view, child, [(regressor, start)])


def _entries(view: MagProbe, child: int, parent: int) -> Iterator[tuple[int, Maybe]]:
    """The parent and its children, each with whether its edge into `child` is invisible."""
    yield parent, view.invisible(parent, child)
    for other in members(view.member.adjacent[parent] & view.possible_parents(child)):
        if below := view.tail(parent, other):
            yield other, both(below, view.invisible(other, child))


def _spread(
    view: MagProbe, child: int, starts: list[tuple[int, Maybe]]
) -> Iterator[tuple[Arc, Maybe]]:
    """The invisible edges into `child` from some parents, and from those linked to them.

    Hidden causes can link two nodes through <-> or an invisible edge. Had they also linked three
    in a row where the middle one is a cause of another, the outer two would be linked as well.
    So it is enough to follow <-> edges, and then one invisible edge against its direction.
    """
    queue = [(node, reached) for node, reached in starts if reached]
    left = view.possible_parents(child)
    for node, reached in queue:
        yield (node, child), reached
        left &= ~(1 << node)
        for other in members(view.member.adjacent[node] & left):
            if not (into := negated(view.tail(node, other))):
                continue
            if not (linked := both(reached, into, view.invisible(other, child))):
                continue
            if upstream := both(linked, view.invisible(other, node)):
                yield (other, child), upstream
            if spouse := both(linked, negated(view.tail(other, node))):
                left &= ~(1 << other)
                queue.append((other, spouse))
