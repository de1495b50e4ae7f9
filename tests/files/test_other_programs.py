"""Graphs as other programs write them: tables of edges, GML, XML and code."""

import json

import networkx as nx
import pytest

from lvida import AmbiguityError, InputError, LimitError, parse_drawing
from lvida.files.graphs.formats import looks_like_graph
from lvida.graph.graph import TOKENS, Edge

ARCS = nx.DiGraph([("rain", "größe"), ("größe", "crop")])
DAG = ["größe --> crop", "rain --> größe"]
PAG = ["größe --> crop", "rain o-> größe"]
GRAPHML = (
    '<graphml xmlns="http://graphml.graphdrawing.org/xmlns" '
    'xmlns:y="http://www.yworks.com/xml/graphml">'
    '{}<graph edgedefault="directed">{}</graph></graphml>'
)
YED_NODE = (
    '<node id="n{}"><data key="d0"><y:ShapeNode><y:Geometry x="1.0" y="2.0"/>'
    "<y:NodeLabel>{}</y:NodeLabel></y:ShapeNode></data></node>"
)
YED_EDGE = (
    '<edge id="e0" source="n{}" target="n{}"><data key="d1"><y:PolyLineEdge>'
    '<y:Arrows source="{}" target="{}"/></y:PolyLineEdge></data></edge>'
)
YED = GRAPHML.format(
    '<key for="node" id="d0" yfiles.type="nodegraphics"/>'
    '<key for="edge" id="d1" yfiles.type="edgegraphics"/>',
    "".join(YED_NODE.format(*node) for node in enumerate(ARCS))
    + YED_EDGE.format(0, 1, "transparent_circle", "standard")
    + YED_EDGE.format(2, 1, "delta", "none"),
)
IGRAPH = GRAPHML.format(
    '<key id="v_name" for="node" attr.name="name" attr.type="string"/>',
    "".join(f'<node id="n{i}"><data key="v_name">{v}</data></node>' for i, v in enumerate(ARCS))
    + '<edge source="n0" target="n1"/><edge source="n1" target="n2"/>',
)


def edges(text, **options):
    return sorted(map(str, parse_drawing(text, **options).graph.edges))


@pytest.mark.parametrize(
    "text",
    [
        '"","from","to"\n"1","rain","größe"\n"2","größe","crop"\n',
        '"from" "to"\n"1" "rain" "größe"\n"2" "größe" "crop"\n',
        '     from    to\n[1,] "rain"  "größe"\n[2,] "größe" "crop"',
        "Arcs from farm to market\n\nChild;Parent;Weight\ngröße;rain;0,125\n;;\ncrop;größe;-2\n",
        '"to","from",""\n"größe","rain","1"\n"crop","gro\u0308ße","2"',
        "effect\tcause\ngröße\train\ncrop\tgröße",
        "From_Node,To_Node,effect\nrain,größe,0.31\ngröße,crop,1.25",
        "Source,Target,Type,Id\nrain,größe,Directed,0\ngröße,crop,Directed,1",
        "from,to,value\nrain,größe,1\ngröße,rain,0\nrain,crop,0\ngröße,crop,1",
        "| from | to |\n|---|---|\n| rain | größe |\n| größe | crop |",
        "   v  w  e   x   y\n1 rain größe -> NA NA\n2 crop größe <- NA NA",
        "\n".join(nx.generate_gml(ARCS)),
        "\n".join(nx.generate_graphml(ARCS)),
        IGRAPH,
        'Creator "igraph 2.0"\nVersion 1\ngraph\n[\n directed 1\n node\n [\n id 0\n name "rain" ]\n'
        'node [ id 1 name "größe" ] node [ id 2 name "crop" ]\n'
        "edge [ source 0 target 1 ] edge [ source 1 target 2 ]\n]",
        'graph[directed 1 node[id "rain" label "rain"] node[id "größe"] node[id "crop"]\n'
        'edge[source "rain" target "größe"] edge[source "größe" target "crop"]]',
        "digraph { 0 [name=rain] 1 [name=größe] 2 [name=crop] 0 -> 1 -> 2 }",
        "[rain][größe|rain]\n  [crop|größe]\n",
        '[1] "[crop|größe][rain][größe|rain]"',
        'library(bnlearn) # it\'s "[a][b|a]"\ng = model2network("[rain][größe|rain][crop|größe]")',
        "library(dagitty)\n\ng <- dagitty('dag {\nrain -> größe\ngröße -> crop\n}')\nplot(g)",
        'g = dagitty::dagitty( "dag{\\"rain\\" -> größe\\ngröße -> crop}", layout = TRUE)',
        'g <- dagitty("rain -> größe -> crop")\nadjustmentSets(g, "rain", "crop")',
        'model = CausalModel(data, graph="""digraph { "rain" -> größe -> crop }""")',
    ],
)
def test_a_dag(text):
    assert edges(text) == DAG
    assert looks_like_graph(text)


