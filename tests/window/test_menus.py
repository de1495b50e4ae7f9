"""The menus under the rules of the macOS menu bar, which are applied here on any system."""

import re

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QAbstractItemView, QApplication, QLineEdit, QMenuBar

from lvida_gui.window.menus import commands

Role = QAction.MenuRole
CANVAS_KEYS = {"Ctrl+A", "Ctrl+C", "Ctrl+V", "Ctrl+X", "Del", "Backspace", "N", "1", "Return"}


@pytest.fixture(autouse=True)
def native_menu_bar(monkeypatch):
    monkeypatch.setattr(QMenuBar, "isNativeMenuBar", lambda bar: True)


def taken(window):
    """The keys that a native menu bar would take, wherever the focus is."""
    return {key.toString() for entry in commands(window.menuBar()) for key in entry.shortcuts()}


def test_the_canvas_keys_are_in_the_menus_only_while_it_has_the_focus(qtbot, example):
    space = example.workspace
    for pane in space.results, space.data, space.knowledge:
        example.reveal(pane)
        lists = [view for view in pane.findChildren(QAbstractItemView) if view.isVisible()]
        assert lists
        for view in lists:
            view.setFocus()
            assert not taken(example) & CANVAS_KEYS
            assert taken(example) >= {"Ctrl+S", "Ctrl+Z", "Ctrl+R"}
    example.reveal(space.canvas)
    space.canvas.view.setFocus()
    assert taken(example) >= CANVAS_KEYS
    qtbot.keyClick(space.canvas.view, Qt.Key.Key_A, Qt.KeyboardModifier.ControlModifier)
    qtbot.keyClick(space.canvas.view, Qt.Key.Key_Delete)
    assert not example.document.study.graph.names


def test_another_window_keeps_its_own_keys(qtbot, example):
    qtbot.addWidget(other := QLineEdit())
    other.show()
    other.activateWindow()
    other.setFocus()
    qtbot.waitUntil(lambda: QApplication.focusWidget() is other)
    assert taken(example) == {"Ctrl+Q"}
    example.activateWindow()
    qtbot.waitUntil(lambda: taken(example) >= {"Ctrl+W", "Ctrl+F"})


def test_only_about_and_quit_move_to_the_application_menu(window):
    guessed = re.compile("about|config|preference|options|setting|setup|quit|exit", re.IGNORECASE)
    moved = [
        entry.iconText()
        for title in window.menuBar().actions()
        for entry in title.menu().actions()
        if entry.menuRole() is not Role.NoRole
        and (entry.menuRole() is not Role.TextHeuristicRole or guessed.match(entry.iconText()))
    ]
    assert moved == ["Quit", "About LV-IDA Studio"]
