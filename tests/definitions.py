"""Slow answers taken straight from the definitions, sharing no algorithm with the library."""

from functools import cache
from itertools import chain, combinations, pairwise, product

import numpy as np

from lvida import Edge, Graph, Mark

TAIL, ARROW, CIRCLE = Mark


def subsets(items):
    return chain.from_iterable(combinations(items, size) for size in range(len(items) + 1))


class Plain:
    """A graph as dictionaries of names."""

    def __init__(self, graph):
        self.graph, self.names = graph, graph.names
        self.mark = {}
        for a, b, at_a, at_b in graph.edges:
            self.mark[a, b], self.mark[b, a] = at_a, at_b
        self.near = {a: [b for b in self.names if (a, b) in self.mark] for a in self.names}
        self.parents = {a: [b for b in self.near[a] if self.directed(b, a)] for a in self.names}
        self.ancestors = {a: self._above(a) for a in self.names}
        self.paths = cache(self._paths)

    def directed(self, a, b):
        return self.mark.get((a, b)) is TAIL and self.mark[b, a] is ARROW

    def _above(self, node):
        found, stack = {node}, [node]
        while stack:
            for parent in self.parents[stack.pop()]:
                if parent not in found:
                    found.add(parent)
                    stack.append(parent)
        return found

    def _paths(self, a, b):
        found, stack = [], [(a,)]
        while stack:
            path = stack.pop()
            if path[-1] == b:
                found.append(path)
            else:
                stack += [(*path, step) for step in self.near[path[-1]] if step not in path]
        return found

    def collider(self, a, b, c):
        return self.mark[b, a] is ARROW and self.mark[b, c] is ARROW

    def causal(self, path):
        return all(self.directed(a, b) for a, b in pairwise(path))

    def is_open(self, path, given):
        return all(
            any(b in self.ancestors[z] for z in given) if self.collider(a, b, c) else b not in given
            for a, b, c in zip(path, path[1:], path[2:], strict=False)
        )

    def separated(self, a, b, given, ignore=lambda path: False):
        return not any(self.is_open(path, given) for path in self.paths(a, b) if not ignore(path))

    def separations(self, among=None):
        among = among or self.names
        return {
            (a, b, given)
            for a, b in combinations(among, 2)
            if (a, b) not in self.mark
            for given in subsets([c for c in among if c not in (a, b)])
            if self.separated(a, b, given)
        }

    def is_mag(self):
        for (a, b), mark in self.mark.items():
            if (mark is TAIL and self.mark[b, a] is TAIL) or (
                mark is ARROW and a in self.ancestors[b]
            ):
                return False
        # Non-adjacent nodes that can be separated at all are separated by their ancestors.
        return all(
            self.separated(a, b, (self.ancestors[a] | self.ancestors[b]) - {a, b})
            for a, b in combinations(self.names, 2)
            if (a, b) not in self.mark
        )

    def _through_parents(self, path, child):
        """Whether every inner node of a path is a collider and a parent of `child`."""
        inner = zip(path, path[1:], path[2:], strict=False)
        return all(self.collider(a, b, c) and self.directed(b, child) for a, b, c in inner)

    def _strangers(self, node):
        return [v for v in self.names if v != node and (v, node) not in self.mark]

    def visible(self, a, b):
        return any(
            self.mark[a, path[-2]] is ARROW and self._through_parents(path, b)
            for v in self._strangers(b)
            for path in self.paths(v, a)
        )

    def telling_colliders(self):
        """The colliders on unshielded triples and at the ends of discriminating paths."""
        return {
            path[-3:]
            for y in self.names
            for v in self._strangers(y)
            for path in self.paths(v, y)
            if self.collider(*path[-3:]) and self._through_parents(path[:-1], y)
        }

    def adjusts(self, x, y, given, randomized=False):
        causal = [path for path in self.paths(x, y) if self.causal(path)]
        mediators = {node for path in causal for node in path[1:]}
        return (
            (randomized or all(self.visible(x, path[1]) for path in causal))
            and not any(self.ancestors[z] & mediators for z in given)
            and self.separated(x, y, given, self.causal)
        )

    def nearest_adjustment(self, x, y, randomized=False):
        """Start from the non-descendant ancestors; prune toward Y, then toward X."""
        given = {z for z in self.ancestors[y] if x not in self.ancestors[z]}
        if not self.adjusts(x, y, given, randomized):
            return None
        kept = [e for e in self.graph.edges if not (e.a == x and self.directed(x, e.b))]
        back_door = Plain(Graph(self.names, kept))
        for end in y, x:
            given = {z for z in given if not back_door.separated(z, end, given - {z} | {x} - {end})}
        return given


