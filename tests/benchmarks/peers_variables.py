"""Estimates on mixed variables, against statsmodels, DoubleML and latentcor.

Those are no dependencies of the project, so install them with it in an environment of their own.
latentcor 0.2.5 needs an older SciPy, such as 1.13. The exit status is 1 if any number disagrees.
Times are those of the processor on one thread, and the least of several runs, taken in turn.
"""

import re
import sys
import time
import warnings

import doubleml
import numpy as np
import pandas as pd
import statsmodels.formula.api as smf
from latentcor import latentcor
from sklearn.linear_model import LinearRegression, LogisticRegression
from threadpoolctl import threadpool_limits

import lvida
from lvida.data.polychoric import Ordinals, normal_scores

GAPS = []
"""Each difference, as a multiple of the one that is allowed."""


def agree(what, ours, theirs, allowed):
    GAPS.append(abs(ours - theirs) / allowed)
    print(f"  {what}: {ours:.6f} against {theirs:.6f}" + "  DISAGREES" * (not GAPS[-1] <= 1))


def least_times(*calls, runs=5):
    def timed(call):
        start = time.process_time()
        call()
        return time.process_time() - start

    return np.min([[timed(call) for call in calls] for _ in range(runs)], axis=0)


def ratio(what, ours, theirs):
    print(f"  {what}: {1e3 * ours:,.1f} ms against {1e3 * theirs:,.1f} ms, {ours / theirs:.2f}")


def confounded_by(names):
    edges = (f"{z} --> {end}" for z in names for end in "xy")
    return lvida.Graph.of("x --> y", *edges).with_reading("diagram")


def in_patsy(formula):
    def powers(found):
        return " + ".join(f"I({found[1]} ** {power + 1})" for power in range(int(found[2])))

    formula = re.sub(r'"(\d+)"', r"\1", formula)  # R takes a number to equal its text
    return re.sub(r"poly\((\w+), (\d)\)", powers, formula).replace("factor(", "C(")


def against_statsmodels(rows=4000):
    rng = np.random.default_rng(0)
    site, kids, town = (rng.integers(levels, size=rows) for levels in (4, 4, 80))
    age, shocks = rng.normal(size=rows), rng.normal(size=(2, 80))[:, town]
    shared = np.array([0, 1, -1, 0.5])[site] + np.array([0, 1, 0, 1])[kids] + 0.5 * age**2
    x = (0.5 * shared + 0.5 * shocks[0] + rng.normal(size=rows) > 0.5) * 1
    y = x + shared + shocks[1] + rng.normal(size=rows)
    columns = {"site": np.array([*"abcd"])[site], "kids": kids, "age": age, "x": x, "y": y}
    frame = pd.DataFrame(columns | {"w": rng.uniform(0.3, 3, rows), "town": town})
    by_town = {"cov_type": "cluster", "cov_kwds": {"groups": town}}
    for design in {}, {"weights": "w"}, {"cluster": "town"}, {"weights": "w", "cluster": "town"}:
        graph, how = confounded_by(["site", "kids", "age"]), lvida.Preparation(**design)
        result = lvida.estimate(graph, frame, preparation=how, bootstrap=2000)
        effect, formula = result.effect("x", "y"), result.values("x", "y")[0].regression.formula
        print(f"statsmodels, {design}: {formula}")
        model = smf.wls(in_patsy(formula), frame, weights=frame.w if how.weights else 1.0)
        fit = model.fit(**by_town) if how.cluster else model.fit(cov_type="HC1")
        width = np.ptp(fit.conf_int().loc["x"])
        agree("estimate", effect.lower, fit.params["x"], 1e-8)
        agree("width of the interval", effect.ci_upper - effect.ci_lower, width, 0.1 * width)


