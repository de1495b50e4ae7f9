"""The published methods from the command line, and the labels that their outputs must carry."""

import json
import subprocess
import zipfile
from itertools import product
from pathlib import Path
from shutil import which

import pandas as pd
import pytest

import lvida

SLEEP = "--graph sleep.pag.txt --data sleep.csv"
FARM = "--graph farm.pag.txt --data farm.csv"
LABELS = {
    f"{SLEEP} --method ida": "no hidden causes",
    f"{FARM} --fit em --iterations 2": "unconverged",
    f"{FARM} --markov-blanket --outcome harvest": "Markov blanket of harvest",
}


def flat(text):
    return " ".join(text.split())


@pytest.mark.parametrize(
    ("method", "search", "fit"),
    list(product(("lv-ida+", "lv-ida", "ida"), ("local", "enumerate"), ("ml", "em"))),
)
def test_every_combination_works_or_is_refused(run, method, search, fit):
    line = f"estimate {SLEEP} --method {method} --search {search} --fit {fit} --output out.csv"
    if fit == "em" and method != "lv-ida+":
        assert "EM is only for LV-IDA+" in run(line, 1).err
        assert not Path("out.csv").exists()
        return
    run(line)
    found = pd.read_csv("out.csv", index_col=[0, 1]).loc["alertness", "test_score"]
    assert (found.status, found.lower) == ("identified", pytest.approx(0.55, abs=0.03))


@pytest.mark.parametrize(("options", "label"), LABELS.items(), ids=LABELS.values())
def test_the_label_is_in_every_output(run, qapp, options, label):
    texts = []
    for table in "pairs", "matrix", "multisets":
        texts.append(run(f"estimate {options} --table {table}").out)
        for name in "out.csv", "out.tex":
            texts.append(run(f"estimate {options} --table {table} --output {name}").err)
            shown = (line for line in Path(name).read_text().splitlines() if line[:1] != "%")
            texts.append(" ".join(shown))
    run(f"estimate {options} --output out.json")
    texts.append(" ".join(json.loads(Path("out.json").read_text())["caveats"]))
    run(f"estimate {options} --output out.xlsx")
    with zipfile.ZipFile("out.xlsx") as book:
        texts += (book.read(f"xl/worksheets/sheet{n}.xml").decode() for n in (1, 2, 3))
    if which("pdftotext"):
        run(f"estimate {options} --output out.pdf")
        texts.append(subprocess.check_output(["pdftotext", "out.pdf", "-"], text=True))
    for text in texts:
        assert label.lower() in flat(text).lower()
        assert "ida" not in options or "MAG" not in text


def test_one_pair_under_ida_carries_its_condition_and_counts_dags(run):
    Path("cpdag.txt").write_text("sleep --- alertness\nalertness --- test_score\n")
    pair = "--treatment sleep --outcome test_score"
    text = flat(run(f"estimate --graph cpdag.txt --data sleep.csv --method ida {pair}").out)
    assert text.startswith("If there are no hidden causes (IDA), raising sleep")
    assert "the 3 DAGs" in text
    assert len(run("mags cpdag.txt --dags").out.splitlines()) == 3
    assert "stands for a hidden cause" in run(f"estimate {FARM} --method ida", 1).err


def test_the_parameters_of_em_are_exported(run):
    run(f"estimate {FARM} --fit em --em-output em.csv --output out.json")
    table = pd.read_csv("em.csv")
    assert table.converged.all()
    assert {"loading", "coefficient", "noise variance"} < set(table.kind)
    listed = json.loads(Path("out.json").read_text())["em"]
    assert [row["value"] for row in listed] == pytest.approx(list(table.value))
    assert "only if the fit is em" in run(f"estimate {FARM} --em-output other.csv", 1).err
    run(f"estimate {FARM} --fit em --em-output em.csv --output ./em.csv", 1)


def test_the_list_reads_back_as_the_class(run):
    graph = lvida.read_graph("heart.pag.txt")
    members = set(lvida.MagClass(graph).members())
    run("mags heart.pag.txt --output list.csv")
    rows = pd.read_csv("list.csv", index_col="mag").itertuples(index=False)
    listed = [lvida.Graph.of(*graph.names, *row) for row in rows]
    assert (len(listed), set(listed)) == (len(members), members)
    assert "the first 3 of" in run("mags heart.pag.txt --first 3 --output list.txt").err
    texts = Path("list.txt").read_text().split("Graph Nodes:")[1:]
    assert [lvida.parse_drawing(f"Graph Nodes:{text}").graph for text in texts] == listed[:3]


def test_a_list_past_the_limit_leaves_the_file_alone(run):
    Path("many.txt").write_text("".join(f"A{i} o-o B{i}\n" for i in range(60)))
    Path("list.csv").write_text("kept")
    assert "default search" in run("mags many.txt --output list.csv", 1).err
    assert "50,000,000 edges" in run("mags many.txt --first 1000000 --output list.csv", 1).err
    assert Path("list.csv").read_text() == "kept"


@pytest.mark.parametrize("name", ["x", "=1+1", "7", "劑量"])
def test_simulate_then_compare_shows_the_truth(run, name):
    graph = lvida.Graph.of("a o-> x", "b o-> x", "x --> y").renamed({"x": name})
    lvida.write_graph(graph, "g.edges")
    run("simulate g.edges --output d.csv --truth t.csv --rows 5000")
    run("compare --graph g.edges --data d.csv --truth t.csv --output c.csv")
    table = pd.read_csv("c.csv").query("outcome == 'y' and lv_ida_status == 'identified'")
    ((truth, ida, plus, note),) = table[["truth", "ida_lower", "lv_ida_plus_upper", "note"]].values
    assert 0.5 <= abs(truth) <= 1.5
    assert [ida, plus] == pytest.approx([truth, truth], abs=0.1)
    assert note == "IDA assumes no hidden causes"


def test_compare_takes_an_examples_truth_and_refuses_anothers(run):
    assert "Truth" in run(f"compare {FARM} --truth farm.truth.csv").out
    assert "the data do not" in run(f"compare {FARM} --truth sleep.truth.csv", 1).err
    assert "needs the columns" in run(f"compare {FARM} --truth farm.csv", 1).err
    pd.concat([truth := pd.read_csv("farm.truth.csv"), truth[:1].assign(effect=9)]).to_csv("2.csv")
    assert "a second, other effect" in run(f"compare {FARM} --truth 2.csv", 1).err


def test_evaluate_writes_what_it_prints(run):
    line = "evaluate canonical general --sizes 5 6 --models 3 --output table.csv --trials each.csv"
    printed, table, each = run(line).out, pd.read_csv("table.csv"), pd.read_csv("each.csv")
    means = each.groupby(["design", "size", "method"], sort=False).aintmse.mean()
    assert list(table.aintmse) == pytest.approx(list(means))
    assert len(table) == 8
    assert all(f"{mean:.4f}" in printed for mean in means)
    assert "design must be one of" in run("evaluate thesis", 1).err
    assert "needs a network file" in run("evaluate network", 1).err
