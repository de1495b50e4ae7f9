import csv
import json
import subprocess
import sys
import zipfile
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import lvida
from lvida.files.results import SUFFIXES, workbook
from lvida.results import sheets
from lvida.typesetting.latex import latex_text
from result_cases import AWKWARD, chain, random_study, sampled, with_intervals

COLUMNS = "treatment outcome lower upper status share_zero share_adjusted share_unidentified"


@pytest.fixture
def write(tmp_path):
    def written(result, suffix=".csv", shape="pairs"):
        lvida.write_result(result, path := tmp_path / f"result{suffix}", shape)
        return path

    return written


def book(path):
    opened = CalamineWorkbook.from_path(path)
    return {
        name: opened.get_sheet_by_name(name, load_merged_cells=False).to_python()
        for name in opened.sheet_names
    }


def test_the_csv_has_every_pair_with_the_true_effects(write):
    frame = pd.read_csv(write(chain().estimate()))
    assert list(frame) == [*COLUMNS.split(), "exact_shares", "all_values", "rows_used"]
    rows = frame.set_index(["treatment", "outcome"])
    assert len(rows) == 20
    assert list(rows.loc["x", "y"]) == pytest.approx([3, 3, "identified", 0, 1, 0, True, True, 500])
    assert list(rows.loc["b", "m"]) == pytest.approx(
        [-0.5, 0, "approximate", 0.5, 0, 0.5, True, True, 500]
    )
    assert list(rows.loc["y", "a"]) == [0, 0, "no-effect", 1, 0, 0, True, True, 500]


@pytest.mark.parametrize("seed", range(6))
def test_text_files_hold_the_result_to_the_last_bit(write, monkeypatch, seed):
    monkeypatch.setattr(sheets, "CHUNK", 3)
    study = random_study(9, seed, method=["lv-ida+", "lv-ida"][seed % 2])
    names = study.graph.names
    asked = [{}, {"treatments": names[2:5]}, {"treatments": names[:2], "outcomes": names[1:2]}]
    result = study.estimate(**asked[seed % 3])
    expected = result.to_frame()
    recorded = json.loads(write(result, ".json").read_text("utf-8"))["effects"]
    for found in (
        pd.read_csv(write(result)),
        pd.read_csv(write(result, ".tsv"), sep="\t"),
        pd.DataFrame(recorded),
    ):
        found = found[list(expected)].astype(expected.dtypes)
        pd.testing.assert_frame_equal(found, expected, check_exact=True)


@pytest.mark.parametrize(
    ("transforms", "note"),
    [
        ({"A": "standardize", "B": "standardize"}, "Effects are in standard-deviation units"),
        ({"B": "log"}, "Transformed: B"),
    ],
)
def test_the_csv_says_when_effects_are_not_in_the_units_of_the_data(write, transforms, note):
    frame = pd.DataFrame({"A": [1, 2, 4, 7], "B": [2, 1, 5, 9]})
    preparation = lvida.Preparation(transforms=transforms)
    result = lvida.estimate(lvida.Graph.of("A o-o B"), frame, preparation=preparation)
    assert list(pd.read_csv(write(result)).note) == [note, note]


def test_intervals_come_straight_after_the_shares(write):
    frame = pd.read_csv(write(with_intervals(chain().estimate())))
    assert list(frame)[8:] == ["ci_lower", "ci_upper", "exact_shares", "all_values", "rows_used"]
    assert frame.set_index(["treatment", "outcome"]).ci_upper["x", "y"] == pytest.approx(4)


def test_the_matrix_keeps_numbers_and_statuses(write):
    frame = pd.read_csv(write(chain().estimate(), shape="matrix"), index_col=0)
    assert frame.shape == (5, 15)
    assert list(frame.loc["a", "y lower":]) == pytest.approx([0, 1.5, "approximate"])
    assert list(frame.loc["y", "a lower":"a status"]) == [0, 0, "no-effect"]
    assert frame.loc["y", "y lower":].isna().all()


def test_the_multisets_span_the_bounds_and_name_their_sets(write):
    result = random_study(10, 2).estimate()
    frame = pd.read_csv(write(result, shape="multisets"))
    assert set(frame.case) == {"zero", "adjusted", "unidentified"}
    assert frame.groupby(["treatment", "outcome"]).ngroups == len(result.table)
    for pair, values in frame.groupby(["treatment", "outcome"]):
        ends = values.estimate.min(), values.estimate.max()
        assert ends == pytest.approx(result.effect(*pair)[2:4])
        assert values.share.sum() == pytest.approx(1)
    assert frame.adjustment_set.notna().equals(frame.case == "adjusted")
    assert frame.reason[frame.case == "unidentified"].notna().all()


@pytest.mark.parametrize("shape", ["pairs", "matrix", "multisets"])
def test_no_name_starts_a_formula_or_breaks_a_row(write, shape):
    names = ("=1+1", "+a;=b", "-x\ny", '@SUM(1,"2")', "\t=é")
    path = write(chain(names).estimate(), shape=shape)
    assert path.read_bytes().startswith(b"\xef\xbb\xbftreatment")
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert {len(row) for row in rows} == {len(header)}
    assert {row[0] for row in rows} >= {f"'{name}" for name in names[:4]}
    assert not [
        cell for row in (header, *rows) for cell in row if cell.lstrip()[:1] in tuple("=+@")
    ]


def test_plain_names_get_no_byte_order_mark(write):
    assert write(chain().estimate()).read_bytes().startswith(b"treatment,")


