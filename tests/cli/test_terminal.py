import io
import sys

import pytest

from lvida_gui.cli import terminal
from lvida_gui.cli.terminal import printable, progress_bar, table


class Screen(io.StringIO):
    def isatty(self):
        return True


def test_only_what_a_terminal_obeys_is_spelled_out():
    assert printable("a\x1b[2J\r\n\x9b\u202eb") == r"a\x1b[2J\r\n\x9b\u202eb"
    assert printable("größe β 体重 <b>$x_$") == "größe β 体重 <b>$x_$"


def test_columns_line_up_for_wide_and_combining_characters():
    rows = [("体重", "1.5"), ("e\u0301te\u0301", "-12.25"), ("a\tb", "0")]
    assert table(("name", "value"), rows, right=[1]) == [
        "name   value",
        "----  ------",
        "体重     1.5",
        "e\u0301te\u0301   -12.25",
        "a\\tb       0",
    ]


@pytest.mark.parametrize(
    ("stream", "delay", "shown"), [(Screen, 0, True), (Screen, 60, False), (io.StringIO, 0, False)]
)
def test_the_bar_is_for_long_work_on_a_terminal(monkeypatch, stream, delay, shown):
    monkeypatch.setattr(terminal, "BAR_DELAY", delay)
    monkeypatch.setattr(sys, "stderr", stream())
    with progress_bar() as progress:
        progress("Counting", 0.5)
    drawn = sys.stderr.getvalue()
    assert "Counting  50%" in drawn if shown else drawn == ""
