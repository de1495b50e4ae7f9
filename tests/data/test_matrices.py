"""Covariance matrices in every layout, and never taken for rows of data."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from lvida import (
    AmbiguityError,
    Covariance,
    Dataset,
    InputError,
    LimitError,
    parse_data,
    read_covariance,
)
from lvida.data.prepare import prepare
from lvida.files.tables import open_data, open_text


def example(size):
    rows = np.random.default_rng(size).normal(size=(40, size)) * np.arange(1, size + 1)
    return [f"v{i}" for i in range(size)], np.cov(rows.T).round(5)


def grid(names, matrix, shape, labels):
    """The rows of cells of one layout."""
    hidden = {"blank": "", "NA": "NA", "zero": "0"}
    half, _, filler = shape.partition(" ")
    rows = []
    for i, name in enumerate(names):
        cells = [
            repr(value) if {"square": True, "lower": j <= i, "upper": j >= i}[half] else None
            for j, value in enumerate(matrix[i].tolist())
        ]
        cells = [cell or hidden[filler] for cell in cells if cell or filler]
        rows.append([name] * (labels != "none") + cells)
    corner = {"none": [], "short header": [], "empty corner": [""], "named corner": ["variable"]}
    return [corner[labels] + names, *rows] if labels in corner else rows


SHAPES = ["square", "lower", "upper", "lower blank", "upper blank", "lower NA", "upper NA"]
SHAPES += ["lower zero", "upper zero"]
LABELS = ["none", "short header", "empty corner", "named corner"]


@pytest.mark.parametrize("size", [2, 3, 9])
@pytest.mark.parametrize("shape", SHAPES)
def test_every_layout_is_recognised(size, shape):
    names, matrix = example(size)
    for labels in LABELS:
        for separator, mark in ",.", "\t.", ";,", " .":
            for above in "", "40\n", "Table 2\n\nN = 40\n":
                rows = grid(names, matrix, shape, labels)
                text = above + "\n".join(map(separator.join, rows)).replace(".", mark)
                data = open_text(text)
                assert isinstance(data, Covariance), text
                assert (data.names, data.samples) == (tuple(names), 40 if above else None), text
                assert (data.matrix == matrix).all(), text
                with pytest.raises(InputError, match="not rows of data"):
                    parse_data(text)


@pytest.mark.parametrize(
    "text",
    [
        "/Covariance\n164\na b c\n1.0\n .62 1.0\n -.10 .00 1.0",
        "// a comment\n164\na\tb\tc\n1\n.62  1\n-.1\t0 1\n\n/knowledge\naddtemporal\n1 a\n2 b c\n",
        "164,,\na,b,c\n1,,\n0.62,1,\n-0.1,0,1\n,,\n",
        "164\na;b;c\n1\n0,62;1\n−0,1;0;1\n",
        "n = 164\na\t1\nb\t.62**\t1\nc\t-.10\t.00\t1\n** p < .01",
        '164\n"","a","b","c"\n"c",-0.1,0,1\n"a",1,0.62,-0.1\n"b",0.62,1,0',
        "164\n,a,b,c\n0,1,0.62,-0.1\n1,0.62,1,0\n2,-0.1,0,1",
    ],
)
def test_spellings_of_one_correlation_matrix(text):
    sample = prepare(open_text(text), ["c", "A", "b"])
    assert sample.covariance.tolist() == [[1, -0.1, 0], [-0.1, 1, 0.62], [0, 0.62, 1]]
    assert (sample.summary.rows_used, sample.summary.standardized) == (164, True)


@pytest.mark.parametrize(
    "text", ["50\n1 2 3\n4\n1 5\n2 0 6", '"","1","2","3"\n"1",4,1,2\n"2",1,5,0\n"3",2,0,6']
)
def test_numbers_as_names(text):
    data = open_text(text)
    assert (data.names, data.matrix[2].tolist()) == (("1", "2", "3"), [2, 0, 6])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("50\na b c\n1\n.5 1\n.2 1", "Row 5, for c, has 2 entries"),
        ("50\na b c\n1\n.5 1\n", "there is none for c"),
        ("50\na b c\n1\n.5 1\n.2 .1 1\n3 4 5", "Row 6 is one more"),
        ("50\na b c\n1\n.5 1\n.2 o.1 1", "Row 5, column b, has 'o.1'"),
        ("50\na b c\n1\n.5 1\n* .1 1", "no usable number in row c, column a"),
        ("50\na b c\n1\n.5 -1\n.2 .1 1", "variance of b"),
        ("50\na b c\n1\n.5 1\n1.2 .1 1", "row c, column a implies a correlation of 1.2"),
        ("50\na b c\n1\n.9 1\n.9 -.9 1", "not positive definite.*row c.*a and b"),
        ("50\na b c\n1\n0 1\n1 1 2", "c is an exact linear function of a and b"),
        ("a,b,c\n2,.5,.2\n.5,1,.1\n.3,.1,1", "not symmetric.*0.3 in row c, column a"),
        (",a,b,c\na,1,.5,.2\nb,.5,1,.1\nd,.2,.1,1", "column 3 is c, but its row 3 is d"),
        ("1\n.5 1\n.2 .1 1", "no names"),
        ("2\na b c\n1\n.5 1\n.2 .1 1", "too few rows"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        prepare(open_text(text), ["a", "b", "c"])


def test_entries_of_unused_variables_do_not_matter():
    sample = prepare(open_text("50\na b c\n2\n.5 1\n* 9 -1"), ["b", "a"])
    assert sample.covariance.tolist() == [[1, 0.5], [0.5, 2]]


def test_ambiguous_entries_are_asked_about():
    text = "a;b\n4,000;1,500\n1,500;9,250"
    with pytest.raises(AmbiguityError, match="Row 2, column a"):
        open_text(text)
    assert open_text(text, decimal="comma").matrix[1].tolist() == [1.5, 9.25]
    assert open_text(text, decimal="point").matrix[1].tolist() == [1500, 9250]


@pytest.mark.parametrize(
    "text",
    [
        ",a,b,c\n,-,-,-\na,4,1,2\nb,1,5,0\nc,2,0,6",
        ",a,b,c\n,kg,cm,s\na,4,1,2\nb,1,5,0\nc,2,0,6",
        "c,b,a,\n2,1,4,a\n0,5,1,b\n6,0,2,c",
        "name,c,b,a\na,2,1,4\nb,0,5,1\nc,6,0,2",
        "Exported,2024-01-05\nRows,3\n\na,b,c\n4,1,2\n1,5,0\n2,0,6\nSource: us",
    ],
)
def test_untidy_matrices_are_not_taken_for_rows(text):
    assert prepare(open_text(text), "abc").covariance.tolist() == [[4, 1, 2], [1, 5, 0], [2, 0, 6]]


def test_small_tables_stay_tables():
    random = np.random.default_rng(1)
    for trial in range(150):
        size = int(random.integers(4, 12))
        shape = size + int(random.integers(0, 4)), size
        rows = [random.normal(size=shape), random.integers(1, 8, shape), random.random(shape)]
        frame = pd.DataFrame(rows[trial % 3]).add_prefix("x")
        assert isinstance(open_text(frame.to_csv(index=trial % 2 == 0)), Dataset)
    assert isinstance(open_text("a,b,c\n" + "1,1,1\n" * 8 + "2,3,5\n"), Dataset)
    assert isinstance(open_text("u,v,w\n1,2,4\n2,1,3\n4,4,1\n3,7,7\n5,3,2\n"), Dataset)
    assert isinstance(open_text("12\na,b\n" + "1,2\n3,5\n" * 6), Dataset)


def test_frames_and_workbooks(tmp_path):
    names, matrix = example(4)
    frame = pd.DataFrame(matrix, names, names)
    for given in frame, frame.reset_index(), frame.reset_index(drop=True):
        sample = prepare(given, names)
        assert sample.rows is None
        assert (sample.covariance == matrix).all()
        assert read_covariance(given, 40).samples == 40
    with xlsxwriter.Workbook(tmp_path / "m.xlsx", {"strings_to_numbers": True}) as book:
        sheet = book.add_worksheet()
        for number, row in enumerate(grid(names, matrix, "lower", "empty corner")):
            sheet.write_row(number + 2, 1, row)
    assert (open_data(tmp_path / "m.xlsx").matrix == matrix).all()


def test_sample_size_can_be_replaced(tmp_path):
    path = tmp_path / "m.txt"
    path.write_text("50\na b\n1\n.5 1")
    data = read_covariance(path, 80)
    assert data.samples == 80
    assert "the file says 50" in data.notes[0]
    with pytest.raises(InputError, match="sample size"):
        read_covariance(path, 0)


def test_too_many_variables():
    with pytest.raises(LimitError, match="10,001 variables"):
        open_text("/covariance\n9\n" + " ".join(f"x{i}" for i in range(10_001)) + "\n1\n")


def test_a_matrix_needs_neither_pandas_nor_scipy(tmp_path):
    (tmp_path / "m.txt").write_text("50\na b\n1\n.5 1")
    code = (
        "import sys; from lvida.data.prepare import prepare; from lvida.files import tables\n"
        "prepare(tables.open_data('m.txt'), 'ab')\n"
        "sys.exit('pandas' in sys.modules or 'scipy' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code], cwd=tmp_path).returncode == 0
