"""Writing a result, and the longest that showing one keeps the event loop waiting."""

import os
import tempfile
import time
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtWidgets import QApplication
from timing import Row, command, seconds

import lvida
from lvida.files.results.writing import every_pair
from lvida.results.table import Table
from lvida.simulation import random_dag, random_model
from lvida_gui.report.pdf import write_report
from lvida_gui.results.pane import ResultsPane
from lvida_gui.state.document import Document
from lvida_gui.system.display import has_display
from lvida_gui.widgets.plot_view import plotter
from lvida_gui.worker.pool import Worker
from lvida_resources.examples import EXAMPLES


def estimated(size):
    model = random_model(random_dag(size, size // 10, 2, 3), 3)
    return lvida.estimate(lvida.to_pag(model.dag), model.population())


def filled(result):
    """The worst case for a view: random bounds for every pair."""
    table, rng = result.full_table(), np.random.default_rng(0)
    lower, upper = np.sort(rng.normal(size=(2, len(table))), axis=0)
    status = rng.integers(1, 3, len(table), dtype=np.int8)
    shares = rng.dirichlet([1, 1, 1], len(table)).T.copy()
    table = Table(
        table.treatment,
        table.outcome,
        lower,
        upper,
        status,
        *shares,
        table.exact_shares,
        table.all_values,
    )
    return replace(result, table=table)


def files(folder, results):
    for size in (14, 1000):
        result, path = results[size], folder / "result.csv"
        ours = seconds(partial(lvida.write_result, result, path), repeats=31)
        theirs = seconds(partial(result.to_frame().to_csv, path, index=False), repeats=31)
        text = seconds(lambda r=result: "".join(every_pair(r, ",")), repeats=31)
        name = f"CSV of {len(result):,} pairs"
        yield Row(f"{name}, in memory", text, target=0.001 if size == 14 else 1)
        yield Row(f"{name}, on disk", ours, peer=("pandas", theirs), note="only ours is synced")
    for size in (100, 1000):
        for name, shape in (("a.csv", "multisets"), ("a.json", "pairs"), ("a.xlsx", "pairs")):
            took = seconds(partial(lvida.write_result, results[size], folder / name, shape))
            what = "multisets as CSV" if name == "a.csv" else name[2:].upper()
            yield Row(f"{what}, {size:,} variables", took)
        took = seconds(partial(write_report, results[size], folder / "a.pdf"))
        yield Row(f"PDF report, {size:,} variables", took)
    heart = EXAMPLES[2]
    arguments = "--graph", heart.graph, "--data", heart.data, "--output", folder / "a.pdf"
    yield Row("PDF report, 15 variables, whole command", *command("estimate", *arguments), target=3)


def stall(pane, act):
    """The longest of an action and of each turn of the event loop until all is drawn."""
    longest, step, table = 0.0, act, pane.tabs.widget(0)
    for turns_left in (1, 1, 0):
        while True:
            start = time.perf_counter()
            step()
            longest, step = max(longest, time.perf_counter() - start), QApplication.processEvents
            if not (turns_left and (table.busy or plotter().jobs)):
                break
            time.sleep(0.001)
    return longest


def views(worker, name, result):
    pane = ResultsPane(Document(lvida.Study(lvida.Drawing(result.graph))), worker)
    pane.resize(880, 950)
    pane.show()
    pane.set_result(result)
    table = pane.tabs.widget(0)
    stall(pane, partial(table.kind.setCurrentText, "All pairs"))
    bar, header = table.grid.verticalScrollBar(), table.grid.horizontalHeader()

    def arrive():
        pane.set_result(replace(result))

    acts = [
        arrive,
        partial(header.setSortIndicator, 2, header.sortIndicatorOrder()),
        lambda: bar.setValue(bar.maximum() // 2),
        table.grid.selectAll,
        arrive,
        partial(table.search.setText, "1"),
    ]
    yield Row(f"longest stall, table, {name}", max(stall(pane, act) for act in acts), target=0.05)
    for index in (1, 2, 3):
        took = max(stall(pane, act) for act in (partial(pane.tabs.setCurrentIndex, index), arrive))
        yield Row(f"longest stall, {pane.tab.title.lower()}, {name}", took, target=0.05)
        if pane.tab.plot():
            yield Row(
                f"{pane.tab.title.lower()} drawn, {name}", seconds(partial(stall, pane, arrive))
            )
    pane.close()


def benchmarks():
    if not has_display():
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    worker = Worker(QApplication.instance() or QApplication([]))
    results = {size: estimated(size) for size in (14, 100, 1000)}
    with tempfile.TemporaryDirectory() as folder:
        yield from files(Path(folder), results)
    yield from views(worker, "14 variables", results[14])
    yield from views(worker, "999,000 rows", results[1000])
    yield from views(worker, "999,000 rows with bounds", filled(results[1000]))
    worker.shutdown()
