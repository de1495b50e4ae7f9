import random
from xml.etree import ElementTree

import pytest
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.forest import ForestPlot
from lvida_gui.plots.heat_map import HeatMap
from lvida_gui.plots.ink import Ink, fitted_name, measure
from lvida_gui.plots.multiset import MultisetPlot
from PySide6.QtCore import QPointF, QSizeF
from PySide6.QtGui import QColor, QImage, QPainter

from lvida import Status
from lvida_gui.plots.symbols import draw_symbols, status_color
from lvida_gui.theme import DARK, LIGHT
from result_cases import AWKWARD, chain, random_study, sampled, with_intervals

pytestmark = pytest.mark.usefixtures("qapp")


def painted(paint, width=520, height=400, colors=LIGHT):
    image = QImage(width, height, QImage.Format.Format_RGB32)
    image.fill(QColor(colors.surface))
    with QPainter(image) as painter:
        paint(Ink(painter, colors))
    return image


def shown(plot):
    plot.resize(QSizeF(520, 400))
    return painted(plot.paint)


def area_of(plot, key):
    """The first and last points, on a fine grid, at which a click picks the item."""
    points = (QPointF(x, y) for y in range(0, 400, 2) for x in range(0, 520, 2))
    first, *_, last = (point.toPoint() for point in points if plot.pick(point) == key)
    return first, last


def every_plot(result):
    x, y = result.graph.names[0], result.graph.names[-1]
    yield from (HeatMap(result), HeatMap(result, overview=True), ForestPlot(result, y))
    yield from (
        ForestPlot(result, x),
        MultisetPlot(result, result.effect(x, y), result.values(x, y)),
    )


def test_an_axis_holds_its_values_and_zero_with_ticks_to_read_by():
    rng = random.Random(0)
    for _ in range(500):
        values = [
            rng.uniform(-1, 1) * 10.0 ** rng.randint(-12, 12) for _ in range(rng.randint(0, 3))
        ]
        axis = Axis([*values, float("nan")], 50, 400)
        assert all(50 <= axis(value) <= 400 for value in (0, *values))
        assert 0 in axis.ticks(46)
        assert 2 <= len(axis.ticks(46)) <= 8


def test_statuses_differ_in_shape():
    shapes = [
        painted(lambda ink, s=status: draw_symbols(ink, s, [(8, 8)], "#000000"), 16, 16)
        for status in Status
    ]
    assert all(a != b for index, a in enumerate(shapes) for b in shapes[:index])


def test_the_forest_plot_puts_a_bound_where_its_axis_says():
    plot = ForestPlot(chain().estimate(), "y")
    image = shown(plot)
    assert [effect.treatment for effect in plot.rows] == ["x", "m", "a", "b"]
    first, last = area_of(plot, ("x", "y"))
    assert image.pixelColor(round(plot.axis(3)), (first.y() + last.y()) // 2).name() == LIGHT.good
    assert "assumes no hidden cause" in plot.keys[Status.APPROXIMATE]


def test_the_heat_map_shows_each_bound_in_its_half_of_the_cell():
    plot = HeatMap(chain().estimate())
    image = shown(plot)

    def warmth(pair):
        first, last = area_of(plot, pair)
        halves = (
            image.pixelColor(first.x() + 3, first.y() + 3),
            image.pixelColor(last.x() - 3, last.y() - 3),
        )
        return [round((color.red() - color.blue()) / 30) for color in halves]

    lower, upper = warmth(("a", "x"))
    assert lower == 0 < upper
    lower, upper = warmth(("b", "x"))
    assert lower < 0 == upper
    assert warmth(("x", "a")) == [0, 0]


def test_an_overview_too_full_for_symbols_colours_by_status(monkeypatch):
    monkeypatch.setattr("lvida_gui.plots.heat_map._MOST_SYMBOLS", 0)
    plot = HeatMap(chain().estimate(), overview=True)
    image = shown(plot)
    for pair, status in {("a", "y"): Status.APPROXIMATE, ("x", "y"): Status.IDENTIFIED}.items():
        first, last = area_of(plot, pair)
        assert image.pixelColor((first + last) / 2).name() == status_color(status, LIGHT)


def test_a_far_pair_can_be_scrolled_to_and_picked():
    result = random_study(60).estimate()
    plot, pair = HeatMap(result), (result.graph.names[-1], result.graph.names[-2])
    shown(plot)
    plot.scroll = plot.scroll_to(pair)
    assert plot.pick(plot.body.bottomRight() - QPointF(3, 3)) == pair
    assert plot.neighbour(pair, 0, -1) == (result.graph.names[-3], pair[1])


def test_every_kind_of_result_can_be_drawn_at_any_size():
    studies = chain(), chain(data=False), chain(method="lv-ida")
    for result in (*(s.estimate() for s in studies), sampled(), with_intervals(chain().estimate())):
        for plot in every_plot(result):
            for width, height in ((40, 30), (900, 700)):
                plot.resize(QSizeF(width, height))
                image = painted(plot.paint, width, height, DARK)
            assert image != painted(lambda ink: None, width, height, DARK)


def test_files_show_names_as_text_and_leave_out_the_selection(tmp_path):
    plot = ForestPlot(chain(AWKWARD).estimate(), AWKWARD[4])
    plot.write(tmp_path / "a.png")
    plot.selected = AWKWARD[0], AWKWARD[4]
    for name in ("b.png", "a.svg", "a.pdf"):
        plot.write(tmp_path / name)
    assert QImage(tmp_path / "a.png") == QImage(tmp_path / "b.png")
    texts = {node.text for node in ElementTree.parse(tmp_path / "a.svg").findall(".//{*}text")}
    assert texts >= set(AWKWARD[:3])
    assert b"/Subtype /Image" not in (tmp_path / "a.pdf").read_bytes()


@pytest.mark.parametrize(
    "pattern",
    [
        "Blood pressure at the X{} follow-up visit (mmHg)",
        "serumConcentrationOfMarker{}AtBaselineVisit",
    ],
)
def test_shortened_names_can_still_be_told_apart(qapp, pattern):
    names = tuple(pattern.format(number) for number in range(1, 50))
    shown = [fitted_name(name, names, 130) for name in names]
    assert len(set(shown)) == len(names)
    assert all(measure(text) <= 130 and text.startswith(pattern[:4]) for text in shown)
