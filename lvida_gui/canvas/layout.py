"""The layouts that the canvas offers, for nodes as wide as its font makes them."""

from functools import partial

from lvida.graphics import layout
from lvida_gui.canvas.labels import RULER

layered = partial(layout.layered, ruler=RULER)
force = partial(layout.force, ruler=RULER)
