"""What is promised for each answer equals a fresh run, and no circle that helps is missed."""

import random
from itertools import combinations

import numpy as np
import pytest

import random_graphs
from lvida import (
    Graph,
    IllegalGraphError,
    InputError,
    Knowledge,
    Mark,
    Relation,
    Statement,
    Status,
    canonical_dag,
    check,
    estimate,
    rank_circles,
)
from lvida.simulation import random_model

SURE = Status.NO_EFFECT, Status.IDENTIFIED


def fresh_runs(graph, data, knowledge, method):
    """For each open mark, the results with either answer."""
    edges = check(graph, knowledge).implied.edges
    ends = [e[:2] for edge in edges for e in (edge, edge.reversed()) if e.at_a is Mark.CIRCLE]
    return {
        (a, b): [
            estimate(graph, data, knowledge=knowledge.adding(Statement(a, said, b)), method=method)
            for said in (Relation.CAUSES, Relation.DOES_NOT_CAUSE)
        ]
        for a, b in ends
    }


@pytest.mark.parametrize("method", ["lv-ida+", "lv-ida"])
@pytest.mark.parametrize("informed", [False, True])
def test_promises_equal_fresh_runs_and_none_is_missed(method, informed):
    kept = distant = 0
    for seed in range(14):
        rng = random.Random(seed)
        mag = random_graphs.mag(rng, 6, 8)
        graph = random_graphs.half_drawn(rng, mag, 0.1 * informed)
        data = random_model(canonical_dag(mag), seed).sample(100, seed)
        knowledge = random_graphs.knowledge(rng, list(graph.names)) if informed else Knowledge()
        try:
            result = estimate(graph, data, knowledge=knowledge, method=method)
        except IllegalGraphError:
            continue
        runs = fresh_runs(graph, data, knowledge, method)
        for x, y in result.to_frame().query("status != 'no-effect'").to_numpy()[:, :2]:
            now, ranked = result.effect(x, y), rank_circles(result, data, x, y).circles
            width, helpful = now.upper - now.lower, {}
            for end, results in runs.items():
                effects = [fresh.effect(x, y) for fresh in results]
                narrower = any(e.upper - e.lower < width - 1e-8 for e in effects)
                if narrower or (now.status not in SURE and any(e.status in SURE for e in effects)):
                    helpful[end] = effects
            assert {circle[:2] for circle in ranked} == helpful.keys()
            for circle in ranked:
                for answer, effect in zip(circle.answers, helpful[circle[:2]], strict=True):
                    assert answer.status is effect.status
                    np.testing.assert_allclose(answer[1:3], effect[2:4], rtol=1e-9)
                if width > 1e-8 and method == "lv-ida+":
                    left = [(e.upper - e.lower) / width for e in helpful[circle[:2]]]
                    assert circle[4:] == pytest.approx((1 - np.mean(left), 1 - max(left)), abs=1e-7)
                kept, distant = kept + 1, distant + (x not in circle[:2])
            gains = [circle.narrowing for circle in ranked]
            assert gains == sorted(gains, reverse=True)
    assert kept > 40
    assert distant > 5


def test_the_sentence_gives_both_answers_with_their_status():
    data = random_model(Graph.of("x --> y"), 0).population()
    result = estimate(Graph.of("x o-o y"), data)
    ranking = rank_circles(result, data, "x", "y")
    assert ranking.circles[0][:2] == ("x", "y")
    assert ranking.circles[0].sure_narrowing == 1
    assert "whether x causes y" in ranking.sentence
    assert ranking.sentence.endswith("(approximate) if it does, and no effect if not.")
    settled = rank_circles(estimate(Graph.of("x --> y"), data), data, "x", "y")
    assert (settled.circles, "agree" in settled.sentence) == ((), True)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"budget": 1}, "sampled"),
        ({"method": "ida"}, "LV-IDA"),
        ({"fit": "em"}, "default fit"),
        ({"method": "lv-ida", "search": "enumerate"}, "default search"),
    ],
)
def test_what_cannot_be_promised_is_refused(options, why):
    graph = Graph.of(*(f"{a} o-o {b}" for a, b in combinations("xyz", 2)))
    data = random_model(Graph.of("x --> y", "z --> y", "z --> x")).population()
    with pytest.raises(InputError, match=why):
        rank_circles(estimate(graph, data, **options), data, "x", "y")
