import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QLabel

import lvida
from lvida_gui.results import table as table_module
from lvida_gui.results.pane import ResultsPane
from lvida_gui.results.table import ALL, Query, arrange, rows_of
from lvida_gui.worker.tasks import Form, clipboard_texts
from lvida_resources.examples import EXAMPLES
from result_cases import AWKWARD, chain, random_study, with_intervals

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def pane(qtbot, document, worker):
    made = ResultsPane(document, worker)
    qtbot.addWidget(made)
    made.resize(520, 600)
    made.show()
    made.lit = []
    made.highlighted.connect(made.lit.append)
    return made


@pytest.fixture
def show(pane, document):
    def shown(study, tab="Table"):
        document.edit("Change", study)
        pane.set_result(study.estimate())
        titles = [pane.tabs.tabText(index) for index in range(pane.tabs.count())]
        pane.tabs.setCurrentIndex(titles.index(tab))
        return pane.tab

    return shown


def lines(grid):
    return [tuple(grid.lines.line(row).cells) for row in range(grid.lines.rowCount())]


def selected(grid):
    return {lines(grid)[row][:2] for rows in grid.selected_rows() for row in rows}


def click_row(qtbot, grid, row, modifier=Qt.KeyboardModifier.NoModifier):
    centre = grid.visualRect(grid.lines.index(row, 0)).center()
    qtbot.mouseClick(grid.viewport(), LEFT, modifier, centre)


@pytest.mark.parametrize("column", ["treatment", "lower", "upper", "share_zero"])
@pytest.mark.parametrize("descending", [False, True])
def test_rows_are_filtered_and_sorted_as_pandas_would(column, descending):
    result = random_study(12, 3, method="lv-ida").estimate()
    frame = result.to_frame()
    frame = frame[frame.treatment.str.contains("1") | frame.outcome.str.contains("1")]
    key = (lambda names: names.str[1:].astype(int)) if column == "treatment" else None
    frame = frame.sort_values(column, ascending=not descending, kind="stable", key=key)
    table = rows_of(result, arrange(result, Query(ALL, "1", column, descending)))
    names = np.array(result.graph.names)
    assert list(names[table.treatment]) == list(frame.treatment)
    assert list(names[table.outcome]) == list(frame.outcome)
    assert np.array_equal(table.upper, frame.upper, equal_nan=True)


def test_filters_and_header_clicks(qtbot, show):
    tab = show(chain())
    assert len(lines(tab.grid)) == 9
    header = tab.grid.horizontalHeader()
    for _ in range(2):
        qtbot.mouseClick(header.viewport(), LEFT, pos=QPoint(header.sectionPosition(3) + 15, 8))
    assert lines(tab.grid)[0][:5] == ("x", "y", "3.00", "3.00", "identified")
    tab.kind.setCurrentText("Bounds exclude zero")
    assert {line[0] for line in lines(tab.grid)} == {"x", "m"}
    tab.kind.setCurrentText("No effect")
    qtbot.keyClicks(tab.search, "Y > a")
    assert [line[:5] for line in lines(tab.grid)] == [("y", "a", "0", "0", "no-effect")]


def test_a_row_turns_every_view_and_the_canvas_to_its_pair(qtbot, pane, show):
    grid = show(chain()).grid
    assert not pane.lit
    click_row(qtbot, grid, [line[:2] for line in lines(grid)].index(("a", "m")))
    assert "raising a by one unit changes m" in pane.headline.finding.verdict
    assert pane.chooser.outcome.currentText() == "m"
    assert set(pane.lit[-1].edges) == {("a", "x"), ("x", "m")}
    for index in (1, 2):
        pane.tabs.setCurrentIndex(index)
        assert pane.tab.view.selected == ("a", "m")


def test_a_pair_shows_its_adjustment_set_but_never_on_a_causal_path(pane, show):
    show(lvida.Study(lvida.Drawing(lvida.read_graph(EXAMPLES[2].graph))))
    pane.choose("exercise", "bmi")
    assert pane.lit[-1].adjusted == ("diet",)
    for x, y in pane.result.to_frame()[["treatment", "outcome"]].to_numpy():
        pane.choose(x, y)
        assert not {name for edge in pane.lit[-1].edges for name in edge} & set(
            pane.lit[-1].adjusted
        )


