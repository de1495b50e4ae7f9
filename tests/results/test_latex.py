"""Every LaTeX table compiles, with the packages that it names, and fits an article's page."""

import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import lvida
from lvida.files.results import Shape
from lvida.typesetting.display import Display
from lvida.typesetting.latex import latex_table
from lvida_gui.worker.tasks import Form, clipboard_texts
from result_cases import AWKWARD, chain, random_study, sampled, with_intervals

LONG = (
    "systolic_blood_pressure_at_baseline_mmHg",
    "How often in the past two weeks have you felt down, depressed or hopeless?",
    "W" * 60,
    "hoursOfSleepPerNight",
    '[β₂] Łódź þ ą 50% & #1 ~^\\{}|<>`"--*',
)


@pytest.fixture
def compiled(tmp_path):
    """Compile until the columns have settled, and give the number of pages."""
    if not shutil.which("pdflatex") or subprocess.call(["kpsewhich", "booktabs.sty"]):
        pytest.skip("needs pdflatex and booktabs")

    def run(*tables, size=10):
        text = "\n".join(tables)
        needed = sorted(set(re.findall(r"^% Needs (.*)", text, re.MULTILINE)))
        start = rf"\documentclass[{size}pt]{{article}}{''.join(needed)}\begin{{document}}"
        (tmp_path / "paper.tex").write_text(f"{start}\n{text}\\end{{document}}", "utf-8")
        for _ in range(3):
            command = ["pdflatex", "-interaction=batchmode", "-halt-on-error", "paper.tex"]
            status = subprocess.run(command, cwd=tmp_path, capture_output=True).returncode
            log = (tmp_path / "paper.log").read_text("utf-8", "replace")
            assert status == 0, log[-1500:]
            assert not re.findall(r"^(?:Overfull|Missing character).*", log, re.MULTILINE)
            if "Rerun" not in log:
                break
        return int(re.search(r"\((\d+) pages?,", log)[1])

    return run


def every_table(result, folder):
    yield clipboard_texts(result, result.table, Form.LATEX, ".")[0]
    for shape in Shape:
        lvida.write_result(result, folder / "table.tex", shape)
        yield (folder / "table.tex").read_text("utf-8")


def relearned(names, scales):
    study = chain(names, bootstrap=20, relearn=3)
    rows = np.random.default_rng(0).multivariate_normal(np.zeros(5), study.data.matrix, 300)
    frame = pd.DataFrame(rows * scales, columns=names)
    return lvida.estimate(study.graph, frame, options=study.options, cores=1)


CASES = {
    "plain": lambda: chain().estimate(),
    "no data": lambda: chain(LONG, data=False).estimate(),
    "long names": lambda: chain(LONG).estimate(),
    "awkward names": lambda: with_intervals(chain(AWKWARD).estimate()),
    "estimated shares": sampled,
    "many rows and columns": lambda: random_study(25, bootstrap=20).estimate(),
    "relearned": lambda: relearned(tuple("abxmy"), 1),
    "relearned, long names and numbers": lambda: relearned(LONG, [1e12, 1e-9, 1, -1e-12, 1e5]),
}


@pytest.mark.parametrize("case", CASES)
def test_every_table_of_a_result_fits_the_page(compiled, tmp_path, case):
    assert compiled(*every_table(CASES[case](), tmp_path))


@pytest.mark.parametrize("size", [10, 12])
def test_tables_of_every_length_and_letter_fit_the_page(compiled, size):
    signs = [*map(chr, (*range(32, 0x250), *range(0x391, 0x3CA), *range(0x2010, 0x2130))), "😀"]
    header = "Name", "Value", "Other", "Value"
    letters = Display(header, [(sign * 90, "1", sign, "-1.00e-10") for sign in signs], (1, 3), ())
    lengths = (
        Display(header, [("many words " * words, "1", "x", "2")] * rows, (1, 3), ["W" * 300])
        for words, rows in [(1, 0), (1, 40), (1, 41), (9, 20), (9, 21), (600, 2)]
    )
    assert compiled(*map(latex_table, (letters, *lengths)), size=size) > 20


def test_the_check_notices_a_table_that_is_too_wide(compiled):
    with pytest.raises(AssertionError, match="Overfull"):
        compiled(r"\begin{tabular}{l}" + "W" * 60 + r"\end{tabular}")


def test_a_matrix_in_several_panels_keeps_each_cell_under_its_name():
    names = [f"v{column}" for column in range(30)]
    rows = [[f"r{row}", *(f"{row}.{column:02}" for column in range(30))] for row in range(3)]
    text, cells = latex_table(Display(["To", *names], rows, range(1, 31), ())), {}
    for panel in (panels := text.split(r"\toprule")[1:]):
        header, *lines = (line[:-3].split(" & ") for line in panel.split("\n") if " & " in line)
        cells |= {(line[0], name): line[k] for line in lines for k, name in enumerate(header) if k}
    assert len(panels) > 1
    assert cells == {(f"r{r}", f"v{c}"): f"${r}.{c:02}$" for r in range(3) for c in range(30)}
