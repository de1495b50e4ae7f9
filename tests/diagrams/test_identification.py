"""Effects in causal diagrams, against known weights and the definitions of each criterion."""

import random
from itertools import permutations

import numpy as np
import pandas as pd
import pytest

import definitions
import lvida
import random_graphs
from lvida import Case, Covariance, Edge, Graph, InputError, Knowledge, Relation, Statement, Tier
from lvida.identification.back_doors import BackDoors
from reference import SHARED, needs_shared


def drawn(*edges, latent=()):
    return Graph.of(*edges).with_latent(latent).with_reading("diagram")


def model(seed, sizes=(4, 8)):
    rng = random.Random(seed)
    diagram, dag = random_graphs.diagram(rng, rng.randint(*sizes))
    weights = random_graphs.path_weights(rng, dag)
    covariance, _ = random_graphs.linear_model(rng, dag, weights)
    return diagram, dag, weights, Covariance(dag.measured, covariance, 1000)


def exact(diagram, seed=0):
    """The result on a diagram's exact covariance, and the true effect of x on y."""
    hidden = {
        f"h{a}{b}": (a, b) for a, b, *_ in diagram.edges if Edge.of(a, "<->", b) in diagram.edges
    }
    arrows = [edge for edge in diagram.edges if edge.token == "-->"]
    arrows += (Edge.of(h, "-->", end) for h, ends in hidden.items() for end in ends)
    dag = Graph([*diagram.names, *hidden], arrows, {*hidden, *diagram.latent})
    covariance, totals = random_graphs.linear_model(random.Random(seed), dag)
    result = lvida.estimate(diagram, Covariance(dag.measured, covariance, 10**6))
    return result, totals[dag.measured.index("x"), dag.measured.index("y")]


@pytest.mark.parametrize("seed", range(60))
def test_every_number_is_the_true_effect(seed):
    diagram, dag, weights, data = model(seed, (4, 14))
    rng = random.Random(seed)
    held = rng.sample(dag.measured, rng.choice((0, 0, 1, 2)))
    effect = rng.choice(["direct", "mediated", "joint"]) if held else "direct"
    result = lvida.estimate(diagram, data, holding=held, effect=effect)
    for x, y in permutations(result.treatments, 2):
        places = dag.index(x), dag.index(y), list(map(dag.index, held))
        truth, found = definitions.held_effect(weights, *places, effect), result.effect(x, y)
        assert (found.status == "no-effect") == (abs(truth) < 1e-12)
        if found.status == "unidentified":
            assert np.isnan(found[2:4]).all()
            assert result.values(x, y)[0].reason
        else:
            numbers = [*found[2:4], *(value.estimate for value in result.values(x, y))]
            assert numbers == pytest.approx([truth] * len(numbers), abs=1e-6)
        assert str(lvida.describe(result, x, y))


def back_door_graph(dag, x, y):
    plain = definitions.Plain(dag)
    cut = [e for e in dag.edges if not (e.a == x and e.b in plain.ancestors[y])]
    mediators = {v for v in plain.ancestors[y] if x in plain.ancestors[v]} - {x}
    allowed = [v for v in dag.measured if v != x and not plain.ancestors[v] & mediators]
    return plain, definitions.Plain(Graph(dag.names, cut)), mediators, allowed


@pytest.mark.parametrize("seed", range(300, 340))
def test_each_criterion_is_met_whenever_its_definition_is(seed):
    diagram, dag, *_ = model(seed, (4, 6))
    result = lvida.estimate(diagram)
    for x, y in permutations(dag.measured, 2):
        plain, cut, mediators, allowed = back_door_graph(dag, x, y)
        if not mediators:
            continue
        found = {value.case: value for value in result.values(x, y)}
        sets = {frozenset(z) for z in definitions.subsets(allowed) if cut.separated(x, y, z)}
        minimal = {z for z in sets if not any(other < z for other in sets)}
        assert (Case.ADJUSTED in found) == bool(sets)
        doors = BackDoors(diagram, x, y)
        assert sorted(map(sorted, doors.minimal_sets())) == sorted(map(sorted, minimal))
        for z in definitions.subsets([v for v in dag.measured if v not in (x, y)]):
            assert (doors.objection(z) is None) == (frozenset(z) in sets)
        if sets:
            assert frozenset(found[Case.ADJUSTED].adjustment) in minimal
            assert frozenset(doors.most_precise()) in sets
            continue
        assert (Case.INSTRUMENT in found) == any(
            cut.separated(z, y, given) and not plain.separated(z, x, given)
            for z in allowed
            for given in definitions.subsets([v for v in allowed if v != z])
        )
        if any(front_door(plain, x, y, m) for m in definitions.subsets(sorted(mediators - {y}))):
            assert Case.FRONT_DOOR in found


