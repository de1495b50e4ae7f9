"""Totals are set aside, far rows and codes are asked about, and skewed data are left in peace."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import lvida
from lvida import DoubtError, InputError, Preparation, Study, prepare
from lvida.data.totals import summary_rows
from lvida.data.variables import usable_columns
from lvida.files.tables import open_data, open_text
from reference import SHARED, needs_shared

COMPLETE = Preparation(gaps="drop")


def table(rows=60, seed=0):
    noise = np.random.default_rng(seed).normal(size=(rows, 3))
    return pd.DataFrame(
        (noise.cumsum(axis=1) * [9, 3, 5] + [50, 25, 60]).round(1), columns=[*"zxy"]
    )


def with_subtotals(frame, cuts, statistics, above=False):
    parts = []
    for group in np.split(np.arange(len(frame)), cuts):
        rows = frame.iloc[group]
        parts += [rows, rows.agg(statistics).round(2)][:: -1 if above else 1]
    parts.append(frame.agg(["sum"]).round())
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize("above", [False, True])
@pytest.mark.parametrize("statistics", [["sum"], ["mean"], ["sum", "mean", "std"], ["std", "mean"]])
@pytest.mark.parametrize("cuts", [[], [30], [7, 8, 20, 45], range(3, 60, 3)])
def test_subtotals_are_set_aside_wherever_they_stand(cuts, statistics, above):
    if "sum" not in statistics or "std" in statistics:
        cuts = [cut for cut in cuts if cut != 8][::2]
    frame = table()
    found = prepare(with_subtotals(frame, cuts, statistics, above), "zxy")
    assert found.rows.tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize("seed", range(5))
def test_subtotals_of_small_counts_bear_each_other_out(seed):
    frame = pd.DataFrame(np.random.default_rng(seed).poisson(4, (48, 3)), columns=[*"zxy"])
    found = prepare(with_subtotals(frame, range(6, 48, 6), ["sum"]), "zxy")
    assert found.rows.tolist() == frame.to_numpy().tolist()


@pytest.mark.parametrize("statistics", [["sum"], ["mean", "std"], ["count", "mean", "std"]])
@pytest.mark.parametrize("above", [False, True])
def test_groups_of_a_narrow_table_with_gaps_need_no_grand_total(statistics, above):
    frame = table()[["x", "y"]]
    frame.loc[[4, 33], "x"] = np.nan
    found = prepare(with_subtotals(frame, [20, 55], statistics, above)[:-1], "xy", COMPLETE)
    assert found.rows.tolist() == frame.dropna().to_numpy().tolist()


@pytest.mark.parametrize(("seed", "counts"), [(0, False), (1, False), (0, True), (1, True)])
def test_hundreds_of_small_groups(seed, counts):
    random = np.random.default_rng(seed)
    sizes = random.integers(1 + 2 * counts, 12, 500)
    groups = [random.poisson(4, (n, 3)) if counts else table(n, random).values for n in sizes]
    values = np.vstack([np.vstack([group, group.sum(axis=0).round(1)]) for group in groups])
    assert np.flatnonzero(summary_rows(values * 1.0)).tolist() == [*(sizes + 1).cumsum() - 1]


def test_a_total_that_was_sorted_into_the_middle_is_set_aside():
    frame = pd.concat([table()[:25], table().agg(["sum"]), table()[25:]], ignore_index=True)
    assert prepare(frame, "zxy").rows.tolist() == table().to_numpy().tolist()


@pytest.mark.parametrize("seed", range(10))
def test_rows_that_resemble_their_neighbours_are_real(seed):
    noise, count = np.random.default_rng(seed).normal(size=(200, 6)), np.arange(200)
    alike = noise / 10 + noise[:, :1]
    for values in (
        (alike * 10 + 50).round(),
        np.sort((np.exp(alike) * 10).round(), axis=0),
        (noise.cumsum(axis=0) + 100).round(1),
        np.column_stack([count, count + 1, count, noise[:, 0].round(2)]),
        noise.round(2).repeat(2, axis=0),
        np.array([(n % 3, n // 3, n % 2) for n in range(3000)], float),
    ):
        assert not summary_rows(values).any()


def test_a_description_below_the_data_is_set_aside_unless_it_is_kept():
    frame = pd.concat([table(), table().describe().round(3)], ignore_index=True)
    assert prepare(frame, "zxy").summary.rows_used == 60
    assert prepare(frame, "zxy", Preparation(keep_rows=61)).summary.rows_used == 61
    assert prepare(frame, "zxy", Preparation(keep_all=True)).summary.rows_used == 68


@pytest.mark.parametrize("rows", [1, 3, 35])
@pytest.mark.parametrize("code", [-99, 999, 9999, -999.9, -9])
def test_a_code_is_asked_about_and_either_answer_settles_it(code, rows):
    frame = table()
    frame.loc[5 : 4 + rows, "x"] = code
    with pytest.raises(DoubtError, match=f"--missing x={code}") as asked:
        prepare(frame, "zxy")
    missing, real = (COMPLETE.adding(**answer.settings) for answer in asked.value.answers)
    np.testing.assert_allclose(
        prepare(frame, "zxy", missing).covariance, frame[frame.x != code].cov()
    )
    np.testing.assert_allclose(prepare(frame, "zxy", real).covariance, frame.cov())


@pytest.mark.parametrize(("levels", "code"), [(2, 9), (2, -1), (5, 9), (5, 99), (7, -1)])
def test_a_code_among_ratings(levels, code):
    frame = table().assign(x=[code] * 3 + [1 + n % levels for n in range(57)])
    with pytest.raises(DoubtError, match=f"x is {code} in 3 rows"):
        prepare(frame, "zxy")


@pytest.mark.parametrize(
    ("row", "values"), [(0, [2019, 2019, 2020]), (30, [50, 251, 60]), (59, [1, 2, 3])]
)
def test_a_far_row_is_asked_about_and_either_answer_settles_it(row, values):
    frame = table()
    frame.loc[row] = values
    with pytest.raises(DoubtError, match=f"--drop-row {row}") as asked:
        prepare(frame, "zxy")
    dropped, kept = (Preparation(**answer.settings) for answer in asked.value.answers)
    np.testing.assert_allclose(prepare(frame, "zxy", dropped).covariance, frame.drop(row).cov())
    np.testing.assert_allclose(prepare(frame, "zxy", kept).covariance, frame.cov())


@pytest.mark.parametrize(("every", "code"), [(2, -1), (30, -1), (30, 9)])
def test_a_code_beside_zero_and_one(every, code):
    frame = table().assign(x=[code] * 3 + [int(n % every == 0) for n in range(57)])
    with pytest.raises(DoubtError, match=f"x is {code} in 3 rows"):
        prepare(frame, "zxy")


@pytest.mark.parametrize("x", [[-1, 0, 1] * 20, [-1, -1, *range(29), *range(29)]])
def test_a_scale_may_go_on_below_zero(x):
    assert prepare(table().assign(x=x), "zxy").summary.rows_used == 60


@pytest.mark.parametrize(("rows", "factor"), [(15, 100), (15, 1000), (30, 10)])
@pytest.mark.parametrize("seed", range(5))
def test_a_slipped_decimal_in_a_short_table(rows, factor, seed):
    frame = table(rows, seed)
    frame.loc[6, "y"] *= factor
    with pytest.raises(DoubtError, match=r"--drop-row 6|y is 666"):
        prepare(frame, "zxy")


@pytest.mark.parametrize("columns", ["xzy", "yxz", "nzxy"])
def test_a_matrix_with_shuffled_columns_and_no_labels_is_not_taken_for_rows(columns):
    text = table().cov().assign(n=[60, 59, 58])[[*columns]].round(4).to_csv(index=False)
    with pytest.raises(InputError, match="covariance matrix"):
        prepare(open_text(text), "xy")


def test_text_can_be_declared_missing():
    data = open_text("x,y\n1.234,1\n<0.05,2\n2.345,4\n3.456,3\nrefused,7\n")
    with pytest.raises(DoubtError, match=r"--missing 'x=<0.05' --missing x=refused"):
        prepare(data, "xy")
    found = prepare(data, "xy", COMPLETE.adding(missing=["<0.05", "Refused"]))
    assert found.rows[:, 0].tolist() == [1.234, 2.345, 3.456]


def test_skewed_tables_are_seldom_asked_about_and_never_lose_a_row():
    random, asked = np.random.default_rng(0), 0
    for rows in [30, 100, 500] * 40:
        size = random.lognormal(3, 1.5, rows)
        columns = [size.round(1), random.poisson(size / 20), random.standard_t(3, rows).round(2)]
        columns += [(size * (random.random(rows) < 0.3)).round(), np.arange(rows) % 29 == 7]
        try:
            summary = prepare(
                pd.DataFrame(np.array(columns).T, columns=[*"abcde"]), "abcde"
            ).summary
            assert summary.rows_used == rows
        except DoubtError:
            asked += 1
    assert asked <= 4


@needs_shared
def test_real_data_are_never_asked_about():
    paths = [
        *SHARED.glob("files/data/*"),
        *SHARED.glob("files/matching/*"),
        *SHARED.glob("trials/*.csv"),
    ]
    tables = [data for data in map(open_data, paths) if isinstance(data, lvida.Dataset)]
    assert len(tables) > 15
    for data in tables:
        usable = usable_columns(data)
        for start in range(0, len(usable), 6):
            try:
                assert prepare(data, usable[start : start + 6]).summary.rows_read == len(data.frame)
            except InputError as error:
                assert not isinstance(error, DoubtError), data.source  # noqa: PT017


def test_every_fault_is_reported_at_once():
    frame = table().assign(total=lambda f: (f.z + f.x).round(), twice=lambda f: 2 * f.y)
    with pytest.raises(
        InputError,
        match=r"twice and y are duplicates.*z is up to rounding a linear function of total and x",
    ):
        prepare(frame, list(frame))
    with pytest.raises(InputError, match=r"(?s)Column a is constant.*Column b is constant"):
        prepare(frame.assign(a=1, b=2), "abx")


def test_learning_leaves_out_identifiers_and_names_gaps():
    days = pd.date_range("2020-01-20", periods=60, freq="3D").strftime("%Y%m%d").astype(int)
    serial = np.random.default_rng(0).permutation(60) + 1001
    frame = table().assign(
        serial=serial, day=days, plot=np.arange(60) // 2, age=np.sort(serial % 7)
    )
    assert lvida.learn(frame).left_out == ("day", "plot", "serial")
    assert "x" in lvida.learn(frame.assign(x=frame.x[:8])).left_out
    with pytest.raises(InputError, match=r"missing in x \(52\)"):
        lvida.learn(frame.assign(x=frame.x[:8]), preparation=COMPLETE)


def test_learning_applies_the_knowledge_below_a_matrix():
    text = "500\na b\n1\n.5 1\n\n/knowledge\naddtemporal\n1 b\n2 a\n"
    assert [tier.names for tier in lvida.learn(open_text(text)).knowledge.tiers] == [("b",), ("a",)]


def test_a_study_follows_its_frame_and_saves_the_answers(tmp_path):
    frame = table()
    study = Study(data=frame).with_graph(lvida.Graph.of("x --> y"))
    before = study.sample().covariance[0, 1]
    frame["y"] *= 2
    assert study.sample().covariance[0, 1] == pytest.approx(2 * before)
    frame.loc[3, "x"] = -99
    with pytest.raises(DoubtError):
        study.bounds()
    chosen = Preparation(missing={"x": -99}, keep={"y": 9}, drop_rows=7, keep_rows=8)
    lvida.write_study(replace(study, preparation=chosen), tmp_path / "a.lvida")
    opened = lvida.read_study(tmp_path / "a.lvida")
    assert (opened.preparation, opened.renamed({"x": "dose"}).sample().summary.rows_used) == (
        chosen,
        59,
    )


def test_a_misspelt_level_is_asked_about_and_a_rare_one_is_not():
    frame = table().assign(g=["male", "female"] * 29 + ["male", "mael"])
    with pytest.raises(DoubtError, match=r"'mael' once.*'male'") as asked:
        prepare(frame, "gxy")
    for answer, levels in zip(asked.value.answers, (2, 3), strict=True):
        found = prepare(frame, "gxy", Preparation(**answer.settings))
        assert len(found.summary.variables["g"].levels) == levels
    for levels in ("male", "female", "other"), ("site1", "site2", "site10"):
        rare = frame.assign(g=[*levels[:2]] * 29 + [*levels[1:]])
        assert len(prepare(rare, "gxy").summary.variables["g"].levels) == 3
