"""Delimited text, as people save and type it, gives the clean table or a message."""

import gzip

import numpy as np
import pytest

import lvida
from lvida import AmbiguityError, InputError, LimitError, Preparation, parse_data, read_data
from lvida.data.prepare import prepare
from lvida.files.tables import delimited, open_text

NAMES = ("dose", "mass", "age")
VALUES = [[1.5, 1234.5, 31], [-2.25, 2345.25, 45], [0.5, 987.5, 28], [3.5, 1500.75, 60]]
VALUES += [[1.25, 3100.5, 52]]
CLEAN = "dose,mass,age\n" + "".join(",".join(map(str, row)) + "\n" for row in VALUES)
HEADER, BODY = CLEAN.split("\n", 1)
SEMICOLONS = CLEAN.replace(",", ";")
SPACES = CLEAN.replace(",", " ")
LINES = CLEAN.splitlines()


def spelled(spell, separator=";"):
    return "\n".join(separator.join(row) for row in [NAMES, *(map(spell, r) for r in VALUES)])


def each_line(template, header=None):
    first = (header or template).format(HEADER, 0)
    return "\n".join([first, *(template.format(line, n) for n, line in enumerate(LINES[1:], 1))])


def swapped(text):
    return text.translate(str.maketrans(".,", ",."))


