"""Classes that are small enough to list, and data for them."""

import lvida
import random_graphs
from lvida import Covariance, Knowledge


def data_for(rng, mag):
    """A sample covariance from the MAG's canonical DAG."""
    exact, _ = random_graphs.linear_model(rng, lvida.canonical_dag(mag))
    return Covariance(mag.names, random_graphs.noisy(rng, exact), 300)


def small_class(rng, limit):
    """A drawing with knowledge that has a few MAGs, and one of them."""
    while True:
        member = random_graphs.mag(rng, rng.randint(4, 7), max_edges=11)
        drawing = random_graphs.half_drawn(rng, member, rng.choice((0, 0, 0.2)))
        knowledge = (
            random_graphs.knowledge(rng, member.names) if rng.random() < 0.3 else Knowledge()
        )
        size = lvida.check(drawing, knowledge).size
        if size and 1 < size.count <= limit:
            return drawing, knowledge, member
