"""Seeded random graphs, knowledge and covariances for property tests."""

from itertools import combinations

import numpy as np

from lvida import Edge, Graph, Knowledge, Mark, Relation, Statement, Tier, to_mag, to_pag


def names(size):
    return [f"V{number}" for number in range(size)]


def latent_dag(rng, size, edges, hidden):
    """A DAG whose hidden nodes are mostly common causes, and sometimes mediators too."""
    order = rng.sample(names(size), size)
    pairs = list(combinations(order, 2))
    arcs = rng.sample(pairs, min(edges, len(pairs)))
    latent = [f"H{number}" for number in range(hidden)]
    for name in latent:
        touched = sorted(rng.sample(order, rng.choice((2, 2, 2, 3))), key=order.index)
        if len(touched) == 3 and rng.random() < 0.3:
            arcs.append((touched.pop(0), name))
        arcs += [(name, child) for child in touched]
    return Graph(names(size) + latent, [Edge.of(a, "-->", b) for a, b in arcs], latent)


def mag(rng, size, max_edges=99):
    while True:
        found = to_mag(latent_dag(rng, size, rng.randint(2, size + 3), rng.randint(0, size - 1)))
        if len(found.edges) <= max_edges:
            return found


def half_drawn(rng, member, share):
    """A member's PAG with some more of the member's own marks."""
    edges = []
    for edge in to_pag(member).edges:
        true = member.edge(edge.a, edge.b)
        marks = [
            known if rng.random() < share else own
            for own, known in zip(edge[2:], true[2:], strict=True)
        ]
        edges.append(Edge(edge.a, edge.b, *marks))
    return Graph(member.names, edges)


def scribble(rng, size, edges):
    """Any marks at all, with many circles."""
    pairs = rng.sample(list(combinations(names(size), 2)), edges)
    marks = rng.choice([(1, 3, 2), (1, 2, 6), (0, 1, 3)])
    return Graph(names(size), [Edge(a, b, *rng.choices(list(Mark), marks, k=2)) for a, b in pairs])


def knowledge(rng, variables):
    tiered = rng.sample(variables, rng.choice((0, 0, 2, 3)))
    cut = rng.randint(0, len(tiered))
    tiers = [tuple(tiered[:1]), tuple(tiered[1:cut]), tuple(tiered[max(1, cut) :])]
    statements = []
    for _ in range(rng.randint(0, 2)):
        a, b = rng.sample(variables, 2)
        statements.append(Statement(a, rng.choices(list(Relation), (3, 3, 1, 1))[0], b))
    return Knowledge(
        tuple(Tier(tier, rng.random() < 0.2, rng.random() < 0.2) for tier in tiers),
        tuple(statements),
        tuple(rng.sample(variables, rng.random() < 0.2)),
    )


def diagram(rng, size):
    """A causal diagram in which some hidden causes are nodes, and others are <-> edges."""
    dag = latent_dag(rng, size, rng.randint(size - 1, 2 * size - 2), rng.randint(1, size // 2 + 1))
    pairs = [h for h in sorted(dag.latent) if len(dag.neighbours(h)) == 2 and rng.random() < 0.5]
    kept = dag.subgraph(name for name in dag.names if name not in pairs)
    both = (Edge.of(a, "<->", b) for a, b in map(dag.neighbours, pairs))
    return Graph(kept.names, [*kept.edges, *both], kept.latent, "diagram"), dag


def path_weights(rng, dag):
    weights = np.zeros((len(dag), len(dag)))
    for edge in dag.edges:
        weights[dag.index(edge.a), dag.index(edge.b)] = rng.choice((-1, 1)) * rng.uniform(0.5, 1.5)
    return weights


def linear_model(rng, dag, weights=None):
    """The exact covariance and the total effects (row causes column) among measured nodes."""
    weights = path_weights(rng, dag) if weights is None else weights
    totals = np.linalg.inv(np.eye(len(dag)) - weights)
    noise = np.diag([rng.uniform(1, 3) ** 2 for _ in dag.names])
    seen = np.ix_(*[[dag.index(name) for name in dag.names if name not in dag.latent]] * 2)
    return (totals.T @ noise @ totals)[seen], totals[seen]


def noisy(rng, covariance, rows=300):
    """A sample covariance."""
    generator = np.random.default_rng(rng.getrandbits(32))
    draws = generator.multivariate_normal(np.zeros(len(covariance)), covariance, rows)
    return np.cov(draws, rowvar=False)
