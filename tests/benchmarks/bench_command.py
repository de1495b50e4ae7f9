"""Whole commands on the 15-variable example, from the start of the process to its exit."""

import sys
import tempfile
from pathlib import Path

from timing import Row, command, process

from lvida_resources.examples import EXAMPLES


def benchmarks():
    heart = EXAMPLES[2]
    estimate = "estimate", "--graph", heart.graph, "--data", heart.data
    with tempfile.TemporaryDirectory() as folder:
        for name, measure in {
            "import lvida": lambda: process(sys.executable, "-c", "import lvida"),
            "lvida check": lambda: command("check", heart.graph),
            "lvida estimate, printed": lambda: command(*estimate),
            "lvida estimate to CSV": lambda: command(*estimate, "--output", Path(folder, "o.csv")),
        }.items():
            yield Row(name, *sorted(measure() for _ in range(5))[2])
