"""How often 95% intervals hold the true effect on untidy tables, given the true PAG."""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

import lvida

sys.path.append(str(Path(__file__).resolve().parents[1]))
from families import FAMILIES, table

PLAIN = lvida.Preparation(linear=True, gaps="drop")


def judged(family, seeds, plain, resamples):
    """For each pair: its true effect, and its interval."""
    for seed in seeds:
        frame, pag, effects, declared = table(family, seed)
        preparation = replace(PLAIN if plain else declared, keep_all=True)
        result = lvida.estimate(pag, frame, preparation=preparation, bootstrap=resamples)
        for pair, truth in effects.items():
            effect = result.effect(*pair)
            yield truth, effect.ci_lower, effect.ci_upper


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("families", nargs="*", default=list(FAMILIES))
    parser.add_argument("--tables", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1000, help="that of the first table")
    parser.add_argument("--bootstrap", type=int, default=1000)
    args = parser.parse_args()
    print("| Family | Analysis | Real effects | Held | False claims | Found |")
    print("|---|---|--:|--:|--:|--:|")
    for family in args.families:
        for plain in False, True:
            seeds = range(args.seed, args.seed + args.tables)
            truth, lower, upper = np.array(list(judged(family, seeds, plain, args.bootstrap))).T
            real, sign = abs(truth) > 0.1, (lower > 0).astype(int) - (upper < 0)
            held, right = (lower <= truth) & (truth <= upper), sign * truth > 1e-9
            shares = held[real].mean(), 1 - right[sign != 0].mean(), right[real].mean()
            cells = (
                family,
                "plain" if plain else "default",
                f"{real.sum():,}",
                *(f"{s:.1%}" for s in shares),
            )
            print(f"| {' | '.join(cells)} |", flush=True)