@pytest.mark.parametrize(
    "text",
    [
        "from,to,mark_at_from,mark_at_to\nrain,größe,circle,arrowhead\ncrop,größe,arrowhead,tail",
        "to_mark,from_mark,to,from\narrow,circle,größe,rain\narrow,tail,crop,größe",
        "node1,node2,endpoint1,endpoint2\nrain,größe,CIRCLE,ARROW\ngröße,crop,TAIL,ARROW",
        "from,to,arrowtail,arrowhead\nrain,größe,odot,normal\ngröße,crop,none,normal",
        "Source Interaction Target\nrain o-> größe\ngröße --> crop",
        "Node 1\tInteraction\tNode 2\nrain\to->\tgröße\ncrop\t<--\tgröße",
        "from,to,anything\nrain,größe,@->\ngröße,crop,->",
        YED,
        'graph [ directed 1 node [ id 0 label "rain" ] node [ id 1 label "größe" ]\n'
        'node [ id 2 label "crop" ]\n'
        'edge [ source 2 target 1 graphics [ sourceArrow "standard" ] ]\n'
        'edge [ source 0 target 1 type "o->" ] ]',
        "Graph Nodes:\nrain;größe;crop\n\nGraph Edges:\n1. rain o-> größe nil:0.0 ta:0.1 ca:0.9 \n"
        "2. größe --> crop nil:0.2 ta:0.8",
    ],
)
def test_a_pag(text):
    assert edges(text) == PAG
    assert looks_like_graph(text)


@pytest.mark.parametrize("token", TOKENS)
def test_tetrads_xml(token):
    escaped = token.replace("<", "&lt;").replace(">", "&gt;")
    text = (
        '<?xml version="1.0" encoding="UTF-8"?>\n<graph><variables><variable>a</variable>'
        "<variable>b</variable><variable>lone</variable></variables>"
        f"<edges><edge>a {escaped} b dd nl</edge></edges></graph>"
    )
    graph = parse_drawing(text, undirected="selection").graph
    assert (graph.names, graph.edge("a", "b")) == (("a", "b", "lone"), Edge.of("a", token, "b"))


@pytest.mark.parametrize(
    "text",
    [
        'digraph { U[observed="no"]; x[observed="yes"]; U->x; }',
        'graph[directed 1 node[id "U" observed "no"] node[id "x"] edge[source "U" target "x"]]',
        GRAPHML.format(
            '<key id="k" for="node" attr.name="latent" attr.type="boolean"><default>true</default>'
            "</key>",
            '<node id="U"/><node id="x"><data key="k">false</data></node>',
        ),
    ],
)
def test_latent_nodes(text):
    assert parse_drawing(text).graph.latent == {"U"}


def tetrad_edge(a, b, absent):
    shares = [{"edgeType": "nil", "probability": absent}]
    ends = {"endpoint1": "TAIL", "endpoint2": "ARROW"}
    return {"node1": a, "node2": b, **ends, "edgeTypeProbabilities": shares}


@pytest.mark.parametrize(
    "text",
    [
        "Graph Nodes:\na;b;c\n\nGraph Edges:\n1. a --> b [a --> b]:0.5;[no edge]:0.5;[edge]:0.5\n"
        "2. b --> c [b --> c]:0.0300;[no edge]:0.9700;[edge]:0.0300",
        "Graph Edges:\n1. a --> b nil:0.1 ta:0.9\n2. b --> c nil:0,9 ta:0,1",
        "1. a --> b [a --> b]:1.0\n2. b --> c [b --> c]:0.1;[no edge]:0.9",
        'digraph { a -> b; b -> c [label="b - c\\n[no edge]:0.8\\n[-->]:0.2"] }',
        json.dumps({"nodes": [], "edgesSet": [tetrad_edge(*"ab", 0.0), tetrad_edge(*"bc", 0.9)]}),
        "from,to,strength,direction\na,b,0.99,0.9\nb,c,0.04,0.8",
        "from,to,frequency\na,b,99%\nb,c,4%",
        "from,to,prob\na,b,>0.99\nb,c,<0.01",
    ],
)
def test_edges_that_most_resamples_lack_are_asked_about(text):
    with pytest.raises(AmbiguityError, match="lack b --> c") as caught:
        parse_drawing(text)
    assert caught.value.option == "rare_edges"
    assert edges(text, rare_edges="drop") == ["a --> b"]
    assert edges(text, rare_edges="keep") == ["a --> b", "b --> c"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("from,to,bidirected\na,b,TRUE\nb,c,FALSE\nc,d,", ["a <-> b", "b --> c", "c --> d"]),
        ("from,to,exists\na,b,TRUE\nb,c,FALSE", ["a --> b"]),
        ('digraph { a -> b [label="o->"]; b -> c [label="0.3"] }', ["a o-> b", "b --> c"]),
    ],
)
def test_a_flag_or_label_that_gives_the_marks_is_obeyed(text, expected):
    assert edges(text) == expected


