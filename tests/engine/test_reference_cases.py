import pandas as pd
import pytest

import lvida
from reference import SHARED, needs_shared

pytestmark = needs_shared
CASES = SHARED / "cases"
INDEX = pd.read_csv(CASES / "INDEX.tsv", sep="\t", dtype=str) if CASES.is_dir() else None
ROWS = [] if INDEX is None else [row for row in INDEX.itertuples() if row.case != "dense/complete8"]


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.case)
def test_class_sizes(row):
    assert str(lvida.check(lvida.read_graph(CASES / f"{row.case}.graph.txt")).size) == row.mags


@pytest.mark.parametrize("case", [row.case for row in ROWS if row.has_expected == "yes"])
def test_expected_tables(case):
    graph = lvida.read_graph(CASES / f"{case}.graph.txt")
    frame = lvida.estimate(graph, lvida.read_covariance(CASES / f"{case}.cov.txt")).to_frame()
    pair = ["treatment", "outcome"]
    expected = pd.read_csv(CASES / f"{case}.expected.csv").sort_values(pair, ignore_index=True)
    found = frame[frame.status != "no-effect"].sort_values(pair, ignore_index=True)
    pd.testing.assert_frame_equal(
        found[expected.columns], expected, check_dtype=False, rtol=0, atol=1e-7
    )
    assert len(frame) == len(graph) * (len(graph) - 1)
    assert (frame.loc[frame.status == "no-effect", ["lower", "upper"]] == 0).all(axis=None)


@pytest.mark.parametrize(("name", "size"), [("text_pag1", 136), ("text_pag3", 15886692)])
def test_sizes_of_published_pags(name, size):
    graph = lvida.read_graph(SHARED / "files" / "graphs" / f"{name}.txt")
    assert str(lvida.check(graph).size) == str(size)