def front_door(plain, x, y, doors):
    """Pearl's three conditions."""

    def without_edges_from(nodes):
        return definitions.Plain(
            Graph(plain.names, [e for e in plain.graph.edges if e.a not in nodes])
        )

    return (
        not plain.graph.latent & set(doors)
        and x not in without_edges_from(doors).ancestors[y]
        and all(without_edges_from([x]).separated(x, m, ()) for m in doors)
        and all(without_edges_from(doors).separated(m, y, [x]) for m in doors)
    )


@pytest.mark.parametrize("seed", range(30))
def test_the_most_precise_set_has_the_least_variance_among_sets_of_ancestors(seed):
    diagram, dag, _, data = model(seed, (5, 7))
    precision = {}
    for x, y in permutations(dag.measured, 2):
        plain, cut, mediators, allowed = back_door_graph(dag, x, y)
        for z in definitions.subsets(
            [v for v in allowed if v in plain.ancestors[y]] * bool(mediators)
        ):
            if mediators and cut.separated(x, y, z):
                index = [dag.index(v) for v in (y, x, *z)]
                block = data.matrix[np.ix_(index, index)]
                ratio = np.linalg.inv(block[1:, 1:])[0, 0] / np.linalg.inv(block)[0, 0]
                precision.setdefault((x, y), {})[frozenset(z)] = ratio
    for pair, variances in precision.items():
        best = frozenset(BackDoors(diagram, *pair).most_precise())
        assert variances[best] == pytest.approx(min(variances.values()))


@pytest.mark.parametrize("seed", range(30))
def test_measuring_what_is_named_identifies_the_effect_and_no_less_will_do(seed):
    _, dag, *_ = model(seed, (5, 7))
    result, plain = lvida.estimate(dag), definitions.Plain(dag)
    for x, y in permutations(dag.measured, 2):
        if obstacle := result.values(x, y)[0].obstacle:
            _, cut, _, _ = back_door_graph(dag, x, y)
            assert cut.separated(x, y, [*obstacle.hidden, *obstacle.given])
            for spared in obstacle.hidden:
                fewer = dag.with_latent(dag.latent - {*obstacle.hidden} | {spared})
                assert lvida.estimate(fewer).values(x, y)[0].case is not Case.ADJUSTED
            for path in obstacle.paths:
                nodes = x, *(edge.b for edge in path)
                assert nodes in plain.paths(x, y)
                assert not plain.causal(nodes)
                assert all(dag.edge(*edge[:2]) == edge for edge in path)


@pytest.mark.parametrize(
    ("edges", "strategies", "formula"),
    [
        (["x --> y"], ["adjusted"], "b(y ~ x)"),
        (["z --> x", "x --> y", "x <-> y"], ["instrument"], "b(y ~ z) / b(x ~ z)"),
        (
            ["z --> x", "x --> y", "x <-> y", "w --> z", "w --> y"],
            ["instrument"],
            "b(y ~ z | w) / b(x ~ z | w)",
        ),
        (["x --> m", "m --> y", "x <-> y"], ["front-door"], "b(m ~ x) × b(y ~ m | x)"),
        (["z --> x", "x --> m", "m --> y"], ["adjusted", "instrument", "front-door"], "b(y ~ x)"),
        (
            ["a --> x", "b --> x", "x --> y", "x <-> y"],
            ["instrument"] * 3,
            "b(y ~ x), with x as fitted on a, b",
        ),
        (
            [
                "a --> x",
                "a --> w",
                "b --> x",
                "b --> w",
                "x --> y",
                "w --> y",
                "x <-> y",
                "w <-> y",
            ],
            ["half-trek"],
            "the sum over causal paths of the weights from regressing y on x and w with the "
            "instruments a and b",
        ),
    ],
)
def test_textbook_diagrams(edges, strategies, formula):
    result, truth = exact(drawn(*edges))
    values = result.values("x", "y")
    assert [value.case for value in values] == strategies
    assert [value.estimate for value in values] == pytest.approx([truth] * len(values))
    assert values[0].strategy.formula == formula
    assert result.effect("x", "y").strategy == strategies[0]


