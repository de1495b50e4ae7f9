"""A chart drawn with its title, key and note: on the user's figure, a file's or the window's.

Names are set as plain text, in any script.
"""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cache
from typing import Any, Literal

import matplotlib.style
import numpy as np
from matplotlib import rcParams
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import ScaledTranslation, Transform
from numpy.typing import ArrayLike

from lvida.graphics.colors import DARK, LIGHT, Colors
from lvida.graphics.text import Ruler
from lvida.plotting.chart import Chart, Margins
from lvida.plotting.legend import LOOKS
from lvida.results.table import Status

_LEADING = 1.4
_BORROWED: dict[FontEntry, None] = {}
"""The fonts that have lent a letter. They are tried first, so that a script keeps to one."""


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
        if chart.doubted:
            self.colors = replace(self.colors, good=self.colors.warning)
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
            _number(ax.xaxis, int(width / self.size / 4), integer=chart.whole_numbers)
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

    def _symbol(self, status: Status, scale: float = 1.0, color: str = "") -> dict[str, Any]:
        color = color or self.symbol_color or LOOKS[status].color(self.colors)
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
        style |= self._symbol(status, scale, style.get("color", ""))
        [line] = self.ax.plot(xs, ys, label=status.value, zorder=3, clip_on=False, **style)
        line.set_in_layout(False)

    def zero_line(self) -> None:
        self.ax.axvline(0, color=self.colors.muted, linewidth=0.8, zorder=1)

    def numeric(self, height: float, top: float = 0.5, unit: str = "") -> Margins:
        """The frame of a chart with numbers on both axes. `height` and `top` are in font sizes."""
        axis, top = self.ax.yaxis, top * self.size
        free = self.height - top - self.axis_height
        height = free if math.isfinite(free) else height * self.size
        ticks = _number(axis, min(int(height / 26), 7), unit)
        left = self.ruler.widest(map(ticks, axis.get_majorticklocs()), self.small) + 5
        return Margins(left, top, self.size, self.axis_height, height)

    def before_drawing(self, adjust: Callable[[], object]) -> None:
        """Have a function called once the axes' final size is known, at each drawing."""
        self.ax.add_artist(_Hook(adjust)).set(zorder=-math.inf, in_layout=False)


def _number(axis: Axis, most: int, unit: str = "", integer: bool = False) -> FuncFormatter:
    """Put whole numbers along an axis, with no factor in a corner for a reader to miss."""

    def label(x: float, place: int | None) -> str:
        x = x if abs(x) > 1e-9 * np.ptp(axis.get_view_interval()) else 0
        return f"{x:g}{unit}" if math.isclose(float(f"{x:g}"), x) else f"{x:.12g}{unit}"

    axis.set_major_locator(MaxNLocator(max(most, 3), steps=(1, 2, 5, 10), integer=integer))
    axis.set_major_formatter(labels := FuncFormatter(label))
    axis.grid(True)
    return labels


class _Hook(Artist):
    def __init__(self, adjust: Callable[[], object]) -> None:
        super().__init__()
        self._adjust = adjust

    def draw(self, renderer: object) -> None:
        self._adjust()


def fill(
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
def own_figure(colors: Colors, dpi: float = 100) -> Iterator[Figure]:
    """A figure that the user never holds, in our own style. Text stays text in its files."""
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
        yield Figure(dpi=dpi)


def plain(text: str) -> dict[str, Any]:
    """Properties that keep a text from being read as TeX, with fonts for all of its letters."""
    families: list[str] = rcParams["font.family"]
    if not text.isascii():
        usual = findfont(FontProperties())
        others = {_family_with(letter, usual) for letter in set(text)}
        families = [*families, *sorted(filter(None, others))]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


@cache
def _family_with(letter: str, usual: str) -> str | None:
    """An installed font for a letter that the usual one lacks. Matplotlib looks for none."""
    if _has(usual, letter):
        return None
    fonts = sorted(
        fontManager.ttflist, key=lambda f: (f.weight != 400, "Sans" not in f.name, f.name)
    )
    for font in (*_BORROWED, *fonts):
        if not font.name.startswith("Last Resort") and _has(font.fname, letter):
            _BORROWED[font] = None
            return font.name
    return None


def _has(path: str, letter: str) -> bool:
    with suppress(OSError, RuntimeError):  # the font was removed after Matplotlib listed it
        return bool(get_font(path).get_char_index(ord(letter)))
    return False


@cache
def ruler_for(usual: str) -> Ruler:
    """Widths in the unit of the size, for as long as `usual` is the file of the usual font."""

    def width(text: str, size: float) -> float:
        font = FontProperties(family=plain(text)["fontfamily"], size=size)
        return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]

    return Ruler(width)
