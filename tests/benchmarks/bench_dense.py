"""Bounds on dense classes, where some pairs may be sampled."""

import itertools
import random
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from timing import SHARED, Row, command

import lvida
from lvida import Status
from lvida.files.simulation import read_network
from lvida.simulation import random_dag, random_model

DENSE = SHARED / "cases" / "dense"
SEEDS = range(500, 530)


def run_command(graph, covariance, folder):
    """The command's usage, and its rows for the pairs that can have an effect."""
    lvida.write_graph(graph, folder / "graph.txt")
    pd.DataFrame(covariance, graph.names, graph.names).to_csv(folder / "cov.csv")
    inputs = "--graph", folder / "graph.txt", "--covariance", folder / "cov.csv"
    usage = command("estimate", *inputs, "--samples", 1000, "--output", folder / "out.csv")
    return usage, pd.read_csv(folder / "out.csv", dtype={"treatment": str, "outcome": str})


def exact_share(rows):
    return 1 - (rows.status[rows.status != "no-effect"] == "sampled").mean()


def network(path, folder, samples):
    """With the exact covariance, or that of so many rows."""
    usages, shares, missed, pooled = [], [], 0, []
    for seed in SEEDS:
        whole = read_network(path)
        model = whole.hiding(random.Random(seed).sample(whole.names, len(whole.names) // 7))
        graph = lvida.to_pag(model.dag)
        covariance = model.sample(samples, seed).covariance if samples else model.covariance()
        usage, rows = run_command(graph, covariance, folder)
        sure = rows[rows.status.isin(["identified", "no-effect"])]
        true = model.effects()[sure.treatment.map(graph.index), sure.outcome.map(graph.index)]
        missed += ((true < sure.lower - 1e-6) | (true > sure.upper + 1e-6)).sum()
        usages.append(usage)
        shares.append(exact_share(rows))
        pooled.append(rows)
    note = f"exact: {exact_share(pd.concat(pooled, ignore_index=True)):.1%} of all"
    low = sorted(share for share in shares if share < 0.9)
    note += f", least {min(shares):.0%}; under 90%: [{', '.join(f'{share:.0%}' for share in low)}]"
    note += f"; true effects missed: {missed}" * (not samples)
    worst = map(max, zip(*usages, strict=True))
    data = f"{samples:,} rows" if samples else "exact covariance"
    name = f"{path.stem}, a seventh hidden, {data}: worst of {len(SEEDS)}"
    return Row(name, *worst, target=10, memory_target=1000, note=note)


def generic_covariance(size):
    rows = np.random.default_rng(0).normal(size=(10 * size, size + 1))
    return np.cov(rows[:, 1:] + rows[:, :1] / 2, rowvar=False)


def timed(graph, data, **settings):
    start = time.perf_counter()
    table = lvida.estimate(graph, data, **settings).table
    return time.perf_counter() - start, table


def known_cases():
    graphs = sorted(set(DENSE.glob("*.graph.txt")) - set(DENSE.glob("complete[78].*")))
    recovered, slowest, sampled, forced = [], 0, 0, 0
    for path in [*graphs, SHARED / "files" / "graphs" / "text_pag3.txt"]:
        if path.parent == DENSE:
            data = lvida.read_covariance(str(path).replace(".graph.", ".cov."))
        else:
            data = lvida.read_data(SHARED / "files" / "matching" / "sim3.txt")
        elapsed, true = timed(lvida.read_graph(path), data)
        slowest, sampled = (
            max(slowest, elapsed),
            sampled + (true.status == Status.SAMPLED.code).sum(),
        )
        elapsed, low = timed(lvida.read_graph(path), data, budget=4)
        forced = max(forced, elapsed)
        wide = (low.status == Status.SAMPLED.code) & (true.upper > true.lower + 1e-9)
        recovered += list((low.upper - low.lower)[wide] / (true.upper - true.lower)[wide])
    name = f"slowest of {len(graphs) + 1} dense cases"
    yield Row(name, slowest, target=10, note=f"sampled pairs: {sampled}")
    note = f"width recovered in {len(recovered)} pairs: mean {np.mean(recovered):.2%}"
    yield Row("the same with a budget of 4", forced, note=f"{note}, most {max(recovered):.2%}")


def random_pags(size, degree, keep=(0, 99), count=100):
    """PAGs of DAGs of this mean degree with hidden variables, if their own lies within `keep`."""
    runs, degrees = [], []
    for seed in itertools.count(1000):
        model = random_model(random_dag(size, size // 4, degree, seed), seed)
        graph = lvida.to_pag(model.dag)
        if keep[0] <= (own := 2 * len(graph.edges) / size) <= keep[1]:
            runs.append(timed(graph, model.sample(1000, seed)))
            degrees.append(own)
        if len(runs) == count:
            break
    exact = sum(Status.SAMPLED.code not in table.status for _, table in runs)
    name = f"random PAGs of {size} variables and mean degree {statistics.mean(degrees):.1f}: mean"
    mean = statistics.mean(elapsed for elapsed, _ in runs)
    return Row(name, mean, target=2, note=f"{exact} of {count} exact throughout")


def extreme(name, edges, folder):
    graph = lvida.Graph.of(*edges)
    usage, rows = run_command(graph, generic_covariance(len(graph)), folder)
    return Row(name, *usage, target=30, memory_target=1000, note=f"exact: {exact_share(rows):.0%}")


def benchmarks():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if SHARED.is_dir():
            for path in sorted((SHARED / "files" / "networks").glob("*.json")):
                yield network(path, folder, None)
                yield network(path, folder, 1000)
            yield from known_cases()
        for size in 14, 30:
            yield random_pags(size, 2.3, keep=(2.75, 3.25))
            yield random_pags(size, 3, count=50)
        pairs = itertools.combinations(range(30), 2)
        yield extreme(
            "complete circle graph, 30 nodes", [f"V{a} o-o V{b}" for a, b in pairs], folder
        )
        yield extreme("star of 200 circle edges", [f"hub o-o V{b}" for b in range(200)], folder)
