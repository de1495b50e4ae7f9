"""Matching, coding, dropping rows, transforms and the checks on a sample."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lvida import Covariance, InputError, Preparation, Transform
from lvida.data.names import match_columns
from lvida.data.prepare import prepare

COMPLETE = Preparation(gaps="drop")


def table(rows=30, names="abc", seed=0):
    values = np.random.default_rng(seed).normal(size=(rows, len(names)))
    return pd.DataFrame(values, columns=list(names))


def test_variables_match_by_name_and_rows_drop_only_for_them():
    frame = table().assign(unused=[[1]] * 30, gappy=np.nan)
    frame.loc[[3, 7], "a"] = frame.loc[[7, 9], "b"] = np.nan
    before = frame.copy()
    sample = prepare(frame, ["c", "a"], Preparation(transforms={"b": "log"}, gaps="drop"))
    np.testing.assert_allclose(sample.covariance, frame[["c", "a"]].dropna().cov(), rtol=1e-13)
    assert (sample.summary.rows_read, sample.summary.rows_used) == (30, 28)
    assert not sample.summary.standardized
    pd.testing.assert_frame_equal(frame, before)


def test_many_rows_far_from_zero_keep_their_digits():
    frame = table(200_000)
    np.testing.assert_allclose(prepare(frame + 1e9, "abc").covariance, frame.cov(), atol=1e-8)


@pytest.mark.parametrize(
    ("nodes", "columns", "chosen", "expected"),
    [
        (["x", "X"], ["X", "x"], {}, {"x": "x", "X": "X"}),
        (["x", "X"], ["x"], {}, {"x": "x"}),
        (["ab"], ["AB", "Ab"], {}, {}),
        (["ab", "AB"], ["Ab"], {}, {}),
        (["fixed.acidity"], ["Fixed acidity"], {}, {"fixed.acidity": "Fixed acidity"}),
        (["CD4"], ["CD4-", "CD4+"], {}, {}),
        (["é"], ["E\u0301"], {}, {"é": "E\u0301"}),
        (["a", "b"], ["a", "b"], {"a": "b", "b": "a"}, {"a": "b", "b": "a"}),
        (["a"], ["a"], {"a": "gone"}, {}),
    ],
)
def test_matching(nodes, columns, chosen, expected):
    assert match_columns(nodes, columns, Preparation(chosen)) == expected


def test_a_chosen_column_is_used_and_said():
    sample = prepare(table(), ["dose", "a"], Preparation({"dose": "c"}))
    assert sample.rows[:, 0].tolist() == table()["c"].tolist()
    assert "c for dose" in sample.summary.notes[0]


@pytest.mark.parametrize(
    ("column", "values", "coding"),
    [
        (["Yes", "no", "yes ", "NA", "No"], [1, 0, 1, 0], ("no", "Yes")),
        (["None", "Some", "None", "", "Some"], [0, 1, 0, 1], ("None", "Some")),
        (["+", "-", "-", "?", "+"], [0, 1, 1, 0], ("+", "-")),
        ([True, False, True, None, False], [1, 0, 1, 0], ("False", "True")),
        (pd.array([True, False, True, None, False]), [1, 0, 1, 0], ("False", "True")),
        (pd.Categorical([*"hlh", None, "l"], ["l", "m", "h"]), [1, 0, 1, 0], ("l", "h")),
        (pd.Categorical([5, 7, 9, None, 5]), [5, 7, 9, 5], None),
        (pd.array([5, 7, 9, None, 5], "Int64"), [5, 7, 9, 5], None),
        ([Decimal("1.5"), 7, "9,25", "*", np.float32(5)], [1.5, 7, 9.25, 5], None),
    ],
)
def test_kinds_of_column(column, values, coding):
    sample = prepare(table(5).assign(g=column), ["g", "a"], COMPLETE)
    assert sample.rows[:, 0].tolist() == values
    assert sample.summary.codings.get("g") == coding


def test_transforms_follow_their_definitions():
    frame = np.exp(table()).round(1) + 0.1
    chosen = {"a": "log", "b": Transform.STANDARDIZE, "c": "rank-normal"}
    sample = prepare(frame, "abc", Preparation(transforms=chosen))
    scores = stats.norm.ppf((stats.rankdata(frame["c"]) - 3 / 8) / 30.25)
    expected = [np.log(frame["a"]), stats.zscore(frame["b"], ddof=1), stats.zscore(scores, ddof=1)]
    np.testing.assert_allclose(sample.rows.T, expected, atol=1e-13)
    assert sample.summary.transforms == chosen
    assert not sample.summary.standardized


def test_standardizing_rows_or_a_matrix_gives_correlations():
    frame = table() * [1, 50, 1e-3]
    everything = Preparation(transforms=dict.fromkeys("abc", "standardize"))
    for data in frame, Covariance(tuple("abc"), frame.cov(), 30):
        sample = prepare(data, "abc", everything)
        np.testing.assert_allclose(sample.covariance, frame.corr(), atol=1e-14)
        assert sample.summary.standardized
    with pytest.raises(InputError, match="needs the rows"):
        prepare(frame.cov(), "abc", Preparation(transforms={"a": "log"}))
    with pytest.raises(InputError, match="no transform 'sqrt'"):
        Preparation(transforms={"a": "sqrt"})


def test_a_sample_is_only_selected():
    sample = prepare(table().assign(c=[*"fm"] * 15), "abc")
    assert prepare(sample, "abc") is sample
    part = prepare(sample, "ba")
    assert (part.covariance == sample.covariance[1::-1, 1::-1]).all()
    assert (part.summary.codings, part.rows.shape) == ({}, (30, 2))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda f: f.assign(b=0.1), "Column b is constant"),
        (lambda f: f.assign(b=[0.1 + 0.2, 0.3] * 15), "Column b is constant"),
        (lambda f: f.assign(b="x"), "Column b is constant"),
        (lambda f: f.assign(b=np.nan), "Column b has no values"),
        (lambda f: f.assign(c=f.a * -1e6 + 32), "a and c are duplicates"),
        (lambda f: f.assign(c=f.a * 1e5 + f.b * 1e3), "c is an exact linear function of a and b"),
        (lambda f: f.assign(b=["1"] * 29 + ["one"]), "Column b, row 29, has 'one'"),
        (lambda f: f.assign(b=pd.date_range("2020", periods=30)), "b cannot be nominal.*30 levels"),
        (lambda f: f.assign(b=f.b * 1e200), "Column b.*too extreme"),
        (lambda f: f.assign(b=[[1]] * 30), "Column b holds lists"),
        (lambda f: f.head(2), "too few rows: 2"),
        (lambda f: f.assign(b=f.b.where(f.index < 2)), "values for b in only 2 rows"),
        (lambda f: f.to_numpy(), "must be a pandas DataFrame"),
    ],
)
def test_faults_are_named(change, message):
    for names in "abc", "cba":
        with pytest.raises(InputError, match=message):
            prepare(change(table()), names)


def test_the_log_names_the_row_it_cannot_take():
    frame = table().abs()
    frame.loc[12, "a"] = 0
    with pytest.raises(InputError, match="Column a, row 12, has 0"):
        prepare(frame, "ab", Preparation(transforms={"a": "log"}))


def test_scales_and_strong_correlations_raise_no_alarm():
    frame = table(100, "abcd")
    frame["d"] = frame["a"] + 1e-4 * frame["d"]
    frame *= [1e-30, 1, 1e30, 1e9]
    for data in frame, frame.cov():
        np.testing.assert_allclose(prepare(data, "abcd").covariance, frame.cov(), rtol=1e-12)


def test_fewer_rows_than_variables_pass_but_duplicates_do_not():
    names = [f"x{i}" for i in range(60)]
    frame = table(20, names)
    rounded = Covariance(names, frame.corr().round(2), 20)
    for data in frame, frame.cov(), rounded:
        assert prepare(data, names).covariance.shape == (60, 60)
    with pytest.raises(InputError, match="x3 and x50 are duplicates"):
        prepare(frame.assign(x50=frame["x3"]), names)
    with pytest.raises(InputError, match="collinear"):
        prepare(Covariance(names, frame.cov(), 500), names)


@pytest.mark.parametrize(
    ("node", "columns", "expected"),
    [
        ("pressure..mmHg.", ["pressure (mmHg)"], "pressure (mmHg)"),
        ("2h-glucose", ["X2h.glucose"], "X2h.glucose"),
        ("dose", ["\u200bDose"], "\u200bDose"),
        ("CD4.", ["CD4+", "CD4-"], None),
        ("CD4+", ["CD4-"], None),
        ("X1", ["0", "1"], None),
    ],
)
def test_names_that_r_or_a_web_page_altered(node, columns, expected):
    assert match_columns([node], columns).get(node) == expected
