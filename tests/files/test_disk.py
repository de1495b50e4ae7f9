"""An output replaces only an ordinary file that may be written."""

import os
import subprocess
import sys

import pytest

import lvida
from lvida import InputError

GRAPH = lvida.Graph.of("a --> b")
TEXT = lvida.format_graph(GRAPH)
posix = pytest.mark.skipif(os.name != "posix", reason="needs links and named pipes")


@posix
def test_a_link_stays_a_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "link.txt").symlink_to("real")
    lvida.write_graph(GRAPH, tmp_path / "link.txt")
    assert (tmp_path / "link.txt").is_symlink()
    assert (tmp_path / "real").read_text() == TEXT


@posix
def test_a_loop_of_links_is_refused(tmp_path):
    (tmp_path / "loop.txt").symlink_to("loop.txt")
    with pytest.raises(InputError, match="Cannot write"):
        lvida.write_graph(GRAPH, tmp_path / "loop.txt")


@posix
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    pipe = tmp_path / "pipe.txt"
    os.mkfifo(pipe)
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
        lvida.write_graph(GRAPH, pipe)
        assert reader.read() == TEXT
    assert pipe.is_fifo()


@posix
def test_standard_output_keeps_what_it_already_has(tmp_path):
    script = "import lvida; lvida.write_graph(lvida.Graph.of('a --> b'), '/dev/stdout', 'tetrad')"
    log = tmp_path / "log"
    log.write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run([sys.executable, "-c", script], stdout=stream, check=True)
    assert log.read_text() == "earlier\n" + TEXT


@pytest.mark.parametrize(("locked", "fault"), [("a.txt", "it is"), ("", "its folder is")])
def test_what_is_read_only_is_kept(tmp_path, monkeypatch, locked, fault):
    (tmp_path / "a.txt").write_text("old")
    # Permission bits do not stop an administrator, who may be running this.
    monkeypatch.setattr(os, "access", lambda path, mode: not path.samefile(tmp_path / locked))
    with pytest.raises(InputError, match=f"{fault} read-only"):
        lvida.write_graph(GRAPH, tmp_path / "a.txt")
    assert (tmp_path / "a.txt").read_text() == "old"
