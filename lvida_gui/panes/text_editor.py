"""A plain text editor with line numbers, which marks the lines that have errors."""

from __future__ import annotations

from collections.abc import Iterable

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QFontDatabase,
    QKeyEvent,
    QKeySequence,
    QPainter,
    QPaintEvent,
    QResizeEvent,
    QTextCursor,
    QTextFormat,
)
from PySide6.QtWidgets import QFrame, QPlainTextEdit, QTextEdit, QWidget

from lvida_gui.theme import theme


class _Gutter(QWidget):
    def __init__(self, editor: NumberedEditor) -> None:
        super().__init__(editor)
        self._editor = editor

    def paintEvent(self, event: QPaintEvent) -> None:
        editor, colors = self._editor, theme.colors
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(colors.raised))
            block = editor.firstVisibleBlock()
            while block.isValid():
                top = editor.blockBoundingGeometry(block).translated(editor.contentOffset()).top()
                if top > self.height():
                    break
                line = block.blockNumber() + 1
                painter.setPen(QColor(colors.error if line in editor.faulty else colors.faint))
                area = QRectF(0, top, self.width() - 6, self.fontMetrics().height())
                painter.drawText(area, Qt.AlignmentFlag.AlignRight, str(line))
                block = block.next()


class NumberedEditor(QPlainTextEdit):
    paused = Signal()
    """The user has turned to something else, such as another pane or Save."""

    def __init__(self) -> None:
        super().__init__()
        self.faulty: frozenset[int] = frozenset()
        self._gutter = _Gutter(self)
        self.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.setTabChangesFocus(True)
        self.viewport().setAcceptDrops(False)  # a dropped file is for the window to open
        self.setAcceptDrops(False)
        self.setMinimumHeight(40)
        self.blockCountChanged.connect(self._fit_gutter)
        self.updateRequest.connect(lambda: self._gutter.update())
        theme.changed.connect(self._tint)

    def mark_lines(self, lines: Iterable[int]) -> None:
        self.faulty = frozenset(lines)
        self._tint()

    def go_to(self, line: int) -> None:
        self.setTextCursor(self._cursor_at(line))
        self.setFocus()

    def _cursor_at(self, line: int) -> QTextCursor:
        return QTextCursor(self.document().findBlockByNumber(min(line, self.blockCount()) - 1))

    def _tint(self) -> None:
        bands = []
        for line in self.faulty:
            band = QTextEdit.ExtraSelection()
            band.cursor = self._cursor_at(line)
            band.format.setBackground(QColor(theme.colors.error_soft))
            band.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            bands.append(band)
        self.setExtraSelections(bands)
        self._gutter.update()

    def _fit_gutter(self) -> None:
        width = self.fontMetrics().horizontalAdvance(str(max(self.blockCount(), 10))) + 14
        self.setViewportMargins(width, 0, 0, 0)
        self._gutter.setGeometry(0, 0, width, self.viewport().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_gutter()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        self.paused.emit()

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.ShortcutOverride or not isinstance(event, QKeyEvent):
            return super().event(event)
        # With no typing to take back, these keys are left to the study's own history.
        keys, text = QKeySequence.StandardKey, self.document()
        idle = (event.matches(keys.Undo) and not text.isUndoAvailable()) or (
            event.matches(keys.Redo) and not text.isRedoAvailable()
        )
        handled = not idle and super().event(event)
        if event.matches(keys.Save) or event.matches(keys.Quit):
            self.paused.emit()
        return handled