def test_a_plot_finds_the_row_by_mouse_and_by_key(qtbot, pane, show):
    view = show(chain(), "Heat map").view
    qtbot.waitUntil(lambda: view.raster is not None, timeout=60_000)
    corner = QPoint(round(view.raster.across[1]) - 4, round(view.raster.down[0]) + 4)
    qtbot.mouseClick(view.viewport(), LEFT, pos=corner)
    assert pane.showing.pair == ("a", "y")
    qtbot.keyClick(view, Qt.Key.Key_Down)
    pane.tabs.setCurrentIndex(0)
    assert selected(pane.tab.grid) == {("b", "y")}


def test_the_pane_follows_roles_and_its_own_choosers(qtbot, document, pane, show):
    study = chain()
    show(study)
    drawing = replace(study.drawing, treatments=("b",), outcomes=("m",))
    document.edit("Roles", replace(study, drawing=drawing))
    assert pane.showing.pair == ("b", "m")
    qtbot.keyClick(pane.chooser.outcome, Qt.Key.Key_Down)
    assert pane.showing.pair == ("b", "y")
    qtbot.mouseClick(pane.chooser.swap, LEFT)
    assert "y has no effect on b" in pane.headline.finding.verdict


@pytest.mark.parametrize("at_once", [10**6, 0])
def test_a_refresh_keeps_scroll_position_and_selection(qtbot, monkeypatch, pane, show, at_once):
    monkeypatch.setattr(table_module, "AT_ONCE", at_once)
    study = random_study(14, 1)
    tab = show(study)
    tab.kind.setCurrentText(ALL)
    qtbot.waitUntil(lambda: not tab.busy)
    tab.grid.verticalScrollBar().setValue(60)
    for row in (62, 65):
        click_row(qtbot, tab.grid, row, Qt.KeyboardModifier.ControlModifier)
    before, pair = selected(tab.grid), pane.showing.pair
    assert len(before) >= 2
    gone = next(name for name in study.graph.names if all(name not in pair for pair in before))
    show(study.with_graph(study.graph.subgraph(n for n in study.graph.names if n != gone)))
    if tab.busy:
        assert set(lines(tab.grid)[62]) == {"…"}
    qtbot.waitUntil(lambda: not tab.busy)
    assert len(lines(tab.grid)) == 13 * 12
    assert (selected(tab.grid), pane.showing.pair) == (before, pair)
    assert tab.grid.verticalScrollBar().value() == 60


def test_copying_gives_a_spreadsheet_full_precision_and_harmless_names(qtbot, pane, show):
    grid = show(chain(AWKWARD)).grid
    with qtbot.waitActive(pane):
        pane.activateWindow()
    grid.setFocus()
    for key in (Qt.Key.Key_A, Qt.Key.Key_C):
        qtbot.keyClick(grid, key, Qt.KeyboardModifier.ControlModifier)
    text = QGuiApplication.clipboard().text()
    frame = pd.read_csv(io.StringIO(text), sep="\t")
    assert list(frame.upper) == list(pane.result.table.upper)
    assert frame.treatment[0] == "'=1+1"
    QGuiApplication.clipboard().clear()


def test_other_forms_for_the_clipboard():
    result = chain(AWKWARD).estimate()
    assert "\t0,5\t" in clipboard_texts(result, result.table, Form.SPREADSHEET, ",")[0]
    plain, html = clipboard_texts(result, result.table, Form.MANUSCRIPT, ".")
    assert "&lt;b&gt;dose" in html
    assert "invisible edge" in plain
    assert r"\$x\_\$" in clipboard_texts(result, result.table, Form.LATEX, ".")[0]


def test_a_stale_result_is_dimmed_and_goes_nowhere(qtbot, pane, show, tmp_path):
    tab = show(chain())
    click_row(qtbot, tab.grid, 0)
    fresh = pane.grab().toImage()
    pane.set_stale(True)
    assert pane.grab().toImage() != fresh
    click_row(qtbot, tab.grid, 1)
    assert pane.lit[-1] is None
    assert not any(item.isEnabled() for item in (*pane.export_actions, *tab.copy_actions) if item)
    with pytest.raises(lvida.InputError, match="no current result"):
        pane.export(tmp_path / "a.csv")


def test_an_export_keeps_the_result_it_began_with(pane, show, settle, tmp_path):
    show(chain())
    pane.export(tmp_path / "a.csv")
    show(chain(AWKWARD))
    settle()
    assert set(pd.read_csv(tmp_path / "a.csv").treatment) == set("abxmy")


