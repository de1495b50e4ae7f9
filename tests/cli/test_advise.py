"""`lvida advise` prints and writes what the library finds."""

from pathlib import Path

import pandas as pd
import pytest

import lvida

HEART = "advise --graph heart.pag.txt --data heart.csv --outcome heart_risk"
DIET = f"{HEART} --treatment diet"


def test_all_four_questions_or_only_the_ranking(run):
    titles = "Hidden confounding", "Which intervention", "Which circle", "Model checks"
    lines = run(DIET).out.splitlines()
    assert all(title in lines for title in titles)
    assert "- diet --> bmi" in lines
    assert run(HEART).out.startswith("The surest large effect on heart_risk is that of plaque")
    assert "Circles can be ranked for" in run(f"{DIET} --fit em").out


def test_files_hold_the_numbers_of_the_library(run, qapp):
    data, pair = lvida.read_data("heart.csv"), ("diet", "heart_risk")
    result = lvida.estimate(lvida.read_graph("heart.pag.txt"), data)

    def written(topic, more=""):
        run(f"{DIET} --about {topic} --output a.csv --plot {topic}.svg {more}")
        assert "heart_risk" in Path(f"{topic}.svg").read_text()
        return pd.read_csv("a.csv")

    found = lvida.confounding(result, data, *pair)
    table = written("confounding", "--strength 0.3 --outcome-strength 0.5")
    (row,) = table.query("r2_treatment == 0.3 and r2_outcome == 0.5").itertuples()
    assert (row.lower, row.upper, row.flip) == pytest.approx((*found.bounds(0.3, 0.5), found.flip))
    causes = lvida.rank_causes(result, "heart_risk", standardized=False).causes
    assert list(written("interventions", "--raw").treatment) == [cause.name for cause in causes]
    circles = lvida.rank_circles(result, data, *pair).circles
    assert list(written("circles").does_not_upper) == pytest.approx(
        [c.does_not.upper for c in circles]
    )
    assert written("checks").empty


def test_a_suggested_option_can_be_pasted(run):
    frame = pd.read_csv("heart.csv")
    frame.assign(heart_risk=2 ** (frame.heart_risk / 2)).to_csv("heart.csv", index=False)
    lines = run(f"{DIET} --about checks").out.splitlines()
    option = next(line for line in lines if "Add:" in line).removeprefix("  Add: ")
    assert run(f"{DIET} --about checks {option}").out.startswith("Nothing departs")


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (HEART.removesuffix("--outcome heart_risk"), "Give --outcome"),
        (f"{HEART} --about circles", "needs a --treatment"),
        (f"{DIET} --treatment salt", "one treatment"),
        (f"{HEART} --treatment heart_risk", "must differ"),
        (f"{DIET} --strength 5", "0.05 for 5%"),
        (f"{DIET} --output a.csv", "--about"),
        (f"{DIET} --about circles --output heart.csv", "also an input"),
        (
            f"{HEART} --treatment plaque --about circles --plot a.svg --output a.csv",
            "nothing to plot",
        ),
    ],
)
def test_bad_input_gets_one_message_and_no_file(run, qapp, line, words):
    assert words in run(line, 1).err
    assert not list(Path().glob("a.*"))


def test_a_diagram_gets_the_topics_that_apply_and_needs_no_data(run):
    edges = "diet -> bmi -> heart_risk  diet -> heart_risk  exercise -> bmi  exercise -> heart_risk"
    Path("own.dagitty").write_text(f"dag {{ {edges} }}")
    bare = "advise --graph own.dagitty --treatment diet --outcome heart_risk"

    def said(more):
        return " ".join(run(f"{bare} {more}").out.split())

    assert "What to adjust for" in said("")
    assert "Model checks" not in said("")
    assert "Model checks" in said("--data heart.csv")
    assert "Which circle" not in said("--data heart.csv")
    assert "bmi lies on a causal path" in said("--given bmi")
    assert "stays open" in said("--holding bmi --given bmi")
    held = "identifies the effect of diet on heart_risk with bmi held fixed"
    assert held in said("--holding bmi --given bmi --given exercise")
    joint = said("--data heart.csv --treatment bmi --effect joint --about confounding")
    assert "the effect of diet on heart_risk jointly with bmi is within" in joint
    assert "for a causal diagram" in run(f"{DIET} --about adjustment", 1).err


def test_a_nominal_treatment_gets_advice_on_each_contrast_or_on_one(run):
    survey = "advise --graph survey.pag.txt --data survey.csv --outcome wage --about confounding"
    levels = sorted(set(pd.read_csv("survey.csv").sector.dropna()))[1:]
    printed = " ".join(run(f"{survey} --treatment sector").out.split())
    assert all(f"sector = {level}" in printed for level in levels)
    run(f"{survey} --treatment sector={levels[-1]} --output a.csv")
    assert set(pd.read_csv("a.csv").treatment) == {f"sector = {levels[-1]}"}
