"""What a script or a notebook is shown, with no Qt."""

import base64
import html
import re
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

import lvida
from lvida.simulation import Experiment, evaluate, simulate
from result_cases import AWKWARD, chain, random_study


def shown(names=("a", "b", "x", "m", "y")):
    study = chain(names)
    result = study.estimate()
    return [
        result,
        result.summary(),
        lvida.compare(study.graph, study.data),
        lvida.advise(result, names[0], names[-1]),
    ]


def test_a_repr_is_one_short_line_however_large_the_study():
    study = random_study(60)
    result = study.estimate()
    for value in study.graph, study.drawing, result, lvida.compare(study.graph, study.data):
        assert len(repr(value)) < 180
        assert "\n" not in repr(value)
    assert repr(chain().estimate()) == (
        "<Result of LV-IDA+ for 20 pairs: 11 no-effect, 3 identified, 6 approximate>"
    )


def test_no_other_value_fills_the_screen():
    study = random_study(60)
    graph, simulated = study.graph, simulate(study.graph, 200)
    result = lvida.estimate(graph, simulated.data)
    pair = graph.edges[0][:2]
    illegal = graph.with_edges(lvida.Edge.of(edge.a, "---", edge.b) for edge in graph.edges[:9])
    checked, repaired = lvida.check(illegal), lvida.repair(illegal)
    experiment = Experiment(sizes=(5,), models=2)
    topics = "confounding", "interventions", "circles", "checks"
    for value in [
        *(study, result.sample, simulated, *simulated, experiment, evaluate(experiment)),
        *(checked, checked.problems[0], lvida.check(graph), repaired, repaired.changes[0]),
        *(lvida.MagClass(graph), lvida.MagList(graph, first=1)),
        *(lvida.assess(graph, study.data), lvida.explain(graph, study.data, *pair)),
        *(lvida.advise(result, *pair, topic).found for topic in topics),
        lvida.learn(study.data, algorithm="fci"),
        lvida.Covariance(result.sample.names, result.sample.covariance),
        lvida.Knowledge((lvida.Tier(graph.names),)),
    ]:
        assert re.fullmatch(rf"<?{type(value).__name__}[:(].{{5,170}}", repr(value))
    assert repr(checked) == f"<Check: {len(checked.problems)} problems>"
    assert repr(lvida.check(lvida.Graph.of("a o-o b"))) == "<Check: legal, with 3 MAGs>"


def test_a_learned_graph_is_its_picture_with_its_summary():
    frame = simulate(chain().graph).data.frame.assign(**{"<b>site</b>": 1})
    learned = lvida.learn(frame)
    page = learned._repr_html_()
    picture = base64.b64decode(re.search(r'svg\+xml;base64,(.*?)"', page)[1]).decode()
    assert ElementTree.fromstring(picture).tag.endswith("svg")
    assert all(re.search(f"[> ]{name}[< ]", picture) for name in learned.graph.names)
    assert f"<p>{html.escape(learned.summary)}</p>" in page
    assert "&lt;b&gt;site" in page
    assert repr(learned) == f"<Learned: {learned.summary}>"


def test_the_summary_has_the_facts_the_true_effects_and_the_caveats():
    result = chain().estimate()
    lines = str(result.summary()).splitlines()
    assert lines[0].strip() == "LV-IDA+ bounds on total effects"
    assert "Rows used:  500" in lines[3]
    assert ["x", "y", "3.00", "3.00", "identified"] in [line.split()[:5] for line in lines]
    assert set(lvida.caveats(result)) <= set(result.summary().table.notes)
    assert "\\toprule" in result.summary().as_latex()


def test_a_long_result_shows_its_leading_pairs_and_counts_the_rest():
    result = random_study(60).estimate()
    page = result._repr_html_()
    assert page.count("<tr>") == 31
    assert f"has {len(result.table) - 30:,} more" in page


@pytest.mark.parametrize("place", range(4))
def test_names_stay_text_in_html(place):
    names = (AWKWARD[1], *AWKWARD[:1], *AWKWARD[2:])
    page = shown(names)[place]._repr_html_()
    assert "&lt;b&gt;dose&lt;/b&gt;" in page
    assert "<b>dose" not in page


def test_a_graph_is_a_picture_unless_it_is_empty_or_huge():
    for graph in chain(AWKWARD).graph, chain().drawing:
        assert ElementTree.fromstring(graph._repr_svg_()).tag.endswith("svg")
    assert lvida.Graph()._repr_svg_() is None
    assert lvida.Graph(map(str, range(501)))._repr_svg_() is None


def test_plots_go_on_the_given_axes():
    result, *_, advice = shown()
    for draw in result.plot, advice.plot:
        ax = Figure().subplots()
        assert draw(ax=ax) is ax
        assert ax.has_data()


def test_nothing_shown_needs_qt():
    script = """if True:
        import sys, lvida
        graph = lvida.Graph.of("a o-> b")
        result = lvida.estimate(graph)
        assert "a" in result._repr_html_() and "matplotlib" not in sys.modules
        assert graph._repr_svg_() and "PySide6" not in sys.modules
    """
    subprocess.run([sys.executable, "-c", script], check=True)
