"""Graph files that other programs really wrote. These tests skip without them."""

import csv
import re

import pytest

import lvida
from lvida import AmbiguityError
from lvida.files.graphs.formats import looks_like_graph
from reference import SHARED, needs_shared

ANSWERS = {
    "clmatrix": {"names": "numbered"},
    "adj01": {"coding": "adjacency"},
    "amat_pag": {"coding": "amat.pag"},
    "json_old_bootstrap": {"undirected": "selection", "rare_edges": "keep"},
    "text_ambiguous|text_commas|json_old": {"undirected": "selection"},
}


@needs_shared
def test_every_reference_graph_has_its_counts():
    with (SHARED / "files" / "SOURCES.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    rows = [row for row in rows if " nodes, " in row["counts"]]
    assert len(rows) > 30
    for row in rows:
        path = SHARED / "files" / row["file"]
        answer = next((given for key, given in ANSWERS.items() if re.match(key, path.name)), {})
        if answer:
            with pytest.raises(AmbiguityError) as caught:
                lvida.read_graph(path)
            assert caught.value.option in answer
        graph = lvida.read_graph(path, **answer)
        circles = sum(edge.token.count("o") for edge in graph.edges)
        assert row["counts"].startswith(f"{len(graph)} nodes, {len(graph.edges)} edges, ")
        assert f" {circles} circles" in row["counts"] or "circles" not in row["counts"]
        assert looks_like_graph(path.read_text())
    for path in (SHARED / "files" / "data").glob("*.txt"):
        assert not looks_like_graph(path.read_text())


@needs_shared
def test_the_same_graph_from_different_programs():
    files = SHARED / "files"
    sachs = [map(str, lvida.read_graph(path).edges) for path in files.glob("*/tetrad_sachs_fci.*")]
    unordered = [{frozenset(e.split()) if "<->" in e else e for e in found} for found in sachs]
    assert unordered == 4 * unordered[:1]
    pag = lvida.read_graph(files / "graphs" / "text_pag1.txt")
    assert lvida.read_graph(files / "graphs_generated" / "causallearn_pag1.dot") == pag
    assert lvida.check(pag).size.count == 136
    arth = lvida.read_graph(files / "networks" / "arth150.json")
    matrix = lvida.read_graph(files / "graphs" / "adj01_arth150.csv", coding="adjacency")
    assert set(matrix.edges) == set(arth.edges)