def test_two_instruments_that_act_through_one_latent_node_count_as_one():
    edges = "a --> u", "b --> u", "u --> x", "u --> w", "x --> y", "w --> y", "x <-> y", "w <-> y"
    result, _ = exact(drawn(*edges, latent="u"))
    assert result.effect("x", "y").status == "unidentified"


def test_what_nothing_identifies_gets_the_open_path_and_no_number():
    result, _ = exact(drawn("u --> x", "u --> y", "x --> y", "c --> x", "c --> y", latent="u"))
    said = lvida.describe(result, "x", "y")
    assert said.verdict == "The diagram does not identify the effect of x on y."
    assert said.reason == (
        "The path x <-- u --> y stays open. It would be enough to measure u, and to adjust for c "
        "too."
    )
    bow, _ = exact(drawn("x --> y", "x <-> y"))
    assert "measure the hidden cause behind x <-> y." in lvida.describe(bow, "x", "y").reason


def test_a_plain_drawing_stays_ancestral_and_offers_the_other_reading():
    graph = Graph.of("c --> x", "c --> y", "x --> y")
    result = lvida.estimate(graph)
    assert result.effect("x", "y").status == "approximate"
    assert "read it as a causal diagram" in lvida.describe(result, "x", "y").reason
    assert lvida.estimate(graph, reading="diagram").effect("x", "y").status == "identified"
    assert "diagram" not in lvida.describe(lvida.estimate(Graph.of("x o-> y")), "x", "y").reason
    with pytest.raises(InputError, match="Only a causal diagram"):
        lvida.estimate(Graph.of("x --> y", "x <-> y"), reading="ancestral")


@pytest.mark.parametrize(
    ("edges", "knowledge", "message"),
    [
        (["a --> b", "b --> c", "c --> a"], Knowledge(), "is a cycle"),
        (["a o-> b"], Knowledge(), "no place in a causal diagram"),
        (["a --> b", "b --> c"], Knowledge((Tier(("c",)), Tier(("a",)))), "a is in a later tier"),
        (["a <-> b"], Knowledge(randomized=("a",)), "a was randomized"),
        (["a --> b"], Knowledge(statements=(Statement("b", Relation.CAUSES, "a"),)), "b causes a"),
        (["a --> b"], Knowledge(randomized=("q",)), "not a variable"),
    ],
)
def test_a_faulty_diagram_is_refused_with_its_problem(edges, knowledge, message):
    (problem,) = lvida.check(drawn(*edges), knowledge).problems
    assert message in problem.message
    with pytest.raises(lvida.IllegalGraphError, match=message):
        lvida.estimate(drawn(*edges), knowledge=knowledge)


def test_a_bow_survives_every_change_but_that_of_its_arrow():
    graph = Graph.of("a --> b", "b <-> a", "b --> c")
    assert list(map(str, graph.edges)) == ["a --> b", "b --> c", "a <-> b"]
    assert graph.subgraph("cba").subgraph("abc") == graph
    assert graph.renamed({"a": "z"}).renamed({"z": "a"}) == graph
    assert graph.with_nodes("d").subgraph("abc") == graph
    assert not graph.with_edges([Edge.of("b", "-->", "a")]).bows
    assert not lvida.is_m_separated(Graph.of("z --> a", "a --> b", "a <-> b"), "z", "b", "a")
    assert not lvida.to_mag(graph).is_diagram


@needs_shared
@pytest.mark.parametrize("types", [None, {}, {"region": "nominal"}])
def test_schooling_and_wages_agree_with_the_textbook(types):
    frame = pd.read_csv(SHARED / "trials/card.csv")
    if types is None:
        frame = pd.get_dummies(frame, columns=["region"], drop_first=True, dtype=float)
    frame["exper2"] = frame.exper**2
    roles = "nearc4", "educ", "lwage"
    controls = (f"{c} --> {v}" for c in frame if c not in roles for v in roles)
    graph = drawn("nearc4 --> educ", "educ --> lwage", "educ <-> lwage", *controls)
    how = lvida.Preparation(types=types or {})
    effect = lvida.estimate(graph, frame, preparation=how).effect("educ", "lwage")
    assert effect.lower == pytest.approx(0.1315, abs=5e-5)
    assert effect.instrument_f == pytest.approx(13.26, abs=0.01)
