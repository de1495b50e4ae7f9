"""The members of a class, each named by the set of its circles that are tails, and their flips.

Any two equivalent MAGs are joined by changes of a single mark (Zhang and Spirtes 2005, lemma 1).
"""

from __future__ import annotations

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from lvida.equivalence.clauses import Choice, End
from lvida.graph.bits import lowest, mask
from lvida.graph.graph import Graph
from lvida.graph.marks import Marks, MarkView
from lvida.graph.visibility import visible_parents


@dataclass(frozen=True)
class Circles:
    """The numbered circles of a class, and one member to start from."""

    base: Graph
    ends: tuple[End, ...]
    base_tails: int

    @cached_property
    def numbers(self) -> dict[End, int]:
        return {end: mark for mark, end in enumerate(self.ends)}

    def flip(self, mag: Marks, marks: int) -> None:
        """Swap tail and arrowhead at a set of circles."""
        while marks:
            mark = marks.bit_length() - 1
            marks ^= 1 << mark
            mag.flip(*self.ends[mark])

    def mag(self, tails: int) -> Graph:
        """The member with this name."""
        marks = self.base.thaw()
        self.flip(marks, tails ^ self.base_tails)
        return self.base.with_marks(marks)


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
    """A member of a class that can move to other members."""

    def __init__(self, circles: Circles, choices: Sequence[Choice]) -> None:
        self._circles, self._choices = circles, choices
        self.mag = circles.base.thaw()
        self.tails = circles.base_tails
        self._held = 0

    def jump(self, tails: int) -> None:
        """Become the member with this name."""
        self._circles.flip(self.mag, tails ^ self.tails)
        self.tails = tails

    def wander(self, marks: range, steps: int, rng: random.Random) -> None:
        """Try random flips. The proposal is symmetric, so the walk tends to a uniform member."""
        mag, ends, choices = self.mag, self._circles.ends, self._choices
        # A fixed number of steps could fix the parity of the number of tails.
        for mark in rng.choices(marks, k=steps + rng.getrandbits(1)):
            a, b = ends[mark]
            if can_flip(mag, a, b) and (not choices or keeps_choices(mag, a, b, choices)):
                mag.flip(a, b)
                self.tails ^= 1 << mark

    def push(self, a: int, b: int, held: int = 0, rng: random.Random | None = None) -> bool:
        """Flip a mark, after flipping whatever stands in its way, and say if that succeeded.

        The circles in `held` stay as they are. Even after a failure the walker is on a member.
        """
        self._held = held
        return self._push(a, b, rng)

    def _push(self, a: int, b: int, rng: random.Random | None) -> bool:
        mark = self._circles.numbers.get((a, b))
        if mark is None or self._held >> mark & 1:
            return False
        self._held |= 1 << mark
        while not can_flip(self.mag, a, b):
            ways = self._ways(a, b)
            for way in ways[::-1] if rng and rng.getrandbits(1) else ways:
                if self._push(*way, rng):
                    break
            else:
                return False
        if self._choices and not keeps_choices(self.mag, a, b, self._choices):
            return False
        self.mag.flip(a, b)
        self.tails ^= 1 << mark
        return True

    def _ways(self, a: int, b: int) -> tuple[End, ...]:
        """Marks of which any one, flipped, lifts the first reason why `can_flip` refuses."""
        mag = self.mag
        if mag.tails[b] >> a & 1:
            return ((b, a),)
        if others := mag.arrows[a] & ~mag.arrows[b] & ~(1 << b):
            return (a, lowest(others)), (b, lowest(others))
        if others := mag.far_tails[a] & ~mag.far_tails[b]:
            return (lowest(others), b), (lowest(others), a)
        if others := mag.tails[a] & mag.far_tails[b]:
            return (lowest(others), b), (a, lowest(others))
        spouse = lowest(mag.arrows[a] & mag.far_arrows[a] & mask(visible_parents(mag, b)))
        return (spouse, a), (a, spouse), (spouse, b)
