"""Where the parts of a drawn graph lie and how they look, for Qt or Matplotlib to paint."""

from lvida.graphics.colors import DARK, LIGHT, Colors
from lvida.graphics.figure import Entry, compose, entries, legend_shapes
from lvida.graphics.geometry import Box, bounds, whole
from lvida.graphics.layout import (
    EXTENT,
    GAP,
    Places,
    completing,
    force,
    given,
    layered,
    placing_all,
)
from lvida.graphics.picture import (
    PLAIN_EDGE,
    EdgeStyle,
    End,
    Highlight,
    NodeStyle,
    Pair,
    Picture,
    implied_marks,
    pair_of,
    with_marks,
)
from lvida.graphics.routing import Route
from lvida.graphics.shapes import (
    Contour,
    Layer,
    Lettering,
    Rounded,
    Run,
    Shape,
    Stroke,
    blend,
    bow_shapes,
    edge_shapes,
    node_shapes,
    outline,
)
from lvida.graphics.sketch import Sketch
from lvida.graphics.steps import Steps, finish
from lvida.graphics.text import NOTE_SIZE, Ruler

__all__ = [
    "DARK",
    "EXTENT",
    "GAP",
    "LIGHT",
    "NOTE_SIZE",
    "PLAIN_EDGE",
    "Box",
    "Colors",
    "Contour",
    "EdgeStyle",
    "End",
    "Entry",
    "Highlight",
    "Layer",
    "Lettering",
    "NodeStyle",
    "Pair",
    "Picture",
    "Places",
    "Rounded",
    "Route",
    "Ruler",
    "Run",
    "Shape",
    "Sketch",
    "Steps",
    "Stroke",
    "blend",
    "bounds",
    "bow_shapes",
    "completing",
    "compose",
    "edge_shapes",
    "entries",
    "finish",
    "force",
    "given",
    "implied_marks",
    "layered",
    "legend_shapes",
    "node_shapes",
    "outline",
    "pair_of",
    "placing_all",
    "whole",
    "with_marks",
]
