"""The matrix of bounds as a heat map, with treatments down and outcomes across."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QImage

from lvida.effects.ranking import standardized
from lvida.effects.result import Result
from lvida.effects.rounding import number
from lvida.files.results.sheets import STATUSES
from lvida.gaussian.sample import Floats, Indices
from lvida_gui.canvas.highlight import Pair
from lvida_gui.plots.ink import CENTRE, LEFT, RIGHT, SMALL, Ink, fitted, fitted_name, widest
from lvida_gui.plots.pairs import effect_tip, plot_note, status_keys
from lvida_gui.plots.plot import Plot, nearest_scroll
from lvida_gui.plots.symbols import draw_symbols, status_color
from lvida_gui.theme import Colors

_LEAST, _MOST = QSizeF(22, 14), QSizeF(84, 34)
"""The least cell that has room for a name, a symbol and two signs, and the greatest."""
_MOST_DRAWN = 120
"""Past this many rows or columns, a file gets the overview instead of every cell."""
_WITH_NUMBERS = QSizeF(54, 29)
_MOST_SYMBOLS = 3000
_SHADES = 32
_SCALE_HEIGHT = 26.0
_SLANT = 50.0
_KEYED = (-1, -0.5, -0.1, 0, 0.1, 0.5, 1)


@cache
def _shades(colors: Colors) -> list[QColor]:
    """From an effect of -1 standard deviation, in blue, through 0 to +1, in orange."""
    ends = ("#2f7fd0", "#c4601c") if colors.dark else ("#4a93d4", "#ee8236")
    middle = np.array(QColor(colors.raised).toTuple())
    return [
        QColor(*np.rint(middle + abs(step) / _SHADES * (end - middle)).astype(int).tolist())
        for step in range(-_SHADES, _SHADES + 1)
        for end in [np.array(QColor(ends[step > 0]).toTuple())]
    ]


def _shade_numbers(values: np.typing.ArrayLike) -> list[int]:
    """The root keeps small effects visible, and rounding outward keeps them apart from zero."""
    clipped = np.clip(np.nan_to_num(values), -1, 1)
    steps = np.sign(clipped) * np.ceil(np.sqrt(np.abs(clipped)) * _SHADES)
    numbers: list[int] = (steps.astype(int) + _SHADES).tolist()
    return numbers


class HeatMap(Plot):
    """Its items are pairs. The `overview` fits any size, and shows each status alone."""

    def __init__(
        self,
        result: Result,
        treatments: Sequence[str] = (),
        outcomes: Sequence[str] = (),
        *,
        overview: bool = False,
    ) -> None:
        self.result = result
        self.treatments = tuple(treatments or result.treatments)
        self.outcomes = tuple(outcomes or result.outcomes)
        self.overview = overview
        self._down = {name: place for place, name in enumerate(self.treatments)}
        self._across = {name: place for place, name in enumerate(self.outcomes)}
        rows = self._places(self._down)[result.table.treatment]
        columns = self._places(self._across)[result.table.outcome]
        inside = (rows >= 0) & (columns >= 0)
        if inside.all():
            self._table, self._rows, self._columns = result.table, rows, columns
        else:
            self._table = result.table.take(inside)
            self._rows, self._columns = rows[inside], columns[inside]
        self._shaded = result.data is not None and not overview
        halves = "; lower bound at left, upper at right" if self._shaded else ""
        note = f"Effect of row on column{halves}. Blank: no effect."
        super().__init__("", status_keys(result, self._table), plot_note(result, note))

    def _places(self, places: dict[str, int]) -> Indices:
        return np.array([places.get(name, -1) for name in self.result.graph.names], dtype=np.intp)

    def whole(self, width: float) -> Plot:
        if self.overview or max(len(self.treatments), len(self.outcomes)) <= _MOST_DRAWN:
            return super().whole(width)
        return HeatMap(self.result, self.treatments, self.outcomes, overview=True).whole(width)

    def symbol_color(self, ink: Ink) -> str:
        return ink.colors.text if self._shaded else ""

    def _margins(self, width: float) -> tuple[float, float, float, float]:
        """The room at the left, top, right and bottom of the cells."""
        if self.overview:
            return 0.0, 0.0, 0.0, 4.0
        left = min(widest(self.treatments, SMALL) + 7, 0.26 * width)
        slanted = min(widest(self.outcomes, SMALL) + 1, 0.22 * width)
        top = slanted * math.sin(math.radians(_SLANT)) + 12
        right = slanted * math.cos(math.radians(_SLANT))
        return left, top, right, _SCALE_HEIGHT if self._shaded else 4.0

    def _fitting(self, width: float, height: float) -> QSizeF:
        """The size of a cell."""
        across = min(width / len(self.outcomes), _MOST.width())
        size = QSizeF(across, min(height / len(self.treatments), _MOST.height(), across))
        return size if self.overview else size.expandedTo(_LEAST)

    def natural_frame(self, width: float) -> QSizeF:
        for _ in range(3):  # the margins grow with the width
            left, top, right, bottom = self._margins(width)
            cell = self._fitting(width - left - right, width if self.overview else 0.52 * width)
            width = max(width, left + right + cell.width() * len(self.outcomes))
        return QSizeF(width, top + bottom + cell.height() * len(self.treatments))

    def arrange(self) -> None:
        left, top, right, bottom = self._margins(self.frame.width())
        self._label_widths = left - 6, (top - 12) / math.sin(math.radians(_SLANT))
        room = self.frame.adjusted(left, top, -right, -bottom)
        room.setHeight(max(room.height(), _LEAST.height()))
        cell = self._fitting(room.width(), room.height())
        self._wide, self._high = cell.width(), cell.height()
        self._numbered = cell.boundedTo(_WITH_NUMBERS) == _WITH_NUMBERS
        full = QSizeF(self._wide * len(self.outcomes), self._high * len(self.treatments))
        self.body = QRectF(room.topLeft(), full.boundedTo(room.size()))
        self.overflow = full - self.body.size()
        self.frame.setBottom(self.body.bottom() + bottom)

    def _cell(self, row: int, column: int) -> QRectF:
        corner, wide, high = self.body.topLeft() - self.scroll, self._wide, self._high
        return QRectF(corner.x() + column * wide, corner.y() + row * high, wide, high)

    def draw(self, ink: Ink) -> None:
        body = self.body
        if self.overview and len(self._table) <= _MOST_SYMBOLS:
            every = np.arange(len(self._table))
            self._draw_symbols(ink, every, min(max(self._high / 12, 0.55), 1.0))
        elif self.overview:
            ink.painter.drawImage(body, self._status_image(ink.colors))
        else:
            rows = _in_view(self.scroll.y(), body.height(), self._high, len(self.treatments))
            columns = _in_view(self.scroll.x(), body.width(), self._wide, len(self.outcomes))
            self._draw_names(ink, rows, columns)
            with ink.clipped(body):
                self._draw_cells(ink, rows, columns)
        ink.outline(body, ink.colors.border)
        if place := self._place(self.selected):
            grow = max(0.0, 4 - self._high / 2)
            with ink.clipped(body.adjusted(-2, -2, 2, 2)):
                cell = self._cell(*place).adjusted(-grow, -grow, grow, grow)
                ink.outline(cell, ink.colors.text, 2)
        if self._shaded:
            self._draw_scale(ink)

    def _status_image(self, colors: Colors) -> QImage:
        """A pixel for each block of cells, in the colour of its most doubtful status."""
        block = math.ceil(1 / self._high)
        shape = [math.ceil(len(names) / block) or 1 for names in (self.treatments, self.outcomes)]
        codes = np.zeros(shape, dtype=np.int8)
        places = self._rows // block * shape[1] + self._columns // block
        np.maximum.at(codes.reshape(-1), places, self._table.status)
        image = QImage(codes.tobytes(), shape[1], shape[0], shape[1], QImage.Format.Format_Indexed8)
        palette = [colors.surface, *(status_color(status, colors) for status in STATUSES[1:])]
        image = image.copy()
        image.setColorTable([QColor(color).rgb() for color in palette])
        return image

    def _draw_names(self, ink: Ink, rows: range, columns: range) -> None:
        body, (chosen_row, chosen_column) = self.body, self._place(self.selected) or (-1, -1)
        for row in rows:
            y = self._cell(row, 0).center().y()
            if body.top() <= y <= body.bottom():
                name = fitted_name(
                    self.treatments[row], self.treatments, self._label_widths[0], SMALL
                )
                color = ink.colors.accent if row == chosen_row else ""
                ink.text(body.left() - 5, y, name, RIGHT, SMALL, color)
        for column in columns:
            x = self._cell(0, column).center().x()
            if body.left() <= x <= body.right():
                name = fitted_name(
                    self.outcomes[column], self.outcomes, self._label_widths[1] + 0.01, SMALL
                )
                color = ink.colors.accent if column == chosen_column else ""
                with ink.moved(x - 1, body.top() - 6, -_SLANT):
                    ink.text(0, 0, name, LEFT, SMALL, color)

    def _draw_cells(self, ink: Ink, rows: range, columns: range) -> None:
        near = np.flatnonzero((self._rows >= rows.start) & (self._rows < rows.stop))
        near = near[(self._columns[near] >= columns.start) & (self._columns[near] < columns.stop)]
        if self._shaded:
            self._draw_bounds(ink, near, self._centres(near).tolist())
        body, border = self.body, ink.colors.border
        for row in rows:
            y = self._cell(row, 0).top()
            ink.line((body.left(), y, body.right(), y), border, 0.6)
            if (column := self._across.get(self.treatments[row], -1)) in columns:
                x = self._cell(row, column).left()
                ink.line((x, y, x + self._wide, y + self._high), ink.colors.faint, 0.8)
        for column in columns:
            x = self._cell(0, column).left()
            ink.line((x, body.top(), x, body.bottom()), border, 0.6)
        scale = min(1.0, self._wide / 30, self._high / 16) if self._shaded else 1.0
        self._draw_symbols(ink, near, scale)

    def _centres(self, near: Indices) -> Floats:
        first = self._cell(0, 0).center()
        xs = first.x() + self._wide * self._columns[near]
        return np.column_stack([xs, first.y() + self._high * self._rows[near]])

    def _draw_symbols(self, ink: Ink, near: Indices, scale: float) -> None:
        codes, centres = self._table.status[near], self._centres(near)
        with ink.moved(0, 0, scale=scale):
            for status in self.keys:
                places = (centres[codes == status.code] / scale).tolist()
                draw_symbols(ink, status, places, self.symbol_color(ink))

    def _draw_bounds(self, ink: Ink, near: Indices, centres: list[tuple[float, float]]) -> None:
        table = self._table.take(near)
        scaled = standardized(self.result, table)
        shades, half, painter = _shades(ink.colors), self._wide / 2, ink.painter
        lows, highs = _shade_numbers(scaled.lower), _shade_numbers(scaled.upper)
        for (x, y), low, high in zip(centres, lows, highs, strict=True):
            top = y - self._high / 2
            painter.fillRect(QRectF(x - half, top, self._wide, self._high), shades[low])
            if high != low:
                painter.fillRect(QRectF(x, top, half, self._high), shades[high])
        for bounds, way, align in ((table.lower, -1, LEFT), (table.upper, 1, RIGHT)):
            if self._numbered:
                right, up = way * (half - 2), way * (self._high / 2 - 6)
                for (x, y), bound in zip(centres, bounds.tolist(), strict=True):
                    ink.text(x + right, y - up, number(bound), align, 9)
            else:
                # In grey print, only this dash tells a negative bound from a positive one.
                color, left = QColor(ink.colors.text), way * (half / 2 + 2.2) - 2
                for row in np.flatnonzero(bounds < 0).tolist():
                    x, y = centres[row]
                    painter.fillRect(QRectF(x + left, y - 0.55, 4, 1.1), color)

    def _draw_scale(self, ink: Ink) -> None:
        shades, muted = _shades(ink.colors), ink.colors.muted
        x, y = self.frame.left(), self.frame.bottom() - 10
        for value, shade in zip(_KEYED, _shade_numbers(_KEYED), strict=True):
            ink.painter.fillRect(QRectF(x, y - 7, 31, 14), shades[shade])
            ink.text(x + 15.5, y, f"{value:g}", CENTRE, 10)
            x += 31
        more = "figures are in the data's units" if self._numbered else "a dash means negative"
        text = fitted(f"in SDs; {more}", self.frame.right() - x - 6, SMALL)
        ink.text(x + 6, y, text, LEFT, SMALL, muted)

    def _place(self, key: Pair | None) -> tuple[int, int] | None:
        if key and key[0] in self._down and key[1] in self._across:
            return self._down[key[0]], self._across[key[1]]
        return None

    def _pair(self, row: int, column: int) -> Pair | None:
        if 0 <= row < len(self.treatments) and 0 <= column < len(self.outcomes):
            pair = self.treatments[row], self.outcomes[column]
            return pair if pair[0] != pair[1] else None
        return None

    def pick(self, point: QPointF) -> Pair | None:
        if not self.body.contains(point):
            return None
        within = point - self.body.topLeft() + self.scroll
        return self._pair(int(within.y() / self._high), int(within.x() / self._wide))

    def neighbour(self, key: Pair | None, right: int, down: int) -> Pair | None:
        row, column = self._place(key) or (0, 0)
        beyond = self._pair(row + 2 * down, column + 2 * right)
        return self._pair(row + down, column + right) or beyond

    def scroll_to(self, key: Pair) -> QPointF:
        if not (place := self._place(key)):
            return self.scroll
        top, left = self._high * place[0], self._wide * place[1]
        return QPointF(
            nearest_scroll(self.scroll.x(), left, self._wide, self.body.width()),
            nearest_scroll(self.scroll.y(), top, self._high, self.body.height()),
        )

    def tip(self, key: Pair) -> str:
        return effect_tip(self.result.effect(*key), self.result)


def _in_view(scroll: float, view: float, step: float, count: int) -> range:
    return range(int(scroll // step), min(math.ceil((scroll + view) / step), count))
