"""Drawing <-> beside arrows, and holding variables, with mouse and keys."""

import random

import pytest

from lvida import Drawing, Edge, Graph
from lvida.graphics import Highlight, Picture, Sketch, finish
from lvida.graphics.picture import Tone
from lvida_gui.painting.shapes import RULER

BOW = ["A --> B", "A <-> B"]


@pytest.fixture
def diagram(ui):
    graph = Graph.of("A --> B", "C").with_reading("diagram")
    ui.load(graph, A=(0, 0), B=(240, 0), C=(120, 160))
    return ui


@pytest.fixture
def bow(diagram):
    diagram.hover(120 + 0j)
    diagram.keys("B")
    assert diagram.edges == BOW
    return diagram


def arc(ui):
    return ui.scene.sketch.bows["A", "B"].point_at(0.5)


def test_either_edge_is_drawn_beside_the_other_only_in_a_diagram(diagram):
    diagram.keys("4")
    diagram.drag(diagram.rim("B"), "A")
    assert diagram.edges == BOW
    diagram.drag(diagram.rim("B"), "C")
    diagram.hover(-100 + 100j)
    diagram.keys("1")
    diagram.drag(diagram.rim("C"), "B")
    assert diagram.edges == [*BOW, "C --> B", "C <-> B"]
    diagram.load("A <-> B", A=(0, 0), B=(240, 0))
    diagram.drag(diagram.rim("A"), "B")
    diagram.hover(120 + 0j)
    diagram.keys("B")
    assert diagram.edges == ["A --> B"]


def test_each_edge_of_a_bow_is_deleted_by_itself(bow):
    for point, left in (arc(bow), "A --> B"), (120 + 0j, "A <-> B"):
        bow.click(point)
        bow.keys("Del")
        assert bow.edges == [left]
        assert not bow.scene.sketch.bows
        bow.document.undo_stack.undo()
    bow.click(arc(bow))
    bow.keys("B")
    assert bow.edges == ["A --> B"]
    assert bow.document.study.graph.is_diagram


def test_a_bow_outlasts_reversing_and_is_copied(bow):
    bow.keys("R")
    assert bow.edges == ["B --> A", "B <-> A"]
    bow.keys("Ctrl+A", "Ctrl+C", "Ctrl+V")
    assert bow.edges == ["B --> A", "B <-> A", "B_2 --> A_2", "B_2 <-> A_2"]


def test_reconnecting_takes_only_the_arrow(bow):
    bow.drag(bow.handle("B", "A"), "C")
    assert bow.edges == ["A --> C", "A <-> B"]
    bow.drag(bow.handle("C", "A"), "B")
    assert bow.edges == BOW


def test_a_diagram_gets_no_circles(diagram):
    for end, edge in ("AB", "A <-> B"), ("AB", "A --> B"), ("BA", "B --> A"):
        diagram.click(diagram.handle(*end))
        assert diagram.edges == [edge]
    diagram.keys("C", "2", "3")
    assert diagram.edges == ["B --> A"]


def test_holding_is_a_role(trio):
    trio.hover("B")
    trio.keys("E", "H")
    study = trio.document.study
    assert (study.options.holding, study.drawing.treatments) == (("B",), ())
    assert trio.scene.picture.node("B").held
    assert "held fixed" in [entry.text for entry in trio.canvas.legend.entries]
    for key in "O", "L", "H":
        trio.keys(key)
        assert not trio.document.study.options.holding
        assert not trio.scene.picture.held
        trio.document.undo_stack.undo()


def test_the_two_edges_of_a_bow_are_lit_apart():
    drawing = Drawing(Graph.of(*BOW, "B <-> C"))
    picture = Picture(drawing, Highlight(bows=(("B", "A"), ("B", "C"))))
    style = picture.edge(("A", "B"))
    assert (style.tone, style.beside) == (Tone.FADED, Tone.LIT)
    assert picture.edge(("B", "C")).tone is Tone.LIT


def test_edited_arcs_lie_where_a_fresh_start_puts_them():
    rng, names, sketch = random.Random(0), "abcdef", Sketch(RULER)
    places = {name: complex(150 * (i % 3), 130 * (i // 3)) for i, name in enumerate(names)}
    edges = set()
    for _ in range(150):
        a, b = sorted(rng.sample(names, 2))
        edges ^= {Edge.of(a, rng.choice(["-->", "<->"]), b)}
        if rng.random() < 0.3:
            places[a] = complex(rng.randrange(500), rng.randrange(400))
        graph, fresh = Graph(names, sorted(edges)), Sketch(RULER)
        for each in sketch, fresh:
            finish(each.update(graph, places))
            finish(each.settle())
        assert len(fresh.bows) == len(graph.bows)
        assert sketch.bows == fresh.bows
