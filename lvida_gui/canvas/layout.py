"""The layouts that the canvas offers, for nodes as wide as its font makes them."""

from lvida.graph.graph import Graph
from lvida.graphics import layout
from lvida.graphics.steps import Steps
from lvida_gui.canvas.labels import RULER


def layered(graph: Graph) -> Steps[layout.Places]:
    return layout.layered(graph, RULER)


def force(graph: Graph) -> Steps[layout.Places]:
    return layout.force(graph, RULER)
