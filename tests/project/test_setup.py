"""The set-up script, the pins, and what ships beside the program."""

import ctypes
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from lvida import InputError, __version__
from lvida_gui.system import libraries as system_libraries
from lvida_gui.system.display import require_qt

ROOT = Path(__file__).resolve().parents[2]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="for Linux only")


@pytest.fixture
def script():
    spec = importlib.util.spec_from_file_location("set_up", ROOT / "packaging/run.py")
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


@pytest.fixture
def no_cursor_library(monkeypatch):
    def load(name):
        if "xcb-cursor" in name or "libqxcb" in name:
            raise OSError(name)

    monkeypatch.setattr(ctypes, "CDLL", load)


@pytest.fixture
def programs(tmp_path, monkeypatch):
    """Make the path hold only mock programs, which log their arguments."""
    env = shutil.which("env")
    monkeypatch.setenv("PATH", str(tmp_path))
    (tmp_path / "env").symlink_to(env)
    log = tmp_path / "log"
    log.touch()

    def make(**statuses):
        for name, status in statuses.items():
            file = tmp_path / name.replace("_", "-")
            line = f'echo {file.name} "$@" >>{shlex.quote(str(log))}'
            file.write_text(f"#!/bin/sh\n{line}\nexit {status}\n")
            file.chmod(0o755)
        return log

    return make


def test_every_dependency_has_a_pin_in_its_range():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    text = (ROOT / "packaging/constraints.txt").read_text("utf-8")
    pins = {canonicalize_name(k): v for k, v in re.findall(r"^(\S+)==(\S+)", text, re.MULTILINE)}
    for line in (*project["dependencies"], *project["optional-dependencies"]["dev"]):
        wanted = Requirement(line)
        assert pins[canonicalize_name(wanted.name)] in wanted.specifier, line


def test_the_changelog_has_this_version():
    assert f"\n## {__version__}" in (ROOT / "CHANGELOG.md").read_text("utf-8")


@on_linux
@pytest.mark.parametrize(
    ("manager", "command"),
    [
        ("apt_get", "sudo apt-get install -y --no-install-recommends libxcb-cursor0"),
        ("dnf", "sudo dnf install -y 'libxcb-cursor.so.0()(64bit)'"),
        ("pacman", "sudo pacman -S --needed --noconfirm xcb-util-cursor"),
    ],
)
def test_a_missing_library_gives_its_install_command(no_cursor_library, programs, manager, command):
    programs(**{manager: 0})
    assert system_libraries.missing_libraries(window=False) == []
    with pytest.raises(InputError, match=re.escape(command) + "$"):
        require_qt(window=True)


@on_linux
def test_root_installs_what_is_missing(script, no_cursor_library, programs, monkeypatch):
    log = programs(apt_get=0, true=0)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    script.prepare_system("app")
    assert "apt-get install -y --no-install-recommends libxcb-cursor0" in log.read_text()


@on_linux
@pytest.mark.parametrize("others", [{}, {"sudo": 1}], ids=["no sudo", "sudo wants a password"])
def test_anyone_else_is_told_the_command(script, no_cursor_library, programs, monkeypatch, others):
    log = programs(apt_get=0, **others)
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    with pytest.raises(SystemExit, match=r"sudo apt-get install .* libxcb-cursor0"):
        script.prepare_system("app")
    script.prepare_system("test")  # needs neither a window's libraries nor the PDF reader
    assert "apt-get" not in log.read_text()


@on_linux
def test_tex_is_installed_only_when_asked_for(script, programs, monkeypatch):
    log = programs(apt_get=0, true=0, pdflatex=0, kpsewhich=1)
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    script.prepare_system("test")
    assert "texlive" not in log.read_text()
    script.prepare_system("tex")
    assert "texlive-latex-recommended" in log.read_text()


def test_the_oldest_environment_pins_every_dependency(script, monkeypatch):
    commands = []
    monkeypatch.setattr(script.venv, "create", lambda *args, **kwargs: None)
    monkeypatch.setattr(script, "call", lambda *command: commands.extend(command))
    script.prepare_oldest()
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    for wanted in map(Requirement, project["dependencies"]):
        (least,) = wanted.specifier
        assert f"{wanted.name}=={least.version}" in commands


@on_linux
def test_the_desktop_entry_is_added_and_removed(tmp_path):
    folder = shutil.copytree(ROOT / "packaging/linux", tmp_path / "my 100% $tudio")
    (folder / "desktop/lvida-studio.png").write_bytes(b"picture")
    data = tmp_path / "share"

    def run(*arguments):
        settings = {"PATH": os.environ["PATH"], "XDG_DATA_HOME": str(data)}
        subprocess.run([folder / "add-to-desktop.sh", *arguments], env=settings, check=True)
        return sorted(file.name for file in data.rglob("lvida-studio.*"))

    assert run() == ["lvida-studio.desktop", "lvida-studio.png", "lvida-studio.xml"]
    entry = (data / "applications/lvida-studio.desktop").read_text().splitlines()
    assert "MimeType=application/x-lvida;" in entry
    commands = [line for line in entry if line.startswith("Exec=")]
    assert commands == [rf'Exec="{tmp_path}/my 100%% \\$tudio/lvida-gui" %F']
    assert run("--remove") == []
