"""A chart drawn with its title, key and note: on the user's figure, a file's or the window's."""

from __future__ import annotations

import io
import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Literal

import matplotlib.style
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.ticker import Formatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform
from numpy.typing import ArrayLike

from lvida.graphics.colors import DARK, LIGHT, Colors
from lvida.plotting.chart import Chart, Margins, Raster
from lvida.plotting.fonts import plain, ruler_for
from lvida.plotting.legend import LOOKS
from lvida.results.table import Status

_LEADING = 1.4
_STEPS = 1, 2, 5, 10
_DPI, _PRINT_DPI, _MOST_PIXELS = 96, 300, 40e6
_POINTS = 72 / _DPI
_WITH_MARGINS = 1.2
"""The width that fresh axes and their labels may take, as a multiple of their own."""


class Panel:
    """Lengths are in points. A chart that has more rows than fit shows those from `start` on."""

    def __init__(
        self,
        ax: Axes,
        chart: Chart,
        width: float,
        height: float = math.inf,
        start: tuple[int, int] = (0, 0),
    ) -> None:
        self.ax, self.chart, self.start = ax, chart, start
        self.colors = DARK if sum(to_rgb(ax.get_facecolor())) < 1.2 else LIGHT
        self.ruler = ruler_for(findfont(FontProperties()))
        self.size: float = rcParams["font.size"]
        self.small = self.size * 11 / 12
        self.symbol_color: str | None = None
        """One colour for all symbols, in a plot where colour means something else."""
        self.width = width = max(width, 12 * self.size)
        self._xlabel = self.ruler.wrapped(chart.xlabel, 0.8 * width, self.small)
        self.axis_height = self.size * (2.1 + 1.2 * len(self._xlabel))
        """What the horizontal axis and its title take."""
        room = width - 2 * self.small
        self._keys = {s: self.ruler.wrapped(t, room, self.small) for s, t in chart.keys.items()}
        along = sum(self.ruler.width(t, self.small) + 3 * self.small for t in chart.keys.values())
        self._in_line = along <= width + self.small
        self._key_lines = bool(along) if self._in_line else sum(map(len, self._keys.values()))
        self._note = self.ruler.wrapped(chart.note, width, self.small) if chart.note else []
        self._above = 1.8 * self.size * bool(chart.title)
        self._below = _LEADING * self.small * (self._key_lines + len(self._note))
        self.height = height - self._above - self._below
        """The room for the chart's frame, which may be infinite."""

    def draw(self) -> Margins:
        """Returns the frame of the whole."""
        ax, chart, colors = self.ax, self.chart, self.colors
        ax.spines[["left", "top", "right"]].set_visible(False)
        ax.spines["bottom"].set_color(colors.muted)
        ax.set_axisbelow(True)
        ax.tick_params(length=0, labelsize=self.small, labelcolor=colors.muted)
        ax.tick_params(grid_color=colors.border, grid_linewidth=0.5)
        left, top, right, bottom, height, width = chart.draw(self)
        width = width or max(self.width - left - right, 2 * self.size)
        centred = width + 2 * min(left, right)
        if chart.title:
            title = self.ruler.fitted(chart.title, centred / 1.15, self.size)  # bold is wider
            ax.set_title(title, size=self.size, weight="bold", y=1, pad=top + 7, **plain(title))
        if chart.xlabel:
            label = "\n".join(self.ruler.fitted(line, centred, self.small) for line in self._xlabel)
            ax.set_xlabel(label, size=self.small, color=colors.muted, **plain(label))
            ax.xaxis.set_major_locator(
                MaxNLocator(max(int(width / self.size / 4), 3), steps=_STEPS)
            )
            ax.xaxis.set_major_formatter(_Plain())
            ax.grid(True, axis="x")
        self._explain(left, bottom)
        height = max(height, self.size)
        return Margins(left, top + self._above, right, bottom + self._below, height, width)

    def _explain(self, left: float, below: float) -> None:
        ax, muted, line = self.ax, self.colors.muted, _LEADING * self.small
        if self._keys:
            ax.legend(
                [Line2D([], [], **self._symbol(status)) for status in self._keys],
                ["\n".join(lines) for lines in self._keys.values()],
                loc="upper left",
                bbox_to_anchor=(0, 0),
                bbox_transform=self.shifted(ax.transAxes, -left, -below - 0.3 * self.small),
                ncols=len(self._keys) if self._in_line else 1,
                fontsize=self.small,
                labelcolor=muted,
                frameon=False,
                borderpad=0,
                borderaxespad=0,
                labelspacing=0.35,
                handlelength=1,
                handletextpad=0.5,
                columnspacing=1.2,
            )
        for row, text in enumerate(self._note, self._key_lines):
            place = self.shifted(ax.transAxes, -left, -below - (row + 0.6) * line)
            self.text(0, 0, text, transform=place, color=muted)

    def shifted(self, transform: Transform, right: float, up: float) -> Transform:
        return transform + ScaledTranslation(right / 72, up / 72, self.ax.figure.dpi_scale_trans)

    def text(self, x: float, y: float, text: str, **style: Any) -> Text:
        style = {"size": self.small, "va": "center_baseline", **plain(text), **style}
        return self.ax.text(x, y, text, **style)

    def names(self, axis: Literal["x", "y"], first: int, names: list[str], **style: Any) -> None:
        """Label the cells along "x" or "y"."""
        getattr(self.ax, f"set_{axis}ticks")(range(first, first + len(names)), names, **style)
        self.ax.tick_params(axis, labelcolor=rcParams["text.color"])
        self.ax.grid(False, axis=axis)
        for label in getattr(self.ax, f"get_{axis}ticklabels")():
            label.set(**plain(label.get_text()))

    def _symbol(self, status: Status, scale: float = 1.0) -> dict[str, Any]:
        color = self.symbol_color or LOOKS[status].color(self.colors)
        return {
            "linestyle": "",
            "marker": LOOKS[status].marker,
            "markersize": scale * self.size * (0.7 if LOOKS[status].marker in "^v" else 0.57),
            "markeredgewidth": scale * 1.05,
            "color": color,
            "markerfacecolor": color if status is Status.IDENTIFIED else self.ax.get_facecolor(),
        }

    def symbols(
        self, status: Status, xs: ArrayLike, ys: ArrayLike, scale: float = 1.0, **style: Any
    ) -> None:
        style |= self._symbol(status, scale)
        [line] = self.ax.plot(xs, ys, label=status.value, zorder=3, clip_on=False, **style)
        line.set_in_layout(False)

    def zero_line(self) -> None:
        self.ax.axvline(0, color=self.colors.muted, linewidth=0.8, zorder=1)

    def numeric(self, height: float, top: float = 0.5, form: str = "{:g}") -> Margins:
        """The frame of a chart with numbers on both axes. `height` and `top` are in font sizes."""
        axis, top = self.ax.yaxis, top * self.size
        free = self.height - top - self.axis_height
        height = free if math.isfinite(free) else height * self.size
        axis.set_major_locator(MaxNLocator(min(max(int(height / 26), 3), 7), steps=_STEPS))
        axis.set_major_formatter(ticks := _Plain(form))
        axis.grid(True)
        left = self.ruler.widest(map(ticks, axis.get_majorticklocs()), self.small) + 5
        return Margins(left, top, self.size, self.axis_height, height)

    def before_drawing(self, adjust: Callable[[], object]) -> None:
        """Have a function called once the axes' final size is known, at each drawing."""
        self.ax.add_artist(_Hook(adjust)).set(zorder=-math.inf, in_layout=False)


class _Plain(Formatter):
    """Whole numbers to read by, with no factor in a corner for a reader to miss."""

    def __init__(self, form: str = "{:g}") -> None:
        self._form = form

    def __call__(self, x: float, pos: int | None = None) -> str:
        assert self.axis is not None
        low, high = self.axis.get_view_interval()
        return self._form.format(x if abs(x) > 1e-9 * abs(high - low) else 0)


class _Hook(Artist):
    def __init__(self, adjust: Callable[[], object]) -> None:
        super().__init__()
        self._adjust = adjust

    def draw(self, renderer: object) -> None:
        self._adjust()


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
