"""Workbooks, the files of statistics programs, and packed tables."""

import datetime
import gzip
import zipfile

import fastparquet
import pandas as pd
import pyreadstat
import pytest
import rdata
import xlsxwriter

from lvida import AmbiguityError, InputError, LimitError, Preparation, read_data
from lvida.data.prepare import prepare
from lvida.files.tables import opening

COMPLETE = Preparation(gaps="drop")
TABLE = [["x", "y"], [1.234, 2], [2.5, 7], [3.125, 1], [0.5, 4]]


def workbook(path, sheets, corner=(0, 0), hidden=()):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(corner[0] + number, corner[1], row)
            if name in hidden:
                sheet.hide()
    return path


def test_the_one_sheet_with_a_table_is_found(tmp_path):
    sheets = {"Notes": [["Wave", 2], ["Ask Ann"]], "Data": TABLE, "Blank": [], "Old": TABLE}
    data = read_data(workbook(tmp_path / "a.xlsx", sheets, hidden=["Old"]))
    assert data.frame.to_numpy().tolist() == TABLE[1:]
    assert "sheet Data" in data.notes[0]


def test_several_tables_are_asked_about(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"Spring": TABLE, "Autumn": TABLE[:-1]})
    with pytest.raises(AmbiguityError) as asked:
        read_data(path)
    assert (asked.value.option, [*asked.value.choices]) == ("sheet", ["Spring", "Autumn"])
    assert [len(read_data(path, sheet=s).frame) for s in ("Spring", "autumn", 2)] == [4, 3, 3]
    with pytest.raises(InputError, match=r"no sheet Winter\. There are Spring and Autumn"):
        read_data(path, sheet="Winter")


def test_rows_are_numbered_as_in_the_sheet(tmp_path):
    day = datetime.date(2024, 1, 5)
    rows = [["Trial 7"], [], ["x", "y", "ok", "day"], ["mg", "cm"], [1, "2,5", True, day], []]
    rows += [[2, 3, False, day], ["lost", 4.5, True, day], [4, "NA", True], ["Source: us"]]
    data = read_data(workbook(tmp_path / "a.xlsx", {"Data": rows}, corner=(2, 3)))
    assert data.names == ("x", "y", "ok", "day")
    assert [*data.frame.index] == [7, 9, 10, 11]
    assert prepare(data, ["y", "ok"], COMPLETE).rows.tolist() == [[2.5, 1], [3, 0], [4.5, 1]]
    with pytest.raises(InputError, match="Column x, row 10, has 'lost'"):
        prepare(data, ["x"])


def test_true_numbers_do_not_settle_the_mark_of_text(tmp_path):
    path = workbook(tmp_path / "a.xlsx", {"Data": [*TABLE, ["1,500", 3]]})
    with pytest.raises(AmbiguityError, match="Column x, row 6"):
        read_data(path)
    assert read_data(path, decimal="comma").frame["x"].tolist() == [1.234, 2.5, 3.125, 0.5, 1.5]


def test_a_stray_far_cell_is_refused_before_it_fills_the_memory(tmp_path):
    for name, value in ("stray", 1), ("formatted", None):
        with xlsxwriter.Workbook(tmp_path / f"{name}.xlsx") as book:
            sheet = book.add_worksheet()
            for number, row in enumerate(TABLE):
                sheet.write_row(number, 0, row)
            sheet.write(30_000, 1000, value, book.add_format({"bold": True}))
    with pytest.raises(LimitError, match="stray"):
        read_data(tmp_path / "stray.xlsx")
    assert read_data(tmp_path / "formatted.xlsx").frame.shape == (4, 2)


