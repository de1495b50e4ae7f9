import random
from itertools import combinations

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import lvida
from lvida import AmbiguityError, Drawing, Edge, Graph, InputError, format_graph, parse_drawing
from lvida.files.graphs.edge_list import format_edge_list, parse_edge_list
from lvida.files.graphs.formats import FORMATS
from lvida.graph.graph import TOKENS

ODD_NAMES = [
    *("1", "2", "0", "1.", "-1", "1.50", "o", "x.y", "a-b", "two-ops", "größe", "血压", "dd", "NA"),
    *(
        "a b",
        " a",
        "a,b",
        "a;b",
        "a\tb",
        "a\nb",
        'say "a"',
        "it's",
        "a\\",
        "a\\b",
        "(a)",
        "[a]",
        "{",
    ),
    *(
        "-->",
        "a->b",
        "...",
        ".",
        "#a",
        "//a",
        "a:",
        "a|b",
        "=1+1",
        "@a",
        "<b>",
        "%20",
        "TRUE",
        "V1",
    ),
    *(
        "graph",
        "node",
        "Node",
        "edge",
        "subgraph",
        "dag",
        "amat.pag",
        "causal-learn",
        "[,1]",
        "[1,]",
    ),
    *("Graph Nodes:", "nodes", "```", "a→b"),
]
GRAPH = Graph.of("a o-> b", "b --> c", "c <-> d", "lone")


def random_graph(rng, names, tokens=tuple(TOKENS)):
    pairs = [pair for pair in combinations(names, 2) if rng.random() < 0.5]
    return Graph(names, [Edge.of(a, rng.choice(tokens), b) for a, b in pairs])


@pytest.mark.parametrize("key", FORMATS)
def test_a_graph_comes_back_whole_or_its_odd_name_is_reported(key):
    rng = random.Random(key)
    tokens = ("-->", "<--", "o-o") if key in ("amat.cpdag", "adjacency") else tuple(TOKENS)
    kept = 0
    for _ in range(400):
        graph = random_graph(rng, rng.sample(ODD_NAMES, rng.randint(0, 4)), tokens)
        try:
            text = format_graph(graph, key)
        except InputError as error:
            message = str(error)
        else:
            assert parse_drawing(text, undirected="selection").graph == graph, text
            kept += 1
            continue
        assert any(repr(name) in message for name in graph.names)
    assert 100 < kept < 400


@pytest.mark.parametrize("key", ["dagitty", "dot"])
def test_positions_roles_and_latent_flags_come_back(key):
    positions = {name: (index / 3, -1e-7 * index) for index, name in enumerate(GRAPH.names)}
    drawing = Drawing(GRAPH.with_latent(["d"]), positions, ("a", "b"), ("c",))
    assert parse_drawing(format_graph(drawing, key)) == drawing


def test_latent_flags_are_never_dropped():
    graph = GRAPH.with_latent(["a"])
    for key in "tetrad", "edges":
        assert parse_drawing(format_graph(graph, key)).graph == graph
    for key in "pcalg", "causal-learn":
        with pytest.raises(InputError, match="cannot mark 'a' as latent"):
            format_graph(graph, key)


def test_what_other_programs_see(tmp_path):
    graph = Graph.of("a o-> b", "b --> c")
    assert format_graph(graph) == "Graph Nodes:\na;b;c\n\nGraph Edges:\n1. a o-> b\n2. b --> c\n"
    assert format_graph(graph, "dagitty") == "pag {\na\nb\nc\na @-> b\nb -> c\n}\n"
    lvida.write_graph(graph, tmp_path / "g.CSV")
    frame = pd.read_csv(tmp_path / "g.CSV", index_col=0)
    assert list(frame.index) == list(frame.columns) == ["a", "b", "c"]
    assert frame.to_numpy().tolist() == [[0, 2, 0], [1, 0, 2], [0, 3, 0]]
    lvida.write_graph(graph, tmp_path / "g.txt", "causal-learn")
    array = np.loadtxt(tmp_path / "g.txt")
    assert array.tolist() == [[0, 2, 0], [1, 0, -1], [0, 1, 0]]
    assert lvida.from_matrix(array, graph.names) == graph