SAME = {
    "tabs": CLEAN.replace(",", "\t"),
    "semicolons": SEMICOLONS,
    "spaces": SPACES,
    "aligned spaces": spelled(lambda x: f"{x:10}", "  "),
    "aligned tabs": CLEAN.replace(".5,", ".5\t\t").replace(",", "\t"),
    "names in spaces over tabs": "dose mass age\n" + BODY.replace(",", "\t"),
    "markdown": each_line("| {} |", "| {} |\n|---|---|---|").replace(",", " | "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "decimal commas in tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "decimal commas in spaces": SPACES.replace(".", ","),
    "decimal commas in quotes": spelled(lambda x: swapped(f'"{x}"'), ","),
    "thousands commas": spelled(lambda x: f'"{x:,}"', ","),
    "thousands points": spelled(lambda x: swapped(f"{x:,}")),
    "thousands spaces": spelled(lambda x: swapped(f"{x:,}").replace(".", "\u202f")),
    "thousands plain spaces": spelled(lambda x: f"{x:,}".replace(",", " "), "\t"),
    "thousands apostrophes": spelled(lambda x: f"{x:,}".replace(",", "'")),
    "exponents": spelled(lambda x: swapped(f"{x:.8E}")),
    "minus sign": CLEAN.replace("-", "−"),
    "wide digits": CLEAN.replace("31\n", "３１\n"),
    "currency": spelled(lambda x: f"{x} €"),
    "padding": CLEAN.replace(",", " , "),
    "windows lines": CLEAN.replace("\n", "\r\n"),
    "old mac lines": SPACES.replace("\n", "\r"),
    "title": "Trial 7, spring wave\n\n" + CLEAN,
    "padded title": "Trial 7;;\n;;\n" + SEMICOLONS,
    "title in words": "Results of the second dosing trial\n" + SPACES,
    "title of three words": "Second dosing trial\n\n" + SPACES,
    "details": "Exported,2024-01-05\nRows,5\n\n" + CLEAN,
    "groups over names": "Treatment,Subject,\n" + CLEAN,
    "units": f"{HEADER}\nmg,g,years\n{BODY}",
    "some units": f"{HEADER}\n(mg),,-\n{BODY}",
    "title and units": f"Trial\n{HEADER}\nmg,g,years\n\n{BODY}",
    "empty rows": CLEAN.replace("\n", "\n\n,,\n   \n"),
    "comments": "# made by a script, 2 May\n" + CLEAN.replace("45\n", "45\n# 9,9,9\n"),
    "commented names": "# " + SPACES,
    "code fence": f"```csv\n{CLEAN}```\n",
    "stated separator": "sep=;\n" + SEMICOLONS,
    "trailing separators": each_line("{},"),
    "trailing separators below": each_line("{},,", "{}"),
    "empty first column": each_line(",{}"),
    "write.csv": each_line('"{1}",{0}', '"",{}'),
    "write.table": each_line('"{1}",{0}', "{}").replace(",", " "),
    "printed frame": each_line("{1},{0}", "  {}").replace(",", "  "),
    "pandas index": each_line("{1},{0}", "Unnamed: 0,{}"),
    "footnote": CLEAN + "\nSource: clinic\n",
    "footnote with a comma": CLEAN + "Source: clinic, 2020\n",
    "total": each_line("p{1},{0}", "id,{}") + "\nTotal,4.5,9168.5,216\nSource: clinic",
    "mean and deviation": each_line("{1},{0}", "id,{}")
    + "\nMean,0.9,1833.7,43.2\nSD,2.08,874,13.6",
    "total without a label": CLEAN + "4.5,9168.5,216\n",
    "names in other case": CLEAN.replace(HEADER, " Dose ,MASS,Age "),
    "unused notes": each_line('{},"a, ""b""\nc; d"', "{},note"),
    "unused ambiguous column": each_line('{0},"1,23{1}"', "{},code"),
    "unused repeated name": each_line("{0},{1},x", "{},q,q"),
}


@pytest.mark.parametrize("case", SAME)
def test_gives_the_clean_table(case):
    sample = prepare(parse_data(SAME[case]), NAMES)
    assert sample.rows.tolist() == VALUES
    assert sample.summary.rows_read == 5


@pytest.mark.parametrize("case", ["write.csv", "write.table", "pandas index", "markdown"])
def test_row_names_and_empty_columns_are_no_variables(case):
    assert parse_data(SAME[case]).names == NAMES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_encodings(tmp_path, encoding):
    path = tmp_path / "data.csv"
    path.write_bytes(SEMICOLONS.replace("mass", "Größe").encode(encoding))
    data = read_data(path)
    assert (data.names, data.source) == (("dose", "Größe", "age"), "data.csv")
    assert data.frame.to_numpy().tolist() == VALUES


@pytest.mark.parametrize("marker", ["NA", "*", ".", "", " ", "n/a", "NaN", "#N/A", "-", " Na "])
@pytest.mark.parametrize("text", [CLEAN, SEMICOLONS.replace(".", ",")])
def test_missing_markers(text, marker):
    data = parse_data(text.replace("28", marker))
    assert prepare(data, NAMES, Preparation(gaps="drop")).rows.tolist() == VALUES[:2] + VALUES[3:]
    assert prepare(data, NAMES[:2]).summary.rows_used == 5


@pytest.mark.parametrize("header", ["0,1,2", "2019,2020,2021"])
def test_numbers_as_names(header):
    assert parse_data(f"{header}\n{BODY}").names == tuple(header.split(","))


def test_a_single_column_keeps_its_decimal_commas():
    assert parse_data("x\n1,5\n2,25\n3,5\n").frame["x"].tolist() == [1.5, 2.25, 3.5]


def test_the_row_of_names_can_be_given():
    text = "Dose given,Body mass,Age at entry\n" + CLEAN
    assert parse_data(text).names[0] == "Dose given"
    assert parse_data(text, header=2).names == NAMES


def test_what_was_skipped_is_said():
    notes = " ".join(parse_data(f"Trial\n{HEADER}\nmg,g,years\n{BODY}Source: us").notes)
    assert all(part in notes for part in ["row 2", "Row 3 (mg, g, years)", "9 (Source: us)"])


def test_a_slip_in_the_first_row_is_not_taken_for_units():
    with pytest.raises(InputError, match="Column y, row 2, has 'lost'"):
        prepare(parse_data("g,y\nm,lost\nf,2\nm,3\nf,5\n"), ["g", "y"])


def test_a_level_called_total_is_data():
    data = parse_data("hip,days\ntotal,4\npartial,2\npartial,3\ntotal,9\n")
    assert data.frame["days"].tolist() == [4, 2, 3, 9]


@pytest.mark.parametrize(
    ("cell", "point", "comma"), [("1,234", 1234, 1.234), ("1.234", 1.234, 1234)]
)
def test_ambiguous_numbers_are_asked_about(cell, point, comma):
    text = f"x;y\n{cell};1\n987;5\n150;2\n"
    for read in lambda: open_text(text), lambda: prepare(parse_data(text), ["x", "y"]):
        with pytest.raises(AmbiguityError, match="Column x, row 2") as asked:
            read()
        assert (asked.value.option, [*asked.value.choices]) == ("decimal", ["point", "comma"])
    assert parse_data(text, decimal="point").frame["x"].tolist() == [point, 987, 150]
    assert parse_data(text, decimal="comma").frame["x"].tolist() == [comma, 987, 150]
    assert prepare(parse_data(text), ["y"]).summary.rows_used == 3


def test_another_column_settles_the_mark_and_that_is_said():
    sample = prepare(parse_data("x;y\n1.234;0,5\n987;5\n150;2\n"), ["x", "y"])
    assert sample.rows[0].tolist() == [1234, 0.5]
    assert "1.234 is 1234" in sample.summary.notes[0]


def test_points_between_commas_are_decimal():
    assert parse_data("x,y\n1.234,1\n5.678,2\n").frame["x"].tolist() == [1.234, 5.678]


def test_a_slip_of_the_mark_is_not_read_as_thousands():
    with pytest.raises(AmbiguityError, match="row 3"):
        open_text("x\ty\n0.5\t1.5\n1,234\t2\n2.75\t4\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        (HEADER, "no rows of data"),
        (BODY, "Row 1 holds data"),
        (CLEAN.replace("0.5,987", "0,5,987"), "Row 4 has 4 cells for 3 names"),
        (CLEAN.replace(".", ","), "Row 2 has 5 cells for 3 names.*quotes"),
        (SPACES.replace("987.5 ", ""), "Row 4 has 2 cells for 3 names"),
        (CLEAN.replace("987", '"987'), "Row 4 opens a quote"),
        (CLEAN.replace("31\n", '"31\n').replace("28", '28"'), "Row 2 opens a quote"),
        ("Trial\n\n" + CLEAN.replace("987.5", "ca. 987"), "Column mass, row 6, has 'ca. 987'"),
        (CLEAN.replace("1234.5", "lost"), "Column mass, row 2, has 'lost'"),
        (SAME["empty rows"].replace("45\n", "inf\n"), "Column age, row 9, has an infinite"),
        (SEMICOLONS.replace("987.5", "987,5").replace("1500.75", "1.500"), "mass, row 5.*decimal"),
        (each_line("{0},{1}", "{},age"), r"age \(column 3\) and age \(column 4\)"),
        (CLEAN.replace("mass", "masss"), "no column for mass. The nearest name is masss"),
        (each_line("{},").replace("0.5,987", "0,5,987"), "Row 4 has 5 cells"),
        (SPACES + "Source: the big survey of 2020", "Row 7 has 6 cells"),
        ('" " " "\n1.5 2', "Row 2 holds data"),
        ("a\0b", "not a table"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        prepare(parse_data(text), NAMES)


def test_short_rows_are_reported():
    data = parse_data(CLEAN.replace(",28", ""))
    assert np.isnan(data.frame.loc[4, "age"])
    assert "row 4" in data.notes[0]


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 1000)
    monkeypatch.setattr(delimited, "_BLOCK_PER_COLUMN", 1)


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_of_many_blocks(tmp_path, encoding, end):
    rows = [f'{n},5;"one{end}two";{"süß" if n % 3 else "sauer"}' for n in range(400)]
    rows[300:300] = ["# a pause", ""]
    (tmp_path / "a.csv").write_bytes(end.join(["Größe;note;taste", *rows]).encode(encoding))
    data = read_data(tmp_path / "a.csv")
    sample = prepare(data, ["Größe", "taste"])
    assert sample.rows.tolist() == [[n + 0.5, n % 3 > 0] for n in range(400)]
    assert (data.frame.index[-1], data.notes) == (403, ("Skipped as comments: 1 line.",))


@pytest.mark.usefixtures("small_blocks")
@pytest.mark.parametrize("row", range(241, 249))
def test_late_faults_are_found_wherever_blocks_end(row, tmp_path):
    lines = ["x;y;ok"] + [f"{n},5;{n * n};{n > 270}" for n in range(300)]

    def with_line(line):
        (tmp_path / "a.csv").write_text("\n".join([*lines[:row], line, *lines[row + 1 :]]))
        return read_data(tmp_path / "a.csv")

    for surplus in ";7", ";;;7":
        with pytest.raises(InputError, match=f"Row {row + 1} has"):
            with_line(lines[row] + surplus)
    assert len(with_line(lines[row] + ";;;;").frame) == 300
    sample = prepare(with_line("1.234,5;2;NA"), ["x", "y"], lvida.Preparation(keep_all=True))
    assert sample.rows[row - 2 : row, 0].tolist() == [row - 1.5, 1234.5]
    assert prepare(with_line("1;2;NA"), ["x", "ok"]).summary.codings == {"ok": ("False", "True")}
    with pytest.raises(InputError, match=f"Column y, row {row + 1}, has 'x'"):
        prepare(with_line("1;x;True"), ["x", "y"])


@pytest.mark.parametrize("case", SAME)
def test_a_large_file_is_read_as_a_small_one_is(case, tmp_path, monkeypatch):
    (tmp_path / "a.csv").write_bytes(SAME[case].encode())
    small = read_data(tmp_path / "a.csv")
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 10)
    monkeypatch.setattr(delimited, "_BLOCK_PER_COLUMN", 1)
    large = read_data(tmp_path / "a.csv")
    assert large.frame.equals(small.frame)
    assert large.notes == small.notes


def test_every_digit_is_kept():
    values = np.random.default_rng(0).normal(size=(50, 2)) * [1e-14, 1e9]
    text = "x;y\n" + "\n".join(f"{x:.40f};{y!r}" for x, y in values.tolist())
    for spelling in text, text.replace(".", ","):
        assert (parse_data(spelling).frame.to_numpy() == values).all()


def test_size_is_refused_before_parsing():
    with pytest.raises(LimitError, match="columns"):
        parse_data("x," * 100_001)
    names = ",".join(f"x{i}" for i in range(5000))
    with pytest.raises(LimitError, match="cells"):
        parse_data(names + "\n" + ("1," * 5000 + "\n") * 20 + "1,1\n" * 60_000)


def test_reading_can_be_cancelled():
    def cancel(stage, fraction):
        raise lvida.Cancelled

    with pytest.raises(lvida.Cancelled):
        open_text(CLEAN, progress=cancel)


def summary_row(label, statistic, digits=3):
    row = ",".join(f"{value:.{digits}f}" for value in statistic(np.array(VALUES), axis=0))
    return f"\n{label},{row}"


def deviation(values, axis):
    return np.std(values, axis, ddof=1)


LABELLED = each_line("p{1},{0}", "id,{}")
FOOTERS = {
    "spelled out": summary_row("Average", np.mean) + summary_row("Standard deviation", deviation),
    "longer label": summary_row("Overall mean (n=5)", np.mean, 2),
    "deviation alone": summary_row("S.D.", deviation, 2),
    "no labels": summary_row("", np.mean, 6) + summary_row("", deviation),
    "another language": summary_row("Keskiarvo", np.mean, 6) + summary_row("Hajonta", deviation),
}


@pytest.mark.parametrize("footer", FOOTERS.values(), ids=FOOTERS)
def test_statistics_below_the_data_are_not_observations(footer):
    sample = prepare(parse_data(LABELLED + footer), NAMES)
    assert sample.rows.tolist() == VALUES
    assert "other statistics of the rest: 7" in sample.summary.notes[0]


@pytest.mark.parametrize("label", ["Max", "SD", "Mean Creek", "n 7"])
def test_a_row_that_only_sounds_like_a_statistic_is_data(label):
    sample = prepare(parse_data(f"{LABELLED}\n{label},2,1000,33"), NAMES)
    assert sample.rows.tolist() == [*VALUES, [2, 1000, 33]]


def test_a_row_below_a_total_is_asked_about():
    with pytest.raises(lvida.DoubtError, match=r"Row 8 \(Skewness\) stands below a total"):
        prepare(parse_data(LABELLED + summary_row("Total", np.sum) + "\nSkewness,0,1,0"), NAMES)


@pytest.mark.parametrize("label", ["# 1", "// a", "#"])
def test_a_label_that_starts_like_a_comment_is_data(label):
    assert prepare(parse_data(LABELLED.replace("p1", label)), NAMES).rows.tolist() == VALUES


@pytest.mark.parametrize("form", ["₹{}", "{} zł", "R$ {}", "CHF {}", "{}%", "{} kg"])
def test_units_and_accountants_brackets(form):
    def spell(x):
        return f"({form.format(f'{-x:,.2f}')})" if x < 0 else form.format(f"{x:,.2f}")

    assert parse_data(spelled(spell)).frame.to_numpy().tolist() == VALUES


def test_thousands_points_beside_whole_numbers_are_asked_about():
    text = "x,y\n" + "0.5,986\n1.5,720\n" * 150 + "2.5,1.300\n"
    with pytest.raises(AmbiguityError, match="row 302"):
        open_text(text)
    assert open_text(text, decimal="comma").frame.iloc[-1].tolist() == [2.5, 1300]


def test_na_can_be_a_level():
    sample = prepare(parse_data("g,y\nEU,1\nNA,2\nNA,5\nEU,3\n,4\n"), ["g", "y"])
    assert sample.summary.codings == {"g": ("EU", "NA")}
    assert sample.summary.variables["g"].counts == (2, 2)


@pytest.mark.parametrize("corner", ["gene", ""])
def test_names_that_are_elsewhere_point_to_their_option(tmp_path, corner):
    with pytest.raises(InputError, match="--header 2"):
        prepare(parse_data("Dose given,Body mass,Age at entry\n" + CLEAN), NAMES)
    rows = zip([corner, *"abcde"], *zip(NAMES, *VALUES, strict=True), strict=True)
    path = tmp_path / "a.csv"
    path.write_text("\n".join(",".join(map(str, line)) for line in zip(*rows, strict=True)))
    with pytest.raises(InputError, match="--transpose"):
        prepare(read_data(path), NAMES)
    assert prepare(read_data(path, transpose=True), NAMES).rows.tolist() == VALUES


@pytest.mark.parametrize(
    ("encoding", "name"), [("cp1250", "ciężar"), ("cp1251", "вес"), ("cp932", "体重")]
)
def test_other_encodings_are_named(tmp_path, encoding, name):
    (tmp_path / "a.csv").write_bytes(CLEAN.replace("mass", name).encode(encoding))
    with pytest.raises(InputError, match="encoding"):
        prepare(read_data(tmp_path / "a.csv"), [name])
    assert read_data(tmp_path / "a.csv", encoding=encoding).names[1] == name


def test_a_last_row_with_only_a_level_is_an_incomplete_observation():
    summary = prepare(parse_data("g,y\nm,1\nf,2\nm,5\nf,3\nm,\n"), ["g", "y"]).summary
    assert (summary.rows_used, summary.rows_read, summary.notes) == (5, 5, ())


@pytest.mark.parametrize(
    ("content", "header", "message"),
    [
        (gzip.compress(CLEAN.encode(), mtime=0)[:40], None, "is damaged"),
        (b"Graph Nodes:\na;b\n\nGraph Edges:\n1. a --> b\n", None, "a graph, not data"),
        (CLEAN.encode(), 0, "Rows count from 1"),
    ],
)
def test_a_mix_up_is_named(tmp_path, content, header, message):
    (tmp_path / "a.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_data(tmp_path / "a.csv", header=header)
