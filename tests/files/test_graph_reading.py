import json

import numpy as np
import pytest

import lvida
from lvida import AmbiguityError, Graph, InputError, LimitError, parse_drawing
from lvida.files.graphs.formats import looks_like_graph
from lvida.files.graphs.matrix import encode
from lvida.simulation import random_dag


def edges(text, **options):
    return sorted(map(str, parse_drawing(text, **options).graph.edges))


def question(text, **options):
    with pytest.raises(AmbiguityError) as caught:
        parse_drawing(text, **options)
    return caught.value.option, list(caught.value.choices)


def tetrad(nodes, *lines):
    return f"Graph Nodes:\n{nodes}\n\nGraph Edges:\n" + "\n".join(lines)


def tetrad_json(nodes, *links, **more):
    keys = "node1", "endpoint1", "endpoint2", "node2"
    listed = [({"name": a}, at_a, at_b, {"name": b}) for a, at_a, at_b, b in links]
    edge_set = [dict(zip(keys, link, strict=True)) for link in listed]
    return {"nodes": nodes, "edgesSet": edge_set, **more}


def test_tetrad_text_with_everything_that_can_follow_an_edge():
    text = "Search took 3 s\n" + tetrad(
        "A;B,(L);7;lone",
        "1. A o-> B [A <-> B dd nl]:0.3000;[no edge]:0.1000;[edge]:0.9000 pd pl",
        "2. A ... 7 [no edge]:0.7;[A --> 7]:0.3",
        "3. 7 <-- L dd nl",
        "",
        "B o-o new",
        "",
        "Graph Attributes:",
        "Score: -13.3",
        "Ambiguous triples (i.e. list of triples for which there is ambiguous data):",
        "<A, B, 7>",
    )
    graph = parse_drawing(text).graph
    assert graph.names == ("A", "B", "L", "7", "lone", "new")
    assert graph.latent == {"L"}
    assert edges(text) == ["A o-> B", "B o-o new", "L --> 7"]


def test_causal_learn_prints_names_with_spaces():
    text = tetrad("blood pressure;dose, mg", "1. dose, mg o-> blood pressure")
    assert edges(text) == ["dose, mg o-> blood pressure"]


@pytest.mark.parametrize("ordinals", [False, True])
def test_tetrad_json_of_each_generation(ordinals):
    def enum(word, number):
        return {"ordinal": number} if ordinals else word

    nodes = [
        {"name": "A", "nodeType": enum("MEASURED", 0), "centerX": 5, "centerY": 7},
        {"name": "B", "nodeType": {"ordinal": 0}, "centerX": -1, "centerY": -1},
        {"name": "U", "nodeType": enum("LATENT", 1)},
    ]
    links = [
        ("A", enum("ARROW", 1), enum("CIRCLE", 2), "B"),
        ("U", enum("TAIL", 0), enum("ARROW", 1), "A"),
        ("U", enum("NULL", 4), enum("NULL", 4), "B"),
    ]
    for top in tetrad_json(nodes, *links), {"graph": tetrad_json(nodes, *links)}:
        drawing = parse_drawing(json.dumps(top))
        assert edges(json.dumps(top)) == ["B o-> A", "U --> A"]
        assert (drawing.positions, drawing.graph.latent) == ({"A": (5, 7)}, {"U"})


def test_an_undirected_edge_is_asked_about_unless_the_file_settles_it():
    plain = tetrad("A;B;C", "1. A --- B", "2. B --> C")
    assert question(plain) == ("undirected", ["cpdag", "selection"])
    assert question("dag { A -- B }") == question("graph { A -- B }") == question(plain)
    assert edges(plain, undirected="cpdag") == ["A o-o B", "B --> C"]
    assert edges(plain, undirected="selection") == ["A --- B", "B --> C"]
    assert edges(tetrad("A;B;C", "1. A --- B", "2. B o-> C")) == ["A --- B", "B o-> C"]
    assert edges("pdag { A -- B }") == ["A o-o B"]
    assert edges("mag { A -- B }") == ["A --- B"]
    flagged = tetrad_json([], ("A", "TAIL", "TAIL", "B"), pattern=True, pag=False)
    assert edges(json.dumps(flagged)) == ["A o-o B"]


