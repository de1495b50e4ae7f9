"""Matplotlib figures of graphs, results and advice. Matplotlib loads when the first is drawn.

Each function draws on `ax`, or else on a new pyplot figure of a fitting size, and returns the axes.
Fonts follow Matplotlib's settings, and the colours suit the background of the axes.
"""

from lvida.plotting.advice import plot_causes, plot_check, plot_circles, plot_confounding
from lvida.plotting.graph import plot_graph
from lvida.plotting.methods import plot_comparison, plot_em, plot_evaluation
from lvida.plotting.results import plot_result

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
