"""Edge marks, and the bit-set form of a graph that the algorithms work on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import StrEnum

from lvida.graph.bits import mask, members


class Mark(StrEnum):
    """What one end of an edge says about the node at that end."""

    TAIL = "tail"  # it is a cause of the other node
    ARROW = "arrow"  # it is not
    CIRCLE = "circle"  # unknown


class MarkView:
    """Read access to a graph over the nodes 0 to n - 1.

    Each attribute maps a node v to a set of its neighbours u. `tails` and `arrows` sort them by
    the mark at v on the edge v-u; `far_tails` and `far_arrows` by the mark at u. In a MAG,
    therefore, `tails[v]` holds the children of v and `far_tails[v]` its parents.
    """

    adjacent: Sequence[int]
    tails: Sequence[int]
    arrows: Sequence[int]
    far_tails: Sequence[int]
    far_arrows: Sequence[int]

    def __len__(self) -> int:
        return len(self.adjacent)

    def circles(self, node: int) -> int:
        """The neighbours whose edge has a circle at `node`."""
        return self.adjacent[node] & ~(self.tails[node] | self.arrows[node])

    def far_circles(self, node: int) -> int:
        """The neighbours whose edge has a circle at their own end."""
        return self.adjacent[node] & ~(self.far_tails[node] | self.far_arrows[node])

    def nonadjacent(self, node: int) -> int:
        """All other nodes that are not adjacent to `node`, as an open-ended set to intersect."""
        return ~(self.adjacent[node] | 1 << node)

    def parent_sets(self) -> list[int]:
        """For each node v, the nodes u with u --> v."""
        return [near & far for near, far in zip(self.arrows, self.far_tails, strict=True)]

    def child_sets(self) -> list[int]:
        """For each node v, the nodes u with v --> u."""
        return [near & far for near, far in zip(self.tails, self.far_arrows, strict=True)]

    def possible_child_sets(self) -> list[int]:
        """For each node v, the neighbours whose edge has no arrowhead at v."""
        return [edges & ~into for edges, into in zip(self.adjacent, self.arrows, strict=True)]

    def possible_parent_sets(self) -> list[int]:
        """For each node v, the neighbours whose edge has no arrowhead at their own end."""
        return [edges & ~out for edges, out in zip(self.adjacent, self.far_arrows, strict=True)]

    def spouse_sets(self) -> list[int]:
        """For each node v, the nodes u with v <-> u."""
        return [near & far for near, far in zip(self.arrows, self.far_arrows, strict=True)]

    def undirected_sets(self) -> list[int]:
        """For each node v, the nodes u with v o-o u."""
        return [self.circles(node) & self.far_circles(node) for node in range(len(self))]

    def mark_at(self, node: int, other: int) -> Mark:
        """The mark at `node` on its edge to the adjacent node `other`."""
        if self.tails[node] >> other & 1:
            return Mark.TAIL
        return Mark.ARROW if self.arrows[node] >> other & 1 else Mark.CIRCLE

    def is_collider(self, left: int, middle: int, right: int) -> bool:
        """Whether both edges have an arrowhead at `middle`."""
        into = self.arrows[middle]
        return bool(into >> left & into >> right & 1)

    def pairs(self) -> Iterator[tuple[int, int]]:
        """Each adjacent pair once, the lower index first."""
        for node, neighbours in enumerate(self.adjacent):
            for other in members(neighbours):
                if other > node:
                    yield node, other

    def thaw(self) -> Marks:
        """A copy that can be changed."""
        copy = Marks(self.adjacent)
        copy.tails, copy.arrows = list(self.tails), list(self.arrows)
        copy.far_tails, copy.far_arrows = list(self.far_tails), list(self.far_arrows)
        return copy

    def induced(self, nodes: Sequence[int]) -> Marks:
        """A copy of the edges among some nodes, which are numbered anew in this order."""
        place = {node: index for index, node in enumerate(nodes)}
        inside, part = mask(nodes), Marks([0] * len(nodes))
        for node, index in place.items():
            for other in members(self.adjacent[node] & inside):
                part.adjacent[index] |= 1 << place[other]
                part.set(index, place[other], self.mark_at(node, other))
        return part


class Marks(MarkView):
    """An algorithm's private, changeable graph. It starts as a skeleton with circles throughout."""

    adjacent: list[int]
    tails: list[int]
    arrows: list[int]
    far_tails: list[int]
    far_arrows: list[int]

    def __init__(self, adjacent: Sequence[int]) -> None:
        self.adjacent = list(adjacent)
        blank = [0] * len(adjacent)
        self.tails, self.arrows = blank[:], blank[:]
        self.far_tails, self.far_arrows = blank[:], blank[:]

    def set(self, node: int, other: int, mark: Mark) -> None:
        """Put `mark` at `node` on its edge to `other`."""
        here, there = 1 << node, 1 << other
        if self.tails[node] & there:
            self.tails[node] ^= there
            self.far_tails[other] ^= here
        elif self.arrows[node] & there:
            self.arrows[node] ^= there
            self.far_arrows[other] ^= here
        if mark is Mark.TAIL:
            self.tails[node] |= there
            self.far_tails[other] |= here
        elif mark is Mark.ARROW:
            self.arrows[node] |= there
            self.far_arrows[other] |= here

    def settle(self, node: int, others: int, mark: Mark) -> None:
        """Replace the circles at `node` on its edges to `others`."""
        for other in members(others & self.circles(node)):
            self.set(node, other, mark)

    def settle_facing(self, facing: Sequence[int], mark: Mark) -> Marks:
        """Do that at every node, as in `settle_facing(far_arrows, TAIL)`, and return the graph."""
        for node, others in enumerate(facing):
            if others & self.circles(node):
                self.settle(node, others, mark)
        return self

    def flip(self, node: int, other: int) -> None:
        """Turn the tail at `node` on its edge to `other` into an arrowhead, or the reverse."""
        here, there = 1 << node, 1 << other
        self.tails[node] ^= there
        self.arrows[node] ^= there
        self.far_tails[other] ^= here
        self.far_arrows[other] ^= here

    def join(self, a: int, b: int, at_a: Mark, at_b: Mark) -> None:
        """Add the edge a-b, or replace its marks."""
        self.adjacent[a] |= 1 << b
        self.adjacent[b] |= 1 << a
        self.set(a, b, at_a)
        self.set(b, a, at_b)

    def cut(self, a: int, b: int) -> None:
        """Remove the edge a-b."""
        self.join(a, b, Mark.CIRCLE, Mark.CIRCLE)
        self.adjacent[a] ^= 1 << b
        self.adjacent[b] ^= 1 << a
