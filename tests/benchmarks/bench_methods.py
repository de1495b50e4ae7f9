"""ZML, the global searches, EM, IDA and the simulation studies."""

from collections import deque
from functools import partial
from itertools import combinations

from timing import SHARED, Row, command, r_listing_seconds, scaling, seconds

import lvida
from lvida.simulation import random_dag, random_model

LEAST_RATE = 20_000


def clique(size):
    return lvida.Graph.of(*(f"V{a} o-o V{b}" for a, b in combinations(range(size), 2)))


def listing(name, graph, first=None, peer=None):
    count = lvida.MagList(graph, first=first).count
    took = seconds(lambda: deque(lvida.MagList(graph, first=first), 0))
    target = None if peer else count / LEAST_RATE
    note = f"{count / took:,.0f} MAGs a second"
    return Row(f"ZML, {count:,} MAGs of {name}", took, target=target, peer=peer, note=note)


def ida(size):
    model = random_model(random_dag(size))
    return partial(lvida.estimate, lvida.to_pag(model.dag), model.population(), method="ida")


def benchmarks():
    yield listing("a clique of 6", clique(6))
    yield listing("a clique of 10", clique(10), 50_000)
    for size in 30, 300:
        yield listing(f"{size} variables", lvida.to_pag(random_dag(size, size // 7)), 50_000)
    for name in ("p5_02", "p11_13") if SHARED.is_dir() else ():
        graph = lvida.read_graph(SHARED / "cases" / "r_reference" / f"{name}.graph.txt")
        yield listing(name, graph, peer=("LV-IDA in R, recorded", r_listing_seconds()[name]))
    model = random_model(random_dag(5, 2, degree=6))
    estimate = partial(lvida.estimate, clique(5).renamed({f"V{i}": f"X{i + 1}" for i in range(5)}))
    for name, options in {
        "global LV-IDA": {"method": "lv-ida", "search": "enumerate"},
        "LV-IDA+ with EM": {"fit": "em"},
    }.items():
        yield Row(f"{name}, 4,231 MAGs", seconds(partial(estimate, model.sample(1000), **options)))
    yield from scaling("local IDA, {:,} variables", 100, ida)
    yield Row("Table 6.1, whole command", *command("evaluate"), target=60)
