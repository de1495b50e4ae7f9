"""With every test answered by the true DAG, each search must give what its theory promises."""

import random
from itertools import combinations

import numpy as np
import pytest

import lvida
import random_graphs
from learning_models import Oracle
from lvida import Edge, Graph, Knowledge, Mark
from lvida.discovery.background import Background
from lvida.discovery.fci import Skeleton, fci, pc, rfci
from lvida.simulation import random_dag, random_model

# No set of neighbours separates A from E (Spirtes et al. 2000, figure 6.12).
NEEDS_D_SEP = ["T1 A", "T1 B", "T2 D", "T2 E", "B E", "D A", "C B", "C D"]


def run(search, dag):
    nodes = Graph(name for name in dag.names if name not in dag.latent)
    background = Background(nodes, Knowledge())
    skeleton = Skeleton(Oracle(dag.subgraph([*nodes.names, *sorted(dag.latent)])), background.kept)
    found = nodes.with_marks(search(skeleton, background))
    assert not skeleton.unfinished()
    return found, skeleton


def around_the_hard_case(rng):
    """The textbook graph with its edges stretched into paths, among some more nodes and edges."""
    order = ["T1", "T2", "C", "B", "D", "A", "E"]
    arcs = [tuple(arc.split()) for arc in NEEDS_D_SEP]
    for extra in ("P", "Q", "R")[: rng.randint(0, 3)]:
        if rng.random() < 0.5:
            a, b = arcs.pop(rng.randrange(4, len(arcs)))
            order.insert(order.index(a) + 1, extra)
            arcs += [(a, extra), (extra, b)]
        else:
            order.insert(rng.randint(0, len(order)), extra)
    arcs += rng.sample(list(combinations(order, 2)), rng.randint(0, 3))
    edges = [Edge.of(a, "-->", b) for a, b in arcs]
    return Graph(rng.sample(order, len(order)), edges, ["T1", "T2"])


def hidden_dags(count):
    rng = random.Random(6)
    for number in range(count):
        if number % 5 == 0:
            yield around_the_hard_case(rng)
        elif number % 5 < 3:
            size = rng.randint(4, 9)
            yield random_graphs.latent_dag(rng, size, rng.randint(2, size + 2), rng.randint(1, 4))
        else:
            yield random_dag(rng.randint(4, 9), rng.randint(1, 3), rng.uniform(1.5, 3), number)


def test_fci_returns_the_true_pag():
    needed_d_sep = 0
    for dag in hidden_dags(1200):
        found, _ = run(fci, dag)
        assert found == lvida.to_pag(dag), dag.edges
        if dag.latent == {"T1", "T2"}:
            needed_d_sep += run(pc, dag)[0].adjacent != found.adjacent
    assert needed_d_sep >= 50


def test_rfci_keeps_every_edge_and_states_only_true_ancestry():
    exact = 0
    for dag in hidden_dags(300):
        (found, skeleton), mag = run(rfci, dag), lvida.to_mag(dag)
        assert all(found.edge(edge.a, edge.b) for edge in mag.edges)
        for (a, b), given in skeleton.separators.items():
            assert lvida.is_m_separated(mag, mag.names[a], mag.names[b], mag.named(given))
        for edge in found.edges:
            for a, b, mark, _ in edge, edge.reversed():
                if mark is not Mark.CIRCLE:
                    assert (mark is Mark.TAIL) == is_ancestor(dag, a, b), (dag.edges, edge)
        exact += found == lvida.to_pag(mag)
    assert 250 < exact < 300


def is_ancestor(dag, a, b):
    return a == b or any(is_ancestor(dag, e.b, b) for e in dag.edges if e.a == a)


def cpdag_by_listing(dag):
    """Each edge that all Markov equivalent DAGs share, and o-o for the rest."""
    members = [
        mag
        for mag in lvida.MagClass(lvida.to_pag(dag)).members()
        if all(edge.token == "-->" for edge in mag.edges)
    ]
    shared = {edge for edge in dag.edges if all(edge in mag.edges for mag in members)}
    return dag.with_edges(Edge.of(e.a, "o-o", e.b) for e in dag.edges if e not in shared)


def test_pc_returns_the_cpdag():
    for seed in range(100):
        dag = random_dag(6, 0, 1 + seed % 4 / 2, seed)
        assert run(pc, dag)[0] == cpdag_by_listing(dag)


def exact_data(model):
    return lvida.Covariance(model.names, model.covariance(), 10**9)


@pytest.mark.parametrize("algorithm", ["lv-boss", "fci", "gfci", "bfci"])
def test_a_huge_sample_gives_the_true_pag(algorithm):
    dags = [random_dag(6, 2, 2, seed) for seed in range(15)]
    dags.append(
        Graph.of(*(arc.replace(" ", " --> ") for arc in NEEDS_D_SEP)).with_latent(["T1", "T2"])
    )
    right = 0
    for seed, dag in enumerate(dags):
        found = lvida.learn(exact_data(random_model(dag, seed)), algorithm=algorithm).graph
        right += found == lvida.to_pag(dag).subgraph(found.names)
    # Greedy searches can stop short, and only FCI's tests are exhaustive.
    assert right >= len(dags) - (0 if algorithm == "fci" else 1)


def test_batched_tests_equal_the_textbook_formula():
    from scipy.stats import norm

    from lvida.estimation.gaussian.independence import (
        FisherZ,
        p_value,
        statistics_of,
        weakest_subsets,
    )

    rows = random_model(random_dag(16, 0, 3, 1), 1).rows(300, 1)
    test = FisherZ(np.corrcoef(rows, rowvar=False), len(rows), 0.01)

    def by_residuals(a, b, given):
        design = np.column_stack([np.ones(len(rows)), rows[:, list(given)]])
        left = rows[:, [a, b]] - design @ np.linalg.lstsq(design, rows[:, [a, b]])[0]
        return abs(np.arctanh(np.corrcoef(left.T)[0, 1])) * np.sqrt(len(rows) - len(given) - 3)

    sets = [(), (2,), (3, 9), (2, 4, 5, 7, 11, 15)]
    found = statistics_of(test, [(0, 1, sum(1 << v for v in given)) for given in sets])
    assert found == pytest.approx([by_residuals(0, 1, given) for given in sets])
    assert p_value(found[1]) == pytest.approx(2 * norm.sf(found[1]))
    assert p_value(test.critical) == pytest.approx(0.01)
    # More sets than fit in one batch.
    batches = list(weakest_subsets(test, [(0, 1, (1 << 16) - 4)], 7))
    assert len(batches) > 1
    least = min(by_residuals(0, 1, given) for given in combinations(range(2, 16), 7))
    assert min(statistic for *_, statistic in batches) == pytest.approx(least)
