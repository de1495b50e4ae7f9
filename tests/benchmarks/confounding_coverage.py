"""How often widened bounds are given, and hold the truth. It prints the table in docs/advice.md.

python tests/benchmarks/confounding_coverage.py [MODELS]
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

import lvida
from confounded_models import Strengths
from lvida.simulation.designs import Design, random_design

VARIABLES, DEGREE = 10, 2
DESIGNS = Design.ANTI_CANONICAL, Design.TOTAL_ANTI_CANONICAL, Design.GENERAL


def tally(design, models):
    counts = Counter()
    for seed in range(models):
        model = random_design(design, VARIABLES, None, DEGREE, np.random.default_rng(seed))
        data, effects, strengths = model.population(), model.effects(), Strengths(model)
        result = lvida.estimate(lvida.to_pag(model.dag), data)
        for x, y in zip(*np.nonzero(effects), strict=True):
            found = lvida.confounding(result, data, model.names[x], model.names[y])
            if not found.effect.share_unidentified:
                continue
            counts["pairs"] += 1
            if bounds := found.bounds(*strengths.of(found)):
                counts["given"] += 1
                for name, (lower, upper) in ("before", found.effect[2:4]), ("after", bounds):
                    counts[name] += lower - 1e-6 <= effects[x, y] <= upper + 1e-6
    return counts


if __name__ == "__main__":
    print("| True model | Pairs | Given a number | Truth inside, before | After widening |")
    print("|---|---|---|---|---|")
    for design in DESIGNS:
        counts = tally(design, int(sys.argv[1]) if sys.argv[1:] else 60)
        shares = [counts["given"] / counts["pairs"]]
        shares += [counts[name] / counts["given"] for name in ("before", "after")]
        cells = design, f"{counts['pairs']:,}", *(f"{share:.1%}" for share in shares)
        print(f"| {' | '.join(cells)} |", flush=True)