def test_arrows_both_ways_are_asked_about():
    assert question("digraph { a -> b; b -> a }")[0] == "undirected"
    assert edges("digraph { a -> b; b -> a }", undirected="cpdag") == ["a o-o b"]


def test_dagitty_chains_groups_and_attributes():
    drawing = parse_drawing(
        'g <- dagitty(\'dag "my model" { bb="0,0,1,1" x [e,pos="0.1,-2.5"]; "y \\"1\\"" [outcome]\n'
        'u [u] {a {b -> c}} -> x -> "y \\"1\\"" <- u [pos="9,9",beta=-.5] }\')'
    )
    assert sorted(map(str, drawing.graph.edges)) == [
        *("a --> x", "b --> c", "b --> x", "c --> x", 'u --> y "1"', 'x --> y "1"')
    ]
    assert drawing.positions == {"x": (0.1, -2.5)}
    assert (drawing.treatments, drawing.outcomes) == (("x",), ('y "1"',))
    assert drawing.graph.latent == {"u"}
    assert edges("pag{a@->b<-@c@-@d--@e@--f}") == [
        *("a o-> b", "c o-> b", "c o-o d", "d --o e", "f --o e")
    ]
    assert edges("a -> {b edge}") == ["a --> b", "a --> edge"]


@pytest.mark.parametrize("links", ["x y @0.5,0.5\nmy%20u x y", "0 1 0\n0 0 0\n1 1 0"])
def test_the_older_dagitty_form(links):
    drawing = parse_drawing(f"x E @0,1\ny O @2,1\nmy%20u U @1,0\n\n{links}\n")
    assert sorted(map(str, drawing.graph.edges)) == ["my u --> x", "my u --> y", "x --> y"]
    assert (drawing.treatments, drawing.graph.latent) == (("x",), {"my u"})
    assert drawing.positions["y"] == (2, 1)


def test_mutual_arcs_of_the_older_dagitty_form_are_bidirected():
    assert edges("X E @0,0\nY O @1,0\nZ 1 @0,1\n\nX Y Z\nZ X Y\n") == [
        "X --> Y",
        "X <-> Z",
        "Z --> Y",
    ]


@pytest.mark.parametrize(
    ("statements", "expected"),
    [
        ("a -> b", "a --> b"),
        ("a -> b [dir=back]", "b --> a"),
        ("a -> b [dir=both]", "a <-> b"),
        ("a -> b [arrowhead=none; dir=both arrowtail=normal]", "b --> a"),
        ('a -> b [arrowtail="odot"][arrowhead=vee]', "a o-> b"),
        ("a -> b [dir=forward, arrowtail=odot]", "a --> b"),
        ("edge [dir=both, arrowtail=odot, arrowhead=odot] a -> b", "a o-o b"),
        ("subgraph s { edge [dir=both] } a:n -> b:p:s", "a --> b"),
        ('a -> b [label="[-->]:0.9\n[o-o] }"] /* c -> d */ // e -> f\n', "a --> b"),
        ("a [label=<<b>A</b>>] a -> b; b -> c [style=invis]; rankdir=LR", "a --> b"),
        ('0 [label=a]; 1 [label="b"]; 0 -> 1', "a --> b"),
        ('a [label="Age"]; "a" -> "" + "b"', "a --> b"),
    ],
)
def test_dot_marks_are_in_the_attributes(statements, expected):
    assert edges(f"// drawn by hand\nstrict digraph G {{ {statements} }}") == [expected]


def test_dot_squares_are_latent_only_in_causal_learns_files():
    assert parse_drawing("digraph { 0 [label=U, shape=square] }").graph.latent == {"U"}
    assert not parse_drawing("digraph { x [shape=square] }").graph.latent
    assert parse_drawing('digraph { x [pos="1,2!"] }').positions == {"x": (1, -2)}


