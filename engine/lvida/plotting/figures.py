"""A chart as a Matplotlib figure: the user's own, a file's, or the window's."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib.style
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from lvida.graphics.colors import LIGHT, Colors
from lvida.plotting.chart import Chart, Raster
from lvida.plotting.panel import Panel

_DPI, _PRINT_DPI, _MOST_PIXELS = 96, 300, 40e6
_POINTS = 72 / _DPI
_WITH_MARGINS = 1.2
"""The width that fresh axes and their labels may take, as a multiple of their own."""


def plot(chart: Chart, ax: Axes | None) -> Axes:
    if ax is not None:
        Panel(ax, chart, 72 * _WITH_MARGINS * ax.bbox.width / ax.figure.dpi).draw()
        return ax
    import matplotlib.pyplot as plt

    figure = plt.figure(layout="none")
    ax = _fill(figure, chart, 72 * figure.get_figwidth())
    figure.set_layout_engine("constrained")  # so that the user can resize it, or add to it
    return ax


def picture(chart: Chart, kind: str, width: float) -> bytes:
    content = io.BytesIO()
    with _own_style(LIGHT):
        _fill(figure := Figure(), chart, width * _POINTS)
        dpi = min(_PRINT_DPI, math.sqrt(_MOST_PIXELS / figure.get_size_inches().prod()))
        figure.savefig(content, format=kind, dpi=dpi)
    return content.getvalue()


def raster(
    chart: Chart, size: tuple[float, float], ratio: float, colors: Colors, start: tuple[int, int]
) -> Raster:
    """The background is clear, so that a selection can show through."""
    with _own_style(colors):
        canvas = FigureCanvasAgg(figure := Figure(dpi=_DPI * ratio, frameon=False))
        ax = _fill(figure, chart, size[0] * _POINTS, size[1] * _POINTS, start)
        ax.patch.set_visible(False)
        rgba, (columns, rows) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    left, bottom, right, top = (end / ratio for end in ax.bbox.extents)
    down = rows / ratio - top, rows / ratio - bottom
    return Raster(rgba, (rows, columns), (left, right), down, ax.get_xlim(), ax.get_ylim()[::-1])


def _fill(
    figure: Figure,
    chart: Chart,
    width: float,
    height: float = math.inf,
    start: tuple[int, int] = (0, 0),
) -> Axes:
    """Draw a chart, and make the figure the size that it takes. Lengths are in points."""
    ax, pad = figure.add_subplot(), 6
    panel = Panel(ax, chart, width - 2 * pad, height - 2 * pad, start)
    frame = panel.draw()
    assert frame.width is not None
    left, bottom = frame.left + pad, frame.bottom + pad
    width = max(panel.width + pad, left + frame.width + frame.right) + pad
    height = bottom + frame.height + frame.top + pad
    figure.set_size_inches(width / 72, height / 72)
    right, top = left + frame.width, bottom + frame.height
    figure.subplots_adjust(left / width, bottom / height, right / width, top / height)
    return ax


@contextmanager
def _own_style(colors: Colors) -> Iterator[None]:
    """For the figures that the user never holds. Text stays text in their files."""
    style = {
        "font.size": 9,
        "text.color": colors.text,
        "text.hinting": "no_hinting",
        "axes.facecolor": colors.surface,
        "svg.fonttype": "none",
        "pdf.fonttype": 42,
    }
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # no font has it, so a box shows
        yield
