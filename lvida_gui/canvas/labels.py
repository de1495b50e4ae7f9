"""The font of painted text, and its measurements."""

from __future__ import annotations

from functools import cache

from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication

from lvida.graphics.text import Ruler


@cache
def font(size: float, bold: bool = False) -> QFont:
    """The application's font, unhinted so that text keeps its width at every zoom."""
    chosen = QFont(QGuiApplication.font())
    chosen.setPixelSize(round(size))
    chosen.setBold(bold)
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    chosen.setFeature(QFont.Tag("liga"), 0)  # a ligature would spoil text copied from a PDF
    return chosen


@cache
def _metrics(size: float, bold: bool) -> QFontMetricsF:
    return QFontMetricsF(font(size, bold))


RULER = Ruler(lambda text, size: _metrics(size, False).horizontalAdvance(text))
BOLD_RULER = Ruler(lambda text, size: _metrics(size, True).horizontalAdvance(text))
label, text_width = RULER.label, RULER.width