@pytest.mark.parametrize(
    "text",
    [
        '"","a","b","c"\n"a",0,2,0\n"b",1,0,2\n"c",0,3,0\n',
        '"a" "b" "c"\n"a" 0 2 0\n"b" 1 0 2\n"c" 0 3 0\n',
        "a,b,c\n0,2,0\n1,0,2\n0,3,0",
        "My PAG, run 2\n\n;a;b;c\na;0,0;2,0;0,0\n;;;\nb;1,0;0,0;2,0\nc;0,0;3,0;0,0\nSource: fci\n",
        "\ta\tb\tc\t\r\nc\t0\t3\t0\t\r\na\t0\t2\t0\t\r\nb\t1\t0\t2\t\r\n",
        "  a b c\na . 2 .\nb 1 . 2\nc . 3 .",
        ",a,b,c\n0,0,2,0\n1,1,0,2\n2,0,3,0",
        "  [,1] [,2] [,3]\na 0 2 0\nb 1 0 2\nc 0 3 0",
        "# a b c\n0.0e+00 2.0e+00 0.0e+00\n1.0e+00 0.0e+00 -1.0e+00\n0.0e+00 1.0e+00 0.0e+00",
        '```json\n{"nodes": [], "edgesSet": [{"node1": "a", "endpoint1": 2, "endpoint2": 1,'
        '"node2": "b"}, {"node1": "b", "endpoint1": 0, "endpoint2": 1, "node2": "c"}]}\n```',
    ],
)
def test_layouts_of_one_graph(text):
    assert edges(text) == ["a o-> b", "b --> c"]
    assert looks_like_graph(text)


@pytest.mark.parametrize(
    "text",
    ["1,2\n0,2\n3,0", '"1" "2"\n"1" 0 2\n"2" 3 0', ",1,2\n1,0,2\n2,3,0", ",X1,X2\n1,0,2\n2,3,0"],
)
def test_a_header_of_numbers_is_told_by_shape(text):
    assert [edge.replace("X", "") for edge in edges(text)] == ["1 --> 2"]


def test_what_r_writes_for_quotes_and_for_no_names():
    assert edges('"a \\"1\\"" "b"\n"a \\"1\\"" 0 2\n"b" 3 0') == ['a "1" --> b']
    assert edges("     [,1] [,2]\n[1,]    0    2\n[2,]    3    0", names=["a", "b"]) == ["a --> b"]


def test_row_names_win_over_a_header_that_r_has_altered():
    assert edges('"","body.mass","X2b"\n"body mass",0,2\n"2b",3,0') == ["body mass --> 2b"]


def test_a_coding_is_never_guessed():
    no_tails, symmetric, one_way = "a,b,c\n0,2,0\n2,0,1\n0,1,0", "a,b\n0,1\n1,0", "a,b\n0,1\n0,0"
    assert question(no_tails) == ("coding", ["amat.pag", "causal-learn"])
    assert edges(no_tails, coding="amat.pag") == ["a <-> b", "b o-o c"]
    assert edges(no_tails, coding="causal-learn") == ["a o-o b", "b <-> c"]
    assert question(symmetric) == (
        "coding",
        ["amat.pag", "causal-learn", "amat.cpdag", "adjacency"],
    )
    assert edges(symmetric, coding="amat.cpdag") == ["a o-o b"]
    assert question(one_way) == ("coding", ["amat.cpdag", "adjacency"])
    assert edges(one_way, coding="amat.cpdag") == ["b --> a"]
    assert edges("a,b\nFALSE,TRUE\nFALSE,FALSE", coding="adjacency") == ["a --> b"]
    assert edges("a,b\n0,2\n3,0", coding="amat.pag-transposed") == ["b --> a"]
    assert edges("a,b\n0,2\n1,0") == ["a o-> b"]  # on which both codings agree
    assert edges("a,b\n0,0\n0,0") == []


