"""An output replaces only an ordinary file that may be written."""

import os
import subprocess
import sys

import pytest

import lvida
from lvida import InputError
from lvida_gui.cli.inputs import check_output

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


@posix
def test_the_next_save_removes_what_a_killed_one_left_but_not_a_living_ones(tmp_path):
    script = """if True:
        import sys
        from lvida.files.disk import replacing
        with replacing(sys.argv[1]) as scratch:
            scratch.write_text("half")
            print(flush=True)
            input()
    """
    path = tmp_path / "a [1].txt"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, path], **pipes) as writer:
        writer.stdout.readline()
        lvida.write_graph(GRAPH, path)
        writer.kill()
    (left,) = set(tmp_path.iterdir()) - {path}
    assert left.name.startswith(path.name)
    assert path.read_text() == TEXT
    lvida.write_graph(GRAPH, path)
    assert list(tmp_path.iterdir()) == [path]


def test_the_longest_name_can_be_written(tmp_path):
    lvida.write_graph(GRAPH, path := tmp_path / ("血" * 83 + ".txt"))
    assert path.read_text() == TEXT


def test_files_on_a_drive_without_inodes_are_told_apart(tmp_path, monkeypatch):
    def without_inodes(stat):
        def patched(*args, **kwargs):
            found = stat(*args, **kwargs)
            return os.stat_result((found.st_mode, 0, 0, *found[3:]))

        return patched

    source, output = tmp_path / "in.txt", tmp_path / "out.txt"
    for path in source, output:
        path.write_text("old")
    with monkeypatch.context() as patch:
        for name in "stat", "fstat":
            patch.setattr(os, name, without_inodes(getattr(os, name)))
        lvida.write_graph(GRAPH, output)
        check_output(output, [source])
        with pytest.raises(InputError, match="also an input"):
            check_output(output, [tmp_path / ".." / tmp_path.name / "out.txt"])
    assert output.read_text() == TEXT


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "in.txt").touch()
    (tmp_path / "out.txt").hardlink_to(tmp_path / "in.txt")
    with pytest.raises(InputError, match="also an input"):
        check_output(tmp_path / "out.txt", [tmp_path / "in.txt"])
