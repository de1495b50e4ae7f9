"""Short names for what the panes' item models are asked."""

from __future__ import annotations

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# Qt asks for every role of every cell, and looking up an enum's member is slow.
DISPLAY, TOOLTIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
COLOR, ALIGNMENT = Qt.ItemDataRole.ForegroundRole.value, Qt.ItemDataRole.TextAlignmentRole.value
ICON = Qt.ItemDataRole.DecorationRole.value
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
