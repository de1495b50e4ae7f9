import math
import random
from itertools import combinations, permutations

import numpy as np
import pytest

import definitions
import lvida
import published
import random_graphs
from lvida import Covariance, Edge, Graph, InputError, Knowledge, LimitError, MagList, estimate


def random_cpdag(rng):
    """A DAG's class: the DAGs with its skeleton and separations, and the marks that they share."""
    dag = random_graphs.latent_dag(rng, rng.randint(3, 6), rng.randint(2, 9), 0)
    turns = definitions.subsets(dag.edges)
    turned = (dag.with_edges(Edge.of(e.b, "-->", e.a) for e in edges) for edges in turns)
    dags = definitions.equivalents(definitions.Plain(dag), turned)
    exact, _ = random_graphs.linear_model(rng, dag)
    return (
        definitions.shared_marks(dags),
        dags,
        Covariance(dag.names, random_graphs.noisy(rng, exact)),
    )


def assert_ida(graph, knowledge, dags, data):
    assert sorted(MagList(graph, knowledge, dags=True), key=hash) == sorted(dags, key=hash)
    plains = list(map(definitions.Plain, dags))
    for search in "local", "enumerate":
        result = estimate(graph, data, knowledge=knowledge, method="ida", search=search)
        assert result.class_size == lvida.ClassSize(len(dags))
        for x, y in permutations(graph.names, 2):
            expected = [
                definitions.regress(data.matrix, data.names, y, [x, *plain.parents[x]])[0]
                if x in plain.ancestors[y]
                else 0
                for plain in plains
            ]
            np.testing.assert_allclose(published.multiset(result, x, y), np.sort(expected))
            for value in result.values(x, y):
                assert value.mag in dags
                if value.adjustment is not None:
                    assert set(value.adjustment) == set(definitions.Plain(value.mag).parents[x])


@pytest.mark.parametrize("seed", range(30))
def test_both_forms_regress_on_the_parents_in_every_dag_of_a_cpdag(seed):
    cpdag, dags, data = random_cpdag(random.Random(seed))
    assert_ida(cpdag, Knowledge(), dags, data)


def test_a_pag_with_marks_and_knowledge_stands_for_its_dags():
    rng, refused = random.Random(0), 0
    for _ in range(120):
        drawing, knowledge, members, data = published.random_class(rng, 700, known=0.7)
        if dags := list(filter(published.is_dag, members)):
            assert_ida(drawing, knowledge, dags, data)
            continue
        refused += 1
        with pytest.raises(InputError, match=r"hidden cause.*IDA needs a CPDAG"):
            estimate(drawing, data, knowledge=knowledge, method="ida")
    assert 10 < refused < 100


def test_counts_of_larger_chordal_graphs_match_trying_every_order():
    rng = random.Random(0)
    for _ in range(15):
        near = {0: set()}
        for node in range(1, 7):  # each new node joins a clique, which keeps the graph chordal
            joined = {rng.randrange(node)}
            for other in rng.sample(range(node), node):
                if joined <= near[other] and rng.random() < 0.8:
                    joined.add(other)
            near[node] = set(joined)
            for other in joined:
                near[other].add(node)
        moral = set()
        for order in permutations(near):
            parents = [near[v].intersection(order[: order.index(v)]) for v in near]
            if all(b in near[a] for own in parents for a, b in combinations(own, 2)):
                moral.add(tuple(map(frozenset, parents)))
        graph = Graph.of(*(f"V{a} o-o V{b}" for a in near for b in near[a] if a < b))
        assert len(set(MagList(graph, dags=True))) == len(moral)


def test_a_dag_means_itself_and_recovers_the_true_effects():
    rng = random.Random(3)
    dag = random_graphs.latent_dag(rng, 12, 40, 0)
    exact, totals = random_graphs.linear_model(rng, dag)
    result = estimate(dag, Covariance(dag.names, exact), method="ida")
    table = result.full_table()
    assert result.class_size.count == 1
    np.testing.assert_allclose(table.lower, totals[table.treatment, table.outcome], atol=1e-6)
    np.testing.assert_array_equal(table.lower, table.upper)


def test_the_local_form_needs_no_list():
    graph = Graph.of(*(f"{g}{a} o-o {g}{b}" for g in "ABCD" for a, b in combinations(range(6), 2)))
    result = estimate(graph, method="ida")
    assert result.class_size.count == math.factorial(6) ** 4
    assert result.effect("A0", "A1").share_zero == pytest.approx(0.5)
    with pytest.raises(LimitError, match=r"DAGs to list.*default search"):
        estimate(graph, method="ida", search="enumerate")


def test_a_clique_with_too_many_sets_of_parents_is_refused():
    graph = Graph.of(*(f"V{a} o-o V{b}" for a, b in combinations(range(30), 2)))
    with pytest.raises(LimitError, match="each two of 30 variables"):
        estimate(graph, method="ida")
