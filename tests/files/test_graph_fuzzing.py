"""Damaged graph and knowledge files give a result or an InputError, and nothing else."""

import io
import json
import random
import re
from contextlib import suppress

import networkx as nx
import numpy as np
import pytest

import lvida
from lvida import Drawing, Graph, InputError, format_graph, parse_drawing
from lvida.files.graphs.edge_list import format_edge_list, parse_edge_list
from lvida.files.graphs.formats import FORMATS, looks_like_graph
from lvida.files.knowledge import parse_knowledge

ROUNDS = 500
DRAWING = Drawing(Graph.of("a --> b", "b o-o c", "d"), {"a": (1, 2)}, ("a",), ("c",))
NODE = {"name": "a", "nodeType": {"ordinal": 1}, "centerX": 1, "centerY": 2}
EDGE = {"node1": NODE, "node2": {"name": "b"}, "endpoint1": "TAIL", "endpoint2": {"ordinal": 1}}
SAMPLES = {key: format_graph(DRAWING, key) for key in FORMATS} | {
    "json": json.dumps({"graph": {"nodes": [NODE], "edgesSet": [EDGE]}}),
    "arcs": '{"nodes": ["a", "b"], "arcs": [["a", "b"]]}',
    "groups": 'dag { {a b} -> {c <-> d} a -> b a <-> b a [pos="1,1"] b [pos="2,2"] }',
    "graphviz": 'digraph g { edge [dir=both] 0 [label=<<b>a</b>>] subgraph s {0:n, "b"+"c"} -> d }',
    "old": "x E @0,1\ny O @2,1\n\nx y\n",
    "table": 'Title\n"a" "b"\n"a" 0 2\n"b" 3 0\n',
    "bare": "0 -1 0\n1 0 2\n0 2 0\n",
    "rows": 'from,to,from_mark,to_mark,strength\n"a",b,circle,arrow,0.9\nb,c,tail,arrow,1\n',
    "gml": 'graph [ directed 1 node [ id 0 label "a" ] node [ id 1 ] edge [ source 0 target 1 ] ]',
    "graphml": "\n".join(nx.generate_graphml(lvida.to_networkx(DRAWING.graph))),
    "xml": "<graph><variables><variable>a</variable></variables><edge>a o-> b</edge></graph>",
    "code": "g <- model2network('[a][b|a][c|a:b]') # a note",
    "nested": "[[0, 1], [0, 0]]",
}
KNOWLEDGE = (
    '/knowledge\naddtemporal\n1* a "b"\n2- c*\nforbiddirect\na b\nrequiredgroup\na b\nc\n'
    "// lvida: causes a c\n// lvida: randomized a\n"
)
PIECES = [
    *"{}[]()<>\"'\\,;:=@#*-+./ \t\n\r\0\x85\u2028\ud800é²٣",
    *("", "\n\n", "-->", "->", "o-o", "...", "null", "true", "1e999", "nan", "-1", "0", "3", "/*"),
    *("9" * 5_000, "graph", "node", "subgraph", "Graph Edges:", "comma", '""', "()", "[]", "{}"),
]


def damaged(text, rng):
    parts = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 4)):
        start = rng.randrange(len(parts) + 1)
        stop = start + rng.choice((0, 1, 1, 3, 10, len(parts)))
        copied = rng.randrange(len(parts) + 1)
        parts[start:stop] = rng.choice(([rng.choice(PIECES)], [], parts[copied : copied + 9]))
    return "".join(parts)


@pytest.mark.parametrize("key", SAMPLES)
def test_graph_readers(key):
    rng = random.Random(key)
    options = {"undirected": "cpdag", "names": "numbered", "coding": "adjacency"}
    outcomes = set()
    for _ in range(ROUNDS):
        text = damaged(SAMPLES[key], rng)
        looks_like_graph(text)
        try:
            graph = parse_drawing(text, **dict(rng.sample(list(options.items()), 2))).graph
        except InputError as error:
            message = str(error)
        else:
            message = ""
            assert (
                parse_drawing(format_graph(graph, "edges"), undirected="selection").graph == graph
            )
        assert len(message) < 2_000
        outcomes.add(bool(message))
    assert outcomes == {True, False}


def test_typed_edge_lists_never_raise():
    rng = random.Random(1)
    for _ in range(ROUNDS):
        graph, _ = parse_edge_list(damaged('(u), "a b"\n1. a o-> b dd\nb->c<->d # note', rng))
        assert parse_edge_list(format_edge_list(graph)) == (graph, ())


def test_knowledge_reader():
    rng = random.Random(2)
    for _ in range(3 * ROUNDS):
        with suppress(InputError):
            assert set(parse_knowledge(damaged(KNOWLEDGE, rng), "abc").names) <= set("abc")


def test_damaged_bytes(tmp_path):
    rng = random.Random(3)
    array = io.BytesIO()
    np.save(array, np.array([[0, -1], [1, 0]]))
    outcomes = set()
    for raw in (array.getvalue(), SAMPLES["tetrad"].encode("utf-16")) * (ROUNDS // 5):
        spoiled = bytearray(raw[: rng.choice((len(raw), len(raw), rng.randint(1, len(raw))))])
        spoiled[rng.randrange(len(spoiled))] = rng.choice((0, 57, rng.randrange(256)))
        (tmp_path / "graph").write_bytes(spoiled)
        try:
            outcomes.add(type(lvida.read_graph(tmp_path / "graph", names="numbered")))
        except InputError:
            outcomes.add(InputError)
    assert outcomes == {Graph, InputError}
