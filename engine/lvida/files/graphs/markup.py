"""GML and GraphML, which NetworkX reads, and Tetrad's XML."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from xml.etree import ElementTree

from lvida.errors import InputError, LimitError
from lvida.files.graphs import tetrad
from lvida.files.graphs.exchange import networkx_sketch
from lvida.files.graphs.sketch import Sketch, check_size

GML = re.compile(r'(?>\s++|#.*+|\w++[ \t]++(?>"[^"]*+"|[\d.]++))*+graph\s*+\[\s*+\w++\s*+[^=\s]')
XML = re.compile(r"\s*+<(?:[?!]|graph)")


@contextmanager
def _refusing(title: str) -> Iterator[None]:
    """NetworkX meets a malformed file with whichever error its code runs into."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except RecursionError:
        raise LimitError(f"The {title} is nested too deeply.") from None
    except Exception as error:
        raise InputError(f"The {title} cannot be read: {str(error)[:200]}.") from None


def parse_gml(text: str) -> Sketch:
    import networkx as nx

    with _refusing("GML"):
        source = nx.parse_gml(text.encode("ascii", "xmlcharrefreplace").decode(), label="id")
    return networkx_sketch(source, from_file=True)


def parse_xml(text: str) -> Sketch:
    # The parser fetches nothing, so without declarations there is nothing to expand.
    if re.search("<!(?:ENTITY|ATTLIST)", text):
        raise InputError("XML that declares entities or attributes is not read.")
    with _refusing("XML"):
        root = ElementTree.fromstring(text.lstrip())
    if root.tag.rpartition("}")[2] == "graphml":
        return _graphml(root)
    if root.tag != "graph" or root.find("variables") is None:
        raise InputError("The XML is neither GraphML nor a graph that Tetrad saved.")
    names, edges = (
        [" ".join((element.text or "?").split()) for element in root.iter(tag)]
        for tag in ("variable", "edge")
    )
    return tetrad.parse("\n".join(["Graph Nodes:", ";".join(names) + ";", "Graph Edges:", *edges]))


def _graphml(root: ElementTree.Element) -> Sketch:
    import networkx as nx

    nodes, edges = root.findall(".//{*}node"), root.findall(".//{*}edge")
    check_size(len(nodes), len(edges))
    for number, edge in enumerate(edges):
        edge.set("id", str(number))  # which becomes its key
    with _refusing("GraphML"):
        source: Any = nx.parse_graphml(ElementTree.tostring(root).decode(), force_multigraph=True)
    if len(source) < len(nodes) or source.number_of_edges() < len(edges):
        raise InputError("The GraphML has a second or a nested graph, or two nodes with one id.")
    for *_, number, attributes in source.edges(keys=True, data=True):
        # NetworkX passes over the arrows that yEd draws.
        if (arrows := edges[number].find(".//{*}Arrows")) is not None:
            attributes.update({f"{end}Arrow": shape for end, shape in arrows.items()})
    return networkx_sketch(source, from_file=True)
