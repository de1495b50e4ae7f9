"""The grammar that DOT and DAGitty share: nodes, chains of edges, groups and attributes."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lvida.errors import InputError, LimitError
from lvida.files.graphs.attributes import Attributes
from lvida.files.graphs.sketch import check_size
from lvida.files.text import brief

MAX_DEPTH = 100

# A group that is repeated possessively must be atomic, or Python before 3.11.5 mismatches.
_SPACE = r"(?>\s++|(?://|\#)[^\n]*+|/\*(?s:.*?)\*/)*+"
_QUOTED = r'"(?>[^"\\]++|\\(?s:.))*+"'
HEADER = re.compile(
    rf"{_SPACE}(?>strict\s++)?+(digraph|graph|dag|pdag|mag|pag)\b{_SPACE}"
    rf"(?>{_QUOTED}|[\w.]++)?+{_SPACE}\{{",
    re.I,
)
"""The start of a graph. The group is the graph's type."""
_TOKEN = re.compile(
    rf"{_SPACE}(?:(?P<operator><->|<-@|@->|@-@|@--|--@|->|<-|--)|(?P<quoted>{_QUOTED})"
    r"|(?P<bare>-?(?>[\w.]|[^\x00-\x7f\s])++|<(?>[^<>]++|<[^<>]*+>)*+>)"  # or DOT's <HTML>
    r"|(?P<sign>\S)|(?P<end>\Z))"
)
_OF_MARKS = {"dir", "arrowhead", "arrowtail"}


class Link(NamedTuple):
    """An edge as written, with its own attributes and those in force for all edges."""

    a: str
    operator: str
    b: str
    own: Attributes
    defaults: Attributes


@dataclass
class Statements:
    """A graph's type, its nodes with their own attributes, and its edges."""

    kind: str
    nodes: dict[str, Attributes] = field(default_factory=dict)
    links: list[Link] = field(default_factory=list)


def quote(name: str) -> str:
    return '"' + name.replace('"', '\\"') + '"'


def parse_statements(text: str) -> Statements:
    """Read a graph in braces, or the bare statements that DAGitty takes for a DAG."""
    header = HEADER.match(text)
    parser = _Parser(text, header.end() if header else 0, header[1].lower() if header else "dag")
    parser.block({}, 0)
    if header and not parser.take("}"):
        raise parser.expected("'}'")
    if text[parser.start :].strip(" \t\n;"):
        raise parser.expected("the end of the file")
    return parser.found


class _Parser:
    """Recursive descent with one token of look-ahead, held in `kind` and `word`."""

    def __init__(self, text: str, start: int, kind: str) -> None:
        self.text, self.start, self.stop = text, start, start
        self.found = Statements(kind)
        self.is_dot = kind.endswith("graph")
        self.kind = self.word = ""
        self.advance()

    def advance(self) -> None:
        match = _TOKEN.match(self.text, self.stop)
        assert match  # one of the alternatives fits any text
        self.kind = str(match.lastgroup)
        self.word = match[self.kind]
        self.start, self.stop = match.span(self.kind)

    def take(self, sign: str) -> bool:
        found = self.word == sign
        if found:
            self.advance()
        return found

    def expected(self, what: str) -> InputError:
        line = self.text.count("\n", 0, self.start) + 1
        if self.word == '"':
            return InputError(f"Line {line}: A quotation mark is not closed.")
        found = brief(self.word) if self.word else "the end of the file"
        return InputError(f"Line {line}: Expected {what} but found {found}.")

    def name(self, what: str = "a name") -> str:
        if self.kind not in ("bare", "quoted"):
            raise self.expected(what)
        parts = [self.word[1:-1] if self.kind == "quoted" else self.word]
        self.advance()
        while self.take("+"):
            if self.kind != "quoted":
                raise self.expected("quoted text")
            parts.append(self.word[1:-1])
            self.advance()
        return "".join(parts).replace("\\\n", "").replace('\\"', '"')

    def attributes(self) -> Attributes:
        found: Attributes = {}
        while self.take("["):
            while not self.take("]"):
                key = self.name("an attribute or ']'").lower()
                value = self.name("a value") if self.take("=") else ""
                if found.get(key, value) != value and key in (*_OF_MARKS, "observed"):
                    raise InputError(f"{key} is both {brief(found[key])} and {brief(value)}.")
                found[key] = value
                if self.word in (",", ";"):
                    self.advance()
        return found

    def block(self, defaults: Attributes, depth: int) -> dict[str, None]:
        """Read statements up to a closing brace, and return the nodes that they name."""
        if depth > MAX_DEPTH:
            raise LimitError(f"Groups are nested more than {MAX_DEPTH} deep, which is the limit.")
        members: dict[str, None] = {}
        while self.word not in ("}", ""):
            keyword = self.keyword()
            if keyword in ("graph", "node", "edge"):
                self.advance()
                if self.word != "[":
                    raise self.expected(f"'[' after the keyword {keyword!r}")
                given = self.attributes()
                if keyword == "edge":
                    kept = given.keys() & {*_OF_MARKS, "style"}
                    defaults = defaults | {key: given[key] for key in kept}
            elif not self.take(";"):
                members.update(dict.fromkeys(self.chain(defaults, depth)))
        return members

    def keyword(self) -> str:
        # DOT's keywords are in any case, but to DAGitty "Node" is a name.
        word = self.word.lower() if self.is_dot else self.word
        is_keyword = word in ("graph", "node") or (self.is_dot and word in ("edge", "subgraph"))
        return word if is_keyword else ""

    def chain(self, defaults: Attributes, depth: int) -> Iterator[str]:
        """Read one statement about nodes or edges, and yield the nodes that it names."""
        left = self.operand(defaults, depth)
        yield from left
        own: Attributes = {}
        links = self.found.links
        is_edge = self.kind == "operator"
        while self.kind == "operator":
            operator = self.word
            self.advance()
            right = self.operand(defaults, depth)
            yield from right
            check_size(edges=len(links) + len(left) * len(right))
            links += (Link(a, operator, b, own, defaults) for a in left for b in right)
            left = right
        own.update(self.attributes())
        if own and not is_edge:
            for node in left:
                self.found.nodes[node].update(own)

    def operand(self, defaults: Attributes, depth: int) -> list[str]:
        if self.keyword() == "subgraph":
            self.advance()
            if self.word != "{":
                self.name()
        if self.take("{"):
            members = self.block(defaults, depth + 1)
            if not self.take("}"):
                raise self.expected("'}'")
            return list(members)
        names: list[str] = []
        while not names or self.take(","):
            name = self.name().strip()
            if self.take("="):  # an attribute of the graph
                self.name("a value")
                return []
            while self.is_dot and self.take(":"):  # a port
                self.name("a port")
            self.found.nodes.setdefault(name, {})
            check_size(nodes=len(self.found.nodes))
            names.append(name)
        return names
