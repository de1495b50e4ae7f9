"""`lvida estimate` and `lvida check`."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest

import lvida
from lvida.files.study import write_study
from lvida.options import Options
from lvida.study import Study
from lvida_gui.cli.main import main
from reference import SHARED, needs_shared

SLEEP = "estimate --graph sleep.pag.txt --data sleep.csv"
CYCLE = "sleep --> alertness\nalertness --> test_score\ntest_score --> sleep\n"
COLUMNS = "treatment outcome lower upper status share_zero share_adjusted share_unidentified"


@pytest.fixture(autouse=True)
def _cycle(run):
    Path("cycle.txt").write_text(CYCLE)


def rows(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return {(row["treatment"], row["outcome"]): row for row in csv.DictReader(file)}


def test_the_csv_has_every_pair_and_the_regression_slope(run):
    assert run(f"{SLEEP} --output out.csv").out == ""
    found = rows("out.csv")
    assert len(found) == 30
    row = found["sleep", "alertness"]
    assert list(row)[:8] == COLUMNS.split()
    data = np.genfromtxt("sleep.csv", delimiter=",", names=True)
    slope = np.polyfit(data["sleep"], data["alertness"], 1)[0]
    assert (float(row["lower"]), float(row["upper"])) == pytest.approx((slope, slope), rel=1e-12)
    assert row["status"] == "identified"


def test_treatments_and_outcomes_choose_the_pairs(run):
    run(f"{SLEEP} --treatment caffeine --treatment Sleep --outcome sleep --output out.csv")
    assert list(rows("out.csv")) == [("caffeine", "sleep")]


def test_the_method_reaches_the_engine(run):
    run(f"{SLEEP} --method lv-ida --output out.csv")
    assert rows("out.csv")["caffeine", "sleep"]["status"] == "incomplete"


def test_the_printed_table_says_what_it_rests_on(run):
    printed = " ".join(run(SLEEP).out.split())
    assert "sleep alertness 7.94 7.94 identified" in printed
    assert "1,000 rows" in printed
    assert "hidden" in printed.partition("----")[2]


def test_writing_a_file_still_warns_of_approximate_bounds(run):
    assert "approximate" in run(f"{SLEEP} --output out.json").err.lower()
    assert json.loads(Path("out.json").read_text("utf-8"))


@pytest.mark.parametrize(("name", "start"), [("o.PDF", b"%PDF"), ("o.xlsx", b"PK")])
def test_the_extension_picks_the_format(run, qapp, name, start):
    run(f"{SLEEP} --output {name}")
    assert Path(name).read_bytes().startswith(start)


def test_knowledge_narrows_the_class_and_the_bounds(run):
    Path("k.txt").write_text("/knowledge\naddtemporal\n1 workload\n2 caffeine\n")
    assert run("check sleep.pag.txt").out == "MAGs: 8\n"
    assert run("check sleep.pag.txt --knowledge k.txt").out == "MAGs: 4\n"
    run(f"{SLEEP} --knowledge k.txt --output out.csv")
    assert rows("out.csv")["caffeine", "sleep"]["status"] == "identified"


def test_check_lists_problems(run):
    printed = run("check cycle.txt", 1)
    assert "alertness --> test_score" in printed.out
    assert "--repair" in printed.err
    Path("k.txt").write_text("/knowledge\naddtemporal\n1 alertness\n2 sleep\n")
    assert "--repair" not in run("check sleep.pag.txt --knowledge k.txt", 1).err


def test_a_repair_is_asked_for_and_reported(run):
    line = "estimate --graph cycle.txt --data sleep.csv"
    assert "--repair" in run(line, 1).err
    changes = lvida.repair(lvida.read_graph("cycle.txt")).changes
    for printed in run(f"{line} --repair").out, run(f"{line} --repair --output o.csv").err:
        assert all(str(change) in " ".join(printed.split()) for change in changes)


def test_a_study_keeps_its_settings_unless_they_are_overridden(run):
    drawing, data = lvida.read_drawing("sleep.pag.txt"), lvida.read_data("sleep.csv")
    write_study(Study(drawing, options=Options(method="lv-ida"), data=data), "s.lvida")
    assert run("check s.lvida").out == run("check sleep.pag.txt").out
    for extra, same in ("", "--method lv-ida"), ("--method lv-ida+", ""):
        run(f"estimate s.lvida {extra} --output a.csv")
        run(f"{SLEEP} {same} --output b.csv")
        assert rows("a.csv") == rows("b.csv")
    Path("half.csv").write_text("".join(Path("sleep.csv").read_text().splitlines(True)[:501]))
    assert "500 rows" in " ".join(run("estimate s.lvida --data half.csv").out.split())


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("estimate", "--graph"),
        ("estimate sleep.pag.txt", "after --graph"),
        ("estimate --graph sleep.pag.txt", "--data or --covariance"),
        ("estimate --graph absent.txt --data sleep.csv", "absent.txt"),
        ("estimate --graph sleep.pag.txt --data farm.csv", "caffeine"),
        ("estimate --graph sleep.csv --data sleep.pag.txt", "sleep."),
        ("estimate --graph cycle.txt --data sleep.csv", "cycle"),
        (f"{SLEEP} --treatment coffee", "coffee"),
        (f"{SLEEP} --treatment sleep --outcome sleep", "differ"),
        (f"{SLEEP} --budget 0", "budget"),
        (f"{SLEEP} --knowledge absent.txt", "absent.txt"),
    ],
)
def test_bad_input_is_one_message_and_leaves_the_output(run, line, cause):
    Path("out.csv").write_text("earlier")
    before = set(Path().iterdir())
    printed = run(f"{line} --output out.csv", 1)
    assert printed.out == ""
    assert cause in printed.err
    assert "Unexpected" not in printed.err
    assert Path("out.csv").read_text() == "earlier"
    assert set(Path().iterdir()) == before


@pytest.mark.parametrize(
    ("output", "cause"),
    [
        ("./sleep.csv", "also an input"),
        ("o.doc", ".pdf"),
        ("no/o.csv", "no folder"),
        (".", "folder"),
    ],
)
def test_a_bad_output_is_refused(run, output, cause):
    data = Path("sleep.csv").read_bytes()
    assert cause in run(f"{SLEEP} --output {output}", 1).err
    assert Path("sleep.csv").read_bytes() == data


def test_examples_do_not_replace_a_users_file(run):
    Path("farm.csv").write_text("mine")
    assert "farm.csv" in run("examples .", 1).err
    assert Path("farm.csv").read_text() == "mine"


@needs_shared
@pytest.mark.parametrize(
    ("graph", "data"),
    [
        ("graphs_generated/tetrad_sachs_fci.txt", "data/sachs.txt"),
        ("graphs/text_pag2.txt", "matching/sim2.txt"),
    ],
)
def test_real_files_give_the_librarys_numbers(graph, data):
    graph, data = SHARED / "files" / graph, SHARED / "files" / data
    assert main(["estimate", "--graph", str(graph), "--data", str(data), "--output", "o.csv"]) == 0
    frame = lvida.estimate(lvida.read_graph(graph), lvida.read_data(data)).to_frame()
    written = [(*pair, float(r["lower"]), float(r["upper"])) for pair, r in rows("o.csv").items()]
    assert written == [tuple(row[:4]) for row in frame.itertuples(index=False)]


@pytest.mark.parametrize("command", ["estimate", "estimate --output o.csv", "compare"])
def test_what_was_done_to_the_data_is_said(run, command):
    Path("g.txt").write_text("dose --> mass <-- smoker")
    Path("d.csv").write_text(
        "dose,mass,smoker\nmg,g,\n1,3,no\n2,7,yes\n4,NA,no\n3,2,yes\n5,9,no\n7,1,no\n"
    )
    Path("c.txt").write_text("50\ndose mass smoker\n1\n.5 1\n0 .2 1\n")
    said = "".join(run(f"{command} --graph g.txt --data d.csv --transform mass=log"))
    said = " ".join(said.split())
    assert "use 6 rows" in said
    assert "1 missing value imputed 20 times, assuming missing at random." in said
    assert "Binary: smoker (yes, against no). Continuous: dose and mass." in said
    assert "Transformed by log: mass." in said
    assert "Row 2 (mg, g) was skipped" in said
    assert "standard-deviation" not in said
    assert "standard-deviation" in "".join(run(f"{command} --graph g.txt --covariance c.txt"))


def test_a_study_can_be_simulated_from(run):
    write_study(Study(lvida.read_drawing("sleep.pag.txt")), "s.lvida")
    run("simulate s.lvida --output a.csv --rows 20")
    run("simulate sleep.pag.txt --output b.csv --rows 20")
    assert Path("a.csv").read_text() == Path("b.csv").read_text()


@pytest.mark.parametrize("command", ["estimate", "assess"])
def test_a_transform_applies_to_the_data_in_a_study(run, command):
    drawing, data = lvida.read_drawing("sleep.pag.txt"), lvida.read_data("sleep.csv")
    write_study(Study(drawing, data=data, options=Options()), "s.lvida")
    files = f"{'--graph ' * (command == 'estimate')}sleep.pag.txt --data sleep.csv"
    logged = run(f"{command} s.lvida --transform test_score=log").out
    assert logged == run(f"{command} {files} --transform test_score=log").out
    assert logged != run(f"{command} s.lvida").out


def test_a_study_under_another_name_is_recognised_as_no_graph(run):
    write_study(Study(lvida.read_drawing("sleep.pag.txt")), "s.zip")
    assert "must end in .lvida" in run("check s.zip", 1).err
