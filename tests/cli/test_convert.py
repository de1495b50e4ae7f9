from pathlib import Path

import pytest

import lvida
from lvida import Graph
from lvida_gui.cli.main import main


@pytest.fixture
def convert(tmp_path, monkeypatch, capsys):
    """Convert a text, and give the status, what was printed, and the drawing written."""
    monkeypatch.chdir(tmp_path)

    def run(text, output, *options):
        Path("graph").write_text(text)
        status = main(["convert", "graph", output, *options])
        written = lvida.read_drawing(output) if Path(output).exists() else None
        return status, capsys.readouterr(), written

    return run


def test_the_extension_or_the_option_picks_the_format(convert):
    for output, options, start in (
        ("g.txt", (), "Graph Nodes:"),
        ("g.dot", (), "digraph"),
        ("g.txt", ("--format", "dagitty"), "pag {"),
    ):
        status, printed, drawing = convert("a o-> b", output, *options)
        assert (status, printed, drawing.graph) == (0, ("", ""), Graph.of("a o-> b"))
        assert Path(output).read_text().startswith(start)


def test_the_graph_of_a_study(tmp_path):
    drawing = lvida.Drawing(Graph.of("a o-> b"), {"a": (1, 2)}, ("a",))
    lvida.write_study(lvida.Study(drawing), tmp_path / "s.lvida")
    assert main(["convert", str(tmp_path / "s.lvida"), str(tmp_path / "g.dagitty")]) == 0
    assert lvida.read_drawing(tmp_path / "g.dagitty") == drawing


def test_a_question_names_its_option_and_writes_nothing(convert):
    status, printed, drawing = convert("a,b\n0,1\n0,0", "g.txt")
    assert (status, drawing) == (2, None)
    assert "--coding amat.cpdag" in printed.err
    assert convert("a,b\n0,1\n0,0", "g.txt", "--coding", "adjacency")[2].graph == Graph.of(
        "a --> b"
    )
    assert "--undirected cpdag" in convert("a --- b", "h.txt")[1].err


def test_names_for_a_bare_matrix(convert):
    _, printed, drawing = convert("0 -1\n1 0", "g.txt")
    assert drawing.graph == Graph.of("X1 --> X2")
    assert "--names" in printed.err
    assert convert("0 -1\n1 0", "g.txt", "--names", "b, a")[2].graph == Graph.of("b --> a")
    assert convert("0 -1\n1 0", "h.txt", "--names", "data")[::2] == (1, None)


def test_data_name_a_bare_matrix_only_on_request(tmp_path, capsys):
    (tmp_path / "g.txt").write_text("0 -1\n1 0")
    (tmp_path / "d.csv").write_text("X2,X1\n" + "".join(f"{k},{k * k % 7}\n" for k in range(30)))
    line = ["estimate", "--graph", str(tmp_path / "g.txt"), "--data", str(tmp_path / "d.csv")]
    assert main(line) == 2
    assert "--names data" in capsys.readouterr().err
    assert main([*line, "--names", "data", "--output", str(tmp_path / "r.csv")]) == 0
    assert "X1,X2,0" in (tmp_path / "r.csv").read_text()


def test_repair_happens_only_on_request(convert):
    text = "a --> b --> c <-> a"
    _, printed, drawing = convert(text, "g.txt")
    assert "--repair" in printed.err
    assert drawing.graph == Graph.of("a --> b", "b --> c", "a <-> c")
    _, printed, drawing = convert(text, "g.txt", "--repair", "--reading", "ancestral")
    assert printed.out.startswith("Change a <-> c to a --> c. ")
    assert drawing.graph == Graph.of("a --> b", "b --> c", "a --> c")


def test_a_dag_becomes_its_mag_or_pag(convert):
    text = 'dag { a [e,pos="1,2"] b c d u [latent,pos="0,0"] a -> b <- u -> c <- d }'
    _, _, drawing = convert(text, "g.dagitty", "--to", "mag")
    assert drawing == lvida.Drawing(
        Graph.of("a --> b", "b <-> c", "d --> c"), {"a": (1, 2)}, ("a",)
    )
    _, printed, drawing = convert(text, "g.txt", "--to", "pag", "--latent", "d")
    assert drawing.graph == Graph.of("a o-> b", "c o-> b")
    assert "keeps no positions or roles" in printed.err


def test_a_dag_with_hidden_causes_is_not_repaired_before_it_is_turned(convert):
    _, printed, drawing = convert(
        "a --> b --> c <-> a; d --> a", "g.txt", "--to", "mag", "--repair"
    )
    assert drawing.graph == Graph.of("a --> b", "b --> c", "a --> c", "d --> a", "d --> c")
    assert "nothing was changed" in printed.out
