"""The published methods, taken slowly and straight from their definitions."""

import numpy as np

import definitions
import lvida
import random_graphs
from lvida import Covariance, Knowledge, Mark


def random_class(rng, limit, known=0.4):
    """A half-finished drawing with knowledge, its MAGs, and a sample covariance."""
    while True:
        member = random_graphs.mag(rng, rng.randint(4, 7), max_edges=11)
        drawing = random_graphs.half_drawn(rng, member, rng.choice((0, 0, 0.15, 0.3)))
        knowledge = Knowledge()
        if rng.random() < known:
            knowledge = random_graphs.knowledge(rng, member.names)
        size = lvida.check(drawing, knowledge).size
        if size and 1 < size.count <= limit:
            exact, _ = random_graphs.linear_model(rng, lvida.canonical_dag(member))
            data = Covariance(member.names, random_graphs.noisy(rng, exact), 300)
            return drawing, knowledge, list(lvida.MagClass(drawing, knowledge).members()), data


def is_dag(mag):
    return all(edge.at_a is Mark.TAIL for edge in mag.edges)


def d_sep(plain, x, y, randomized=False):
    """The generalized back-door set, or None (the slides' Algorithm 0.3)."""
    visible = [e for e in plain.graph.edges if e.a == x and plain.directed(x, e.b)]
    visible = [e for e in visible if randomized or plain.visible(x, e.b)]
    cut = definitions.Plain(plain.graph.without_edges(edge[:2] for edge in visible))
    ancestors = cut.ancestors[x] | cut.ancestors[y]
    found = {
        node
        for node in ancestors - {x}
        for path in cut.paths(x, node)
        if ancestors.issuperset(path)
        and all(cut.collider(*path[i : i + 3]) for i in range(len(path) - 2))
    }
    if y in cut.near[x] or any(x in plain.ancestors[node] for node in found):
        return None
    return found


def multiset(result, x, y):
    """One value for each member of the class, ascending, with NaN last."""
    size = result.class_size.count
    return np.sort([v.estimate for v in result.values(x, y) for _ in range(round(v.share * size))])


def plain_em(mag, covariance, rng, iterations):
    """Textbook EM on a whole canonical DAG: the total effects, and the log-likelihood per row."""
    dag = lvida.canonical_dag(mag)
    size, whole, plain = len(mag), len(dag), definitions.Plain(dag)
    parents = [[dag.index(parent) for parent in plain.parents[name]] for name in mag.names]
    weights, noise = np.zeros((whole, whole)), np.ones(whole)
    noise[:size] = covariance.diagonal()
    for node, own in enumerate(parents):
        weights[node, own] = [rng.uniform(-1, 1) * (parent >= size) for parent in own]
    for _ in range(iterations):
        totals = np.linalg.inv(np.eye(whole) - weights)
        joint = totals * noise @ totals.T
        gain = np.linalg.solve(joint[:size, :size], joint[:size]).T
        moments = joint + gain @ (covariance - joint[:size, :size]) @ gain.T
        for node, own in enumerate(parents):
            weights[node, own] = np.linalg.solve(moments[np.ix_(own, own)], moments[own, node])
            noise[node] = moments[node, node] - weights[node] @ moments[node]
    return totals[:size, :size].T, log_likelihood(joint[:size, :size], covariance)


def log_likelihood(model, covariance):
    loss = np.linalg.slogdet(2 * np.pi * model)[1] + np.trace(np.linalg.solve(model, covariance))
    return -loss / 2


def expressible(mag, fitted):
    """Whether the fitted errors stay positive definite with all covariances made negative."""
    residual = np.linalg.inv(definitions.total_effects(mag, fitted)).T
    errors = residual @ fitted @ residual.T
    return np.linalg.eigvalsh(2 * np.diag(errors.diagonal()) - abs(errors))[0] > 0
