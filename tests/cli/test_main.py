import os
import subprocess
import sys

import pytest

from lvida import AmbiguityError, InputError, __version__
from lvida_gui.cli import installation
from lvida_gui.cli.main import COMMANDS, command_parser, main
from lvida_resources.examples import EXAMPLES

LVIDA = sys.executable, "-m", "lvida_gui"


def exit_of(*arguments):
    with pytest.raises(SystemExit) as stop:
        main(arguments)
    return stop.value.code


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (InputError("No \x1b[31mdose."), 1, "lvida: No \\x1b[31mdose.\n"),
        (
            AmbiguityError("Which sheet?", "data_sheet", {"wave 1": "90 rows"}),
            2,
            "lvida: Which sheet? Run it again with one of:\n  --data-sheet 'wave 1'  (90 rows)\n",
        ),
        (KeyboardInterrupt(), 130, "lvida: Interrupted.\n"),
        (OSError(17, "File exists", "here"), 1, "lvida: here: File exists.\n"),
        (MemoryError(), 1, "lvida: There is not enough memory for this job.\n"),
        (KeyError(3), 1, "lvida: Unexpected KeyError: 3\nSet LVIDA_DEBUG=1"),
    ],
)
def test_an_error_becomes_one_message(monkeypatch, capsys, error, status, message):
    def fail(args):
        raise error

    monkeypatch.delenv("LVIDA_DEBUG", raising=False)
    monkeypatch.setattr(installation, "run_examples", fail)
    assert main(["examples", "."]) == status
    printed = capsys.readouterr()
    assert printed.out == ""
    assert printed.err.startswith(message)


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help_and_is_listed(name, capsys):
    assert exit_of(name, "--help") == 0
    assert capsys.readouterr().out.startswith(f"usage: lvida {name}")
    assert exit_of("help") == 0
    assert f"\n  {name} " in capsys.readouterr().out


def test_version(capsys):
    assert exit_of("--version") == 0
    assert capsys.readouterr().out == f"LV-IDA Studio {__version__}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["estimat", "--graph", "g"], "the nearest is 'estimate'"),
        (["check"], "required: G"),
        (["estimate", "--seed", "many"], "'many'"),
        (["--example", "moon"], "'moon'"),
    ],
)
def test_misuse_is_one_line(arguments, cause, capsys):
    assert exit_of(*arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_files_and_examples_go_to_the_window(monkeypatch, qapp):
    calls = []
    monkeypatch.setattr("lvida_gui.app.run", lambda *a, **k: calls.append((a, k)) or 0)
    assert main(["g.txt", "d.csv"]) == main(["--example"]) == 0
    assert calls == [((["g.txt", "d.csv"],), {"example": None}), (([],), {"example": "sleep"})]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_no_display_is_a_message_and_not_a_crash(monkeypatch, capsys):
    for name in "DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM":
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    assert "no display" in capsys.readouterr().err
    monkeypatch.setenv("DISPLAY", "not a display")
    monkeypatch.setattr("lvida_gui.system.display.require_qt", lambda window: None)
    assert main([]) == 1
    assert "'not a display' does not answer" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has another error for this")
def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    ended = subprocess.run(
        [*LVIDA, "check", EXAMPLES[0].graph], stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    assert (ended.returncode, ended.stderr) == (141, b"")


def test_an_ascii_terminal_gets_escapes(tmp_path):
    (graph := tmp_path / "g.txt").write_text("β --> b\nb --> c\nc --> β\n", "utf-8")
    settings = {**os.environ, "PYTHONIOENCODING": "ascii"}
    ended = subprocess.run([*LVIDA, "check", graph], env=settings, capture_output=True)
    assert ended.returncode == 1
    assert b"\\u03b2 --> b" in ended.stdout


def test_estimating_from_a_covariance_loads_nothing_heavy(tmp_path):
    (tmp_path / "g.txt").write_text("a o-o b\n")
    (tmp_path / "c.txt").write_text("100\na b\n1\n0.5 1\n")
    script = (
        "import sys; from lvida_gui.cli.main import main;"
        "main('estimate --graph g.txt --covariance c.txt --output o.csv'.split());"
        "print({'PySide6', 'networkx', 'pandas', 'scipy', 'tqdm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"
    assert (tmp_path / "o.csv").exists()


@pytest.mark.parametrize(
    "name", [name for name in COMMANDS if name not in ("examples", "self-test")]
)
def test_no_option_given_twice_is_dropped(name, capsys):
    parser = command_parser(name)
    single = [
        action
        for action in parser._actions
        if action.option_strings and action.nargs != 0 and "Append" not in str(type(action).__mro__)
    ]
    assert single
    for action in single:
        option, (first, second, *_) = action.option_strings[0], action.choices or "12"
        with pytest.raises(SystemExit):
            parser.parse_args([option, first, f"{option}={second}"])
        assert f"{option} can be given only once" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("option", "first", "second"),
    [
        ("--column", "x=a", "X=b"),
        ("--transform", "log", "rank"),
        ("--transform", "x=log", "x=rank"),
    ],
)
def test_one_variable_cannot_be_given_two_settings(option, first, second, capsys):
    assert exit_of("estimate", option, first, option, "y=log", option, second) == 2
    assert f"cannot be both {first} and {second}" in capsys.readouterr().err
