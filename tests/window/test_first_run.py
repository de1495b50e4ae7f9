"""What a new user meets first."""

from dataclasses import replace

from PySide6.QtWidgets import QLabel, QPushButton

from lvida import Edge, Knowledge, Relation, Statement
from lvida_gui.state.profile import Profile
from lvida_gui.window.main import MainWindow
from lvida_resources.examples import EXAMPLES


def test_a_small_screen_has_room_for_the_title_bar(qtbot, worker, tmp_path):
    window = MainWindow(Profile(tmp_path), worker)
    qtbot.addWidget(window)
    assert window.height() <= window.screen().availableSize().height() - 30


def test_the_welcome_page_leads_to_the_tutorial(driver, window):
    (link,) = (b for b in window.welcome.findChildren(QPushButton) if "tutorial" in b.text())
    driver.click(link)
    assert window.menus.help.manual.browser.source().path() == "tutorial.md"


def test_the_examples_are_copied_to_where_the_next_chooser_starts(driver, window, reply):
    reply(driver.folder, "sleep.csv")
    assert window.saver.export_examples()
    window.opener.choose()
    driver.settle()
    assert window.profile.recent == [driver.folder / "lvida-examples" / "sleep.csv"]
    assert window.profile.recent[0].read_bytes() == EXAMPLES[0].data.read_bytes()


def test_a_changed_copy_of_an_example_is_kept(driver, window, reply, message):
    mine = driver.folder / "lvida-examples" / "sleep.csv"
    mine.parent.mkdir()
    mine.write_text("mine")
    reply(driver.folder)
    assert not window.saver.export_examples()
    assert "sleep.csv exists" in message()
    assert [file.read_text() for file in mine.parent.iterdir()] == ["mine"]


def test_knowledge_is_blamed_only_for_a_conflict(driver, example):
    def obstacle(study, *statement):
        example.document.edit("Edit", replace(study, knowledge=Knowledge().adding(*statement)))
        driver.settle()
        return [label.text() for label in example.workspace.obstacle.findChildren(QLabel)]

    study = example.document.study
    loop = study.with_graph(study.graph.with_edges([Edge.of("test_score", "-->", "sleep")]))
    harmless = Statement("workload", Relation.CAUSES, "caffeine")
    assert "No MAG fits the graph." in obstacle(loop, harmless)
    conflict = Statement("test_score", Relation.CAUSES, "sleep")
    assert "No MAG fits the graph and the knowledge." in obstacle(study, conflict)


def test_the_exported_figure_has_the_canvas_implied_marks(driver, example):
    known = Knowledge().adding(Statement("caffeine", Relation.DOES_NOT_CAUSE, "workload"))
    example.document.edit("Know", replace(example.document.study, knowledge=known))
    driver.settle()
    example.saver.export_figure(example.workspace.canvas.figure(), driver.folder / "graph.svg")
    assert "implied arrowhead" in (driver.folder / "graph.svg").read_text("utf-8")


def test_cancel_keeps_its_size_in_a_wide_status_bar(driver, window):
    window.activity.setFixedWidth(900)
    window.activity.grab()
    button = window.activity.cancel_button
    assert button.width() == button.sizeHint().width()
