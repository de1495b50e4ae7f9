"""The worked examples. All are simulated from invented models, so their true effects are known.

packaging/make_examples.py holds the models and writes the files.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent


@dataclass(frozen=True)
class Example:
    """A PAG with data, a layout, and a pair worth looking at first."""

    name: str
    title: str
    summary: str
    treatment: str
    outcome: str
    positions: Mapping[str, tuple[float, float]]

    @property
    def graph(self) -> Path:
        """The true PAG, as Tetrad text."""
        return FOLDER / f"{self.name}.pag.txt"

    @property
    def data(self) -> Path:
        return FOLDER / f"{self.name}.csv"

    @property
    def dag(self) -> Path:
        """The DAG behind the data, with its latent nodes."""
        return FOLDER / f"{self.name}.dag.txt"

    @property
    def truth(self) -> Path:
        """The true effects that are not zero, in the columns treatment, outcome and effect."""
        return FOLDER / f"{self.name}.truth.csv"


EXAMPLES = (
    Example(
        "sleep",
        "Sleep and test scores",
        "Simulated, 6 variables. Caffeine and screen time both go with short sleep, but only one "
        "is a cause. The effect of sleep on test scores is identified all the same.",
        treatment="caffeine",
        outcome="test_score",
        positions={
            "workload": (0, 0),
            "caffeine": (0, 130),
            "screen_time": (260, 130),
            "sleep": (130, 250),
            "alertness": (130, 370),
            "test_score": (130, 490),
        },
    ),
    Example(
        "farm",
        "Crop yield",
        "Simulated, 9 variables. Unmeasured warmth drives both leaf growth and pests, so the "
        "effect of either on the harvest needs an adjustment.",
        treatment="leaf_area",
        outcome="harvest",
        positions={
            "rainfall": (0, 0),
            "irrigation": (190, 0),
            "soil_moisture": (95, 125),
            "fertilizer": (290, 125),
            "pesticide": (450, 125),
            "leaf_area": (190, 250),
            "pests": (450, 250),
            "harvest": (320, 375),
            "revenue": (320, 495),
        },
    ),
    Example(
        "heart",
        "Lifestyle and heart risk",
        "Simulated, 15 variables. Habits reach heart risk along several paths, with two hidden "
        "common causes. Knowing the order in time narrows the bounds.",
        treatment="exercise",
        outcome="heart_risk",
        positions={
            "education": (160, 0),
            "income": (340, 0),
            "smoking": (160, 120),
            "exercise": (340, 120),
            "diet": (560, 120),
            "lung_volume": (0, 240),
            "bmi": (340, 240),
            "cholesterol": (740, 360),
            "inflammation": (160, 360),
            "glucose": (340, 360),
            "blood_pressure": (530, 360),
            "salt": (530, 240),
            "plaque": (340, 490),
            "age": (620, 520),
            "heart_risk": (340, 610),
        },
    ),
)
