"""Gaussian Bayesian networks in the JSON form of pgmpy's example models.

{"nodes": ["a", "b"], "arcs": [["a", "b"]],
 "cpds": {"a": {"coefficients": {"(Intercept)": [0]}, "variance": [1]},
          "b": {"coefficients": {"(Intercept)": [2], "a": [0.5]}, "variance": [4]}}}
"""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable

from lvida.errors import InputError
from lvida.files.disk import PathLike, decode, reading
from lvida.files.json_text import parse_json
from lvida.graph.graph import Edge, Graph
from lvida.simulation.model import LinearModel

MAX_BYTES = 50 * 10**6
INTERCEPT = "(Intercept)"


def read_network(path: PathLike, hidden: Iterable[str] = ()) -> LinearModel:
    """The model in a network file, with the nodes in `hidden` unmeasured."""
    with reading(path, MAX_BYTES) as file:
        return _model(parse_json(decode(file.read_bytes())), hidden)


def _model(content: object, hidden: Iterable[str]) -> LinearModel:
    match content:
        case {"nodes": list(nodes), "arcs": list(arcs), "cpds": dict(regressions)}:
            dag = Graph(map(str, nodes), map(_arc, arcs), hidden)
        case _:
            raise InputError('A Gaussian network needs "nodes", "arcs" and "cpds".')
    weights, deviations, intercepts = {}, {}, {}
    for name in dag.names:
        match regressions.get(name):
            case {"coefficients": dict(coefficients), "variance": variance}:
                numbers = {term: _number(value, name) for term, value in coefficients.items()}
            case _:
                raise InputError(f'The node {name!r} needs "coefficients" and a "variance".')
        deviations[name] = math.sqrt(max(_number(variance, name), 0))
        intercepts[name] = numbers.pop(INTERCEPT, 0)
        weights.update({(parent, name): weight for parent, weight in numbers.items()})
    return LinearModel(dag, weights, deviations, intercepts)


def _arc(arc: object) -> Edge:
    match arc:
        case [parent, child]:
            return Edge.of(str(parent), "-->", str(child))
    raise InputError("Each arc must be a list of two nodes.")


def _number(value: object, name: str) -> float:
    """A number, which R writes as a list of one."""
    match value:
        case [int(number) | float(number)] | int(number) | float(number):
            if abs(number) <= sys.float_info.max:
                return float(number)
    raise InputError(f"Each coefficient and variance of {name!r} must be one finite number.")
