"""Effects with variables held, in PAGs: scenarios against listing, and both against the truth."""

import random
from collections import Counter
from itertools import pairwise, permutations

import numpy as np
import pytest

import definitions
import lvida
import random_graphs
from lvida import Covariance, Graph, InputError, MagClass
from small_classes import data_for, small_class


def proper_paths(plain, causes, y):
    return [p for x in causes for p in plain.paths(x, y) if not set(p[1:]) & set(causes)]


def standing(plain, x, y, held, randomized):
    """From the definition of an adjustment set for several treatments."""
    causal = [path for path in proper_paths(plain, [x, *held], y) if plain.causal(path)]
    if not any(path[0] == x for path in causal):
        return "zero"
    causes = {path[0] for path in causal if x in plain.ancestors[path[0]]}
    paths = proper_paths(plain, causes, y)
    causal = [path for path in paths if plain.causal(path)]
    mediators = {node for path in causal for node in path[1:]}
    if any(plain.ancestors[cause] & mediators for cause in causes):
        return "unidentified"
    given = {
        v for v in plain.ancestors[y] if v not in causes and not plain.ancestors[v] & mediators
    }
    visible = all(p[0] in randomized or plain.visible(*p[:2]) for p in causal)
    blocked = not any(plain.is_open(path, given) for path in paths if path not in causal)
    return "adjusted" if visible and blocked else "unidentified"


def asked(rng, names):
    return rng.sample(names, rng.choice((1, 1, 2))), rng.choice(["direct", "mediated", "joint"])


@pytest.mark.parametrize("seed", range(60))
def test_scenarios_give_what_every_mag_gives(seed):
    rng = random.Random(seed)
    drawing, knowledge, member = small_class(rng, 60)
    held, effect = asked(rng, drawing.names)
    data = data_for(rng, member)
    ask = {"holding": held, "effect": effect, "knowledge": knowledge}
    result = lvida.estimate(drawing, data, **ask)
    each = [lvida.estimate(mag, data, **ask) for mag in MagClass(drawing, knowledge).members()]
    for pair in permutations(result.treatments, 2):
        listed = np.array([(e[2], *e[5:8]) for e in (own.effect(*pair) for own in each)])
        found = result.effect(*pair)
        assert found[2:4] == pytest.approx((listed[:, 0].min(), listed[:, 0].max()), abs=1e-7)
        assert found[5:8] == pytest.approx(listed[:, 1:].mean(axis=0))
        assert str(lvida.describe(result, *pair))
    listing = lvida.estimate(drawing, data, search="enumerate", **ask)
    np.testing.assert_allclose(listing.table.lower, result.table.lower, atol=1e-7)


@pytest.mark.parametrize("seed", range(40))
def test_a_direct_effect_in_a_mag_follows_the_definitions(seed):
    rng = random.Random(seed)
    mag = random_graphs.mag(rng, 6)
    data, plain, (held, _) = data_for(rng, mag), definitions.Plain(mag), asked(rng, mag.names)
    fitted = definitions.conditional_fitting(mag, data.matrix)
    weights = np.eye(6) - np.linalg.inv(definitions.total_effects(mag, fitted))
    result = lvida.estimate(mag, data, holding=held)
    for x, y in permutations(result.treatments, 2):
        (value,) = result.values(x, y)
        assert value.case == standing(plain, x, y, held, ())
        if value.case == "unidentified":
            places = mag.index(x), mag.index(y), list(map(mag.index, held))
            assert value.estimate == pytest.approx(
                definitions.held_effect(weights, *places, "direct"), abs=1e-6
            )
            assert value.reason


def test_identified_bounds_hold_the_true_effect():
    seen = Counter()
    for seed in range(150):
        rng = random.Random(seed)
        dag = random_graphs.latent_dag(rng, 8, 11, 2)
        weights = random_graphs.path_weights(rng, dag)
        data = Covariance(dag.measured, random_graphs.linear_model(rng, dag, weights)[0])
        held, effect = asked(rng, dag.measured)
        result = lvida.estimate(lvida.to_mag(dag), data, holding=held, effect=effect)
        for x, y in permutations(result.treatments, 2):
            if (found := result.effect(x, y)).status in ("identified", "no-effect"):
                places = dag.index(x), dag.index(y), list(map(dag.index, held))
                assert found.lower == pytest.approx(
                    definitions.held_effect(weights, *places, effect), abs=1e-7
                )
                seen[effect] += found.status == "identified"
    assert min(seen.values()) > 10


@pytest.mark.parametrize("effect", ["direct", "mediated", "joint"])
def test_past_the_budget_a_pair_is_sampled_and_nearly_as_wide(effect):
    graph = Graph.of(*(f"{a} o-o {b}" for a, b in permutations("abcde", 2) if a < b))
    chain = Graph.of(*(f"{a} --> {b}" for a, b in pairwise("abcde")))
    ask = {"data": data_for(random.Random(0), chain), "holding": "c", "effect": effect}
    whole, rough = (lvida.estimate(graph, budget=budget, **ask) for budget in (20_000, 1))
    assert set(rough.status_counts()) == {"sampled"}
    assert (rough.table.lower >= whole.table.lower - 1e-9).all()
    assert (rough.table.upper <= whole.table.upper + 1e-9).all()
    assert (rough.table.upper - rough.table.lower).sum() > 0.95 * (
        whole.table.upper - whole.table.lower
    ).sum()


def test_a_remainder_is_taken_within_each_mag_and_has_an_interval():
    graph = Graph.of("a o-> x", "b o-> x", "x --> m", "m --> y", "x --> y", "c o-> m")
    dag = Graph.of(*(str(edge).replace("o->", "-->") for edge in graph.edges))
    data = data_for(random.Random(1), dag)
    total, direct, mediated = (
        lvida.estimate(graph, data, bootstrap=200, **ask)
        for ask in ({}, {"holding": "m"}, {"holding": "m", "effect": "mediated"})
    )
    whole, rest, through = (result.effect("x", "y") for result in (total, direct, mediated))
    assert through.lower == pytest.approx(whole.lower - rest.lower)
    assert through.ci_lower < through.lower < through.ci_upper
    assert through.status == "identified"
    assert "only paths through m" in lvida.describe(mediated, "x", "y").verdict
    assert "with m held fixed" in lvida.describe(direct, "x", "y").verdict
    joint = lvida.estimate(graph, data, treatments=["x", "m"], effect="joint")
    assert (joint.treatments, joint.question.holding) == (("x",), ("m",))


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        ({"holding": "m", "outcomes": "m"}, "m is held"),
        ({"effect": "mediated"}, "needs a mediator"),
        ({"effect": "joint", "treatments": "x"}, "two or more treatments"),
        ({"holding": "q"}, "no variable named"),
        ({"holding": "m", "method": "ida"}, "only total effects"),
    ],
)
def test_a_question_that_makes_no_sense_is_refused(ask, message):
    with pytest.raises(InputError, match=message):
        lvida.estimate(Graph.of("x --> m", "m --> y"), **ask)
