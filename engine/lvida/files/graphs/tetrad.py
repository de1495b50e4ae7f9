"""Tetrad's text format, which causal-learn also prints."""

from __future__ import annotations

import re

from lvida.errors import InputError
from lvida.files.graphs.attributes import add_node
from lvida.files.graphs.sketch import Sketch
from lvida.files.text import brief, require_writable
from lvida.graph.drawing import Drawing
from lvida.graph.graph import TOKENS, Edge

HEADING = re.compile(r"^[ \t]*+graph[ \t]++(nodes|edges)[ \t]*+(?::|$)", re.I | re.M)
NO_EDGE = "..."
"""The token for a pair that only some bootstrap samples join."""
NUMBER = re.compile(r"\d+[.)]")
_PROPERTIES = {"dd", "pd", "nl", "pl"}
_OLD_SHARE = re.compile(r"(?:nil|[tac]{2}):[\d.,]+;?")
_SHARE = re.compile(r"(\[no edge\]|\bnil|\[edge\]): ?(\d+(?:[.,]\d+)?(?:[eE]-\d+)?)")
_ARROW_LIKE = re.compile("[-–—=]>|<[-–—]|--|o[-–—]o|[→←↔]")
_NODE_WORD = re.compile(r"[^\s,;()]+")


def is_annotation(word: str) -> bool:
    """Whether a word after an edge starts its bootstrap frequencies or derived properties."""
    return word in _PROPERTIES or word.startswith("[") or bool(_OLD_SHARE.match(word))


def frequency(annotation: str) -> float:
    """The share of resamples that have an edge; 1 if its annotation does not say."""
    if not (found := _SHARE.search(annotation)):
        return 1
    share = float(found[2].replace(",", "."))
    return share if found[1] == "[edge]" else 1 - share


def parse(text: str) -> Sketch:
    sketch = Sketch()
    sections: list[str] = []
    listed: dict[str, str] = {}
    section = ""
    after_gap = False
    for number, line in enumerate(text.split("\n"), 1):
        line = line.strip()
        if heading := HEADING.match(line):
            section, line = heading[1].lower(), line[heading.end() :].strip()
            if section in sections:
                raise InputError(f"Line {number} starts a second graph. Keep one in each file.")
            sections.append(section)
            after_gap = False
        elif not line:
            after_gap = True
        if not line or not (section or "edges" in sections):
            continue
        words = line.split()
        token = next((i for i, w in enumerate(words) if w in TOKENS or w == NO_EDGE), None)
        if not section:
            if token in (1, 2) and words[token] != NO_EDGE and words[token - 1] in sketch.names:
                raise InputError(
                    f"Line {number} has an edge, but a heading above it has ended the list of "
                    "edges. Remove the heading, or the edge."
                )
        elif section == "nodes" and (token is None or len(words) == 1):
            _add_nodes(sketch, line)
            listed.update((_core(name), name) for name in _NODE_WORD.findall(line))
        elif line.startswith(("#", "//")) and token != 1:
            continue
        elif token is not None:
            _add_edge(sketch, words, token, number, listed)
        elif line.endswith(":"):
            section = ""
        elif not after_gap or NUMBER.match(line) or _ARROW_LIKE.search(line):
            # A note below the list is harmless, but a mistyped edge must not vanish.
            raise _not_an_edge(words, number)
    if "edges" not in sections:
        raise InputError("The line 'Graph Edges:' is missing, so the file may be cut short.")
    return sketch


def _add_nodes(sketch: Sketch, line: str) -> None:
    # causal-learn joins with semicolons, and leaves a name such as "dose, mg" as it is.
    for name in map(str.strip, re.split(";|,(?! )" if ";" in line else ",", line)):
        if flag := {"[]": "selection", "()": "latent"}.get(name[:1] + name[-1:]):
            add_node(sketch, name[1:-1], {flag: ""})
        elif name:
            sketch.add_node(name)


def _core(name: str) -> str:
    """A name without its case, and what can cling to it in a typed line."""
    return re.sub(r"^\d+[.)](?=\D)", "", name).rstrip(",;").casefold()


def _add_edge(
    sketch: Sketch, words: list[str], token: int, number: int, listed: dict[str, str]
) -> None:
    """`listed` holds the words of the node list, by their cores."""
    left, right = words[:token], words[token + 1 :]
    if len(left) > 1 and NUMBER.fullmatch(left[0]):
        del left[0]
    if len(right) > 1 and " ".join(right) not in sketch.names:
        right = right[: next((i for i, w in enumerate(right) if i and is_annotation(w)), None)]
    a, b = " ".join(left), " ".join(right)
    # Several words are a name only if the node list has it.
    if (len(left) != 1 and a not in sketch.names) or (len(right) != 1 and b not in sketch.names):
        raise _not_an_edge(words, number)
    # As in Tetrad, an edge can bring in a new node, but a slip must not split one in two.
    for name in a, b:
        if name not in sketch.names and (meant := listed.get(_core(name))):
            remedy = "Put ; between its names" if meant == name else f"It has {brief(meant)}"
            raise InputError(f"Line {number}: The list of nodes has no {brief(name)}. {remedy}.")
    if words[token] != NO_EDGE:
        sketch.add_edge(Edge(a, b, *TOKENS[words[token]]), frequency(" ".join(words[token:])))


def _not_an_edge(words: list[str], number: int) -> InputError:
    return InputError(f"Line {number}, {brief(' '.join(words))}, is not an edge like '1. A o-> B'.")


def write(drawing: Drawing) -> str:
    graph = drawing.graph
    require_writable(
        graph.names,
        "Tetrad text",
        r"[\s,;]|^\(.*\)$|^\[.*\]$|^([-<o]-[->o]|\.\.\.)$",
        "has a space, comma or semicolon, is in brackets or looks like an edge",
    )
    nodes = ";".join(f"({name})" if name in graph.latent else name for name in graph.names)
    edges = "".join(f"{number}. {edge}\n" for number, edge in enumerate(graph.edges, 1))
    return f"Graph Nodes:\n{nodes}\n\nGraph Edges:\n{edges}"
