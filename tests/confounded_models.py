"""True models with hidden causes behind directed edges, and how strong those causes really are."""

from dataclasses import replace

import numpy as np

from definitions import Plain
from lvida import to_mag, visible_edges
from lvida.simulation.designs import anti_canonical_dag, directed_edges


def invisible(mag):
    return [edge for edge in directed_edges(mag) if edge not in visible_edges(mag)]


def keeps(mag, confounded):
    """Whether hidden causes behind these edges leave the MAG as it is."""
    return set(to_mag(anti_canonical_dag(mag, confounded)).edges) == set(mag.edges)


def confounded_dag(mag, rng):
    """The canonical DAG, with hidden causes behind most of the edges that can have them at once."""
    chosen = []
    for edge in rng.sample(edges := invisible(mag), len(edges)):
        if rng.random() < 0.8 and keeps(mag, [*chosen, edge]):
            chosen.append(edge)
    return anti_canonical_dag(mag, chosen)


def behind(dag, edges):
    """The hidden nodes that reach both ends of some edge through hidden nodes alone."""
    plain = Plain(dag)

    def sources(name):
        hidden = [parent for parent in plain.parents[name] if parent in dag.latent]
        return {*hidden, *(source for parent in hidden for source in sources(parent))}

    return sorted({name for a, b, *_ in edges for name in sources(a) & sources(b)})


class Strengths:
    """Partial R² from a model's own parameters. A hidden cause counts by its own noise."""

    def __init__(self, model):
        self.dag = model.dag
        whole = replace(model, dag=model.dag.with_latent(()))
        totals = whole.effects() + np.eye(len(self.dag))
        self.loadings = np.array([model.deviations[n] for n in self.dag.names])[:, None] * totals

    def _variance(self, name, given, hidden):
        loadings = np.delete(self.loadings, [self.dag.index(h) for h in hidden], axis=0)
        design = loadings[:, [self.dag.index(other) for other in given]]
        target = loadings[:, self.dag.index(name)]
        return np.sum((target - design @ np.linalg.lstsq(design, target)[0]) ** 2)

    def _share(self, name, given, hidden):
        return max(0.0, 1 - self._variance(name, given, hidden) / self._variance(name, given, ()))

    def of(self, confounding):
        """The least two strengths that the hidden causes behind the named edges keep within."""
        hidden = behind(self.dag, confounding.edges)
        shares = [
            (self._share(x, given, hidden), self._share(y, (x, *given), hidden))
            for y, x, given in confounding.coefficients
        ]
        return tuple(np.max([(0.0, 0.0), *shares], axis=0).tolist())
