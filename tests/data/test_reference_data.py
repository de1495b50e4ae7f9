"""Every real data file opens with the counts that its catalogue gives."""

import csv
import re

import pytest

from lvida import InputError, read_covariance, read_data
from lvida.data.prepare import prepare
from lvida.files.tables import open_data
from reference import SHARED, needs_shared

pytestmark = needs_shared
FILES = SHARED / "files"


def test_counts():
    with (FILES / "SOURCES.tsv").open(encoding="utf-8") as listed:
        entries = [*csv.DictReader(listed, delimiter="\t")]
    entries = [entry for entry in entries if entry["file"].startswith(("data/", "matching/"))]
    assert len(entries) >= 15
    for entry in entries:
        data = open_data(FILES / entry["file"])
        first, second, third = [*map(int, re.findall(r"\d+", entry["counts"])), 0][:3]
        if "variables" in entry["counts"]:
            assert (len(data.names), data.samples) == (first, second)
            continue
        row_names = "row names" in entry["what it is"]
        assert data.frame.shape == (first, second - row_names)
        assert data.frame.isna().sum().sum() == (third if "missing" in entry["counts"] else 0)


def test_the_building_data_are_collinear():
    data = read_data(FILES / "data/ENB2012_data.xlsx")
    with pytest.raises(InputError, match=r"collinear: X4 .* X2 and X3"):
        prepare(data, data.names)
    assert prepare(data, [name for name in data.names if name != "X4"]).summary.rows_used == 768


def test_exact_covariances_pass_unchanged():
    for path in sorted(SHARED.glob("cases/*/*.cov.txt")):
        data = read_covariance(path)
        last = [*map(float, path.read_text().splitlines()[-1].split())]
        assert prepare(data, data.names).covariance[:, -1].tolist() == last
