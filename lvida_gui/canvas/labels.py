"""A name set in lines of plain text, and the outline that fits it."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetricsF, QGuiApplication, QTextLayout, QTextOption

from lvida.graph.graph import MAX_NODES
from lvida_gui.canvas.geometry import Box

NAME_SIZE, NOTE_SIZE = 14, 11
LINE_HEIGHT = 17.0
_USUAL_WIDTH, _LONGEST_WORD, _WIDEST, _MOST_LINES = 150.0, 260.0, 320.0, 3
_BREAK = "\u200b"
_JOINT = re.compile(r"(?<=[_.])(?=[^\W\d_])|(?<=[a-z]{2})(?=[A-Z][a-z])")


class Label(NamedTuple):
    lines: tuple[str, ...]
    box: Box
    """Centred on the origin."""


@cache
def font(size: int) -> QFont:
    """The application's font, unhinted so that text keeps its width at every zoom."""
    chosen = QFont(QGuiApplication.font())
    chosen.setPixelSize(size)
    chosen.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    chosen.setFeature(QFont.Tag("liga"), 0)  # a ligature would spoil text copied from a PDF
    return chosen


@cache
def _metrics(size: int) -> QFontMetricsF:
    return QFontMetricsF(font(size))


def text_width(text: str, size: int) -> float:
    return _metrics(size).horizontalAdvance(text)


@lru_cache(maxsize=2 * MAX_NODES)
def label(name: str) -> Label:
    text = " ".join(name.split())
    width = text_width(text, NAME_SIZE)
    lines = [text]
    if width > _USUAL_WIDTH:
        word = max(text_width(part, NAME_SIZE) for part in _JOINT.sub(" ", text).split()) + 1
        room = max(_USUAL_WIDTH, width / 2.4, word if word < _LONGEST_WORD else 0.0)
        lines = wrapped(text, NAME_SIZE, min(room, _WIDEST))
        if len(lines) > _MOST_LINES:
            rest = "".join(lines[_MOST_LINES - 1 :])
            last = _metrics(NAME_SIZE).elidedText(rest, Qt.TextElideMode.ElideMiddle, _WIDEST)
            lines[_MOST_LINES - 1 :] = [last]
        lines = [line.strip() for line in lines]
        width = max(text_width(line, NAME_SIZE) for line in lines)
    radius = len(lines) * LINE_HEIGHT / 2 + 8.5
    padding = 8 + 6 * len(lines)
    return Label(tuple(lines), Box(0j, max(width / 2 + padding - radius, 0.0), radius))


def wrapped(text: str, size: int, width: float) -> list[str]:
    """Lines that break at spaces, and inside a name like `blood_pressure` or `BloodPressure`."""
    marked = _JOINT.sub(_BREAK, text)
    layout = QTextLayout(marked, font(size))
    option = QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    units = marked.encode("utf-16-le", "replace")  # Qt counts UTF-16 units
    lines = []
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        piece = units[2 * line.textStart() : 2 * (line.textStart() + line.textLength())]
        lines.append(piece.decode("utf-16-le", "replace").replace(_BREAK, ""))
    layout.endLayout()
    return lines
