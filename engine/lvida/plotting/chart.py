"""A chart: all that a plot shows, and the items in it that a user can point at.

Making one is quick and needs no Matplotlib. It is small to send to another process, to be drawn.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from lvida.errors import InputError
from lvida.files.disk import PathLike, replacing
from lvida.graphics.colors import Colors
from lvida.results.table import Status

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from lvida.plotting.panel import Panel

PICTURE_FORMATS = {"SVG picture": ".svg", "PDF picture": ".pdf", "PNG picture": ".png"}
Span = tuple[float, float]


class Margins(NamedTuple):
    """The room that a chart takes around its axes, and their size, in points."""

    left: float
    top: float
    right: float
    bottom: float
    height: float
    width: float | None = None
    """None for all that the margins leave."""


class Raster(NamedTuple):
    """A chart for a screen. Lengths are in pixels at 96 to the inch, from the top left."""

    rgba: bytes
    shape: tuple[int, int]
    """The image's rows and columns of pixels."""
    across: Span
    down: Span
    """Where the axes lie."""
    xs: Span
    ys: Span
    """The data at those places."""


@dataclass(eq=False, kw_only=True)
class Chart:
    """Items are named by keys of a subclass's choosing, and placed in the data's coordinates."""

    title: str = ""
    xlabel: str = ""
    keys: Mapping[Status, str] = field(default_factory=dict)
    note: str = ""
    tip: Callable[[Any], str] = str
    cells: tuple[int, int] = 0, 0
    """The columns and rows that can be scrolled through. Cell n is centred on the coordinate n."""

    def __getstate__(self) -> dict[str, object]:
        """Tips may need the whole result, so they stay behind."""
        return vars(self) | {"tip": str}

    def draw(self, panel: Panel) -> Margins:
        raise NotImplementedError

    def pick(self, x: float, y: float) -> Any:
        """The item at a point, or None."""

    def region(self, key: Any) -> tuple[Span | None, Span] | None:
        """An item's extent across, which is None for a whole row, and down."""
        return None

    def neighbour(self, key: Any, right: int, down: int) -> Any:
        """The item that an arrow key leads to. `key` may be None, or no item of this chart."""

    def near(self, start: tuple[int, int]) -> Chart:
        """As much as a screen can show, from a column and a row on."""
        return self

    def whole(self) -> Chart:
        """What stands for this where nothing can scroll."""
        return self

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw on some axes, or on a new pyplot figure."""
        from lvida.plotting import panel

        return panel.plot(self.whole(), ax)

    def picture(self, kind: str, width: float = 680) -> bytes:
        """The content of an "svg", "pdf" or "png" file, in the light theme, without pyplot."""
        from lvida.plotting import panel

        return panel.picture(self.whole(), kind, width)

    def raster(
        self, size: tuple[float, float], ratio: float, colors: Colors, start: tuple[int, int]
    ) -> Raster:
        """What fits into a size, from a column and row on, at `ratio` dots to the pixel."""
        from lvida.plotting import panel

        return panel.raster(self, size, ratio, colors, start)

    def write(self, path: PathLike) -> None:
        """The file's extension picks the format."""
        kind = picture_format(path)
        with replacing(path) as scratch:
            scratch.write_bytes(self.picture(kind))


def picture_format(path: PathLike) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in PICTURE_FORMATS.values():
        raise InputError(
            f"The name of a picture must end in one of: {' '.join(PICTURE_FORMATS.values())}."
        )
    return suffix[1:]