@pytest.mark.parametrize("coding", ["amat.pag", "causal-learn"])
def test_a_transposed_pag_is_asked_about_and_a_plain_one_is_not(coding):
    asked = 0
    for seed in range(60):
        pag = lvida.to_pag(random_dag(7, 2, 2.5, seed))
        matrix = np.array(encode(pag, coding), dtype=int)
        if any(edge.token == "-->" for edge in pag.edges):
            assert lvida.from_matrix(matrix, pag.names) == pag
            with pytest.raises(AmbiguityError, match=f"{coding}-transposed"):
                lvida.from_matrix(matrix.T, pag.names)
            assert lvida.from_matrix(matrix.T, pag.names, coding=f"{coding}-transposed") == pag
            asked += 1
    assert asked > 15


def test_tetrads_layout_of_amat_pag_is_asked_about_even_for_a_mag():
    text = '"a" "b" "c" \n"a" 0 3 0 \n"b" 2 0 3 \n"c" 0 2 0 \n'
    assert question(text) == ("coding", ["amat.pag", "amat.pag-transposed"])
    assert edges(text, coding="amat.pag-transposed") == ["a --> b", "b --> c"]


@pytest.mark.parametrize(
    "text", ["0 -1\n1 0", "[[ 0 -1]\n [ 1\n  0]]", "array([[0., -1.], [1., 0.]])"]
)
def test_a_nameless_matrix_takes_names_only_when_told(text):
    assert question(text) == ("names", ["data", "numbered"])
    assert edges(text, names="numbered") == ["X1 --> X2"]
    assert edges(text, names=["X2", "X1"]) == ["X2 --> X1"]
    with pytest.raises(InputError, match="cannot take 3 names"):
        parse_drawing(text, names=["a", "b", "c"])


def test_given_names_replace_only_those_that_count_columns():
    printed = tetrad("X2;X1", "1. X1 --> X2")
    assert edges(printed, names=["dose", "pain"]) == ["dose --> pain"]
    assert edges(printed, names=["X2", "X1"]) == ["X1 --> X2"]
    assert edges(tetrad("a;b", "1. a --> b"), names=["dose", "pain"]) == ["a --> b"]


