"""Tetrad's text format, which causal-learn also prints."""

from __future__ import annotations

from lvida.errors import InputError
from lvida.files.graphs.sketch import Sketch, selection_error
from lvida.graph.graph import TOKENS, Edge


def parse(text: str) -> Sketch:
    sketch = Sketch()
    section = ""
    for number, line in enumerate(text.splitlines(), 1):
        line = line.strip()
        if line.endswith(":"):
            section = line.lower()
        elif line and section == "graph nodes:":
            for name in filter(None, map(str.strip, line.replace(",", ";").split(";"))):
                if name[0] + name[-1] == "[]":
                    raise selection_error(name[1:-1])
                if name[0] + name[-1] == "()":
                    name = name[1:-1]
                    sketch.latent.add(name)
                sketch.names[name] = None
        elif line and section == "graph edges:":
            words = line.split()
            if len(words) < 4 or (words[2] not in TOKENS and words[2] != "..."):
                raise InputError(f"Line {number} is not an edge like '1. A o-> B'.")
            if words[2] != "...":
                sketch.add_edge(Edge(words[1], words[3], *TOKENS[words[2]]))
    return sketch
