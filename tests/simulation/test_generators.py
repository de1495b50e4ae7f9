import json
from collections import Counter

import numpy as np
import pytest

from lvida import Graph, InputError, LimitError
from lvida.files.simulation import read_network
from lvida.simulation import LinearModel, choose_hidden, random_dag, random_model
from reference import SHARED, needs_shared

NETWORK = {
    "nodes": ["b", "a"],
    "arcs": [["a", "b"]],
    "cpds": {
        "a": {"coefficients": {"(Intercept)": [10]}, "variance": [4]},
        "b": {"coefficients": {"(Intercept)": [2], "a": [0.5]}, "variance": 9},
    },
}


def by_inversion(model):
    dag = model.dag
    weights = np.zeros((len(dag), len(dag)))
    for (parent, child), weight in model.weights.items():
        weights[dag.index(parent), dag.index(child)] = weight
    total = np.linalg.inv(np.eye(len(dag)) - weights)
    covariance = total.T @ np.diag([model.deviations[name] ** 2 for name in dag.names]) @ total
    kept = np.ix_(*[[dag.index(name) for name in model.names]] * 2)
    return (total - np.eye(len(dag)))[kept], covariance[kept]


@pytest.mark.parametrize("seed", range(20))
def test_effects_and_covariance_match_matrix_inversion(seed):
    model = random_model(random_dag(3 + seed, seed % 5, 3, seed), seed)
    effects, covariance = by_inversion(model)
    np.testing.assert_allclose(model.effects(), effects, atol=1e-10)
    np.testing.assert_allclose(model.covariance(), covariance, atol=1e-9)
    assert (model.covariance() == model.covariance().T).all()


def test_a_large_sample_approaches_the_exact_covariance():
    model = random_model(random_dag(6, 2, 3, seed=1), seed=1)
    exact = model.population().covariance
    scale = np.outer(*[np.sqrt(np.diag(exact))] * 2)
    sample = model.sample(50_000)
    assert sample.rows.shape == (50_000, 6)
    assert np.abs((sample.covariance - exact) / scale).max() < 0.025


def test_parameters_fill_their_ranges():
    model = random_model(random_dag(500, degree=4))
    weights, deviations = (np.array([*d.values()]) for d in (model.weights, model.deviations))
    assert (abs(weights).min(), abs(weights).max()) == pytest.approx((0.5, 1.5), abs=0.02)
    assert (weights < 0).mean() == pytest.approx(0.5, abs=0.06)
    assert (deviations.min(), deviations.max()) == pytest.approx((1, 3), abs=0.04)


def test_a_seed_repeats_whatever_the_node_order():
    dag = random_dag(8, 2, seed=3)
    assert dag == random_dag(8, 2, seed=3) != random_dag(8, 2, seed=4)
    rows = random_model(dag, 5).rows(10, 6)
    turned = random_model(dag.subgraph(dag.names[::-1]), 5).rows(10, 6)
    np.testing.assert_allclose(turned[:, ::-1], rows)


def test_a_random_dag_has_the_size_asked_for():
    dag = random_dag(90, 10, degree=3)
    assert dag.names[:90] == tuple(f"X{i}" for i in range(1, 91))
    assert dag.latent == {f"L{i}" for i in range(1, 11)}
    assert len(dag.edges) == 150
    assert all(sum(edge.a == name for edge in dag.edges) >= 2 for name in dag.latent)
    assert len(random_dag(5, degree=99).edges) == 10
    assert random_dag(1).names == ("X1",)


def test_every_ordered_pair_is_as_likely():
    generator = np.random.default_rng(0)
    counts = Counter(e for _ in range(1200) for e in random_dag(4, 0, 1, generator).edges)
    assert len(counts) == 12
    assert all(150 < count < 250 for count in counts.values())


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: random_dag(0), "at least one"),
        (lambda: random_dag(3, degree=float("nan")), "degree"),
        (lambda: random_dag(10**9), "at most"),
        (lambda: choose_hidden(Graph.of("A --> B"), 2), "from 0 to 1"),
        (lambda: random_model(Graph.of("A o-> B")), "A o-> B"),
        (lambda: random_model(Graph.of("A --> B", "B --> C", "C --> A")), "cycle"),
        (lambda: LinearModel(Graph.of("A --> B"), {}, {"A": 1, "B": 1}), "weight"),
        (lambda: LinearModel(Graph.of("A"), {}, {"A": 0}), "positive"),
        (lambda: random_model(Graph.of("A")).sample(1), "2 rows"),
    ],
)
def test_bad_requests_name_their_cause(make, cause):
    with pytest.raises(InputError, match=cause):
        make()


def test_a_network_file_gives_its_model(tmp_path):
    (path := tmp_path / "net.json").write_text(json.dumps(NETWORK))
    model = read_network(path)
    assert model.covariance().tolist() == [[10, 2], [2, 4]]
    assert model.effects().tolist() == [[0, 0], [0.5, 0]]
    assert model.rows(20_000).mean(axis=0) == pytest.approx([7, 10], abs=0.1)
    assert read_network(path, hidden=["a"]).covariance().tolist() == [[10]]
    assert model.hiding(["b"]).names == ("a",)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('"cpds"', '"tables"', "needs"),
        ('[["a", "b"]]', "[]", "a --> b"),
        ('[["a", "b"]]', '["ab"]', "two nodes"),
        ("[4]", "[-4]", "positive"),
        ("[0.5]", '["x"]', "finite number"),
        ("[0.5]", "[NaN]", "finite number"),
        ("[0.5]", "9" * 400, "finite number"),
        ('"variance": 9', '"sd": 3', "'b' needs"),
        ("}}}", "", "Line 1"),
    ],
)
def test_a_broken_network_file_names_its_fault(tmp_path, old, new, cause):
    (path := tmp_path / "net.json").write_text(json.dumps(NETWORK).replace(old, new))
    with pytest.raises(InputError, match=f"net.json: .*{cause}"):
        read_network(path)


def test_deep_nesting_is_refused(tmp_path):
    (path := tmp_path / "net.json").write_text("[" * 200_000)
    with pytest.raises(LimitError):
        read_network(path)


@needs_shared
@pytest.mark.parametrize(
    ("name", "nodes", "edges"),
    [("ecoli70", 46, 70), ("magic-niab", 44, 66), ("magic-irri", 64, 102), ("arth150", 107, 150)],
)
def test_published_networks(name, nodes, edges):
    model = read_network(SHARED / f"files/networks/{name}.json")
    assert (len(model.names), len(model.weights)) == (nodes, edges)
    model = model.hiding(choose_hidden(model.dag, nodes // 7))
    assert len(model.names) == nodes - nodes // 7
    np.testing.assert_allclose(model.covariance(), by_inversion(model)[1], atol=1e-9)
