"""Matplotlib figures of graphs, results and advice. Matplotlib loads when the first is drawn.

Each function draws on `ax`, or else on a new pyplot figure of a fitting size, and returns the axes.
Fonts follow Matplotlib's settings, and the colours suit the background of the axes.
"""

from lvida.plotting.advice import plot_causes, plot_check, plot_circles, plot_confounding
from lvida.plotting.chart import PICTURE_FORMATS, Chart, Raster, Span, picture_format
from lvida.plotting.graph import plot_graph
from lvida.plotting.heat_map import HeatMap
from lvida.plotting.legend import LOOKS, OF_CASE, effect_tip
from lvida.plotting.methods import (
    CURVE,
    compared,
    convergence,
    evaluated,
    plot_comparison,
    plot_em,
    plot_evaluation,
)
from lvida.plotting.results import Values, forest, intervals, plot_result, relearned_interval
from lvida.plotting.rows import Rows

__all__ = [
    "plot_causes",
    "plot_check",
    "plot_circles",
    "plot_comparison",
    "plot_confounding",
    "plot_em",
    "plot_evaluation",
    "plot_graph",
    "plot_result",
]
