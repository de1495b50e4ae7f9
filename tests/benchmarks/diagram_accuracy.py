"""Causal diagrams against the truth and against DAGitty, and the coverage of their intervals."""

import argparse
import json
import random
import subprocess
import sys
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path

import numpy as np
import pandas as pd

import lvida

sys.path.append(str(Path(__file__).resolve().parents[1]))
import random_graphs

ASK_DAGITTY = """
const fs = require("fs");
require("vm").runInThisContext(fs.readFileSync(process.argv[1], "utf8"));
const {GraphParser: parser, GraphAnalyzer: analyzer} = DAGitty;
console.log(JSON.stringify(JSON.parse(fs.readFileSync(0)).map(([text, x, y]) => {
  const graph = parser.parseGuess(text).addSource(x).addTarget(y);
  const sets = analyzer.listMsasTotalEffect(graph).map(set => set.map(node => node.id));
  return [sets, (analyzer.conditionalInstruments(graph) || []).length];
})));
"""


def exact(count, dagitty):
    tally, questions, answers, worst = Counter(), [], [], 0.0
    for seed in range(10_000, 10_000 + count):
        rng = random.Random(seed)
        diagram, dag = random_graphs.diagram(rng, rng.randint(5, 14))
        covariance, totals = random_graphs.linear_model(rng, dag)
        result = lvida.estimate(diagram, lvida.Covariance(dag.measured, covariance))
        text = lvida.format_graph(diagram, "dagitty")
        for (i, x), (j, y) in permutations(enumerate(dag.measured), 2):
            values = result.values(x, y)
            tally[values[0].case.value] += 1
            if values[0].case != "unidentified":
                worst = max(worst, *(abs(value.estimate - totals[i, j]) for value in values))
            if values[0].case != "zero":
                questions.append((text, x, y))
                answers.append((diagram, values[0]))
    print(f"{count:,} diagrams: {dict(tally)}. The largest error is {worst:.1g}.")
    if dagitty:
        command = ["node", "-e", ASK_DAGITTY, dagitty]
        found = json.loads(subprocess.check_output(command, input=json.dumps(questions), text=True))
        tally = Counter()
        for (sets, instruments), (diagram, value) in zip(found, answers, strict=True):
            theirs = "a set" if sets else "an instrument" if instruments else "nothing"
            tally[theirs, value.case.value] += 1
            own = lvida.adjustment_sets(diagram, value.treatment, value.outcome).minimal
            tally["other minimal sets", ""] += {*map(frozenset, sets)} != {*map(frozenset, own)}
        for (theirs, ours), pairs in sorted(tally.items()):
            print(f"  DAGitty finds {theirs}{f', and we {ours}' * bool(ours)}: {pairs:,}")


def coverage(count):
    held = defaultdict(list)
    for seed in range(20_000, 20_000 + count):
        rng, generator = random.Random(seed), np.random.default_rng(seed)
        diagram, dag = random_graphs.diagram(rng, 9)
        # A third of the weights are small, which makes many instruments weak.
        weights = random_graphs.path_weights(rng, dag)
        weights *= generator.choice([0.1, 0.7, 1], weights.shape)
        totals = np.linalg.inv(np.eye(len(dag)) - weights)
        rows = generator.standard_normal((rng.choice((100, 500, 2000)), len(dag))) @ totals
        frame = pd.DataFrame(rows, columns=dag.names)
        result = lvida.estimate(diagram, frame, bootstrap=1000, seed=seed)
        for x, y in permutations(dag.measured, 2):
            value = result.values(x, y)[0]
            if value.strategy:
                inside = value.ci_lower <= totals[dag.index(x), dag.index(y)] <= value.ci_upper
                record = inside, np.isinf(value.ci_upper)
                for group in "all", value.case.value + ", weak" * value.weak:
                    held[group].append(record)
    print("| Strategy | Pairs | Held | Unbounded |\n|---|--:|--:|--:|")
    for group, records in sorted(held.items()):
        inside, unbounded = np.mean(records, axis=0)
        print(f"| {group} | {len(records):,} | {inside:.1%} | {unbounded:.0%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--diagrams", type=int, default=1000)
    parser.add_argument("--dagitty", metavar="JS", help="dagitty-alg.js, from its R package")
    args = parser.parse_args()
    exact(args.diagrams, args.dagitty)
    coverage(args.diagrams)
