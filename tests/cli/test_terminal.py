import io
import sys

import pytest

from lvida.typesetting.plain_text import printable, table
from lvida_gui.system.terminal import progress_bar, warn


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
    monkeypatch.setattr("lvida_gui.system.terminal.BAR_DELAY", delay)
    monkeypatch.setattr(sys, "stderr", stream())
    with progress_bar() as progress:
        progress("Counting", 0.5)
    drawn = sys.stderr.getvalue()
    assert "Counting  50%" in drawn if shown else drawn == ""


def test_a_wide_table_is_fitted_to_the_terminal(monkeypatch):
    header, rows = ("from", "first", "second", "third"), [("a", "1", "2", "3")]
    monkeypatch.setenv("COLUMNS", "23")
    assert table(header, rows, [1, 2, 3])[::2] == [
        "from first second third",
        "a        1      2     3",
    ]
    monkeypatch.setenv("COLUMNS", "22")
    assert table(header, rows, [1, 2, 3]) == [
        *("from  first  second", "----  -----  ------", "a         1       2", ""),
        *("from  third", "----  -----", "a         3"),
    ]
    monkeypatch.setenv("COLUMNS", "30")
    assert table(
        ("from", "why"), [("a", "no causal path leads from it to the outcome"), ("b", "")]
    ) == [
        "from  why",
        "----  " + "-" * 24,
        "a     no causal path leads",
        "      from it to the outcome",
        "b",
    ]


@pytest.mark.parametrize(("stream", "lines"), [(Screen, 2), (io.StringIO, 1)])
def test_a_message_is_broken_between_words_only_on_a_terminal(monkeypatch, stream, lines):
    monkeypatch.setenv("COLUMNS", "30")
    monkeypatch.setattr(sys, "stderr", stream())
    warn("lvida: The data have no column for dose.")
    assert sys.stderr.getvalue().count("\n") == lines


@pytest.mark.parametrize("more", ["", "--table matrix", "--table multisets", "--bootstrap 50"])
def test_a_result_fits_eighty_columns(run, monkeypatch, more):
    monkeypatch.setenv("COLUMNS", "80")
    printed = run(f"estimate --graph sleep.pag.txt --data sleep.csv {more}").out
    assert max(map(len, printed.splitlines())) <= 80