def test_open_document(tmp_path):
    def cell(value):
        if isinstance(value, str):
            inside = f'office:value-type="string"><text:p>{value}</text:p>'
        else:
            inside = f'office:value-type="float" office:value="{value}">'
        return f"<table:table-cell {inside}</table:table-cell>"

    rows = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in TABLE)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr(
            "content.xml",
            '<office:document-content><office:body><office:spreadsheet><table:table table:name="D">'
            f"{rows}</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    assert read_data(tmp_path / "a.ods").frame.to_numpy().tolist() == TABLE[1:]


def test_spss_labels_and_declared_missing_values(tmp_path):
    frame = pd.DataFrame(
        {"sex": [1, 2, 2, 1, 9, 2, 1, 1], "age": [31, 45, 997, 60, 52, 20, 33, 70]}
        | {"arm": [*"ababaxb", "b"]}
    )
    pyreadstat.write_sav(
        frame,
        tmp_path / "a.zsav",
        compress=True,
        variable_value_labels={"sex": {1: "male", 2: "female", 9: "refused"}},
        missing_ranges={"sex": [9], "age": [{"lo": 990, "hi": 999}], "arm": ["x"]},
    )
    sample = prepare(read_data(tmp_path / "a.zsav"), ["sex", "age", "arm"], COMPLETE)
    assert sample.rows.tolist() == [[0, 31, 0], [1, 45, 1], [0, 60, 1], [0, 33, 1], [0, 70, 1]]
    assert sample.summary.variables["sex"].levels == ("male", "female")
    assert sample.summary.notes == ("In column sex, 1 = male and 2 = female.",)


def test_stata_labels_and_extended_missing_values(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"area": [1, 2, 3, 1, 2], "pay": [1.5, "a", 2.5, 4.0, 3.0]}),
        tmp_path / "a.DTA",
        variable_value_labels={"area": {1: "north", 2: "east", 3: "south"}},
        missing_user_values={"pay": ["a"]},
    )
    data = read_data(tmp_path / "a.DTA")
    assert prepare(data, ["pay"]).summary.notes == ()
    sample = prepare(data, ["area", "pay"], Preparation(gaps="drop", linear=True))
    assert sample.rows.tolist() == [[1, 1.5], [3, 2.5], [1, 4], [2, 3]]
    assert "2 = east and 3 = south." in sample.summary.notes[0]


@pytest.mark.parametrize("name", ["a.xlsx", "a.sav", "a.dta", "a.por"])
def test_damaged_files(tmp_path, name):
    path = tmp_path / name
    if name == "a.xlsx":
        workbook(path, {"Data": TABLE})
    else:
        getattr(pyreadstat, f"write_{name[2:]}")(pd.DataFrame(TABLE[1:], columns=[*"XY"]), path)
    assert read_data(path).frame["x" if name == "a.xlsx" else "X"].iloc[1] == 2.5
    whole = path.read_bytes()
    for length in 0, 10, len(whole) // 2:
        path.write_bytes(whole[:length])
        with pytest.raises(InputError, match=name):
            read_data(path)


FRAME = pd.DataFrame(TABLE[1:], columns=TABLE[0]).astype(float)


def zipped(frame, path):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("study/a.csv", frame.to_csv(index=False))
        archive.writestr("__MACOSX/._a.csv", "junk")


WRITERS = {
    "a.xpt": pyreadstat.write_xport,
    "a.rds": lambda frame, path: rdata.write_rds(path, frame),
    "a.RData": lambda frame, path: rdata.write_rda(path, {"d": frame, "n": 3}, compression="xz"),
    "a.parquet": lambda frame, path: fastparquet.write(str(path), frame),
    "a.csv.gz": lambda frame, path: frame.to_csv(path, index=False),
    "a.zip": zipped,
}


@pytest.mark.parametrize("name", WRITERS)
def test_other_formats_whole_and_cut_short(tmp_path, name):
    WRITERS[name](FRAME, path := tmp_path / name)
    data = read_data(path)
    assert (data.names, data.frame.to_numpy().tolist()) == (("x", "y"), TABLE[1:])
    path.write_bytes(path.read_bytes()[:60])
    with pytest.raises(InputError, match=name):
        read_data(path)


def test_r_files_are_asked_about_and_keep_the_order_of_factors(tmp_path):
    arms = FRAME.assign(arm=pd.Categorical([*"pddp"], [*"pd"]))
    rdata.write_rda(tmp_path / "a.rda", {"pilot": FRAME, "main": arms})
    with pytest.raises(AmbiguityError, match="pilot"):
        read_data(tmp_path / "a.rda")
    sample = prepare(read_data(tmp_path / "a.rda", sheet="main"), ["arm", "x"])
    assert sample.summary.codings == {"arm": ("p", "d")}


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(opening, "MAX_UNPACKED_BYTES", 10**6)
    (tmp_path / "a.gz").write_bytes(gzip.compress(b"1,2\n" * 10**6))
    with pytest.raises(LimitError, match="unpacks to over 1 MB"):
        read_data(tmp_path / "a.gz")


def test_hidden_rows_are_used_and_named(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet()
        for number, row in enumerate(TABLE):
            sheet.write_row(number, 0, row)
        sheet.set_row(2, options={"hidden": True})
    data = read_data(tmp_path / "a.xlsx")
    assert len(data.frame) == 4
    assert data.notes[1].endswith("hidden rows, which are used like the rest: 3.")
