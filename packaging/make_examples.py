"""Write the files of the worked examples: python packaging/make_examples.py [FOLDER]

The models are invented. Their numbers are plausible in size, and are no finding about the world.
"""

from __future__ import annotations

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np

from lvida import Edge, Graph, to_pag, write_graph
from lvida.simulation import LinearModel
from lvida_resources.examples import EXAMPLES, FOLDER

ROWS = 1000
SEED = 1


class Variable(NamedTuple):
    """A measured variable, or a hidden one if it has no unit."""

    unit: str | None
    mean: float
    noise: float
    causes: Mapping[str, float] = {}
    decimals: int = 1


HIDDEN = Variable(None, 0, 1)
MODELS = {
    "sleep": {
        "workload": Variable("hours a week", 40, 7),
        "caffeine": Variable("cups a day", 3.5, 0.7, {"workload": 0.08}),
        "screen_time": Variable("hours a day", 4.5, 0.7, {"night_owl": 0.9}),
        "sleep": Variable("hours a night", 7, 0.5, {"caffeine": -0.5, "night_owl": -0.6}),
        "alertness": Variable("points of 100", 60, 6, {"sleep": 8}, 0),
        "test_score": Variable("points of 100", 65, 5, {"alertness": 0.6}, 0),
        "night_owl": HIDDEN,
    },
    "farm": {
        "rainfall": Variable("cm a season", 45, 8),
        "irrigation": Variable("cm a season", 20, 5),
        "soil_moisture": Variable("percent", 30, 2.5, {"rainfall": 0.4, "irrigation": 0.5}),
        "fertilizer": Variable("100 kg/ha", 2, 0.5, decimals=2),
        "pesticide": Variable("kg/ha", 3, 0.7, decimals=2),
        "leaf_area": Variable(
            "leaf area index", 4, 0.3, {"soil_moisture": 0.1, "fertilizer": 0.8, "warmth": 0.5}, 2
        ),
        "pests": Variable("insects a plant", 12, 1.2, {"pesticide": -2, "warmth": 2}),
        "harvest": Variable("t/ha", 8, 0.6, {"leaf_area": 1.2, "pests": -0.3}, 2),
        "revenue": Variable("100 euros/ha", 16, 1.5, {"harvest": 2}),
        "warmth": HIDDEN,
    },
    "heart": {
        "age": Variable("years", 55, 8, decimals=0),
        "education": Variable("years", 13, 2.5, decimals=0),
        "income": Variable("1,000 euros a year", 45, 8, {"education": 3}),
        "smoking": Variable("cigarettes a day", 14, 3, {"education": -0.9}, 0),
        "exercise": Variable("hours a week", 5, 0.8, {"income": 0.06, "motivation": 0.8}),
        "diet": Variable("points of 10", 5.5, 0.8, {"motivation": 0.8}),
        "salt": Variable("g a day", 9, 2),
        "lung_volume": Variable("litres", 4, 0.4, {"smoking": -0.08}, 2),
        "bmi": Variable("kg/m2", 27, 2, {"exercise": -1, "diet": -0.9}),
        "cholesterol": Variable("mmol/l", 5.2, 0.5, {"diet": -0.35, "genes": 0.5}, 2),
        "inflammation": Variable("mg/l of CRP", 4.5, 0.7, {"smoking": 0.12, "bmi": 0.15}, 2),
        "blood_pressure": Variable("mmHg", 130, 6, {"bmi": 2, "salt": 2.5, "genes": 6}, 0),
        "glucose": Variable("mmol/l", 5.6, 0.5, {"bmi": 0.12}, 2),
        "plaque": Variable(
            "points of 100",
            45,
            5,
            {"age": 0.5, "cholesterol": 4, "inflammation": 3.5, "blood_pressure": 0.35},
        ),
        "heart_risk": Variable("percent in ten years", 15, 2, {"plaque": 0.3}),
        "motivation": HIDDEN,
        "genes": HIDDEN,
    },
}
HEART_KNOWLEDGE = """\
/knowledge
addtemporal
1 age education
2 income smoking exercise diet salt
3 lung_volume bmi cholesterol inflammation blood_pressure glucose plaque heart_risk

forbiddirect

requiredirect
"""
PREFACE = f"""\
These examples are simulated from invented linear Gaussian models, {ROWS:,} rows each.
They say nothing about real people or farms.

NAME.csv        the data
NAME.pag.txt    the true PAG
NAME.dag.txt    the DAG behind the data, with its hidden variables
NAME.truth.csv  the true total effects; a pair that is not listed has none
"""


def model_of(variables: Mapping[str, Variable]) -> LinearModel:
    weights = {(a, b): w for b, variable in variables.items() for a, w in variable.causes.items()}
    hidden = (name for name, variable in variables.items() if variable.unit is None)
    return LinearModel(
        Graph(variables, (Edge.of(a, "-->", b) for a, b in weights), hidden),
        weights,
        {name: variable.noise for name, variable in variables.items()},
        {
            name: variable.mean - sum(w * variables[a].mean for a, w in variable.causes.items())
            for name, variable in variables.items()
        },
    )


def write_examples(folder: Path) -> None:
    def write(name: str, *lines: str) -> None:
        (folder / name).write_text("\n".join(lines).rstrip() + "\n", "utf-8", newline="\n")

    notes = [PREFACE]
    for example in EXAMPLES:
        variables = MODELS[example.name]
        model = model_of(variables)
        names = model.names
        write_graph(to_pag(model.dag), folder / example.graph.name)
        write_graph(model.dag, folder / example.dag.name)
        layout = ",".join(f"{{:.{variables[name].decimals}f}}" for name in names)
        rows = (layout.format(*row) for row in model.rows(ROWS, SEED))
        write(example.data.name, ",".join(names), *rows)
        effects = model.effects()
        truth = (f"{names[x]},{names[y]},{effects[x, y]:.10g}" for x, y in np.argwhere(effects))
        write(example.truth.name, "treatment,outcome,effect", *truth)
        units = (f"  {name:<16}{v.unit or '(hidden)'}" for name, v in variables.items())
        notes += f"{example.name}: {example.title}", *units, ""
    write("heart.knowledge.txt", HEART_KNOWLEDGE)
    write("about.txt", *notes)


if __name__ == "__main__":
    write_examples(Path(sys.argv[1]) if sys.argv[1:] else FOLDER)