def test_plots_and_tables_leave_by_their_actions(monkeypatch, pane, show, settle, tmp_path):
    def choose(parent, title, filters, name):
        return tmp_path / (name + next(iter(filters.values())))

    monkeypatch.setattr("lvida_gui.results.exports.ask_save_path", choose)
    show(chain(), "Forest")
    for item in filter(None, pane.export_actions[1:]):
        item.trigger()
    settle()
    names = "bounds.csv matrix.csv multisets.csv plot.svg results.json results.xlsx"
    assert {file.name for file in tmp_path.iterdir()} >= set(names.split())
    assert "y lower" in (tmp_path / "matrix.csv").read_text()


@pytest.mark.parametrize("data", [True, False])
def test_each_value_shows_a_mag_that_gives_it(qtbot, pane, show, data):
    study = random_study(8, 2)
    tab = show(study if data else replace(study, data=None), "Values")
    names, table, seen = pane.result.graph.names, pane.result.table, set()
    for x, y in list(zip(table.treatment, table.outcome, strict=True))[::2]:
        pane.choose(names[x], names[y])
        for row, value in enumerate(pane.showing.values):
            tab.grid.selectRow(row)
            lit = pane.lit[-1]
            alone = lvida.estimate(lit.graph, study.data).values(names[x], names[y])[0]
            assert (alone.case, alone.adjustment or ()) == (value.case, lit.adjusted)
            assert not data or alone.estimate == pytest.approx(value.estimate, abs=1e-6)
            assert bool(lit.edges) == (value.case != "zero")
            seen.add(value.case)
    assert seen == {"zero", "adjusted", "unidentified"}


def test_stepping_visits_each_mag_once(qtbot, pane, show, settle):
    tab = show(chain(), "MAGs")
    pane.choose("a", "y")
    mags, values = [], []
    while tab.next.isEnabled():
        qtbot.mouseClick(tab.next, LEFT)
        settle()
        mags.append(pane.lit[-1].graph)
        values.append(tab.visited.value.estimate)
    assert len(set(mags)) == len(mags) == 4
    assert sorted(values) == pytest.approx([0, 0, 1.5, 1.5])
    qtbot.mouseClick(tab.previous, LEFT)
    settle()
    tab.canonical.setChecked(True)
    assert pane.lit[-1].graph == lvida.canonical_dag(mags[-2])
    assert tab.position.text() == "MAG 3 of 4"


def test_a_huge_class_can_be_stepped_and_sampled(qtbot, pane, show, settle):
    graph = lvida.Graph.of(*(f"a{number} o-o b{number}" for number in range(60)))
    tab = show(lvida.Study(lvida.Drawing(graph)), "MAGs")
    for button in (tab.next, tab.random):
        qtbot.mouseClick(button, LEFT)
        settle()
    assert tab.position.text() == "A random MAG of about 4.2e28"
    assert pane.lit[-1].graph != pane.lit[-2].graph


def test_intervals_get_columns_and_names_stay_plain(pane, show):
    grid = show(chain(AWKWARD)).grid
    pane.set_result(with_intervals(pane.result))
    assert lines(grid)[0][2:7] == ("0", "0.500", "-1.00", "1.50", "approximate")
    pane.choose(*AWKWARD[1:3])
    named = [text for text in pane.findChildren(QLabel) if AWKWARD[1] in text.text()]
    assert {text.textFormat() for text in named} == {Qt.TextFormat.PlainText}
    assert pane.minimumSizeHint().width() <= 420


@pytest.mark.parametrize("stem", ["X", "blood_pressure_", "serum_concentration_at_baseline_visit_"])
def test_the_table_fits_a_laptop_without_cutting_a_name(pane, show, qtbot, stem):
    grid = show(chain([f"{stem}{number}" for number in range(5)])).grid
    pane.set_result(with_intervals(pane.result))
    pane.resize(590, 600)
    qtbot.wait(10)
    assert grid.horizontalHeader().length() <= grid.viewport().width()
    cell = grid.visualRect(grid.lines.index(0, 0)).adjusted(3, 0, -3, 0)
    text = grid.lines.index(0, 0).data()
    assert cell.contains(grid.fontMetrics().boundingRect(cell, Qt.TextFlag.TextWordWrap, text))
