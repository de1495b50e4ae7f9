"""What the attributes of nodes and edges mean, in whichever format they come."""

from __future__ import annotations

import re

from lvida.errors import InputError
from lvida.files.graphs.sketch import Sketch
from lvida.files.text import brief
from lvida.graph.drawing import Drawing
from lvida.graph.graph import TOKENS, Edge
from lvida.graph.marks import Mark

Attributes = dict[str, str]

OPERATORS = {"->": "-->", "<-": "<--", "<->": "<->", "--": "---"}
OPERATORS |= {"@->": "o->", "<-@": "<-o", "@-@": "o-o", "@--": "o--", "--@": "--o"}
"""The edges of DAGitty and DOT, with their tokens."""
ARROWS = {token: token for token in TOKENS} | {"->": "-->", "<-": "<--", "--": "---"}
ARROWS |= {"→": "-->", "←": "<--", "↔": "<->", "o→": "o->", "←o": "<-o"}
"""Edges as one types them."""
SYMBOLS = ARROWS | OPERATORS
_KINDS = dict.fromkeys(("directed", "causes", "forward", "last", "1", "true"), "-->")
_KINDS |= {"undirected": "---", "bidirected": "<->", "both": "<->", "nondirected": "o-o"}
_MARK_WORDS = {
    Mark.TAIL: "tail none -",
    Mark.ARROW: "arrow arrowhead head normal vee open empty onormal standard delta plain > <",
    Mark.CIRCLE: "circle odot dot transparent_circle o",
}
MARKS = {word: mark for mark, words in _MARK_WORDS.items() for word in words.split()}
ENDS = (
    ("from", "source", "src", "parent", "cause", "tail", "start", "origin", "predictor"),
    ("to", "target", "dst", "dest", "destination", "child", "effect", "head", "end", "outcome"),
)
"""The words for where an edge starts and ends, the surest first."""
SIDES = ("1", "v", "u", "a", "x", "left"), ("2", "w", "v", "b", "y", "right")
"""Pairs of words for the two ends that do not say which is the cause."""

_MARK_KEY = re.compile("mark(?:at)?|endpoint|arrow")
_KIND_KEY = re.compile(
    "(?:edge)?(?:marks?|type|kind|interaction|relation(?:ship)?|arrow|op|dir)|edge"
)
# How often resamples had an edge. bnlearn's "direction" is how often it pointed this way.
_SHARES = "strength", "direction", "frequency", "freq", "probability", "prob"
_YES, _NO = ("", "1", "1.0", "true", "yes"), ("0", "0.0", "false", "no")
_SERIAL = re.compile(r"(?>(?:n|node)?_?\d+(?:::)?)++", re.I)


def key_of(heading: str) -> str:
    """A heading without its case, punctuation and the words that only say that it is a node's."""
    key = re.sub(r"[\W_]", "", heading.lower())
    return re.sub("node|vertex|variable|var|name$|id$", "", key) or key


def add_node(sketch: Sketch, name: str, attributes: Attributes, upward: bool = False) -> None:
    """Add a node with the position and roles that the attributes of DAGitty or DoWhy give it."""
    if name in sketch.names:
        raise InputError(f"The graph has two nodes named {brief(name)}.")
    sketch.add_node(name)
    flags = {key for key, value in attributes.items() if value.lower() in _YES}
    if flags & {"selected", "selection", "s"}:
        raise InputError(
            f"{brief(name)} is marked as a selection variable, but the bounds assume no selection "
            "bias. Remove the mark or the node."
        )
    if flags & {"exposure", "e", "source"}:
        sketch.treatments[name] = None
    if flags & {"outcome", "o", "target"}:
        sketch.outcomes[name] = None
    if flags & {"latent", "l", "u", "unobserved"} or attributes.get("observed", "").lower() in _NO:
        sketch.latent.add(name)
    x, _, y = attributes.get("pos", "").rstrip("!").partition(",")
    sketch.place(name, x, y, upward)


def roles(drawing: Drawing) -> dict[str, list[str]]:
    """Each node's flags, in DAGitty's words."""
    having = {
        "exposure": set(drawing.treatments),
        "outcome": set(drawing.outcomes),
        "latent": set(drawing.graph.latent),
    }
    return {name: [flag for flag in having if name in having[flag]] for name in drawing.graph.names}


def name_of(node: str, attributes: Attributes) -> str:
    """The name or label of a node that has a mere serial number; otherwise its identifier."""
    label = attributes.get("name") or attributes.get("label", "")
    label = " ".join(label.replace("\\n", " ").split())
    return label if _SERIAL.fullmatch(node) and label and label[0] not in "<\\" else node


def mark_of(a: str, b: str, key: str, word: str) -> Mark:
    if word not in MARKS:
        raise InputError(
            f"The edge between {brief(a)} and {brief(b)} has {key}={brief(word)}. Use tail or "
            "none for a tail, arrow or normal for an arrowhead, and circle or odot for a circle."
        )
    return MARKS[word]


def add_edge(sketch: Sketch, a: str, b: str, attributes: Attributes, token: str | None) -> None:
    """Add the edge that a row of a table or a set of attributes describes; by default, `token`."""
    said = {key_of(key): value.strip().lower() for key, value in attributes.items()}
    if any(said.get(key) in _NO for key in ("weight", "value", "edge", "present")):
        sketch.add_node(a)  # a matrix in long form lists the absent edges too
        sketch.add_node(b)
        return
    token = "---" if said.get("directed") in _NO else token
    found, ends = set(), {}
    for key, word in said.items():
        end = _MARK_KEY.sub("", key)
        side = next((side for side in (0, 1) if end in ENDS[side] + SIDES[side]), None)
        is_kind = _KIND_KEY.fullmatch(key) or (key == "direction" and word.isalpha())
        if word in SYMBOLS or (is_kind and word in _KINDS):
            found.add(TOKENS[SYMBOLS.get(word) or _KINDS[word]])
        elif side is not None and (end != key or word in MARKS):
            ends[side] = mark_of(a, b, key, word)
        elif is_kind or word in ("circle", "arrowhead", "arrow", "tail", "odot"):
            raise InputError(
                f"The edge between {brief(a)} and {brief(b)} has {key}={brief(word)}. Write one "
                f"of {' '.join(TOKENS)} there, or remove it if every edge is from cause to effect."
            )
    if ends:
        far = Mark.TAIL if "sourcearrow" in said else Mark.ARROW  # yEd omits an end that is bare
        found.add((ends.get(0, Mark.TAIL), ends.get(1, far)))
    if len(found) > 1 or not (found or token):
        raise InputError(f"The edge between {brief(a)} and {brief(b)} needs one set of marks.")
    numbers = (said.get(key, "").replace(",", ".") for key in _SHARES)
    share = min((float(n) for n in numbers if re.fullmatch(r"\d*\.?\d+(e-\d+)?", n)), default=1)
    sketch.add_edge(Edge(a, b, *(found.pop() if found else TOKENS[str(token)])), share)
