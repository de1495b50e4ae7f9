import json
import random
from functools import partial
from itertools import combinations, product

import pytest

import lvida
from lvida import Edge, Graph
from lvida.equivalence import repair_search
from lvida.equivalence.legality import is_legal
from lvida.graph.graph import TOKENS
from lvida.simulation import random_dag
from reference import SHARED, needs_shared

repair = partial(lvida.repair, reading="ancestral")
WITHOUT_SELECTION = [token for token in TOKENS if token != "---"]


def random_marks(rng, size, density, tokens=tuple(TOKENS)):
    names = [f"V{number}" for number in range(size)]
    pairs = [pair for pair in combinations(names, 2) if rng.random() < density]
    return Graph(names, [Edge.of(a, rng.choice(tokens), b) for a, b in pairs])


def ring(size, token):
    return Graph.of(*(f"V{number} {token} V{(number + 1) % size}" for number in range(size)))


def marks_between(old, new):
    if old is None or new is None:
        return 0 if old == new else 2
    return (old.at_a != new.at_a) + (old.at_b != new.at_b)


def distance(result):
    return sum(marks_between(change.before, change.after) for change in result.changes)


def graphs_within(graph, pairs, most):
    """Every graph that differs by at most so many marks, in any of the ten states of a pair."""
    yield graph
    for index, (a, b) in enumerate(pairs if most else ()):
        for edge in (None, *(Edge.of(a, token, b) for token in TOKENS)):
            if 0 < (cost := marks_between(graph.edge(a, b), edge)) <= most:
                changed = graph.with_edges([edge]) if edge else graph.without_edges([(a, b)])
                yield from graphs_within(changed, pairs[index + 1 :], most - cost)


def assert_accounted_for(graph, result):
    """The result is legal, and the listed changes are exactly what leads to it."""
    assert is_legal(result.graph)
    replayed = graph
    for change in result.changes:
        a, b = (change.before or change.after)[:2]
        assert graph.edge(a, b) == change.before != change.after
        assert change.reason.endswith(".")
        replayed = replayed.without_edges([(a, b)]).with_edges(filter(None, [change.after]))
    assert replayed == result.graph


@pytest.mark.parametrize(
    ("edges", "actions", "reason"),
    [
        (["A --> B", "B --> C", "C --> A"], 1, "directed cycle"),
        (["A --> B", "B --> C", "A <-> C"], ["Change A <-> C to A --> C"], "almost directed"),
        (["A <-> B", "B <-> C", "C <-> D", "B --> D", "C --> A"], 1, "inducing path"),
        (["A --> B", "B o-o C", "D --> C"], ["Change C o-o B to C o-> B"], "not drawn"),
        (["A --- B", "B --> C"], ["Change A --- B to A o-o B"], "selection bias"),
    ],
)
def test_each_kind_of_problem_is_mended_and_named(edges, actions, reason):
    result = repair(Graph.of(*edges))
    assert_accounted_for(Graph.of(*edges), result)
    found = [change.action for change in result.changes]
    assert actions in (found, len(found))
    assert reason in str(result.changes[0])


def test_one_edge_on_many_cycles_is_the_one_that_changes():
    paths = [edge for k in range(12) for edge in (f"A --> M{k}", f"M{k} --> Z")]
    (change,) = repair(Graph.of(*paths, "A <-> Z")).changes
    assert change.after == Edge.of("A", "-->", "Z")


def test_any_marks_repair_to_a_legal_graph():
    rng = random.Random(1)
    for _ in range(80):
        graph = random_marks(rng, rng.randint(0, 8), rng.random())
        result = repair(graph)
        assert_accounted_for(graph, result)
        assert bool(result.changes) != is_legal(graph)
        assert repair(result.graph) == lvida.Repair(result.graph)


def test_the_last_resort_also_ends_in_a_legal_graph(monkeypatch):
    monkeypatch.setattr(repair_search, "WORK_PER_EDGE", 0)
    rng = random.Random(2)
    for budget, _ in product((0, 3_000), range(4)):
        monkeypatch.setattr(repair_search, "BASE_WORK", budget)
        graph = random_marks(rng, 12, rng.uniform(0.3, 1))
        assert_accounted_for(graph, repair(graph))


def test_a_hopeless_graph_keeps_its_adjacencies(monkeypatch):
    monkeypatch.setattr(repair_search, "WORK_PER_EDGE", 0)
    monkeypatch.setattr(repair_search, "BASE_WORK", 0)
    graph = random_marks(random.Random(6), 20, 0.9)
    result = repair(graph)
    assert_accounted_for(graph, result)
    assert result.graph.adjacent == graph.adjacent


def test_a_legal_graph_is_left_alone():
    for seed in range(10):
        dag = random_dag(12, 3, 3, seed)
        for graph in dag, lvida.to_mag(dag), lvida.to_pag(dag):
            assert lvida.repair(graph) == lvida.Repair(graph, ())


def test_no_nearer_graph_is_legal():
    rng = random.Random(3)
    distances = set()
    for _ in range(120):
        graph = random_marks(rng, rng.choice((4, 4, 5)), 0.8, WITHOUT_SELECTION)
        if 0 < (found := distance(repair(graph))) <= 3:
            distances.add(found)
            pairs = list(combinations(graph.names, 2))
            assert not any(map(is_legal, graphs_within(graph, pairs, found - 1)))
    assert distances == {1, 2, 3}


def test_the_order_of_nodes_does_not_matter():
    rng = random.Random(4)
    for _ in range(10):
        graph = random_marks(rng, 7, 0.6)
        shuffled = graph.subgraph(rng.sample(graph.names, len(graph)))
        result, other = repair(graph), repair(shuffled)
        assert other.changes == result.changes
        assert other.graph == result.graph.subgraph(shuffled.names)


@pytest.mark.parametrize("token", ["-->", "o-o", "o->"])
def test_a_long_ring_needs_at_most_two_marks(token):
    result = repair(ring(30, token))
    assert_accounted_for(ring(30, token), result)
    assert distance(result) <= 2


@pytest.mark.parametrize("token", ["o-o", "o->"])
def test_a_long_ring_is_explained_without_testing_each_of_its_parts(token):
    graph, calls = ring(200, token).with_nodes(["leaf"]), []
    graph = graph.with_edges([Edge.of("V7", "o-o", "leaf")])
    (problem,) = lvida.check(graph, progress=lambda *report: calls.append(report)).problems
    assert set(problem.nodes) == set(ring(200, token).names)
    assert "ring without a chord" in problem.message
    assert len(calls) < 2000


def test_it_can_be_cancelled():
    def progress(stage, fraction):
        if stage == "Repairing the graph":
            raise lvida.Cancelled

    with pytest.raises(lvida.Cancelled):
        repair(random_marks(random.Random(5), 30, 0.5), progress)


@needs_shared
def test_graphs_that_tetrad_learned():
    repaired = 0
    for line in (SHARED / "cases" / "learning.jsonl").read_text().splitlines():
        for key, text in json.loads(line).items():
            if key.startswith("tetrad") and isinstance(text, str):
                graph = lvida.parse_drawing(text, undirected="selection").graph
                result = repair(graph)
                assert_accounted_for(graph, result)
                repaired += bool(result.changes)
    assert repaired
