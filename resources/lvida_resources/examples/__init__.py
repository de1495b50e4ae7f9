"""The worked examples. All are simulated from invented models, so their true effects are known.

packaging/make_examples.py holds the models and writes the files.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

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
    preparation: Mapping[str, Any] = field(default_factory=dict)
    """What the data cannot say for themselves, as keywords of `lvida.Preparation`."""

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
        "Sleep and test scores (simulated)",
        "Six variables. Caffeine and screen time both go with short sleep, but only one "
        "is a cause. The effect of sleep on test scores is identified all the same.",
        treatment="caffeine",
        outcome="test_score",
        positions={
            "workload": (0, 0),
            "caffeine": (170, 0),
            "screen_time": (170, 180),
            "sleep": (310, 90),
            "alertness": (460, 90),
            "test_score": (630, 90),
        },
    ),
    Example(
        "farm",
        "Crop yield (simulated)",
        "Nine variables. Unmeasured warmth drives both leaf growth and pests, so the "
        "effect of either on the harvest needs an adjustment.",
        treatment="leaf_area",
        outcome="harvest",
        positions={
            "rainfall": (0, 50),
            "irrigation": (0, 170),
            "soil_moisture": (170, 110),
            "fertilizer": (360, 0),
            "pesticide": (170, 250),
            "leaf_area": (360, 110),
            "pests": (360, 250),
            "harvest": (500, 180),
            "revenue": (650, 180),
        },
    ),
    Example(
        "heart",
        "Lifestyle and heart risk (simulated)",
        "Fifteen variables. Habits reach heart risk along several paths, with two hidden "
        "common causes. Knowing the order in time narrows the bounds.",
        treatment="exercise",
        outcome="heart_risk",
        positions={
            "education": (170, 0),
            "income": (360, 0),
            "smoking": (170, 95),
            "exercise": (360, 95),
            "diet": (640, 95),
            "lung_volume": (-10, 95),
            "bmi": (360, 190),
            "cholesterol": (780, 290),
            "inflammation": (170, 290),
            "glucose": (360, 290),
            "blood_pressure": (560, 290),
            "salt": (560, 195),
            "plaque": (400, 395),
            "age": (170, 395),
            "heart_risk": (640, 395),
        },
    ),
    Example(
        "survey",
        "Job training and wages (simulated)",
        "A survey with categories, ratings, a curve, gaps, weights and clusters. Plain least "
        "squares on the complete rows misses the effect of training.",
        treatment="training",
        outcome="wage",
        positions={
            "invited": (0, 130),
            "age": (130, 0),
            "sector": (430, 0),
            "motivation": (280, 260),
            "training": (180, 130),
            "wage": (380, 130),
            "satisfaction": (570, 130),
        },
        preparation={
            "types": {"motivation": "ordinal", "satisfaction": "ordinal"},
            "weights": "weight",
            "cluster": "town",
        },
    ),
)
