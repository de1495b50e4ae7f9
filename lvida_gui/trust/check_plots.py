"""What a model check saw: a variable's histogram, or a regression's residuals."""

from __future__ import annotations

from itertools import pairwise

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QPen

from lvida.phrases import excerpt, listing
from lvida.trust.pair_checks import Histogram, Scatter
from lvida_gui.plots import axis
from lvida_gui.plots.axis import Axis
from lvida_gui.plots.ink import SMALL, Ink, widest
from lvida_gui.plots.plot import Plot

_GROUPS = 10
_FEWEST_IN_GROUP = 8


class CheckPlot(Plot):
    def __init__(self, picture: Histogram | Scatter) -> None:
        self.picture = picture
        if isinstance(picture, Histogram):
            self._across, self._xs, self._ys = picture.variable, picture.edges, picture.counts
            super().__init__(f"Rows by {excerpt(picture.variable)}", {})
        else:
            self._across, (self._xs, self._ys) = picture.across, picture.points.T
            outcome, predictors = picture.regression
            title = f"Residuals of {excerpt(outcome)} on {listing(predictors, 4)}"
            super().__init__(
                title, {}, "The line joins local means; a linear relation keeps it flat."
            )

    def natural_frame(self, width: float) -> QSizeF:
        return QSizeF(width, 190)

    def arrange(self) -> None:
        frame, bars = self.frame, isinstance(self.picture, Histogram)
        top, bottom = frame.top() + 4, max(frame.bottom() - axis.HEIGHT, frame.top() + 20)
        self._y = Axis(self._ys, bottom, top, 0 if bars else 0.05)
        left = frame.left() + widest([f"{tick:g}" for tick in self._y.ticks(28)], SMALL) + 8
        self.body = QRectF(QPointF(left, top), QPointF(frame.right() - 8, bottom))
        self._x = Axis(self._xs, left, self.body.right(), 0.02, with_zero=False)

    def draw(self, ink: Ink) -> None:
        body, colors = self.body, ink.colors
        self._y.draw_beside(ink, body)
        self._x.draw_below(ink, body, self._across)
        if isinstance(self.picture, Histogram):
            for (left, right), count in zip(
                pairwise(map(self._x, self._xs)), self._ys, strict=True
            ):
                # A lone outlier among many rows must still show.
                height = max(body.bottom() - self._y(count), 2.0) * bool(count)
                ink.fill(
                    QRectF(left, body.bottom() - height, right - left - 0.6, height), colors.accent
                )
            return
        dots = QColor(colors.accent)
        dots.setAlpha(110)
        ink.painter.setPen(QPen(dots, 3, c=Qt.PenCapStyle.RoundCap))
        for x, y in self.picture.points.tolist():
            ink.painter.drawPoint(QPointF(self._x(x), self._y(y)))
        ordered = self.picture.points[np.argsort(self._xs)]
        groups = np.array_split(ordered, min(_GROUPS, max(len(ordered) // _FEWEST_IN_GROUP, 2)))
        means = [(self._x(x), self._y(y)) for x, y in (group.mean(axis=0) for group in groups)]
        ink.polyline(means, colors.error, 2, Qt.PenStyle.SolidLine)
