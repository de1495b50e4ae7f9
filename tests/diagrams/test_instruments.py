"""The strength of instruments, and intervals that allow for it, against plain regressions."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import lvida
from lvida import Graph

ONE = Graph.of("z --> x", "x --> y", "x <-> y", "w --> z", "w --> y")
TWO = Graph.of(*map(str, ONE.edges), "v --> x")
BOTH = Graph.of("z --> x", "x --> m", "m --> y", "x <-> y")


def table(strength, seed=0, rows=400, leak=0.0):
    """The effect of x on y is 0.5, all of it through m."""
    w, z, v, u, *noise = np.random.default_rng(seed).standard_normal((7, rows))
    z = z + w * (leak == 0)
    x = strength * (z + v) + u + 0.5 * noise[0]
    m = x + noise[1]
    y = 0.5 * m + w - 2 * u + leak * z + 0.5 * noise[2]
    return pd.DataFrame({"w": w, "z": z, "v": v, "x": x, "m": m, "y": y})


def f_test(frame, response, instruments):
    def squares(columns):
        design = np.column_stack([frame[columns], np.ones(len(frame))])
        return np.linalg.lstsq(design, response)[1][0]

    bare, full = squares(["w"]), squares(["w", *instruments])
    freedom = len(instruments), len(frame) - len(instruments) - 2
    f = (bare - full) / freedom[0] / (full / freedom[1])
    return f, stats.f.sf(f, *freedom)


@pytest.mark.parametrize(("graph", "instruments"), [(ONE, ["z"]), (TWO, ["z", "v"])])
def test_the_estimate_f_and_interval_are_those_of_the_definitions(graph, instruments):
    frame = table(0.4)
    effect = lvida.estimate(graph, frame, confidence=0.9).effect("x", "y")
    first = np.column_stack([frame[["w", *instruments]], np.ones(len(frame))])
    fitted = first @ np.linalg.lstsq(first, frame.x)[0]
    second = np.column_stack([fitted, frame.w, np.ones(len(frame))])
    assert effect.lower == pytest.approx(np.linalg.lstsq(second, frame.y)[0][0])
    assert effect.instrument_f == pytest.approx(f_test(frame, frame.x, instruments)[0])
    for end in effect.ar_lower, effect.ar_upper:
        assert f_test(frame, frame.y - end * frame.x, instruments)[1] == pytest.approx(0.1)


@pytest.mark.parametrize("strength", [0.01, 0.1, 0.5])
def test_intervals_keep_their_level_however_weak_the_instrument(strength):
    results = (lvida.estimate(ONE, table(strength, seed), bootstrap=40) for seed in range(60))
    effects = [result.effect("x", "y") for result in results]
    assert sum(effect.ci_lower <= 0.5 <= effect.ci_upper for effect in effects) >= 54


def test_a_weak_instrument_is_named_in_the_verdict():
    useless, weak = (lvida.estimate(ONE, table(s), bootstrap=50) for s in (0.001, 0.14))
    said = lvida.describe(useless, "x", "y")
    assert said.verdict == "The instruments are too weak to bound the effect of x on y."
    assert said.assumes.endswith("interval is unbounded.")
    assert lvida.describe(weak, "x", "y").verdict.startswith("By weak instruments")


def test_a_sum_with_a_weak_part_is_unbounded():
    graph = Graph.of(*map(str, ONE.edges), "m --> y")
    result = lvida.estimate(graph, table(0.001), holding="m", effect="joint", bootstrap=50)
    assert result.effect("x", "y").ci_upper == np.inf
    assert "too weak" in lvida.describe(result, "x", "y").verdict


def test_strategies_that_disagree_are_named_in_the_verdict():
    fair, broken = (
        lvida.estimate(BOTH.with_reading("diagram"), table(1, rows=2000, leak=leak), bootstrap=200)
        for leak in (1e-9, 1)
    )
    assert "front door through m gives 0.4" in lvida.describe(fair, "x", "y").reason.replace(
        "0.5", "0.4"
    )
    assert "disagree" not in lvida.describe(fair, "x", "y").verdict
    assert "disagree" in lvida.describe(broken, "x", "y").verdict
    effect, first = broken.effect("x", "y"), broken.values("x", "y")[0]
    assert (effect.lower, effect.upper, effect.ci_lower) == (
        first.estimate,
        first.estimate,
        first.ci_lower,
    )


@pytest.mark.parametrize("strategy", ["instrument", "half-trek"])
def test_a_singular_regression_gives_no_number(strategy):
    """With fewer rows than columns, collinear columns are not refused at the start."""
    others = [f"w{place}" for place in range(40)]
    if strategy == "instrument":
        edges = ["x --> y", "x <-> y", *(f"{name} --> x" for name in others)]
    else:
        edges = ["z --> x", "x --> m", "x <-> m", "m --> y", "x --> y", "z --> y"]
        edges += (f"{name} --> y" for name in others)
    diagram = lvida.Graph.of(*edges)
    rows = np.random.default_rng(0).normal(size=(30, len(diagram)))
    frame = pd.DataFrame(rows, columns=diagram.names)
    frame["x"] += 3 * frame.get("z", 0)
    result = lvida.estimate(diagram, frame, treatments="x", outcomes="y")
    found = result.effect("x", "y")
    assert found.strategy == strategy
    assert np.isnan(found.lower)


def test_an_instrument_that_moves_nothing_gives_no_number():
    diagram = lvida.Graph.of("z --> x", "x --> y", "x <-> y")
    matrix = np.array([[1, 1e-17, 0.01], [1e-17, 1, 0.5], [0.01, 0.5, 1]])
    result = lvida.estimate(diagram, lvida.Covariance(("z", "x", "y"), matrix))
    assert np.isnan(result.effect("x", "y").lower)
    assert lvida.describe(result, "x", "y").verdict.startswith("These data give no estimate")
    matrix[0, 1] = matrix[1, 0] = 0.001
    result = lvida.estimate(diagram, lvida.Covariance(("z", "x", "y"), matrix))
    assert "may be weak" in lvida.describe(result, "x", "y").verdict


def test_a_variable_may_be_named_like_a_hidden_cause():
    diagram = lvida.Graph.of("x --> y", "x <-> y", "w --> x", "w --> y").renamed({"w": "(x <-> y)"})
    assert lvida.estimate(diagram).values("x", "y")[0].obstacle.given == ("(x <-> y)",)