def against_doubleml(rows, size=13):
    """Like learners: logistic and linear regression, with no penalty."""
    rng = np.random.default_rng(1)
    z, names = rng.normal(size=(rows, size)), [f"z{number:02}" for number in range(size)]
    x = (0.15 * z.sum(axis=1) > rng.logistic(size=rows)) * 1
    y = z.sum(axis=1) + x * (1 + 0.1 * z[:, 0]) + rng.normal(size=rows)
    frame, graph = pd.DataFrame(z, columns=names).assign(x=x, y=y), confounded_by(names)

    def bounds():
        return lvida.estimate(graph, frame, treatments="x", outcomes="y")

    def ours(result, population="everyone"):
        advice = lvida.advise(result, "x", "y", "groups", population=population)
        return advice.found.estimates[0].difference

    def theirs(score="ATE", crossed=False):
        data = doubleml.DoubleMLData(frame, "y", "x")
        learners = LinearRegression(), LogisticRegression(C=np.inf)
        model = doubleml.DoubleMLIRM(
            data, *learners, score=score, normalize_ipw=True, draw_sample_splitting=crossed
        )
        if not crossed:
            model.set_sample_splitting((np.arange(rows), np.arange(rows)))
        return model.fit()

    print(f"DoubleML, {rows:,} rows and {size} covariates")
    result = bounds()
    for population, score in ("everyone", "ATE"), ("treated", "ATTE"):
        own, other = ours(result, population), theirs(score)
        agree(population, own.estimate, other.coef[0], 0.05 * other.se[0])
        agree("its standard error", own.standard_error, other.se[0], 0.05 * other.se[0])
    alone, whole, plain, crossed = least_times(
        lambda: ours(result), lambda: ours(bounds()), theirs, lambda: theirs(crossed=True)
    )
    for name, other in ("no cross-fitting", plain), ("its default 5 folds", crossed):
        ratio(f"from a result, against {name}", alone, other)
        ratio(f"from the table, against {name}", whole, other)


def against_latentcor(rows, size=15):
    """Two columns in three are ratings with three levels, the most that latentcor takes."""
    rng = np.random.default_rng(2)
    truth = 0.6 ** abs(np.subtract.outer(range(size), range(size)))
    values = rng.multivariate_normal(np.zeros(size), truth, rows)
    rated = np.arange(size) % 3 > 0
    values[:, rated] = np.digitize(values[:, rated], (-0.6, 0.5))
    frame = pd.DataFrame(values, columns=[f"v{number:02}" for number in range(size)])
    how = lvida.Preparation(types=dict.fromkeys(frame.columns[rated], "ordinal"))

    def ours():
        covariance = lvida.prepare(frame, list(frame), how).covariance
        return covariance / np.sqrt(np.outer(*[covariance.diagonal()] * 2))

    def alone():
        """Without the checks of the table, and the 80 resamples that find its effective size."""
        scored, columns = values.copy(), np.flatnonzero(rated)
        for column in columns:
            codes = values[:, column].astype(int)
            scored[:, column] = normal_scores(np.bincount(codes))[codes]
        ordinals = Ordinals(columns, scored)
        return ordinals.latent(np.cov(scored.T), ordinals.above(scored).mean(axis=0))

    def theirs():
        return np.asarray(latentcor(frame, np.where(rated, "ter", "con"))["R"], float)

    print(f"latentcor, {rows:,} rows and {size} variables")
    own, other = ours(), theirs()
    agree("largest difference", abs(own - other).max(), 0, 1.5 / rows**0.5)
    errors = (np.sqrt(((found - truth) ** 2).mean()) for found in (own, other))
    print("  root mean squared error: {:.4f} against {:.4f}".format(*errors))
    agree("the matrix alone", alone()[1, 2], own[1, 2], 1e-6)
    matrix, whole, other = least_times(alone, ours, theirs)
    ratio("the matrix alone", matrix, other)
    ratio("preparing the whole sample", whole, other)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        against_statsmodels()
        for count in 2000, 50_000:
            against_doubleml(count)
        for count in 2000, 10_000:
            against_latentcor(count)
    sys.exit(not all(gap <= 1 for gap in GAPS))
