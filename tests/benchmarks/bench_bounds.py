"""Checking, counting and bounds on sparse graphs."""

import statistics
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd
from timing import SHARED, Row, command, r_listing_seconds, scaling, seconds

import lvida
from lvida.simulation import random_dag, random_model

CASES = SHARED / "cases"


def sparse(size, seed=11):
    model = random_model(random_dag(size, size // 7, 1.6, seed), seed)
    return lvida.to_pag(model.dag), model


def end_to_end(stem, output):
    graph = lvida.read_graph(f"{stem}.graph.txt")
    lvida.write_result(lvida.estimate(graph, lvida.read_covariance(f"{stem}.cov.txt")), output)


def reference_cases(output):
    recorded = r_listing_seconds()
    stems = {case: CASES / "r_reference" / case for case in recorded}
    ours = {case: seconds(partial(end_to_end, stem, output)) for case, stem in stems.items()}
    name = "all pairs, files included: median of"
    every = statistics.median(ours.values())
    yield Row(f"{name} {len(ours)} graphs of 5 to 14 variables", every, target=0.01)
    # Where R was stopped its time is unknown, so only the other graphs give a ratio.
    finished = [case for case, took in recorded.items() if took]
    mine, theirs = (statistics.median(map(times.get, finished)) for times in (ours, recorded))
    peer = "R, listing only, as recorded", theirs
    yield Row(f"{name} the {len(finished)} that R finished", mine, peer=peer)
    for case in "p100_3", "p100_4":
        work = partial(end_to_end, CASES / "large" / case, output)
        yield Row(f"all pairs, files included: {case}", seconds(work), target=0.5)
    stem = CASES / "large" / "p1000_6"
    inputs = "--graph", f"{stem}.graph.txt", "--covariance", f"{stem}.cov.txt"
    usage = command("estimate", *inputs, "--output", output)
    yield Row("whole command: p1000_6", *usage, target=8, memory_target=1000)


def widest_outcome(folder):
    """One outcome against all causes, from files, with far fewer rows than variables."""
    graph, model = sparse(5000)
    rows = pd.DataFrame(model.rows(200, 0), columns=model.names)
    rows.to_csv(folder / "rows.csv", index=False)
    lvida.write_graph(graph, folder / "graph.txt")
    outcome = graph.names[(model.effects() != 0).sum(axis=0).argmax()]
    inputs = "--graph", folder / "graph.txt", "--data", folder / "rows.csv"
    usage = command("estimate", *inputs, "--outcome", outcome, "--output", folder / "out.csv")
    name = "whole command: one outcome, 5,000 variables, 200 rows"
    return Row(name, *usage, target=30, memory_target=2000)


def estimating(size):
    graph, model = sparse(size)
    return partial(lvida.estimate, graph, model.sample(1000, 0))


def checking_rings(size):
    graph, _ = sparse(size)
    ring = lvida.Graph.of("a o-o b", "b o-o c", "c o-o d", "d o-o a")
    return partial(lvida.check, graph.with_nodes(ring.names).with_edges(ring.edges))


def benchmarks():
    with tempfile.TemporaryDirectory() as folder:
        if CASES.is_dir():
            yield from reference_cases(Path(folder, "out.csv"))
        yield widest_outcome(Path(folder))
    yield from scaling(
        "DAG to PAG, {:,} variables", 300, lambda n: partial(lvida.to_pag, sparse(n)[1].dag)
    )
    yield from scaling(
        "check and count, {:,} variables", 300, lambda n: partial(lvida.check, sparse(n)[0])
    )
    yield from scaling("find an illegal ring among {:,} variables", 300, checking_rings)
    yield from scaling("all pairs, {:,} variables", 300, estimating)
