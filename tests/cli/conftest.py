import shlex

import pytest

from lvida_gui.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line among the examples' files, and return what it printed."""

    def run(line, status=0):
        capsys.readouterr()
        found = main(shlex.split(line))
        printed = capsys.readouterr()
        assert found == status, printed.err
        return printed

    monkeypatch.chdir(tmp_path)
    run("examples .")
    return run
