"""What `help` says of each public function is complete, and its example is true."""

import doctest
import inspect
import re
import shutil
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import lvida
import lvida.plotting
import lvida.simulation
from lvida_resources.examples import FOLDER

PAGE = (Path(__file__).resolve().parents[2] / "docs/library.md").read_text("utf-8")
METHODS = re.findall(r"`(\w+)\(", PAGE.partition("| Member |")[2].partition("\n\n")[0])
FUNCTIONS = {
    name: getattr(module, name)
    for module in (lvida, lvida.plotting, lvida.simulation)
    for name in module.__all__
    if inspect.isfunction(getattr(module, name))
} | {f"Result.{name}": getattr(lvida.Result, name) for name in METHODS}
assert {"estimate", "plot_result", "simulate", "Result.summary"} <= set(FUNCTIONS)


@pytest.fixture
def examples(tmp_path, monkeypatch):
    """What an example may assume, in a folder that holds the example files."""
    monkeypatch.chdir(shutil.copytree(FOLDER, tmp_path / "examples"))
    plt.switch_backend("agg")
    graph, data = lvida.read_graph("sleep.pag.txt"), lvida.read_data("sleep.csv")
    yield {"lvida": lvida, "graph": graph, "data": data}
    plt.close("all")


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_public_function_has_its_parameters_its_return_and_a_true_example(examples, name):
    function, settings = FUNCTIONS[name], dict(plt.rcParams)
    _, *parts = re.split(r"^(\w+)\n-+\n", inspect.getdoc(function), flags=re.M)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))
    lines = re.findall(r"^[\w*][^:\n]*", sections.get("Parameters", ""), re.M)
    taken = set(inspect.signature(function).parameters) - {"self"}
    assert sorted(re.findall(r"\w+", " ".join(lines))) == sorted(taken)
    assert sections["Returns"].strip()
    assert f"{function.__name__}(" in sections["Examples"]

    if plots := name in lvida.plotting.__all__:
        examples |= {name: function, "result": lvida.estimate(examples["graph"], examples["data"])}
    example = doctest.DocTestParser().get_doctest(sections["Examples"], examples, name, None, 0)
    assert doctest.DocTestRunner().run(example) == (0, len(example.examples))
    assert dict(plt.rcParams) == settings
    if plots:
        [figure] = map(plt.figure, plt.get_fignums())
        figure.draw_without_rendering()
        assert figure.bbox.padded(1).count_contains(figure.axes[0].get_tightbbox().corners()) == 4
