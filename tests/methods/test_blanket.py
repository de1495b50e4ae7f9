import random

import pandas as pd
import pytest

import definitions
import lvida
import published
from lvida import Graph, InputError, LimitError, estimate
from lvida.simulation import random_model


@pytest.mark.parametrize("seed", range(20))
def test_the_blanket_is_what_the_other_variables_cannot_separate(seed):
    drawing, _, members, _ = published.random_class(random.Random(seed), 100)
    plain = definitions.Plain(members[-1])
    for y in drawing.names:
        rest = set(drawing.names) - {y}
        expected = {x for x in rest if not plain.separated(x, y, rest - {x})}
        assert set(lvida.markov_blanket(drawing, y)) == expected


@pytest.mark.parametrize(
    "settings",
    [{}, {"search": "enumerate"}, {"search": "enumerate", "method": "lv-ida"}, {"fit": "em"}],
    ids=str,
)
def test_restriction_changes_no_number_and_names_the_causes_it_leaves_out(settings):
    rng = random.Random(0)
    for _ in range(30):
        drawing, knowledge, _, data = published.random_class(rng, 150)
        y = rng.choice(drawing.edges).b
        whole = estimate(drawing, data, knowledge=knowledge, **settings)
        part = estimate(drawing, data, knowledge=knowledge, outcomes=y, blanket=True, **settings)
        assert part.treatments == lvida.markov_blanket(drawing, y)
        for x in set(drawing.names) - {y}:
            if x in part.treatments:
                assert part.effect(x, y) == pytest.approx(whole.effect(x, y), nan_ok=True)
            elif whole.effect(x, y).status != "no-effect":
                assert x in part.notes[0].partition("leaves out")[2]


def test_a_path_outside_the_blanket_still_counts():
    graph = Graph.of("a --> x", "b --> x", "x --> m", "m --> p", "p --> y", "x --> y")
    model = random_model(graph, 0)
    result = estimate(graph, model.population(), outcomes="y", blanket=True)
    assert result.treatments == ("x", "p")
    truth = model.effects()[graph.index("x"), graph.index("y")]
    assert result.effect("x", "y")[2:5] == pytest.approx((truth, truth, "identified"))
    with pytest.raises(InputError, match="was not estimated"):
        result.effect("m", "y")


def test_only_what_bears_on_the_blanket_is_listed():
    graph = Graph.of(*(f"A{i} o-o B{i}" for i in range(40)))
    with pytest.raises(LimitError):
        estimate(graph, outcomes="B0", search="enumerate")
    result = estimate(graph, outcomes="B0", search="enumerate", blanket=True)
    assert result.effect("A0", "B0").share_zero == pytest.approx(2 / 3)


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({}, "Choose an outcome"),
        ({"outcomes": "lone"}, "is empty"),
        ({"outcomes": "y", "treatments": "lone"}, "none of the chosen"),
    ],
)
def test_a_restriction_to_nothing_is_refused(asked, message):
    with pytest.raises(InputError, match=message):
        estimate(Graph.of("x o-o y", "lone"), blanket=True, **asked)


def test_the_outcomes_may_be_any_collection_of_names():
    graph = Graph.of("a --> x", "x --> y")
    assert estimate(graph, outcomes=pd.Index(["x", "y"]), blanket=True).outcomes == ("x", "y")
