"""The scores and the searches over them, against direct computation."""

import math
import random

import numpy as np
import pytest
from scipy.optimize import minimize

import lvida
from lvida import Graph, Knowledge
from lvida.data.variables import correlations
from lvida.discovery import scores
from lvida.discovery.background import Background
from lvida.discovery.dag_search import Boss, Ges
from lvida.discovery.hidden_dag import ParentChange, Scorer, moves_at, near_moves
from lvida.discovery.scores import FamilyScore
from lvida.graph.bits import members
from lvida.graph.conversion import cpdag_of, dag_of, extension
from lvida.simulation import random_dag, random_model


def scored(model, rows, price=7.0):
    score = FamilyScore(*correlations(model.sample(rows, 0)), price)
    return score, Background(Graph(model.names), Knowledge())


def direct_cost(score, node, parents):
    inverse = np.linalg.inv(score.correlation[np.ix_([node, *parents], [node, *parents])])
    return -score.samples * math.log(inverse[0, 0]) + score.price * len(parents)


def test_a_family_lists_exactly_the_changes_that_pay():
    score, _ = scored(random_model(random_dag(9, 0, 3, 2), 2), 400)
    for node, parents in (0, {1, 2, 3}), (4, set()), (8, {0, 5, 6, 7}):
        found = score(node, sum(1 << parent for parent in parents))
        cost = direct_cost(score, node, parents)
        changes = {
            v: direct_cost(score, node, parents ^ {v}) - cost for v in set(range(9)) - {node}
        }
        assert found.cost == pytest.approx(cost)
        listed = {other: change for change, other in found.additions + found.removals}
        assert listed == pytest.approx({v: change for v, change in changes.items() if change < 0})


def test_boss_and_ges_find_the_true_class_from_a_huge_sample():
    right = 0
    for seed in range(30):
        model = random_model(random_dag(8, 0, 2.5, seed), seed)
        deviations = np.sqrt(model.covariance().diagonal())
        score = FamilyScore(model.covariance() / np.outer(deviations, deviations), 10**11, 50)
        background, rng = Background(model.dag, Knowledge()), random.Random(0)
        cost, parents = min(Boss(score, background).search(rng) for _ in range(3))
        direct = sum(direct_cost(score, node, members(own)) for node, own in enumerate(parents))
        assert cost == pytest.approx(direct, rel=1e-11)
        pag = lvida.to_pag(model.dag)
        assert lvida.to_pag(model.dag.with_marks(Ges(score, background).search())) == pag
        right += lvida.to_pag(model.dag.with_marks(dag_of(parents))) == pag
    assert right >= 27  # BOSS, unlike GES, can stop short even here


def test_an_extension_is_in_its_class():
    for seed in range(100):
        dag = random_dag(9, 0, 1 + seed % 5, seed)
        assert lvida.to_pag(dag.with_marks(extension(cpdag_of(dag)))) == lvida.to_pag(dag)


def test_a_block_reaches_the_likelihood_that_a_general_optimizer_does(monkeypatch):
    monkeypatch.setattr(scores, "TOLERANCE", 1e-6)
    edges = "p L", "L a", "L b", "L c", "a m", "m c", "q b"
    dag = Graph.of("a", "b", "c", "m", "p", "q", *(edge.replace(" ", " --> ") for edge in edges))
    score, background = scored(random_model(dag.with_latent("L"), 3), 2000, price=0)
    scorer = Scorer(score, background)
    found = scorer.after(
        scorer.without_hidden([0] * 6), ParentChange(dict(enumerate(dag.far_tails)), 0b111)
    )
    cells = tuple(zip(*((dag.index(e.b), dag.index(e.a)) for e in dag.edges), strict=True))

    def loss(values):
        weights = np.zeros((7, 7))
        weights[cells] = values[:7]
        total = np.linalg.inv(np.eye(7) - weights)
        implied = (total * np.exp([*values[7:], 0]) @ total.T)[:6, :6]
        return np.linalg.slogdet(implied)[1] + np.trace(np.linalg.solve(implied, score.correlation))

    starts = np.random.default_rng(0).normal(0, 0.5, (3, 13))
    best = min(minimize(loss, start).fun for start in starts)
    assert found.cost == pytest.approx(2000 * (best - 6), abs=0.01)


def test_a_walk_of_moves_keeps_its_books():
    score, background = scored(random_model(random_dag(8, 3, 3, 1), 1), 1000)
    scorer, rng = Scorer(score, background), random.Random(0)
    dag = scorer.without_hidden(Boss(score, background).search(rng)[1])
    most_hidden = 0
    for _ in range(400):
        node = rng.randrange(len(dag.parents))
        if moves := [*moves_at(dag, node, 8), *near_moves(dag, node)]:
            new = scorer.after(dag, rng.choice(moves))
            dag = new if new and new.cost < dag.cost + 25 else dag
        blocks = set(dag.blocks)
        hidden = [children for children in dag.children[8:] if children]
        most_hidden = max(most_hidden, len(hidden))
        assert dag.cost == pytest.approx(sum(each.cost for each in blocks))
        assert sum(each.nodes.bit_count() for each in blocks) == 8 + len(hidden)
        assert all(children.bit_count() > 1 for children in hidden)
        assert dag_of(dag.parents).tails == dag.children
    assert most_hidden > 1