def orientations(graph):
    """Every way to fill in the circles."""
    options = [
        [
            Edge(edge.a, edge.b, at_a, at_b)
            for at_a, at_b in ((TAIL, ARROW), (ARROW, TAIL), (ARROW, ARROW))
            if edge.at_a in (at_a, CIRCLE) and edge.at_b in (at_b, CIRCLE)
        ]
        for edge in graph.edges
    ]
    return (Graph(graph.names, edges) for edges in product(*options))


def _unshielded(graph):
    return {
        (a, b, c)
        for b in range(len(graph))
        for a, c in combinations(range(len(graph)), 2)
        if graph.is_collider(a, b, c) and not graph.adjacent[a] >> c & 1
    }


def _mags_with_the_colliders_of(model, candidates):
    colliders = _unshielded(model)
    alike = (Plain(graph) for graph in candidates if _unshielded(graph) == colliders)
    return [plain for plain in alike if plain.is_mag()]


def equivalents(mag, candidates):
    """The candidates that are MAGs with the same separations."""
    model = mag.separations()
    alike = _mags_with_the_colliders_of(mag.graph, candidates)
    return {other.graph for other in alike if other.separations() == model}


def class_of(drawing):
    """The MAGs that a drawing stands for; none if it is illegal."""
    drawn = Plain(drawing)
    mags = _mags_with_the_colliders_of(drawing, orientations(drawing))
    for mag in mags:
        if all(drawn.collider(*triple) for triple in mag.telling_colliders()):
            return equivalents(mag, [other.graph for other in mags])
    return set()


def shared_marks(mags):
    """The graph with the marks on which all the MAGs agree."""
    first, *_ = mags

    def mark(a, b):
        found = {mag.edge(a, b).at_a for mag in mags}
        return found.pop() if len(found) == 1 else CIRCLE

    return Graph(first.names, [Edge(a, b, mark(a, b), mark(b, a)) for a, b, *_ in first.edges])


def regress(covariance, names, target, predictors):
    index = [names.index(name) for name in predictors]
    return np.linalg.solve(covariance[np.ix_(index, index)], covariance[index, names.index(target)])


def conditional_fitting(mag, covariance):
    """The maximum-likelihood covariance, by residual iterative conditional fitting."""
    plain, size = Plain(mag), len(mag)
    weights, errors, eye = np.zeros((size, size)), np.diag(np.diag(covariance)), np.eye(size)
    for _ in range(20_000):
        before = np.concatenate([weights, errors])
        for v, name in enumerate(mag.names):
            parents = [mag.index(p) for p in plain.parents[name]]
            spouses = [mag.index(s) for s in plain.near[name] if not plain.directed(s, name)]
            spouses = [s for s in spouses if plain.mark[name, mag.names[s]] is ARROW]
            rest = [u for u in range(size) if u != v]
            precision = np.zeros((size, size))
            precision[np.ix_(rest, rest)] = np.linalg.inv(errors[np.ix_(rest, rest)])
            design = np.concatenate([eye[parents], (precision @ (eye - weights))[spouses]])
            found = np.linalg.solve(design @ covariance @ design.T, design @ covariance[v])
            weights[v, parents] = found[: len(parents)]
            errors[v, spouses] = errors[spouses, v] = found[len(parents) :]
            left = eye[v] - found @ design
            errors[v, v] = left @ covariance @ left + errors[v] @ precision @ errors[v]
        if np.abs(before - np.concatenate([weights, errors])).max() < 1e-12:
            break
    inverse = np.linalg.inv(eye - weights)
    return inverse @ errors @ inverse.T


def total_effects(mag, covariance):
    """Row causes column, from each node's regression on its parents."""
    plain, weights = Plain(mag), np.zeros((len(mag), len(mag)))
    for name, parents in plain.parents.items():
        rows = [mag.index(parent) for parent in parents]
        weights[rows, mag.index(name)] = regress(covariance, mag.names, name, parents)
    return np.linalg.inv(np.eye(len(mag)) - weights)


def effects(mag, covariance, fitted, randomized=()):
    """The case, value and adjustment set of every ordered pair in one MAG."""
    plain, totals, found = Plain(mag), total_effects(mag, fitted), {}
    for (i, x), (j, y) in product(enumerate(mag.names), repeat=2):
        if x not in plain.ancestors[y]:
            found[x, y] = "zero", 0.0, None
        elif x != y:
            given = plain.nearest_adjustment(x, y, x in randomized)
            if given is None:
                found[x, y] = "unidentified", totals[i, j], None
            else:
                value = regress(covariance, mag.names, y, [x, *given])[0]
                found[x, y] = "adjusted", value, frozenset(given)
    return found


def held_effect(weights, x, y, held, effect):
    """From a matrix of weights, by cutting the edges into the nodes that are set."""

    def totals(cut):
        kept = weights.copy()
        kept[:, cut] = 0
        return np.linalg.inv(np.eye(len(weights)) - kept)[:, y]

    if effect == "joint":
        return totals([x, *held])[[x, *held]].sum()
    direct = totals(held)[x]
    return direct if effect == "direct" else totals([])[x] - direct
