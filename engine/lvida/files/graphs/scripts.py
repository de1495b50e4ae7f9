"""bnlearn's model strings, and graphs that are quoted in R or Python code, which is never run."""

from __future__ import annotations

import re

from lvida.errors import InputError
from lvida.files.graphs.dot import HEADER
from lvida.files.graphs.draft import GraphDraft, add_node
from lvida.files.graphs.markup import GML
from lvida.files.text import brief
from lvida.graph.graph import Edge

_FAMILY = re.compile(r"\[([^\[\]|,\n]++)(?:\|([^\[\]|]++))?\]\s*+")
MODEL = re.compile(rf"(?>\s++|#.*+)*+(?=\[[^\]]*+\]\s*+\[|\[[^\]|]*+\|)(?:{_FAMILY.pattern})")
"""The start of a model string, such as `[a][b|a]`."""
_HINT = re.compile(r"""dagitty\s*+\(|graph\s*+\[|\]\[|["']\s*+\w*(?:ag|graph)\b[\s\w]{0,99}\{""")
_STRING = re.compile(r'''#.*|(dagitty\s*+\(\s*+)?("""|["'])((?>\\(?s:.)|(?!\2)(?s:.))*+)\2''')
_CHANGE = re.compile(r"^[^#\n]*?\b(latents(?=\(\w+\) *(?:<-|=))|(?:set|drop|reverse)\.arc)", re.M)


def graph_in(code: str) -> str | None:
    """The one string that holds a graph, on the lines that it has in the code."""
    found = []
    for string in _STRING.finditer(code) if _HINT.search(code, 0, 1_000_000) else ():
        call, quote, text = string.groups("")
        escapes = {"\\\\": "\\", f"\\{quote[:1]}": quote[:1], "\\n": " ", "\\t": " "}
        text = re.sub(r"\\.", lambda escape: escapes.get(escape[0], escape[0]), text)  # noqa: B023
        if HEADER.match(text) or MODEL.match(text) or GML.match(text):
            found.append((string.start(), text))
        elif call:
            found.append((string.start(), f"dag {{{text}}}"))
    if len(found) > 1:
        raise InputError(f"The code quotes {len(found)} graphs or parts of one. Keep one, whole.")
    if found and (change := _CHANGE.search(code)):
        raise InputError(f"Code is not run, and {change[1]}() changes the graph. Save the result.")
    return "\n" * code.count("\n", 0, found[0][0]) + found[0][1] if found else None


def parse_model(text: str) -> GraphDraft:
    text, draft = re.sub(r"(?m)^#.*", "", text), GraphDraft()
    if rest := _FAMILY.sub("", text).strip():
        raise InputError(f"{brief(rest)} is not part of a model string such as [a][b][c|a:b].")
    families = [(child.strip(), parents) for child, parents in _FAMILY.findall(text)]
    for child, _ in families:
        add_node(draft, child, {})
    for child, parents in families:
        for parent in map(str.strip, parents.split(":") if parents else ()):
            if parent not in draft.names:
                raise InputError(f"The parent {brief(parent)} has no brackets of its own.")
            draft.add_edge(Edge.of(parent, "-->", child))
    return draft