def test_json_records_all_that_produced_the_result(write):
    study = chain(AWKWARD, seed=7)
    knowledge = lvida.Knowledge(tiers=(lvida.Tier(AWKWARD[:2]), lvida.Tier(AWKWARD[2:])))
    cycle = study.graph.with_edges([lvida.Edge.of(AWKWARD[4], "-->", AWKWARD[2])])
    result = lvida.estimate(cycle, study.data, knowledge=knowledge, repair=True, seed=7)
    record = json.loads(write(result, ".json").read_text("utf-8"))
    edges = (lvida.Edge.of(e["from"], e["type"], e["to"]) for e in record["graph"]["edges"])
    assert lvida.Graph(record["graph"]["nodes"], edges) == result.graph != cycle
    assert len(record["repairs"]) == len(result.repairs) > 0
    assert record["knowledge"]["tiers"][0]["names"] == list(AWKWARD[:2])
    assert (record["settings"]["seed"], record["data"]["rows_used"]) == (7, 500)
    assert record["version"] == lvida.__version__
    assert int(record["mags"]["count"]) == result.class_size.count


def test_the_workbook_keeps_names_as_text_and_carries_the_graph(write):
    names = ("=1+1", "<r><t>b</t></r>", "http://x.invalid", "007", "血圧")
    path = write(chain(names).estimate(), ".xlsx")
    pages = book(path)
    assert list(pages) == ["Effects", "Matrix", "Multisets", "Graph", "About"]
    assert {row[0] for row in pages["Effects"][1:]} == set(names)
    assert pages["Effects"][4][:5] == pytest.approx(["=1+1", "血圧", 0, 1.5, "approximate"])
    assert ["=1+1", "o->", names[2]] in pages["Graph"]
    assert any("invisible edge" in row[1] for row in pages["About"])
    with zipfile.ZipFile(path) as parts:
        markup = b"".join(parts.read(name) for name in parts.namelist() if "worksheets" in name)
    assert b"<f>" not in markup
    assert b"hyperlink" not in markup


def test_the_workbook_shows_no_share_as_nothing_or_everything(write):
    result = chain().estimate(treatments=["a"], outcomes=["x"])
    table = replace(result.table, share_zero=np.ones(1), share_unidentified=np.full(1, 1e-20))
    with zipfile.ZipFile(write(replace(result, table=table), ".xlsx")) as parts:
        styles = parts.read("xl/styles.xml")
    assert b"&gt;99.9%" in styles
    assert b"&lt;0.1%" in styles


def test_a_long_table_goes_on_over_several_sheets(write, monkeypatch):
    monkeypatch.setattr(workbook, "EXCEL_ROWS", 11)
    pages = book(write(chain().estimate(), ".xlsx"))
    assert [len(rows) for name, rows in pages.items() if name.startswith("Effects")] == [11, 11]
    assert pages["Effects 2"][0] == pages["Effects"][0]


def test_a_large_workbook_says_what_it_leaves_out(write, monkeypatch):
    monkeypatch.setattr(workbook, "MOST_PAIRS", 19)
    pages = book(write(chain().estimate(), ".xlsx"))
    assert len(pages["Effects"]) == 1 + 9
    assert "Matrix" not in pages
    assert any("11 of 20 pairs" in row[1] for row in pages["About"])


def test_latex_escapes_names_and_keeps_the_caveats(write):
    text = write(
        chain(("50%", "a&b\n\\input", "$x_$", "[m]", "y--z")).estimate(), ".tex"
    ).read_text()
    body = [line for line in text.splitlines() if not line.startswith("%")]
    assert r"50\% & y-{}-z & $0$ & $1.50$ & approximate & $50\%$ & $0\%$ & $50\%$ \\" in body
    assert "invisible edge" in " ".join(body)
    assert "% Edge: 50% o-> $x_$" in text
    assert latex_text("\\input{$x_$}") == r"\textbackslash{}input\{\$x\_\$\}"


def test_estimated_shares_are_marked_in_every_format(write):
    assert not pd.read_csv(write(sampled())).exact_shares.any()
    assert r"{\sim}" in write(sampled(), ".tex").read_text()
    assert (
        json.loads(write(sampled(), ".json").read_text())["multisets"][0]["exact_shares"] is False
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_format_takes_a_result_without_data_or_effects(write, suffix):
    for study in (chain(data=False), replace(chain(), drawing=lvida.Drawing(lvida.Graph("ab")))):
        for shape in ("pairs", "matrix", "multisets"):
            content = write(study.estimate(), suffix, shape).read_bytes()
            assert content
            assert suffix == ".xlsx" or b"nan" not in content.lower()
            assert suffix != ".json" or json.loads(content)["effects"]


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_data_file_whose_name_is_not_text_is_no_obstacle(write, suffix):
    study = chain()
    result = replace(study, data=replace(study.data, source="caf\udce9.csv")).estimate()
    assert write(result, suffix).stat().st_size


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_cancelled_export_leaves_the_old_file(tmp_path, suffix):
    def cancel(stage, fraction):
        raise lvida.Cancelled

    (path := tmp_path / f"old{suffix}").write_text("kept")
    with pytest.raises(lvida.Cancelled):
        lvida.write_result(chain().estimate(), path, progress=cancel)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "kept")]


@pytest.mark.parametrize(
    ("name", "shape", "words"),
    [
        ("a.doc", "pairs", "must end in"),
        ("a.csv", "grid", "no table"),
        ("no/a.xlsx", "pairs", "write"),
    ],
)
def test_bad_requests_get_a_message(tmp_path, name, shape, words):
    with pytest.raises(lvida.InputError, match=words):
        lvida.write_result(chain().estimate(), tmp_path / name, shape)
    assert not list(tmp_path.iterdir())


def test_writing_csv_loads_nothing_heavy(tmp_path):
    script = (
        "import lvida, sys; lvida.write_result(lvida.estimate(lvida.Graph.of('a o-o b')), 'a.csv');"
        "assert not {'pandas', 'xlsxwriter', 'PySide6'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
