import pytest
from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextDocument

from lvida.graphics.colors import DARK, LIGHT
from lvida_gui.widgets.theme import theme
from lvida_gui.window.manual import ManualWindow, parse_page

FILLER = "Some words.\n\n" * 80
IMAGE = QTextDocument.ResourceType.ImageResource


@pytest.fixture
def manual(qtbot, tmp_path):
    folder = tmp_path / "docs"
    folder.mkdir()
    picture = QImage(1440, 200, QImage.Format.Format_RGB32)
    picture.fill(Qt.GlobalColor.red)
    picture.save(str(folder / "wide.png"))
    picture.save(str(tmp_path / "outside.png"))
    (tmp_path / "outside.md").write_text("# Outside")
    (folder / "tutorial.md").write_text(
        "# Zero to report\n\nA <b>dose</b>. ![](wide.png) ![](../outside.png)\n\n"
        "```python\nif a < b: ...\n```\n"
    )
    (folder / "about.md").write_text(
        f"# About\n\n{FILLER}## Size `limits`\n\nAt most a\nthousand Rows.\n\n{FILLER}"
    )
    window = ManualWindow(folder=folder)
    qtbot.addWidget(window)
    window.show_page()
    return window


def listed(manual):
    anywhere = Qt.MatchFlag.MatchContains | Qt.MatchFlag.MatchRecursive
    return [item.text(0) for item in manual.contents.findItems("", anywhere)]


def test_it_opens_on_the_tutorial_with_markup_as_text(manual):
    assert listed(manual) == ["Zero to report", "About", "Size limits"]
    assert "A <b>dose</b>." in manual.browser.toPlainText()
    assert "if a < b: ..." in manual.browser.toPlainText()


def test_a_link_scrolls_to_its_section_and_back_returns(manual):
    manual.browser.anchorClicked.emit(QUrl("about.md#size-limits"))
    top = manual.browser.cursorForPosition(manual.browser.viewport().rect().topLeft())
    top.movePosition(top.MoveOperation.NextBlock, n=top.block().text() == "Some words.")
    assert top.block().text() == "Size limits"
    assert manual.contents.currentItem().text(0) == "Size limits"
    manual.back.click()
    assert manual.browser.toPlainText().startswith("Zero to report")
    assert manual.contents.currentItem().text(0) == "Zero to report"


def test_search_finds_the_section_with_every_word(manual, qtbot):
    qtbot.keyClicks(manual.search, "rows THOUSAND")
    assert listed(manual) == ["About", "Size limits"]
    qtbot.keyClick(manual.search, Qt.Key.Key_Return)
    marks = manual.browser.extraSelections()
    assert [mark.cursor.selectedText() for mark in marks] == ["thousand", "Rows"]
    manual.search.setText("rows dose (")
    assert listed(manual) == []


def test_nothing_outside_the_manual_is_loaded(manual, monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr(QDesktopServices, "openUrl", opened.append)
    outside = QUrl.fromLocalFile(tmp_path / "outside.md")
    for link in QUrl("../outside.md"), outside, QUrl("absent.md"), QUrl("https://example.org"):
        manual.browser.anchorClicked.emit(link)
    assert manual.browser.toPlainText().startswith("Zero to report")
    assert opened == [QUrl("https://example.org")]
    document = manual.browser.document()
    assert document.resource(IMAGE, QUrl("wide.png")).size().toTuple() == (720, 100)
    assert document.resource(IMAGE, QUrl("../outside.png")).width() == 1


def test_a_change_of_theme_keeps_the_place(manual):
    manual.show_page("about.md")
    manual.browser.verticalScrollBar().setValue(300)
    theme.use(DARK)
    theme.use(LIGHT)
    assert manual.browser.verticalScrollBar().value() == 300


def test_anchors_are_those_of_github():
    page = parse_page("", "# `lvida check`\n## What's o-> for?\n## Notes\n## Notes")
    anchors = [section.anchor for section in page.sections]
    assert anchors == ["lvida-check", "whats-o--for", "notes", "notes-1"]


def test_every_shipped_page_shows(qtbot):
    window = ManualWindow()
    qtbot.addWidget(window)
    assert "command.md" in window.pages
    for name, page in window.pages.items():
        window.show_page(name)
        assert window.browser.toPlainText().startswith(page.title)
