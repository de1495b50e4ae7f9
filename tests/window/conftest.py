import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMessageBox

from lvida_gui.self_test.driver import Driver
from lvida_gui.widgets.theme import apply_theme


@pytest.fixture
def driver(qtbot, worker, tmp_path):
    with Driver(tmp_path, worker) as driver:
        qtbot.waitUntil(driver.window.isActiveWindow)
        yield driver
    apply_theme("light")


@pytest.fixture
def window(driver):
    return driver.window


@pytest.fixture
def example(driver):
    """The window with the six-variable example open and estimated."""
    driver.window.opener.open_example("sleep")
    driver.result()
    return driver.window


@pytest.fixture
def reply(window):
    """Queue answers for modal dialogs: a path, or a message box's button. All must be asked for."""
    answers = []

    def answer():
        dialog = QApplication.activeModalWidget()
        if answers and isinstance(dialog, QFileDialog):
            dialog.findChild(QLineEdit, "fileNameEdit").setText(str(answers.pop(0)))
            dialog.accept()
        elif answers and isinstance(dialog, QMessageBox):
            dialog.button(answers.pop(0)).click()

    timer = QTimer(window, interval=5)
    timer.timeout.connect(answer)
    timer.start()
    yield lambda *more: answers.extend(more)
    assert not answers


@pytest.fixture
def message(driver):
    """Call it to wait for a message box, dismiss it, and get its text."""

    def take():
        driver.wait(lambda: isinstance(QApplication.activeModalWidget(), QMessageBox))
        box = QApplication.activeModalWidget()
        text = box.text()
        box.accept()
        return text

    return take
