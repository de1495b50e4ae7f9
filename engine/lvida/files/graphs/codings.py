"""The ways in which a square matrix of small integers stands for a graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lvida.errors import AmbiguityError, InputError
from lvida.files.graphs.attributes import add_node
from lvida.files.graphs.sketch import Sketch, check_choice, check_size, numbered
from lvida.files.text import brief
from lvida.graph.ancestry import is_mag
from lvida.graph.conversion import sparsest_member
from lvida.graph.graph import TOKENS, Edge, Graph
from lvida.graph.marks import Mark
from lvida.graph.orientation import oriented_like

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

CODES = -1, 1, 2, 3
"""The values that stand for a mark in some coding."""


class Coding(NamedTuple):
    """`tokens` maps the pair M[a, b], M[b, a] to the edge from a to b."""

    description: str
    tokens: Mapping[tuple[float, float], str]


def _of_marks(maker: str, node: str, tail: int, arrow: int, circle: int) -> Coding:
    codes = {Mark.TAIL: tail, Mark.ARROW: arrow, Mark.CIRCLE: circle}
    ends = {token: marks if node == "row" else marks[::-1] for token, marks in TOKENS.items()}
    return Coding(
        f"{maker}, with the mark at the {node}'s node: {tail} tail, {arrow} arrow, {circle} circle",
        {(codes[a], codes[b]): token for token, (a, b) in ends.items()},
    )


CODINGS = {
    "amat.pag": _of_marks("pcalg's PAG", "column", 3, 2, 1),
    "causal-learn": _of_marks("causal-learn's G.graph", "row", -1, 1, 2),
    "amat.cpdag": Coding(
        "pcalg's CPDAG or DAG: 1 means that the column causes the row, and two 1s are o-o",
        {(0, 1): "-->", (1, 0): "<--", (1, 1): "o-o"},
    ),
    "adjacency": Coding(
        "1 means that the row causes the column, and two 1s are o-o",
        {(1, 0): "-->", (0, 1): "<--", (1, 1): "o-o"},
    ),
    "amat.pag-transposed": _of_marks("Tetrad's export of amat.pag", "row", 3, 2, 1),
    "causal-learn-transposed": _of_marks("G.graph transposed", "column", -1, 1, 2),
}


def array_sketch(
    matrix: ArrayLike, given: Sequence[str] | None, coding: str | None, by_tetrad: bool = False
) -> Sketch:
    """The graph of a square array. Without a coding, all those that may be meant must agree."""
    check_choice("coding", coding, CODINGS)
    try:
        array = np.asarray(matrix)
    except ValueError:
        raise InputError("The rows of the matrix differ in length.") from None
    if array.ndim != 2 or array.shape[0] != array.shape[1] or array.dtype.kind not in "biuf":
        raise InputError(
            f"A graph's matrix is square and numeric, not {array.shape} {array.dtype}."
        )
    check_size(len(array), int(np.count_nonzero(array)) // 2)
    names, sketch = numbered(len(array)) if given is None else given, Sketch(nameless=given is None)
    if len(names) != len(array):
        raise InputError(f"The matrix has {len(array)} rows, but there are {len(names)} names.")
    for name in names:
        add_node(sketch, name, {})

    def place(row: int, column: int) -> str:
        return (
            f"row {brief(names[row])}, column {brief(names[column])} holds {array[row, column]:g}"
        )

    def edges(key: str) -> list[Edge]:
        tokens = CODINGS[key].tokens
        return [Edge.of(names[a], tokens[codes], names[b]) for (a, b), codes in pairs.items()]

    pairs = {}
    for a, b in np.argwhere(array).tolist():
        if array.item(a, b) not in CODES:
            raise InputError(f"The matrix is no graph: {place(a, b)}, which is no edge code.")
        if a == b:
            raise InputError(f"A graph's matrix has a zero diagonal, but {place(a, b)}.")
        low, high = sorted((a, b))
        pairs[low, high] = array.item(low, high), array.item(high, low)
    found = set(pairs.values())
    keys = [coding] if coding else [key for key in CODINGS if not key.endswith("-transposed")]
    if not (fitting := [key for key in keys if found <= CODINGS[key].tokens.keys()]):
        nearest = min(keys, key=lambda key: len(found - CODINGS[key].tokens.keys()))
        a, b = next(pair for pair, codes in pairs.items() if codes not in CODINGS[nearest].tokens)
        raise InputError(f"In {nearest} it is no edge that {place(a, b)} while {place(b, a)}.")
    # No value shows a transposition, but the layout can, or that only the transpose is a PAG.
    for key in [key for key in fitting if not coding and any(a != b for a, b in found)]:
        if (other := f"{key}-transposed") in CODINGS and (
            (by_tetrad and key == "amat.pag")
            or (_is_pag(Graph(names, edges(other))) and not _is_pag(Graph(names, edges(key))))
        ):
            fitting.append(other)
    readings = {key: edges(key) for key in fitting}
    for rivals in zip(*readings.values(), strict=True):
        if len(set(rivals)) > 1:
            said = (
                f"{CODINGS[k].description}; so {e}" for k, e in zip(fitting, rivals, strict=True)
            )
            question = "The matrix fits codings that give different marks. How is it coded?"
            raise AmbiguityError(question, "coding", dict(zip(fitting, said, strict=True)))
    sketch.edges = readings[fitting[0]]
    return sketch


def _is_pag(graph: Graph) -> bool:
    """Whether a graph has just the marks that its class shares, as a search would leave it."""
    if not any(graph.circles(node) for node in range(len(graph))):
        return False
    mag = sparsest_member(graph)
    return is_mag(mag) and graph.with_marks(oriented_like(mag)) == graph


def encode(graph: Graph, coding: str) -> list[list[str]]:
    """For each row, its cells as text."""
    if graph.latent:
        raise InputError(
            f"A matrix cannot mark {brief(min(graph.latent))} as latent. "
            "Turn the graph into its MAG or PAG, or choose another format."
        )
    codes = {token: pair for pair, token in CODINGS[coding].tokens.items()}
    rows = [["0"] * len(graph) for _ in graph.names]
    for edge in graph.edges:
        if edge.token not in codes:
            raise InputError(f"The coding {coding} cannot hold the edge {edge}. Use amat.pag.")
        a, b = graph.index(edge.a), graph.index(edge.b)
        rows[a][b], rows[b][a] = (f"{code:g}" for code in codes[edge.token])
    return rows
