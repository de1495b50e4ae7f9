"""The ways in which a square matrix of small integers stands for a graph."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from lvida.errors import AmbiguityError, InputError
from lvida.files.graphs.attributes import add_node
from lvida.files.graphs.sketch import Sketch
from lvida.files.text import brief
from lvida.graph.ancestry import is_mag
from lvida.graph.conversion import sparsest_member
from lvida.graph.graph import Edge, Graph
from lvida.graph.marks import Mark
from lvida.graph.orientation import oriented_like

CODES = -1, 1, 2, 3
"""The values that stand for a mark in some coding."""
Cells = dict[tuple[int, int], float]
"""The cells that are not zero, by row and column."""


@dataclass(frozen=True)
class Coding:
    """`tokens` maps the pair M[a, b], M[b, a] to the edge from a to b."""

    description: str
    tokens: Mapping[tuple[float, float], str]

    def transposed(self, description: str) -> Coding:
        return Coding(description, {pair[::-1]: token for pair, token in self.tokens.items()})


def _mark_at_row(description: str, codes: Mapping[Mark, int]) -> Coding:
    pairs = {(codes[a], codes[b]): Edge("", "", a, b).token for a in Mark for b in Mark}
    return Coding(description, {(float(x), float(y)): token for (x, y), token in pairs.items()})


_PCALG_AT_ROW = _mark_at_row(
    "Tetrad's export of amat.pag, with the mark at the row's node: 1 circle, 2 arrowhead, 3 tail",
    {Mark.CIRCLE: 1, Mark.ARROW: 2, Mark.TAIL: 3},
)
_CAUSAL_LEARN = _mark_at_row(
    "causal-learn's G.graph, with the mark at the row's node: -1 tail, 1 arrowhead, 2 circle",
    {Mark.TAIL: -1, Mark.ARROW: 1, Mark.CIRCLE: 2},
)
CODINGS = {
    "amat.pag": _PCALG_AT_ROW.transposed(
        "pcalg's PAG, with the mark at the column's node: 1 circle, 2 arrowhead, 3 tail"
    ),
    "causal-learn": _CAUSAL_LEARN,
    "amat.cpdag": Coding(
        "pcalg's CPDAG or DAG: 1 means that the column causes the row, and two 1s are o-o",
        {(0, 1): "-->", (1, 0): "<--", (1, 1): "o-o"},
    ),
    "adjacency": Coding(
        "1 means that the row causes the column, and two 1s are o-o",
        {(1, 0): "-->", (0, 1): "<--", (1, 1): "o-o"},
    ),
    "amat.pag-transposed": _PCALG_AT_ROW,
    "causal-learn-transposed": _CAUSAL_LEARN.transposed(
        "the mark at the column's node: -1 tail, 1 arrowhead, 2 circle"
    ),
}


def decode(
    names: Sequence[str], cells: Cells, coding: str | None, by_tetrad: bool = False
) -> Sketch:
    """The graph of a matrix. Without a coding, all those that may be meant must agree."""
    sketch = Sketch()
    for name in names:
        add_node(sketch, name, {})

    def place(row: int, column: int) -> str:
        value = cells.get((row, column), 0)
        return f"row {brief(names[row])}, column {brief(names[column])} holds {value:g}"

    for (row, column), value in cells.items():
        if value not in CODES:
            raise InputError(
                f"The matrix is no graph: {place(row, column)}, which is no edge code."
            )
        if row == column:
            raise InputError(f"A graph's matrix has a zero diagonal, but {place(row, column)}.")
    pairs = {
        (a, b): (cells.get((a, b), 0), cells.get((b, a), 0))
        for a, b in sorted({(min(cell), max(cell)) for cell in cells})
    }
    found = set(pairs.values())

    def edges(key: str) -> list[Edge]:
        tokens = CODINGS[key].tokens
        return [Edge.of(names[a], tokens[codes], names[b]) for (a, b), codes in pairs.items()]

    keys = [coding] if coding else [key for key in CODINGS if not key.endswith("-transposed")]
    fitting = [key for key in keys if found <= CODINGS[key].tokens.keys()]
    if not fitting:
        nearest = min(keys, key=lambda key: len(found - CODINGS[key].tokens.keys()))
        a, b = next(pair for pair, codes in pairs.items() if codes not in CODINGS[nearest].tokens)
        raise InputError(
            f"In the coding {nearest} it is no edge that {place(a, b)} while {place(b, a)}."
        )
    # No value shows a transposition, but the layout can, or that only the transpose is a PAG.
    for key in [key for key in fitting if not coding and any(a != b for a, b in found)]:
        if (other := f"{key}-transposed") in CODINGS and (
            (by_tetrad and key == "amat.pag")
            or (_is_pag(Graph(names, edges(other))) and not _is_pag(Graph(names, edges(key))))
        ):
            fitting.append(other)
    if len({tuple(CODINGS[key].tokens[codes] for codes in found) for key in fitting}) > 1:
        raise AmbiguityError(
            "The matrix fits codings that give different marks. How is it coded?",
            "coding",
            {key: CODINGS[key].description for key in fitting},
        )
    sketch.edges = edges(fitting[0])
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
