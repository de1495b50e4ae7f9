"""Damaged text is read, or refused with a message. Nothing else may happen."""

import random
import warnings

import pandas as pd
import pytest

from lvida import Dataset, InputError, read_covariance
from lvida.data.prepare import prepare
from lvida.files.tables import open_data, open_text

SEEDS = [
    "Title\n\nid,x,y,g\n,mg,kg,\n1,0.5,2,a\n2,1.25,NA,b\n3,4,7,a\n4,2,1e3,b\nTotal,7.75,1009,\n",
    'x;y;z\n1.234,5;"2,5";1\n3;4,25;*\n7,5;1;9\n2;2;5 %\n',
    '"a" "b"\n"1" 0.5 2\n"2" 1.5 -3\n"3" 4 1\n',
    "# x\ty\r\n1\t2.5\r\n3\t1,234\r\n5\t9\r\n",
    "/covariance\n100\na\tb\tc\n1\n.5\t2\n-.1\t.3\t4\n",
    '"","a","b","c"\n"a",1,0.5,0.2\n"b",0.5,1,0.1\n"c",0.2,0.1,1\n',
    "N = 20\nv;a;b\na;2,0;1,0\nb;;3,0\n",
]
PIECES = [
    *',;\t |"\n\r.-#*%0125e\0\ufeff\x1a\x0c\x85\u00a0−²٣é\ud800',
    "\n\n",
    "NA",
    "inf",
    "1e999",
]
PIECES += ["9" * 400, "9" * 5000, "1,234", "True", "Total", "// ", "sep=;\n", "/covariance\n", '""']


def damaged(chance):
    text = chance.choice(SEEDS)
    for _ in range(chance.choice([1, 1, 2, 4, 12])):
        start = chance.randrange(len(text) + 1)
        stop = start + chance.choice([0, 0, 1, 2, 9, 60])
        other = chance.choice([text, *SEEDS])[chance.randrange(40) :][: chance.randrange(30)]
        text = text[:start] + chance.choice(["", other, *chance.choices(PIECES, k=3)]) + text[stop:]
    return text


def exercise(seed, path):
    chance = random.Random(seed)
    text = damaged(chance)
    path.write_bytes(text.encode(chance.choice(["utf-8", "utf-16", "cp1252"]), "replace"))
    options = {"decimal": chance.choice([None, "comma"]), "header": chance.choice([None] * 8 + [2])}
    opened = 0
    for read in (
        lambda: open_text(text, **options),
        lambda: open_data(path, ask_early=False) if seed % 4 == 0 else read_covariance(path),
    ):
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error")
                data = read()
                opened += 1
                if isinstance(data, Dataset):
                    assert data.frame.columns.is_unique
                    assert {*map(str, data.frame.dtypes)} <= {"float64", "str", "object"}
                prepare(data, chance.sample(data.names, min(len(data.names), 3)))
        except InputError as error:
            message = str(error)
        else:
            continue
        assert len(message) < 1000, text
    return opened


@pytest.mark.parametrize("batch", range(4))
def test_damaged_text(batch, tmp_path):
    opened = sum(exercise(seed, tmp_path / "a.csv") for seed in range(batch, 600, 4))
    assert opened > 30


def test_random_tables_survive_every_dialect():
    chance = random.Random(0)
    for _ in range(80):
        width, places = chance.randint(2, 6), chance.choice([1, 2, 4])
        frame = pd.DataFrame(
            [
                [round(chance.gauss(0, 10**column), places) for column in range(width)]
                for _ in range(chance.randint(12, 30))
            ]
        ).add_prefix("x")
        frame.iloc[chance.randrange(12), chance.randrange(width)] = None
        separator, mark = chance.choice([",.", ";,", ";.", "\t,", "\t.", " .", " ,", "|."])
        text = frame.to_csv(
            sep=separator,
            decimal=mark,
            index=False,
            na_rep=chance.choice(["NA", "*", "."]),
            lineterminator=chance.choice(["\n", "\r\n", "\r", "\n\n"]),
            quoting=chance.choice([0, 1]),
        )
        read = open_text(chance.choice(["", "Wave 2 of 3\n\n"]) + text).frame
        pd.testing.assert_frame_equal(
            read.reset_index(drop=True), frame, check_exact=True, obj=text
        )
