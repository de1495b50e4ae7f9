"""The types and labels that files give their columns."""

import re

import fastparquet
import numpy as np
import pandas as pd
import pyreadstat
import pytest
import rdata

from lvida import DoubtError, InputError, Preparation, prepare, read_data

ROWS = 120


def cycle(values):
    return np.resize(values, ROWS)


def variable(data, name="x", **choices):
    return prepare(data, [name], Preparation(**choices)).summary.variables[name]


def named(codes):
    return {code: f"level {code}" for code in codes}


@pytest.mark.parametrize(
    ("values", "labels", "measure", "wanted"),
    [
        (range(1, 5), named(range(1, 5)), "unknown", "nominal"),
        (range(1, 5), named(range(1, 5)), "scale", "nominal"),
        (range(1, 5), named(range(1, 5)), "ordinal", "ordinal"),
        (range(1, 5), {}, "nominal", "nominal"),
        (range(1, 5), {}, "unknown", "continuous"),
        (range(1, 13), named(range(1, 12)), "nominal", "nominal"),
        (range(11), {0: "never", 10: "always"}, "ordinal", "ordinal"),
        (range(1, 6), {1: "never", 5: "always"}, "unknown", "continuous"),
        (range(20, 40), {}, "nominal", "continuous"),
        (range(20, 40), {}, "ordinal", "continuous"),
        (range(20, 40), {n: str(n) for n in range(20, 40)}, "nominal", "continuous"),
        ([0.5, 1.25, 2], {}, "nominal", "continuous"),
        ([0, 1, 2, 3, 9], {9: "don't know"}, "nominal", "continuous"),
        ([0, 1, 2] * 9 + [7, 8, 9], named([7, 8, 9]), "nominal", "continuous"),
    ],
)
def test_a_measure_counts_where_the_values_bear_it_out(tmp_path, values, labels, measure, wanted):
    pyreadstat.write_sav(
        pd.DataFrame({"x": cycle(values) * 1.0, "y": np.arange(ROWS) / 7}),
        tmp_path / "a.sav",
        variable_value_labels={"x": labels} if labels else None,
        variable_measure={"x": measure, "y": "scale"},
    )
    assert variable(read_data(tmp_path / "a.sav"), keep_all=True).type == wanted


def test_a_measure_that_every_column_has_says_nothing(tmp_path):
    frame = pd.DataFrame({"x": cycle([0.0, 1, 2, 3]), "y": cycle([*range(20, 50), 999.0])})
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.sav",
        variable_measure=dict.fromkeys("xy", "nominal"),
        variable_value_labels={"y": {999: "don't know"}},
    )
    data = read_data(tmp_path / "a.sav")
    assert variable(data).type == "continuous"
    with pytest.raises(DoubtError, match="999 = don't know"):
        variable(data, "y")


@pytest.mark.parametrize("kind", ["sav", "dta", "xport"])
def test_labels_reach_the_variable(tmp_path, kind):
    labels = {} if kind == "xport" else {"variable_value_labels": {"x": named([1, 2, 5])}}
    path = tmp_path / f"a.{kind.replace('xport', 'xpt')}"
    write = getattr(pyreadstat, f"write_{kind}")
    write(pd.DataFrame({"x": cycle([5, 1, 2, 1])}), path, column_labels=["Home area"], **labels)
    found = variable(read_data(path))
    assert (found.label, found.counts) == ("Home area", (60, 30, 30))
    assert found.levels == (("level 1", "level 2", "level 5") if labels else ("1", "2", "5"))


@pytest.mark.parametrize("kind", ["frame", "rds", "parquet"])
@pytest.mark.parametrize(
    ("levels", "ordered", "wanted"),
    [
        (["low", "fair", "high"], True, "ordinal"),
        (["west", "east", "north"], False, "nominal"),
        (["1", "2", "7"], False, "nominal"),
        (["1", "2", "4"], True, "ordinal"),
        (["3", "2", "1"], True, "ordinal"),
        (["0", "1", "2+"], True, "ordinal"),
    ],
)
def test_factors_keep_their_type_and_order(tmp_path, kind, levels, ordered, wanted):
    codes = cycle([2, 0, 1, 0])
    data = pd.DataFrame({"x": pd.Categorical.from_codes(codes, levels, ordered), "y": codes / 3})
    path = tmp_path / f"a.{kind}"
    if kind == "rds":
        rdata.write_rds(path, data, file_format="ascii", compression=None)
        if ordered:  # the writer knows only plain factors, so the class is extended by hand
            text = rb"\n1\n(\d+)\n6\nfactor", rb"\n2\n\1\n7\nordered\n\1\n6\nfactor"
            path.write_bytes(re.sub(*text, path.read_bytes()))
    elif kind == "parquet":
        fastparquet.write(str(path), data)
    found = variable(data if kind == "frame" else read_data(path))
    assert (found.type, found.levels, found.counts) == (wanted, tuple(levels), (60, 30, 30))


@pytest.mark.parametrize("dtype", ["str", "category"])
def test_a_slip_among_numbers_is_no_level_unless_the_user_says_so(dtype):
    frame = pd.DataFrame({"x": [*cycle(["1", "2", "3"]), "l", "l"]}, dtype=dtype)
    with pytest.raises(InputError, match="row 120, has 'l'"):
        variable(frame)
    assert variable(frame, types={"x": "nominal"}).levels == ("1", "2", "3", "l")
