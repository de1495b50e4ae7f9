"""The options for types, gaps, weights and clusters."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from lvida import Preparation, read_study

ESTIMATE = "estimate --graph g.txt --reading diagram --data d.csv --treatment x --outcome y"


@pytest.fixture(autouse=True)
def frame(run):
    rng = np.random.default_rng(0)
    site = rng.integers(1, 4, 400)
    x = (site == 2) + rng.normal(size=400)
    y = x + 2 * (site == 2) + rng.normal(size=400)
    design = {"Wt": rng.uniform(1, 3, 400), "School": rng.integers(20, size=400)}
    frame = pd.DataFrame({"site": site, "x": x, "y": y, **design})
    frame.loc[::9, "y"] = np.nan
    frame.to_csv("d.csv", index=False)
    Path("g.txt").write_text("site --> x\nsite --> y\nx --> y\n")
    return frame


def test_the_options_give_weighted_least_squares_on_complete_rows(run, frame):
    rows = frame.dropna()
    root = rows["Wt"].to_numpy() ** 0.5
    for typed, terms in ("", [rows.site]), ("--type SITE=Nominal", [rows.site == 2, rows.site > 2]):
        run(f"{ESTIMATE} --linear --gaps drop --weights wt {typed} --output o.csv")
        design = np.column_stack([rows.x, *terms, np.ones(len(rows))])
        slope = np.linalg.lstsq(design * root[:, None], rows.y * root)[0][0]
        assert pd.read_csv("o.csv")["lower"][0] == pytest.approx(slope)


def test_a_study_keeps_the_options_until_others_override_them(run):
    run(
        "learn --data d.csv --output s.lvida --type site=nominal --linear --gaps drop "
        "--weights wt --cluster school"
    )
    study = read_study("s.lvida")
    assert sorted(study.variables) == ["site", "x", "y"]
    assert study.preparation == Preparation(
        types={"site": "nominal"}, linear=True, gaps="drop", weights="Wt", cluster="School"
    )
    plain = "--type site=continuous --no-linear --gaps impute --weights '' --cluster ''"
    assert run(f"estimate s.lvida {plain}").out != run("estimate s.lvida").out


@pytest.mark.parametrize(
    ("option", "said"),
    [
        ("--type sight=nominal", "--type names sight"),
        ("--type nominal", "--type takes VARIABLE=TYPE"),
        ("--type site=colour", "There is no type"),
        ("--type site=binary", "site cannot be binary"),
        ("--weights mass", "--weights names mass"),
        ("--cluster town", "--cluster names town"),
    ],
)
def test_mistakes_are_named(run, option, said):
    for command in ESTIMATE, "learn --data d.csv --output l.txt":
        assert said in run(f"{command} {option}", 1).err