def test_numpy_files_hold_numbers_only(tmp_path):
    np.save(tmp_path / "g.npy", np.array([[0, -1], [1, 0]]))
    assert lvida.read_graph(tmp_path / "g.npy", names=["a", "b"]) == Graph.of("a --> b")
    np.save(tmp_path / "g.npy", np.array([[print]]), allow_pickle=True)
    with pytest.raises(InputError, match="objects"):
        lvida.read_graph(tmp_path / "g.npy", names="numbered")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_content_and_not_extension_picks_the_format(tmp_path, encoding):
    path = tmp_path / "graph.csv"
    path.write_text(tetrad("größe;é", "1. größe --> é"), encoding=encoding, newline="\r\n")
    assert lvida.read_graph(path) == Graph.of("größe --> é")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (" \n", "empty"),
        ("Dear colleague,\nhere it is.", "not a graph in a known format"),
        (tetrad("A;B", "1. A ==> B"), "Line 5, '1. A ==> B', is not an edge"),
        (tetrad("A;B", "1. A --> B", "", "B -> A"), "Line 7"),
        (tetrad("A;B", "1. A --> B C"), "Line 5"),
        (tetrad("A;B", "1. A --> A"), "joins a node to itself"),
        (tetrad("A;B", "1. A --> B", "2. A o-o B"), "only one edge"),
        (tetrad("A;[S]"), "'S' is marked as a selection variable"),
        (tetrad("A") + tetrad("B"), "second graph"),
        (tetrad("A;\x1b[2J"), "control character"),
        ("Graph Nodes:\nA;B\n", "'Graph Edges:' is missing"),
        ('{"nodes": [],\n"edgesSet": [}', "Line 2"),
        ('{"nodes": [], "arcs": [["a", "b"]], "arcs": []}', "'arcs' two values"),
        ("digraph { a -> b [dir=back, dir=both] }", "dir is both"),
        ('{"title": 1}', "holds no graph"),
        (json.dumps(tetrad_json([], ("A", "STAR", "ARROW", "B"))), "'star'"),
        ("dag {\na -> }", "Line 2: Expected a name but found '}'"),
        ("dag { a -> b", "Expected '}' but found the end"),
        ("dag { a -> b } c -> d", "Expected the end of the file"),
        ('dag { "a -> b }', "not closed"),
        ("dag { s [selected] }", "selection variable"),
        ("pag { a -> b a @-> b }", "only one edge"),
        ("digraph { a -> b [arrowhead=tee] }", "arrowhead='tee'"),
        ("digraph { 0 [label=a] 1 [label=a] }", "two nodes named 'a'"),
        ("a,b\n0,0.5\n0,0", "row 'a', column 'b' holds 0.5"),
        ("a,b\n1,2\n3,0", "zero diagonal"),
        ("a,b\n0,3\n0,0", "row 'b', column 'a' holds 0"),
        ("a,a\n0,0\n0,0", "two nodes named 'a'"),
        ("a,b,c,d\n0,NA,0,0\n0,0,0,0\n0,0,0,0\n0,0,0,0", "Line 2, cell 2: 'NA'"),
        ("a,b,c,d\nNA,0,0,0\n0,0,0,0\n0,0,0,0\n0,0,0,0", "Line 2, cell 1: 'NA'"),
        ("a,b,c,d\n0,0,0,0\n0,0,0,0\n0,0,0,0\n0,0,0", "Line 5 has 3 cells"),
        ("0 0 1\n1 0 0", "square"),
        (",a,b\na,0,2\nz,3,0", "the column 'b' faces the row 'z'"),
        ("A --> B\nblood pressure --> B", "Line 2: .* goes in quotes"),
        ('<?xml version="1.0"?>\n<graph><edge>A --&gt; B</edge></graph>', "neither GraphML nor"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_drawing(text)


def test_limits():
    many = " ".join(f"v{number}" for number in range(500))
    for text in (
        '{"nodes": ' + "[" * 100_000,
        "dag {" + "{" * 100_000,
        f"dag {{ {{{many}}} -> {{{many}}} }}",
        tetrad(";".join(f"v{number}" for number in range(20_001))),
        "0 " * 30_000 + "\n" + "0 " * 30_000,
    ):
        with pytest.raises(LimitError):
            parse_drawing(text)
    assert edges("dag {" + "{" * 100 + "a" + "}" * 100 + "-> b }") == ["a --> b"]


@pytest.mark.parametrize(
    "text", ["a,b\n1.25,2.50\n0.75,--", "a,b\n0,1\n1,1\n0,0", "x\ty\nlow\thigh", '{"study": 1}', ""]
)
def test_data_are_not_taken_for_a_graph(text):
    assert not looks_like_graph(text)


@pytest.mark.parametrize(
    ("nodes", "lines", "message"),
    [
        ("A;B;C", "1. A --> B\n2. b --> C", "Line 5: .* no 'b'. It has 'B'"),
        ("A;B;C", "1. A --> B;", "no 'B;'. It has 'B'"),
        ("A;B;C", "1.A --> B", "no '1.A'. It has 'A'"),
        ("A B C", "1. A --> B", "Put ; between"),
        ("A;B;C", "1. A --> B\n\nB –> C", "Line 6.* is not an edge"),
        ("A;B;C", "1. A --> B\nMediators:\n2. B --> C", "Line 6 has an edge"),
    ],
)
def test_a_slip_in_tetrad_text_neither_splits_a_node_nor_drops_an_edge(nodes, lines, message):
    with pytest.raises(InputError, match=message):
        parse_drawing(f"Graph Nodes:\n{nodes}\nGraph Edges:\n{lines}")


@pytest.mark.parametrize("text", ["A -> B, C", "C, A -> B"])
def test_a_comma_that_may_be_meant_to_share_an_edge_is_refused(text):
    with pytest.raises(InputError, match="does not give 'C' the edge"):
        parse_drawing(text)
    assert parse_drawing(text.replace(",", ";")).graph.neighbours("C") == ()
    assert len(parse_drawing(f"{text}, B -> C").graph.edges) == 2
