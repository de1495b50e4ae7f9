"""Each feature by all three routes (library, command and window), at 30 and at 300 variables.

The window's times run from the user's action until all work has ended, with no bootstrap unless
that is what is timed.
"""

import os
import random
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import pandas as pd
from timing import Row, command, seconds

import lvida
from lvida.files.tables import open_data
from lvida.graph.graph import TOKENS
from lvida.simulation import random_dag, random_model
from lvida_gui.app import Application
from lvida_gui.report.pdf import write_report
from lvida_gui.self_test.driver import Driver
from lvida_gui.self_test.samples import data_files
from lvida_gui.worker import Worker

SIZES = 30, 300
SETTINGS = {
    "LV-IDA+": {},
    "LV-IDA": {"method": "lv-ida"},
    "200 resamples": {"bootstrap": 200},
}


class Routes:
    """One fresh model, in files and in the window."""

    def __init__(self, driver, size):
        self.driver, self.window, self.folder = driver, driver.window, driver.folder
        model = random_model(random_dag(size, size // 10, 1.6, 7), 7)
        self.graph = lvida.to_pag(model.dag)
        frame = pd.DataFrame(model.rows(1000, 7), columns=model.names)
        self.files = data_files(frame, self.folder)
        self.data = lvida.read_data(self.files[0])
        self.study = lvida.Study(lvida.Drawing(self.graph), options=lvida.Options(), data=self.data)
        self.out = "--output", self.folder / "out.csv"
        self.inputs = "--graph", self.written(self.graph), "--data", self.files[0]

    def written(self, graph, name="graph.txt"):
        lvida.write_graph(graph, self.folder / name)
        return self.folder / name

    def in_window(self, action, **changes):
        self.window.document.reset(replace(self.study, **changes))
        self.driver.settle()
        return seconds(lambda: (action(), self.driver.settle()), repeats=1)

    def features(self):
        """Each feature's name, library call, command line and time in the window."""
        window, space, graph = self.window, self.window.workspace, self.graph
        for path in self.files:
            option = "--covariance" if path.stem == "covariance" else "--data"
            yield (
                f"{path.name} to bounds",
                lambda path=path: lvida.estimate(graph, open_data(path)),
                ("estimate", *self.inputs[:2], option, path, *self.out),
                self.in_window(partial(self.driver.drop, path), data=None),
            )
        yield (
            "graph file, checked and counted",
            lambda: lvida.check(lvida.read_graph(self.inputs[1])),
            ("check", self.inputs[1]),
            self.in_window(
                partial(self.driver.drop, self.inputs[1]), drawing=lvida.Drawing(), data=None
            ),
        )
        yield self.repair()
        for name, settings in SETTINGS.items():
            flags = [word for key, value in settings.items() for word in (f"--{key}", value)]
            yield (
                name,
                partial(lvida.estimate, graph, self.data, **settings),
                ("estimate", *self.inputs, *flags, *self.out),
                self.in_window(window.live.recompute, options=lvida.Options(**settings)),
            )
        yield (
            "learn",
            partial(lvida.learn, self.data),
            ("learn", *self.inputs[2:], "--output", self.folder / "learned.txt"),
            self.in_window(space.data.learn_button.click, drawing=lvida.Drawing()),
        )
        result = lvida.estimate(graph, self.data)
        for suffix in "csv", "json", "xlsx", "tex", "pdf":
            path = self.folder / f"result.{suffix}"
            yield (
                f"export {suffix}",
                partial(write_report if suffix == "pdf" else lvida.write_result, result, path),
                ("estimate", *self.inputs, "--output", path),
                self.in_window(partial(space.results.export, path)),
            )
        path = self.folder / "study.lvida"
        lvida.write_study(self.study, path)
        yield (
            "study to bounds",
            lambda: lvida.read_study(path).estimate(),
            ("estimate", path, *self.out),
            self.in_window(partial(self.driver.drop, path), drawing=lvida.Drawing(), data=None),
        )

    def repair(self):
        rng = random.Random(0)
        spoiled = self.graph
        while not lvida.check(spoiled, quick=True).problems:
            edges = rng.sample(spoiled.edges, len(spoiled.edges) // 10)
            tokens = sorted(set(TOKENS) - {"---"})
            spoiled = spoiled.with_edges(lvida.Edge.of(e.a, rng.choice(tokens), e.b) for e in edges)
        preview = self.window.workspace.problems.preview_repair
        return (
            "repair",
            partial(lvida.repair, spoiled),
            ("convert", self.written(spoiled, "bad.txt"), self.folder / "good.txt", "--repair"),
            self.in_window(preview, drawing=lvida.Drawing(spoiled)),
        )


def benchmarks():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    worker = Worker(Application.instance() or Application())
    with tempfile.TemporaryDirectory() as folder, Driver(Path(folder), worker) as driver:
        for size in SIZES:
            for name, call, words, in_window in Routes(driver, size).features():
                yield Row(f"{name}, {size} variables: library", seconds(call, 3, 1.0))
                yield Row(f"{name}, {size} variables: command", *command(*words))
                yield Row(f"{name}, {size} variables: window", in_window)
    worker.shutdown()
