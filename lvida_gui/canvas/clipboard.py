"""Nodes on the clipboard: an edge list for any program, with their places for this one."""

from __future__ import annotations

import cmath
import struct

from PySide6.QtCore import QMimeData
from PySide6.QtGui import QGuiApplication

from lvida.files.graphs.edge_list import format_edge_list, parse_edge_list
from lvida.graph.graph import Graph
from lvida.graphics.layout import Places
from lvida_gui.canvas.selection import Parts

_PLACES = "application/x-lvida-places"
_POINT = struct.Struct("<dd")


def _copy(parts: Parts, graph: Graph, places: Places) -> None:
    """Copy the selected nodes, those of the selected edges, and all edges among them."""
    chosen = {*parts.nodes, *(name for pair in parts.edges for name in pair)}
    part = graph.subgraph(name for name in graph.names if name in chosen)
    data = QMimeData()
    data.setText(format_edge_list(part))
    data.setData(_PLACES, b"".join(_POINT.pack(places[n].real, places[n].imag) for n in part.names))
    QGuiApplication.clipboard().setMimeData(data)


def _copied() -> tuple[Graph, Places] | None:
    """The nodes on the clipboard, if they were copied from a canvas."""
    data = QGuiApplication.clipboard().mimeData()
    if not data or not data.hasFormat(_PLACES):
        return None
    graph, errors = parse_edge_list(data.text())
    packed = bytes(data.data(_PLACES).data())
    if errors or not packed or len(packed) != _POINT.size * len(graph):
        return None
    places = [complex(x, y) for x, y in _POINT.iter_unpack(packed)]
    if not cmath.isfinite(sum(places)):
        return None
    return graph, dict(zip(graph.names, places, strict=True))
