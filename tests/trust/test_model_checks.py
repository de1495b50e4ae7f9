"""Model checks find what was planted, suggest what works, and leave Gaussian data alone."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lvida import InputError, Preparation
from lvida.data.prepare import prepare
from lvida.diagnostics.model_checks import Concern, check_model

ROWS = 1000


def draws(count, rows=ROWS, seed=0):
    return np.random.default_rng(seed).normal(size=(count, rows))


def check(regressions=(), transforms=None, kept=None, linear=True, **columns):
    preparation = Preparation(
        transforms=transforms or {}, keep={"x": [kept]} if kept else {}, linear=linear
    )
    sample = prepare(pd.DataFrame(columns), [*columns], preparation)
    return check_model(sample, regressions=regressions)


def of(concern, findings):
    return [finding for finding in findings if finding.concern is concern]


@pytest.mark.parametrize("rows", [20, 50, 200, 2000])
def test_gaussian_data_rarely_raise_an_alarm(rows):
    alarms = 0
    for seed in range(100):
        a, b, c, d = draws(4, rows, seed).cumsum(axis=0)
        alarms += bool(
            check([("d", "abc"), ("c", "a")], linear=False, a=a + 50, b=b * 1e6, c=c, d=d * 1e-6)
        )
    assert alarms <= 3


def test_harmless_departures_are_left_alone():
    x, noise, other = draws(3, 20_000)
    columns = {"x": x, "flat": stats.norm.cdf(other), "age": (40 + 10 * other + noise).round()}
    assert not check([("y", "x")], y=x + 0.03 * x**2 + noise, **columns)


def test_unequal_variances_are_no_curve():
    for seed in range(30):
        x, noise = draws(2, 150, seed)
        assert not of(Concern.NONLINEAR, check([("y", "x")], x=x, y=x + noise * x**2))


@pytest.mark.parametrize(
    ("shape", "cure"),
    [
        (np.exp, "log"),
        (lambda z: np.exp(2 * z), "log"),
        (lambda z: -np.exp(z), "rank-normal"),
        (lambda z: np.exp(z) - 1, "rank-normal"),
        (lambda z: np.exp(z) + 100, "rank-normal"),
        (lambda z: stats.expon.ppf(stats.norm.cdf(z)), "rank-normal"),
    ],
)
def test_skew_and_the_transform_that_cures_it(shape, cure):
    x = shape(draws(1)[0])
    (finding,) = of(Concern.SKEW, check(x=x))
    assert finding.measure == pytest.approx(stats.skew(x))
    assert finding.transforms == {"x": cure}
    assert cure in finding.sentence
    assert not check(x=x, transforms=finding.transforms)


def test_a_long_tail_is_not_also_called_outliers():
    assert [f.concern for f in check(x=np.exp(1.5 * draws(1)[0]))] == [Concern.SKEW]


def test_a_second_log_is_never_suggested():
    (finding,) = of(Concern.SKEW, check(x=np.exp(np.exp(draws(1)[0] / 2)), transforms={"x": "log"}))
    assert finding.transforms == {"x": "rank-normal"}


def test_a_lump_at_zero_has_no_cure():
    skew, lump = check(x=np.maximum(draws(1)[0] - 0.8, 0))
    assert (skew.concern, skew.transforms, lump.concern) == (Concern.SKEW, {}, Concern.DISCRETE)
    assert "is 0 in" in lump.sentence


@pytest.mark.parametrize("rows", [30, 1000])
def test_a_missing_code_is_an_outlier_and_not_skew(rows):
    x = 50 + 10 * draws(1, rows)[0]
    x[[3, 8]] = -999
    (finding,) = check(x=x, kept="-999")
    assert finding.concern is Concern.OUTLIERS
    assert finding.measure == pytest.approx(105, rel=0.3)
    assert "2 outliers" in finding.sentence
    assert "-999" in finding.sentence


@pytest.mark.parametrize("shape", [np.exp, lambda z: np.clip(z.round(), -2, 2) + 3])
def test_a_missing_code_is_found_in_skewed_and_discrete_variables(shape):
    x = shape(draws(1)[0])
    x[5] = 99_999
    assert "99999" in of(Concern.OUTLIERS, check(x=x, kept="99999"))[0].sentence


def test_heavy_tails():
    x = np.random.default_rng(0).standard_t(2.5, ROWS)
    (finding,) = check(x=x)
    assert (finding.concern, finding.transforms) == (Concern.OUTLIERS, {"x": "rank-normal"})


def test_a_row_far_from_the_line_only():
    x, noise = draws(2)
    y = x + 0.1 * noise
    x[0], y[0] = 1.5, -1.5
    assert not check(x=x, y=y)
    (finding,) = check([("y", "x")], x=x, y=y)
    assert (finding.concern, finding.regression) == (Concern.OUTLIERS, ("y", ("x",)))
    assert finding.measure == pytest.approx(30, rel=0.15)


def test_discrete_variables():
    a, b, noise = draws(3)
    findings = check([("y", "ab")], a=a > 1.5, b=np.clip(b.round(), -2, 2), y=(a > 1.5) + noise)
    assert [(f.concern, f.variables, f.measure) for f in findings] == [
        (Concern.DISCRETE, ("b",), 5),
    ]


@pytest.mark.parametrize(
    ("make", "cure"),
    [
        (lambda x, w, e: (np.exp(x), x + w + e / 2), {"x": "log"}),
        (lambda x, w, e: (x, np.exp((x + w / 4 + e / 2) / 2)), {"y": "log"}),
        (lambda x, w, e: (np.exp(x / 2), np.exp(x + w / 4 + e / 4)), {"y": "log", "x": "log"}),
        (lambda x, w, e: (x**3, x + w + e / 2), {"x": "rank-normal"}),
        (lambda x, w, e: (x, x**2 + w + e), {}),
    ],
)
def test_curves_and_their_cures(make, cure):
    z, w, noise = draws(3)
    x, y = make(z, w, noise)
    (finding,) = of(Concern.NONLINEAR, check([("y", "xw"), ("y", "x")], x=x, w=w, y=y))
    assert (finding.variables, finding.transforms) == (("y", "x"), cure)
    again = check([("y", "xw")], x=x, w=w, y=y, transforms=cure)
    assert bool(of(Concern.NONLINEAR, again)) == (not cure)


def test_an_interaction_and_its_measure():
    a, b, noise = draws(3, 20_000)
    (finding,) = check([("y", "ab")], a=a, b=b, y=2 * a + a * b / 2 + noise)
    assert finding.variables == ("y", "a", "b")
    assert finding.measure == pytest.approx(0.25 / 1.25, abs=0.025)


def test_order_and_units_change_nothing():
    x, w, noise = draws(3)
    y = np.exp(x + w / 3) + noise / 5
    one = check([("y", "xw")], x=x, w=w, y=y)
    other = check([("y", "wx")], y=y * 1e9, w=w * 1e-9, x=x)
    assert len(one) > 1
    for first, second in zip(one, other, strict=True):
        assert (first.variables, first.transforms) == (second.variables, second.transforms)
        assert first.measure == pytest.approx(second.measure)


def test_only_the_given_variables_are_checked_and_rows_are_needed():
    x, y = draws(2)
    frame = pd.DataFrame({"x": np.exp(x), "y": y})
    assert check_model(prepare(frame, "xy"), ["y"]) == ()
    with pytest.raises(InputError, match="need the rows"):
        check_model(prepare(frame.cov(), "xy"))
    with pytest.raises(InputError, match="no variable z"):
        check_model(prepare(frame, "xy"), ["z"])


def test_a_code_for_missing_comes_before_the_curve_that_it_causes():
    x, noise = draws(2)
    y, x[7] = x + noise, 999
    first, *rest = check([("y", "x")], x=x, y=y, kept="999")
    assert (first.concern, first.variables) == (Concern.OUTLIERS, ("x",))
    assert of(Concern.NONLINEAR, rest)
