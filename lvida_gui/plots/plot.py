"""What every plot has: a title, a legend, a body that may scroll, and items to choose."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QPainter

from lvida.effects.status import Status
from lvida.files.disk import PathLike
from lvida_gui.canvas.export import write_picture
from lvida_gui.canvas.labels import wrapped
from lvida_gui.plots.ink import SIZE, SMALL, Ink, fitted, measure, require_fonts
from lvida_gui.plots.symbols import draw_symbols
from lvida_gui.theme import LIGHT

PAD = 8.0
LINE = 16.0
_TITLE = 22.0
_SYMBOL = 16.0


class Plot(ABC):
    """A subclass lays out and draws its frame, which lies between the title and the legend.

    Items are named by hashable keys of the subclass's choosing. Lengths are in pixels at 96 dpi.
    """

    def __init__(self, title: str, keys: Mapping[Status, str], note: str = "") -> None:
        self.title = title
        self.keys = keys
        self.note = note
        self.selected: Any = None
        self.scroll = QPointF()
        self.size = QSizeF()
        self.frame = QRectF()
        self.overflow = QSizeF(0, 0)
        """How far the body can scroll."""

    def _legend(self, width: float) -> list[tuple[float, int, Status | None, str]]:
        """The left edge, line, symbol and text of each piece of the legend."""
        pieces: list[tuple[float, int, Status | None, str]] = []
        x, line = 0.0, -1
        for status, text in self.keys.items():
            needed = _SYMBOL + measure(text, SMALL)
            if line < 0 or x + needed > width:
                x, line = 0.0, line + 1
            first, *rest = wrapped(text, SMALL, width - _SYMBOL + 1)
            pieces.append((x, line, status, first))
            pieces += [(_SYMBOL, line + more, None, part) for more, part in enumerate(rest, 1)]
            x, line = x + needed + 14, line + len(rest)
        notes = wrapped(self.note, SMALL, width) if self.note else []
        return pieces + [(0.0, line + more, None, part) for more, part in enumerate(notes, 1)]

    def trim(self, width: float) -> float:
        """The height of all but the frame."""
        lines = max((line + 1 for _, line, _, _ in self._legend(width - 2 * PAD)), default=0)
        return 2 * PAD + _TITLE * bool(self.title) + LINE * lines

    def resize(self, size: QSizeF) -> None:
        self.size = size
        top = PAD + _TITLE * bool(self.title)
        height = max(size.height() - self.trim(size.width()), 60.0)
        self.frame = QRectF(PAD, top, max(size.width() - 2 * PAD, 120.0), height)
        self.arrange()

    def whole(self, width: float) -> Plot:
        """A copy for a page or file, with nothing selected or scrolled out of view."""
        other = copy.copy(self)
        other.selected, other.scroll = None, QPointF()
        frame = self.natural_frame(width - 2 * PAD)
        width = frame.width() + 2 * PAD
        other.resize(QSizeF(width, frame.height() + self.trim(width)))
        return other

    def paint(self, ink: Ink) -> None:
        if self.title:
            title = fitted(self.title, self.frame.width(), SIZE, True)
            ink.text(PAD, PAD + 8, title, bold=True)
        self.draw(ink)
        for x, line, status, text in self._legend(self.frame.width()):
            y = self.frame.bottom() + (line + 0.6) * LINE
            if status:
                draw_symbols(ink, status, [(PAD + x + 6, y)], self.symbol_color(ink))
            ink.text(PAD + x + _SYMBOL * bool(status), y, text, size=SMALL, color=ink.colors.muted)

    def write(self, path: PathLike, width: float = 680) -> None:
        """Write the whole plot, in the light theme, as SVG, PDF or PNG."""
        require_fonts()
        write_picture(_Print(self.whole(width)), path)

    def symbol_color(self, ink: Ink) -> str:
        """One colour for all symbols, in a plot where colour means something else."""
        return ""

    @abstractmethod
    def natural_frame(self, width: float) -> QSizeF:
        """The frame that shows everything, as near to `width` wide as can be."""

    @abstractmethod
    def arrange(self) -> None:
        """Lay out `frame`, and set `overflow`."""

    @abstractmethod
    def draw(self, ink: Ink) -> None:
        """Draw the part of the frame that is in view."""

    def pick(self, point: QPointF) -> Hashable | None:
        """The item at a point."""
        return None

    def neighbour(self, key: Any, right: int, down: int) -> Hashable | None:
        """The item that an arrow key leads to. `key` may be None, or no item of this plot."""
        return None

    def scroll_to(self, key: Any) -> QPointF:
        """The nearest scroll position that has an item in view."""
        return self.scroll

    def tip(self, key: Any) -> str:
        return ""


class _Print:
    """A plot as a picture file sees it."""

    def __init__(self, plot: Plot) -> None:
        self._plot, self.size = plot, plot.size

    def paint(self, painter: QPainter, area: QRectF) -> None:
        ink = Ink(painter, LIGHT)
        with ink.moved(area.left(), area.top(), scale=area.width() / self.size.width()):
            self._plot.paint(ink)


def nearest_scroll(now: float, start: float, length: float, view: float) -> float:
    """The least change to a scroll position that brings a stretch into view."""
    return min(max(now, start + length - view), start)