@pytest.mark.parametrize(
    ("name", "key", "message"),
    [
        ("g.txt", None, "Tetrad text cannot hold .*'=a b'"),
        ("g.csv", None, "formula"),
        ("g.png", None, "picks no graph format"),
        ("g.txt", "word", "must be one of"),
    ],
)
def test_a_refusal_leaves_the_file_as_it_was(tmp_path, name, key, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        lvida.write_graph(Graph(["=a b"]), tmp_path / name, key)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_an_edge_list_holds_any_names():
    rng = random.Random(1)
    for _ in range(300):
        graph = random_graph(rng, rng.sample(ODD_NAMES, rng.randint(0, 9)))
        graph = graph.with_latent(name for name in graph.names if rng.random() < 0.2)
        assert parse_edge_list(format_edge_list(graph)) == (graph, ())


def test_an_edge_list_as_one_types_it():
    graph, errors = parse_edge_list(
        '# a note\nlone, (U)\n1. A o-> "b c" pd pl\nU->A<->D ; D → E  # more\n\n'
        "E <- é -- e\u0301x\nA o-> F [A o-> F]:0.9;[no edge]:0.1\ne\u0301"
    )
    assert not errors
    assert graph.names == ("lone", "U", "A", "b c", "D", "E", "é", "e\u0301x", "F")
    assert graph.latent == {"U"}
    assert sorted(map(str, graph.edges)) == [
        *("A <-> D", "A o-> F", "A o-> b c", "D --> E", "U --> A", "é --- e\u0301x", "é --> E")
    ]


def test_every_bad_line_of_an_edge_list_is_reported():
    lines = {
        "A --> B": None,
        "B --> A": "line 1 has A --> B",
        "A -->": "missing after",
        "--> B": "missing before",
        "A => C": "found '=>'",
        "A ---> C": "not an edge",
        "Ao->C": "spaces around",
        "Ao-oC": "spaces around",
        '"C --> A': "not closed",
        "C --> C": "itself",
        "B <-- A": None,
    }
    graph, errors = parse_edge_list("\n".join(lines))
    expected = [(number, text) for number, text in enumerate(lines.values(), 1) if text]
    assert graph == Graph.of("A --> B")
    for error, (number, text) in zip(errors, expected, strict=True):
        assert error.line == number
        assert text in error.message


def test_networkx_round_trip():
    drawing = Drawing(GRAPH.with_latent(["d"]), {"a": (1.0, 2.0)}, ("a",), ("c",))
    exported = lvida.to_networkx(drawing)
    assert list(exported.edges(data=True)) == [("b", "c", {"marks": "-->"})]
    assert exported.nodes["a"] == {"exposure": True, "pos": (1, -2)}
    assert lvida.drawing_from_networkx(exported) == drawing


def test_networkx_sees_only_definite_causes_and_loses_no_edge():
    rng = random.Random(2)
    for _ in range(200):
        graph = random_graph(rng, rng.sample([n for n in ODD_NAMES if n.isprintable()], 5))
        exported = lvida.to_networkx(graph)
        assert set(exported.edges) == {edge[:2] for edge in graph.edges if edge.token == "-->"}
        assert lvida.from_networkx(exported, undirected="selection") == graph
        saved = "\n".join(nx.generate_graphml(exported))
        assert parse_drawing(saved, undirected="selection").graph == graph
    with pytest.raises(InputError, match="no node is 'd'"):
        lvida.from_networkx(nx.relabel_nodes(lvida.to_networkx(GRAPH), {"d": "e"}))
    assert lvida.from_networkx(nx.DiGraph([(1, 2, {"marks": "<->"})])) == Graph.of("1 <-> 2")


def test_only_a_graph_that_cannot_be_a_mag_is_exported_as_a_dag():
    for graph in Graph.of("a --> b"), Graph.of("a <-> b"), Graph.of("a"):
        assert format_graph(graph, "dagitty").startswith("mag {")
    assert format_graph(Graph.of("u --> a").with_latent("u"), "dagitty").startswith("dag {")


def test_plain_networkx_graphs():
    assert lvida.from_networkx(nx.DiGraph([(1, 2), (3, 2)])) == Graph.of("1 --> 2", "3 --> 2")
    for source in nx.Graph([("a", "b")]), nx.DiGraph([("a", "b"), ("b", "a")]):
        with pytest.raises(AmbiguityError):
            lvida.from_networkx(source)
        assert lvida.from_networkx(source, undirected="cpdag") == Graph.of("a o-o b")
    with pytest.raises(InputError, match="does not keep the direction"):
        lvida.from_networkx(lvida.to_networkx(GRAPH).to_undirected())
    with pytest.raises(InputError, match="two nodes"):
        lvida.from_networkx(nx.DiGraph([(1, "1")]))
