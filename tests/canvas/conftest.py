import pytest

from canvas_driver import Driver


@pytest.fixture
def ui(qtbot, document):
    driver = Driver(document)
    qtbot.addWidget(driver.canvas)
    return driver


@pytest.fixture
def trio(ui):
    """A --> B along the top, and C by itself below them."""
    ui.load("A --> B, C", A=(0, 0), B=(240, 0), C=(120, 160))
    return ui
