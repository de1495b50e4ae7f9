"""Laying out, opening, painting and dragging a drawing, in a window of 1280 by 720."""

import os
import sys
import time
from functools import partial
from pathlib import Path

from timing import Row, scaling, seconds

STALL = 0.05


def benchmarks():
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    sys.path.insert(0, str(Path(__file__).parents[1]))
    from PySide6.QtWidgets import QApplication

    from canvas_driver import Driver
    from lvida import Graph, to_pag
    from lvida.graphics.steps import finish
    from lvida.simulation import random_dag
    from lvida_gui.painting import placement
    from lvida_gui.state.document import Document
    from lvida_gui.system.garbage import collect_rarely

    collect_rarely()  # as the application does
    application = QApplication.instance() or QApplication([])
    driver = Driver(Document(), (1280, 720))

    def star(size):
        graph = Graph.of(*(f"hub --> V{number}" for number in range(1, size)))
        return lambda: finish(placement.force(graph))

    yield from scaling("force layout, a star of {:,} nodes", 500, star)
    for size in (50, 300, 1000, 5000):
        graph = to_pag(random_dag(size, size // 10, 2.4, 1))
        name = f"{size:,} nodes, {len(graph.edges):,} edges"
        for arrange in (placement.layered, placement.force):
            took = seconds(lambda a=arrange, g=graph: finish(a(g)), repeats=3)
            yield Row(f"{arrange.__name__} layout, {name}", took)
        yield from _opening(application, driver, graph, name)
        if size >= 300:
            yield from _handling(application, driver, name, STALL if size == 300 else None)
    driver.canvas.close()


def _stalls(application, driver, events):
    """The time that each event holds up the window, and each slice of the work that it leaves."""
    times = []

    def timed(event):
        start = time.perf_counter()
        event()
        application.processEvents()
        times.append(time.perf_counter() - start)

    for event in events:
        timed(event)
    while driver.canvas.busy:
        timed(lambda: None)
    timed(lambda: None)
    return times


def _opening(application, driver, graph, name):
    from lvida import Drawing, Graph
    from lvida.study import Study

    driver.load(Graph())
    times = _stalls(application, driver, [partial(driver.document.reset, Study(Drawing(graph)))])
    yield Row(f"open and draw, {name}", sum(times), note=f"longest stall {max(times) * 1e3:.0f} ms")


def _handling(application, driver, name, target):
    from PySide6.QtCore import QPointF, Qt

    from lvida_gui.canvas.selection import Parts

    view, graph = driver.view, driver.document.study.graph
    hub = max(graph.names, key=lambda node: len(graph.neighbours(node)))

    def dragging():
        start = driver.scene.places[hub]
        path = [start + step * (7 + 4j) / view.zoom for step in range(1, 31)]
        moves = [partial(driver.move, point) for point in path]
        return [partial(driver.press, start), *moves, partial(driver.release, path[-1])]

    def row(what, events):
        times = _stalls(application, driver, events)
        note = f"median {sorted(times)[len(times) // 2] * 1e3:.0f} ms"
        return Row(f"longest stall {what}, {name}", max(times), target=target, note=note)

    for scale, look in (
        ("fitted", view.fit),
        ("at full size", lambda: view.zoom_by(1 / view.zoom)),
    ):
        look()
        view.reveal([hub])
        driver.settle()
        yield Row(f"paint {scale}, {name}", seconds(view.viewport().repaint), target=target)
        scroll = partial(driver.wheel, QPointF(400, 300), 30, Qt.ScrollPhase.ScrollUpdate)
        yield row(f"scrolling {scale}", [scroll] * 15)
        yield row(f"dragging the hub {scale}", dragging())
    view.fit()
    zoom = partial(driver.wheel, QPointF(600, 350), 120)
    yield row("zooming", [zoom] * 12)
    view.fit()
    driver.scene.selection.select(Parts((*graph.names[::2], hub)))
    driver.settle()
    yield row("dragging half of the nodes", dragging())
