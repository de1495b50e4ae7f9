"""Changes of a single mark that keep a MAG in its class (Zhang and Spirtes 2005, lemma 1).

Any two equivalent MAGs are joined by a sequence of them.
"""

from __future__ import annotations

import random
from collections.abc import Sequence

from lvida.equivalence.clauses import Choice, Group
from lvida.graph.bits import mask, members
from lvida.graph.marks import MarkView
from lvida.graph.visibility import visible_parents


def can_flip(mag: MarkView, a: int, b: int) -> bool:
    """Whether a --> b can become a <-> b, or the reverse, where the PAG has a circle at a."""
    into_a, into_b, parents = mag.arrows[a] & ~(1 << b), mag.arrows[b], mag.far_tails[b]
    if not into_b >> a & 1 or into_a & ~into_b or mag.far_tails[a] & ~parents:
        return False
    # A longer directed path from a to b would have put a tail at a in the PAG.
    if mag.tails[a] & parents:
        return False
    spouses = into_a & mag.far_arrows[a] & parents
    return not spouses or not spouses & mask(visible_parents(mag, b))


def keeps_choices(mag: MarkView, a: int, b: int, choices: Sequence[Choice]) -> bool:
    """Whether knowledge that a causes something would survive a flip at a on its edge to b."""
    return all(node != a or mag.tails[a] & firsts != 1 << b for node, firsts in choices)


class Walker:
    """A member of a class that moves by flipping the circles of one group."""

    def __init__(self, group: Group, member: MarkView, choices: Sequence[Choice]) -> None:
        self._ends, self._choices = group.ends, choices
        self._mag = member.thaw()
        self.tails = group.tails

    def jump(self, tails: int) -> None:
        """Move to any other solution of the group."""
        for mark in members(tails ^ self.tails):
            self._mag.flip(*self._ends[mark])
        self.tails = tails

    def wander(self, steps: int, rng: random.Random) -> None:
        """Try random flips. The proposal is symmetric, so the walk tends to a uniform member."""
        mag, ends, choices = self._mag, self._ends, self._choices
        # A fixed number of steps could fix the parity of the number of tails.
        for mark in rng.choices(range(len(ends)), k=steps + rng.getrandbits(1)):
            a, b = ends[mark]
            if can_flip(mag, a, b) and (not choices or keeps_choices(mag, a, b, choices)):
                mag.flip(a, b)
                self.tails ^= 1 << mark
