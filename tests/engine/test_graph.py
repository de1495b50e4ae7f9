import pickle
import random
from itertools import combinations

import pytest

import random_graphs
from definitions import Plain, equivalents, orientations, shared_marks, subsets
from lvida import (
    Edge,
    Graph,
    InputError,
    LimitError,
    canonical_dag,
    is_m_separated,
    to_mag,
    to_pag,
    visible_edges,
)
from lvida.graph.ancestry import ancestor_sets, is_mag
from lvida.graph.conversion import sparsest_member
from lvida.graph.graph import MAX_NODES


def test_changes_leave_the_original_alone():
    graph = Graph.of("A o-> B", "B <-- C", "D")
    changed = graph.with_edges([Edge.of("B", "<->", "A")]).without_edges([("C", "B")])
    assert [str(edge) for edge in graph.edges] == ["A o-> B", "C --> B"]
    assert [str(edge) for edge in changed.edges] == ["A <-> B"]
    assert graph.renamed({"B": "Z"}).spell(["A", "Z", "C"]) == "A o-> Z <-- C"
    assert graph.subgraph(["C", "B"]) == Graph.of("C --> B")
    assert pickle.loads(pickle.dumps(graph)) == graph
    with pytest.raises(AttributeError):
        graph.names = ()


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Graph.of("A --> A"), "itself"),
        (lambda: Graph.of("A --> B", "B --> A"), "only one edge"),
        (lambda: Graph.of("A => B"), "not an edge"),
        (lambda: Graph(["A", "A"]), "two nodes named 'A'"),
        (lambda: Graph.of("A --> B").renamed({"A": "B"}), "two nodes named 'B'"),
        (lambda: to_mag(Graph.of("A --> B", "B --> C", "C --> A")), "A --> B --> C --> A"),
        (lambda: is_m_separated(Graph.of("A o-> B", "C"), "A", "C"), "A o-> B"),
    ],
)
def test_bad_graphs_are_named(build, message):
    with pytest.raises(InputError, match=message):
        build()


def test_too_many_nodes_are_refused():
    with pytest.raises(LimitError):
        Graph(map(str, range(MAX_NODES + 1)))


@pytest.mark.parametrize("seed", range(60))
def test_separation_and_visibility_match_path_listing(seed):
    mag = random_graphs.mag(random.Random(seed), 6)
    plain = Plain(mag)
    for a, b in combinations(mag.names, 2):
        for given in subsets([c for c in mag.names if c not in (a, b)]):
            assert is_m_separated(mag, a, b, given) == plain.separated(a, b, given)
    directed = [edge for edge in mag.edges if edge.token == "-->"]
    assert visible_edges(mag) == {edge for edge in directed if plain.visible(edge.a, edge.b)}


@pytest.mark.parametrize("seed", range(80))
def test_a_mag_keeps_the_separations_and_ancestors_of_its_dag(seed):
    rng = random.Random(seed)
    dag = random_graphs.latent_dag(rng, 6, rng.randint(2, 6), rng.randint(1, 5))
    mag = to_mag(dag)
    whole, margin = Plain(dag), Plain(mag)
    assert margin.is_mag()
    assert margin.separations() == whole.separations(mag.names)
    assert margin.ancestors == {name: whole.ancestors[name] - dag.latent for name in mag.names}
    assert to_mag(canonical_dag(mag)) == mag


@pytest.mark.parametrize("seed", range(20))
def test_ancestors_are_found_among_cycles_too(seed):
    rng = random.Random(seed)
    pairs = rng.sample(list(combinations(random_graphs.names(9), 2)), 13)
    graph = Graph.of(*(f"{a} {rng.choice(['-->', '<--'])} {b}" for a, b in pairs))
    found = map(graph.named, ancestor_sets(graph.parent_sets(), graph.child_sets()))
    assert list(map(set, found)) == list(Plain(graph).ancestors.values())


def test_an_inducing_path_of_spouses_becomes_an_edge():
    dag = Graph.of("A <-> B", "B <-> C", "C <-> D", "B --> D", "C --> A")
    assert to_mag(dag) == dag.with_edges([Edge.of("A", "<->", "D")])


def test_is_mag_agrees_with_the_definition_on_every_orientation():
    ring = Graph.of("A o-o B", "B o-o C", "C o-o D", "B o-o D", "A o-o C", "D o-o E")
    verdicts = [(is_mag(graph), Plain(graph).is_mag()) for graph in orientations(ring)]
    assert set(verdicts) == {(True, True), (False, False)}


@pytest.mark.parametrize("seed", range(60))
def test_the_rules_find_exactly_the_marks_that_a_class_shares(seed):
    mag = random_graphs.mag(random.Random(seed), 6, max_edges=7)
    skeleton = mag.with_edges(Edge.of(edge.a, "o-o", edge.b) for edge in mag.edges)
    mags = equivalents(Plain(mag), orientations(skeleton))
    pag = to_pag(mag)
    assert shared_marks(mags) == pag
    assert pag.with_marks(sparsest_member(pag)) in mags


@pytest.mark.parametrize(
    ("mag", "expected"),
    [
        pytest.param("A --> B,C --> B,B --> D", "B --> D", id="R1"),
        pytest.param("A --> B,C --> B,D --> A,D --> C,D --> B", "D o-> B", id="R3"),
        pytest.param("V --> W,W <-> B,W --> Y,B --> Y", "B --> Y", id="R4-tail"),
        pytest.param("V --> W,W <-> B,W --> Y,B <-> Y", "B <-> Y", id="R4-collider"),
        pytest.param("A --> B,A --> C,B --> D,C --> D", "B --> D", id="R9"),
        pytest.param(
            "A --> B,A --> C,E --> B,F --> C,B --> D,C --> D,A --> D", "A --> D", id="R10"
        ),
    ],
)
def test_published_rules(mag, expected):
    edge = Edge.of(*expected.split())
    assert to_pag(Graph.of(*mag.split(","))).edge(edge.a, edge.b) == edge
