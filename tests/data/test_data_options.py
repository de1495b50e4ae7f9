"""The command's options for data."""

import pytest

from lvida import Covariance, InputError, Preparation
from lvida_gui.cli.data import add_data_arguments, load_data, preparation_from
from lvida_gui.cli.main import Parser


def parse(*words):
    parser = Parser("lvida")
    add_data_arguments(parser, required=False)
    return parser.parse_args(map(str, words))


def test_reading_options(tmp_path):
    (tmp_path / "a.csv").write_text("long;names\nx;y\n1,234;1\n7;2\n")
    data = load_data(parse("--data", tmp_path / "a.csv", "--header", 2, "--decimal", "comma"))
    assert data.frame["x"].tolist() == [1.234, 7]
    with pytest.raises(InputError, match="takes no sample size"):
        load_data(parse("--data", tmp_path / "a.csv", "--samples", 9))
    assert load_data(parse()) is None
    with pytest.raises(InputError, match="--sheet needs --data"):
        load_data(parse("--sheet", "A"))


@pytest.mark.parametrize("option", ["--data", "--covariance"])
def test_a_matrix_is_a_matrix_under_either_option(tmp_path, option):
    (tmp_path / "m.csv").write_text("a,b,c\n4,1,2\n1,5,0\n2,0,6\n")
    data = load_data(parse(option, tmp_path / "m.csv", "--samples", 90))
    assert (type(data), data.samples) == (Covariance, 90)


def test_a_transform_for_one_variable_overrides_that_for_all():
    args = parse("--transform", "DOSE=log", "--transform", "standardize", "--column", "age=a=1")
    expected = Preparation({"age": "a=1"}, {"dose": "log", "age": "standardize"})
    assert preparation_from(args, ["dose", "age"], None) == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["--transform", "doze=log"], "doze, which is not one of the variables"),
        (["--transform", "sqrt"], "no transform 'sqrt'"),
        (["--column", "dose"], "VARIABLE=COLUMN"),
    ],
)
def test_slips_are_refused(words, message):
    with pytest.raises(InputError, match=message):
        preparation_from(parse(*words), ["dose"], None)


def test_codes_and_rows_add_to_those_that_were_saved():
    args = parse("--missing", -99, "--missing", "DOSE=<=5", "--missing", "<=1", "--drop-row", 3, 4)
    found = preparation_from(args, ["dose"], None, Preparation(missing={"dose": 9}, keep_rows=7))
    codes = {"": [-99, "<=1"], "dose": [9, "<=5"]}
    assert found == Preparation(missing=codes, drop_rows=[3, 4], keep_rows=7)
