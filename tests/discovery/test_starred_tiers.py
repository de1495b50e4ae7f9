"""Knowledge that rules out a direct edge both ways leaves a hidden common cause possible."""

import random
from itertools import combinations

import numpy as np
import pytest

import lvida
from lvida import Algorithm, Edge, Graph, Knowledge, Relation, Statement, Tier
from lvida.simulation import random_model

every_algorithm = pytest.mark.parametrize("algorithm", list(Algorithm))


def exact(dag, seed):
    model = random_model(dag, seed)
    return lvida.Covariance(model.names, model.covariance(), 10**12)


def confounded_tier(rng):
    """A DAG whose first or second tier has hidden causes and no edges, with that knowledge."""
    early = ["s", "t"][: rng.choice((0, 2))]
    starred, late = list("abcd")[: rng.randint(2, 4)], ["x", "y"]
    arcs = [(a, b) for a in early for b in starred if rng.random() < 0.3]
    arcs += [(a, b) for a in starred for b in late if rng.random() < 0.5] + [("x", "y")]
    hidden = ["L1", "L2"][: rng.randint(1, 2)]
    for name in hidden:
        arcs += [(name, b) for b in rng.sample(starred, rng.randint(2, min(3, len(starred))))]
    dag = Graph([*hidden, *early, *starred, *late], [Edge.of(a, "-->", b) for a, b in arcs], hidden)
    tiers = Tier(tuple(early)), Tier(tuple(starred), forbid_within=True), Tier(tuple(late))
    return dag, starred, Knowledge(tiers)


@every_algorithm
def test_a_starred_tier_keeps_its_hidden_causes(algorithm):
    rng, same = random.Random(4), 0
    for seed in range(20):
        dag, starred, knowledge = confounded_tier(rng)
        found = lvida.learn(exact(dag, seed), knowledge=knowledge, algorithm=algorithm).graph
        mag = lvida.to_mag(dag)
        for a, b in combinations(starred, 2):
            assert not mag.edge(a, b) or found.edge(a, b) == mag.edge(a, b), (seed, a, b)
        same += found.adjacent == mag.subgraph(found.names).adjacent
    # The default search can stop short of the sparsest graph, with or without the star.
    assert same >= (14 if algorithm is Algorithm.LV_BOSS else 20)


@every_algorithm
@pytest.mark.parametrize(
    "knowledge",
    [
        Knowledge((Tier(("a",), only_next=True), Tier(("m",)), Tier(("b",)))),
        Knowledge((Tier(("a",)), Tier(("b",))), (Statement("a", Relation.FORBIDDEN_EDGE, "b"),)),
        Knowledge(
            statements=tuple(Statement(a, Relation.DOES_NOT_CAUSE, b) for a, b in ("ab", "ba"))
        ),
    ],
)
def test_so_does_any_ban_on_both_directions(algorithm, knowledge):
    dag = Graph.of("L --> a", "L --> b", "a --> y", "b --> y", "m").with_latent("L")
    learned = lvida.learn(exact(dag, 1), knowledge=knowledge, algorithm=algorithm)
    assert learned.graph.edge("a", "b").token == "<->"


@every_algorithm
def test_a_good_proxy_of_the_hidden_cause_does_not_separate_the_others(algorithm):
    # b all but equals the cause of a, b and c. The effect of a on y is 0.5, and 0.9 unadjusted.
    rng = np.random.default_rng(0)
    hidden, *noise = rng.normal(size=(5, 1000))
    a, b, c = hidden + noise[0], hidden + 0.05 * noise[1], hidden + noise[2]
    data = lvida.Covariance(list("abcy"), np.cov([a, b, c, 0.5 * a + 0.8 * c + noise[3]]), 1000)
    knowledge = Knowledge((Tier(tuple("abc"), forbid_within=True), Tier(("y",))))
    learned = lvida.learn(data, knowledge=knowledge, algorithm=algorithm)
    assert learned.graph.edge("a", "c").token == "<->"
    assert lvida.estimate(learned, data).effect("a", "y").upper == pytest.approx(0.5, abs=0.08)