def test_a_role_set_for_the_nodes_that_follow_reaches_only_them():
    text = "digraph { a; subgraph { node [latent=true]; u -> a } u -> b }"
    assert parse_drawing(text).graph.latent == {"u"}


@pytest.mark.parametrize("zero", ["0", "0.00", "0,000", "-0.0", "0e+00", "0.000000e+00", "0%"])
def test_a_weight_of_zero_is_no_edge_however_it_is_written(zero):
    assert edges(f"from;to;weight\na;b;0.75\nb;c;{zero}") == ["a --> b"]
    assert edges(f"from;to;Coefficient\na;b;0.75\nb;c;{zero}") == ["a --> b"]


@pytest.mark.parametrize("gap", ["NA", "NaN"])
def test_a_missing_weight_is_refused(gap):
    with pytest.raises(InputError, match=f"Line 3.*weight is {gap}"):
        edges(f"from,to,weight\na,b,0.75\nb,c,{gap}")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("from,to,type\na,b,confounded", "Line 2: .*type='confounded'"),
        ("from,to,from_mark,to_mark\na,b,1,2", "'1'"),
        ("from,to,from_mark,to_mark\na,b,circle,", "tomark=''"),
        ("from,to,to\na,b,c", "two columns"),
        ("from,to,x,y\na,b,-->,<->", "one set of marks"),
        ("from to\nblood pressure stroke", "Line 2"),
        ("from,to\na,b\nSource: the survey,", "Line 3"),
        ("from,to\nrain,growth\nGrowth,crop", "both 'growth' and 'Growth'"),
        ("a,b,-->\nb,c,-->", "Line 1"),
        ("node1,node2\na,b", "'from' and 'to'"),
        ("[a][b|a:c]", "parent 'c'"),
        ("[a][b|a][b]", "two nodes named 'b'"),
        ("[a][b|a][c|", "not part of a model"),
        ("g <- dagitty('dag {a -> b}')\nh <- dagitty('dag {b -> a}')", "2 graphs"),
        ("g <- dagitty('dag {u -> b}')\nlatents(g) <- 'u'", "latents"),
        ("library(dagitty)\ng <- dagitty('dag {\na -> }')", "Line 3"),
        ('graph [ node [ id 0 label "a" label "b" ] ]', "several values of label"),
        ("graph [ node [ id 0 ] edge [ source 0 target 1 ] ]", "undefined target"),
        ("graph [ directed 1 ]\ngraph [ directed 1 ]", "more than one graph"),
        (GRAPHML.format('<graph><node id="a"/></graph>', '<node id="b"/>'), "second or a nested"),
        ('<!DOCTYPE graph [<!ENTITY a "text">]><graph>&a;</graph>', "declares entities"),
        ("<graph><variables>", "XML cannot be read"),
    ],
)
def test_a_fault_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_drawing(text)


def test_deep_nesting_is_refused():
    for text in "graph [ " + "a [ " * 5_000, GRAPHML.format("", "<a>" * 5_000 + "</a>" * 5_000):
        with pytest.raises(LimitError):
            parse_drawing(text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("x, z, y\nx --> y", ["x --> y"]),
        ("cause, effect\ncause --> effect, a --> b", ["a --> b", "cause --> effect"]),
        ("source -> target\na -> b", ["a --> b", "source --> target"]),
        ("source,target\n0,2\n3,0", ["source --> target"]),
    ],
)
def test_variables_may_be_named_like_headings(text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "source,target,age\nweb,yes,31\nweb,yes,45\nmail,no,52",
        "start,end,dose\n1.25,2.75,3\n1.5,2.25,4\n0.5,3.5,4",
        "start,end,dose\n1,20,3\n2,31,4\n5,17,4\n7,12,1",
        "a,b,sex\n1.25,2.75,-\n1.5,2.25,o\n0.5,3.5,o",
        "parent,child,a,b,c,Q1[x][y]\nP1,C1,1.25,2.75,3,1\nP2,C2,1.5,2.25,4,2",
        '<?xml version="1.0"?><Workbook></Workbook>',
    ],
)
def test_data_are_not_taken_for_a_table_of_edges(text):
    assert not looks_like_graph(text)
