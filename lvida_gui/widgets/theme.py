"""The theme in use, with the icons, palette and style sheet that are made from its colours.

Views read `theme.colors` when they draw and follow `theme.changed`. Exports use `LIGHT`.
"""

from __future__ import annotations

from dataclasses import asdict
from importlib import resources
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QAction, QColor, QGuiApplication, QIcon, QPainter, QPalette, QPixmap
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QAbstractButton, QApplication

from lvida.graphics import DARK, LIGHT, Colors

FOLDER = Path(str(resources.files("lvida_resources"))) / "icons"

# SVG paths on a grid of 20 by 20.
_PATHS = {
    "new": "M5 2.5h6.5l4 4v11H5z M11.5 2.5v4h4",
    "open": "M2.5 16V4h5l2 2h6v3 M2.5 16l2.5-7h13l-2.5 7z",
    "save": "M3.5 3.5h10.5l2.5 2.5v10.5h-13z M6.5 3.5v4h6v-4 M6.5 16.5v-5.5h7v5.5",
    "undo": "M7 4L3 8l4 4 M3 8h9.5a4 4 0 0 1 0 8H9",
    "redo": "M13 4l4 4-4 4 M17 8H7.5a4 4 0 0 0 0 8H11",
    "data": "M2.5 4h15v12h-15z M2.5 8h15 M2.5 12h15 M8 4v12",
    "graph": "M2.5 5a2.5 2.5 0 1 0 0-.01 M12.5 5a2.5 2.5 0 1 0 0-.01 M7.5 15a2.5 2.5 0 1 0 0-.01"
    " M6.2 7.3l2.6 5.4 M13.8 7.3l-2.6 5.4",
    "fold": "M3 4h14v12H3z M3 12h14",
    "export": "M10 12.5v-10 M6.5 6L10 2.5L13.5 6 M3.5 11v6h13v-6",
    "options": "M3 6h7 M14 6h3 M3 14h3 M10 14h7 M10 6a2 2 0 1 0 0-.01 M6 14a2 2 0 1 0 0-.01",
    "node": "M3 10a7 7 0 1 0 0-.01 M10 7v6 M7 10h6",
    "treatment": "M3 10a7 7 0 1 0 0-.01 M8.5 7l4.5 3-4.5 3z",
    "outcome": "M3 10a7 7 0 1 0 0-.01 M7.5 10a2.5 2.5 0 1 0 0-.01",
    "held": "M3 10a7 7 0 1 0 0-.01 M8.2 7.2v5.6 M11.8 7.2v5.6",
    "layout": "M7.5 2.5h5v4h-5z M2.5 13.5h5v4h-5z M12.5 13.5h5v4h-5z M10 6.5V10 M5 13.5V10h10v3.5",
    "more": "M4 10a.7 .7 0 1 0 0-.01 M9.3 10a.7 .7 0 1 0 0-.01 M14.6 10a.7 .7 0 1 0 0-.01",
    "force": "M8 10a2 2 0 1 0 0-.01 M2.5 4.5a1.7 1.7 0 1 0 0-.01 M14 4.5a1.7 1.7 0 1 0 0-.01"
    " M8.3 16.5a1.7 1.7 0 1 0 0-.01 M5.5 5.8l3 2.8 M14.5 5.8l-3 2.8 M10 12v2.8",
    "directed": "M1.5 10h17 M14.5 6.5l4 3.5-4 3.5",
    "partial": "M1.2 10a2.4 2.4 0 1 0 0-.01 M6 10h12.5 M14.5 6.5l4 3.5-4 3.5",
    "circles": "M1.2 10a2.4 2.4 0 1 0 0-.01 M6 10h8 M14 10a2.4 2.4 0 1 0 0-.01",
    "bidirected": "M1.5 10h17 M14.5 6.5l4 3.5-4 3.5 M5.5 6.5l-4 3.5 4 3.5",
    "fit": "M3 7.5V3h4.5 M12.5 3H17v4.5 M17 12.5V17h-4.5 M7.5 17H3v-4.5",
    "find": "M3 8.5a5.5 5.5 0 1 0 0-.01 M12.5 12.5L17 17",
    "learn": "M8.5 4l1.7 4.8L15 10.5l-4.8 1.7L8.5 17l-1.7-4.8L2 10.5l4.8-1.7z"
    " M15.5 2.5v4 M13.5 4.5h4",
    "close": "M5.5 5.5l9 9 M14.5 5.5l-9 9",
}
CHOICES = ("system", "light", "dark")

_SHEET = Template("""
QMenuBar { background: $window; }
QMenuBar::item { padding: 4px 9px; background: transparent; }
QMenuBar::item:selected { background: $accent_soft; border-radius: 4px; }
QMenu { background: $surface; border: 1px solid $border; padding: 4px; }
QMenu::item { padding: 4px 20px 4px 10px; border-radius: 4px; }
QMenu::item:selected { background: $accent_soft; color: $text; }
QMenu::item:disabled { color: $faint; }
QMenu::separator { height: 1px; background: $border; margin: 4px 6px; }
QToolTip { background: $surface; color: $text; border: 1px solid $border; padding: 3px; }
QToolBar { background: $window; border: 0; border-bottom: 1px solid $border;
    padding: 1px 4px 2px; spacing: 1px; }
QToolBar::separator { width: 1px; background: $border; margin: 5px 6px; }
QToolBar QToolButton { border: 0; border-radius: 4px; padding: 4px; }
QToolBar QToolButton:hover { background: $border; }
QToolBar QToolButton:pressed, QToolBar QToolButton:checked { background: $accent_soft; }
QStatusBar { border-top: 1px solid $border; }
QStatusBar::item { border: 0; }
QStatusBar QPushButton { padding: 1px 10px; }
QSplitter::handle { background: $border; }
QSplitter::handle:hover { background: $accent; }
QTabWidget::pane { border: 0; border-top: 1px solid $border; }
QTabBar { qproperty-drawBase: 0; }
QTabBar::tab { padding: 6px 12px 5px; color: $muted; background: transparent;
    border: 0; border-bottom: 2px solid transparent; }
QTabBar::tab:hover, QTabBar::tab:focus { color: $text; background: $accent_soft; }
QTabBar::tab:selected { color: $text; border-bottom-color: $accent; }
QTabBar[role=folded]::tab:selected { color: $muted; border-bottom-color: transparent; }
QTabBar::tab:disabled { color: $faint; }
QHeaderView::section { background: $raised; color: $muted; padding: 3px 6px; border: 0;
    border-right: 1px solid $border; border-bottom: 1px solid $border; }
Grid { background: $surface; padding-left: 5px; }
Grid QHeaderView { background: $surface; }
Grid QHeaderView::section { background: $surface; padding: 3px; border-right: 0; }
QTableCornerButton::section { background: $raised; border: 0; }
QTableView { gridline-color: $border; }
QPushButton { background: $button; border: 1px solid $border; border-radius: 4px;
    padding: 4px 12px; }
QPushButton:hover, QPushButton:focus { border-color: $accent; }
QPushButton:pressed, QPushButton:checked { background: $accent_soft; }
QPushButton:default, QPushButton[role=primary] { background: $accent; color: $on_accent;
    border-color: $accent; }
QPushButton:disabled { background: $window; color: $faint; border-color: $border; }
QPushButton::menu-indicator, QToolButton::menu-indicator { image: url("$icons/down.svg");
    width: 10px; subcontrol-position: right center; right: 5px; }
QToolButton[popupMode="2"] { background: $button; border: 1px solid $border; border-radius: 4px;
    padding: 3px 16px 3px 6px; }
QLineEdit, QComboBox, QAbstractSpinBox { background: $surface; border: 1px solid $border;
    border-radius: 4px; padding: 3px 5px; }
QComboBox { background: $button; combobox-popup: 0; }
QLineEdit:focus, QComboBox:focus, QComboBox:hover, QAbstractSpinBox:focus,
    QToolButton[popupMode="2"]:hover, QToolButton[popupMode="2"]:focus { border-color: $accent; }
QLineEdit:disabled, QComboBox:disabled, QAbstractSpinBox:disabled { background: $window; }
QComboBox QAbstractItemView { background: $surface; border: 1px solid $border;
    selection-background-color: $accent_soft; selection-color: $text; }
QComboBox::drop-down, QAbstractSpinBox::up-button, QAbstractSpinBox::down-button { border: 0;
    width: 18px; }
QComboBox::down-arrow, QAbstractSpinBox::down-arrow { image: url("$icons/down.svg");
    width: 10px; height: 10px; }
QAbstractSpinBox::up-arrow { image: url("$icons/up.svg"); width: 10px; height: 10px; }
QCheckBox::indicator, QAbstractItemView::indicator, QRadioButton::indicator { width: 12px;
    height: 12px; background: $surface; border: 1px solid $muted; border-radius: 3px; }
QCheckBox::indicator:checked, QAbstractItemView::indicator:checked { background: $filled;
    border-color: $filled; image: url("$icons/tick.svg"); }
QRadioButton::indicator { border-radius: 7px; }
QRadioButton::indicator:checked { width: 6px; height: 6px; border: 4px solid $accent; }
QCheckBox::indicator:disabled, QRadioButton::indicator:disabled { border-color: $faint; }
QCheckBox::indicator:checked:disabled { background: $faint; }
QAbstractScrollArea::corner { background: transparent; border: 0; }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QDialogButtonBox QPushButton { min-width: 56px; }
QPushButton#card { background: $surface; border-radius: 8px; padding: 0; }
QPushButton#link { background: transparent; border: 1px solid transparent; color: $accent;
    padding: 3px 6px; text-align: left; }
QPushButton#link:hover, QPushButton#link:focus { background: $accent_soft; }
QPushButton#count { border: 0; border-radius: 10px; padding: 3px 12px; font-weight: 600;
    margin-right: 6px; background: $accent_soft; color: $text; }
QPushButton#count[role=error] { background: $error_soft; color: $error; }
QPushButton#count[role=muted] { background: transparent; color: $muted; }
QProgressBar { background: $border; border: 0; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: $accent; border-radius: 3px; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 12px; }
QScrollBar:horizontal { height: 12px; }
QScrollBar::handle { background: $faint; border-radius: 3px; margin: 3px; }
QScrollBar::handle:vertical { min-height: 28px; }
QScrollBar::handle:horizontal { min-width: 28px; }
QScrollBar::handle:hover { background: $muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: transparent; }
QLabel[role=title] { font-size: ${title}pt; font-weight: 600; }
QLabel[role=heading] { font-size: ${heading}pt; font-weight: 600; }
QLabel[role=muted] { color: $muted; }
QLabel[role=good] { color: $good; }
QLabel[role=warning] { color: $warning; }
QLabel[role=error] { color: $error; }
QFrame#banner { background: $accent_soft; border-left: 3px solid $accent; }
QFrame#banner[role=warning] { background: $warning_soft; border-left-color: $warning; }
QFrame#banner[role=error] { background: $error_soft; border-left-color: $error; }
""")


class Theme(QObject):
    """The colours in use."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.colors = LIGHT

    def use(self, colors: Colors) -> None:
        if colors != self.colors:
            self.colors = colors
            self.changed.emit()


theme = Theme()


def set_icon(target: QAction | QAbstractButton, name: str) -> None:
    """Give an action or a button an icon that follows the theme."""
    _IconKeeper(target, name)


def application_icon() -> QIcon:
    return QIcon(_render((FOLDER / "lvida.svg").read_bytes(), 256))


class _IconKeeper(QObject):
    def __init__(self, target: QAction | QAbstractButton, name: str) -> None:
        super().__init__(target)
        self._path = _PATHS[name]
        theme.changed.connect(self._draw)
        self._draw()

    def _draw(self) -> None:
        icon = QIcon()
        colors = theme.colors
        for mode, color in (QIcon.Mode.Normal, colors.text), (QIcon.Mode.Disabled, colors.faint):
            drawing = (
                f'<svg viewBox="0 0 20 20"><path d="{self._path}" fill="none" stroke="{color}" '
                'stroke-width="1.3" stroke-linecap="round" stroke-linejoin="round"/></svg>'
            )
            for side in (20, 40, 60):  # for each density of screen
                icon.addPixmap(_render(drawing.encode(), side), mode)
        if target := self.parent():
            target.setProperty("icon", icon)


def _render(drawing: bytes, side: int) -> QPixmap:
    pixmap = QPixmap(side, side)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing).render(painter)
    return pixmap


def apply_theme(choice: str) -> None:
    """Dress the whole application in one of `CHOICES`."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    colors = DARK if choice == "dark" or (choice != "light" and system_dark) else LIGHT
    points = application.font().pointSizeF()
    sheet = _SHEET.substitute(
        asdict(colors),
        button=colors.raised if colors.dark else colors.surface,
        filled=LIGHT.accent,  # the tick on it is white in both themes
        icons=FOLDER.as_posix(),
        title=round(points * 2.1),
        heading=round(points * 1.15),
    )
    if sheet != application.styleSheet():
        if not application.styleSheet():
            application.setStyle("Fusion")
        application.setPalette(_palette(colors))
        application.setStyleSheet(sheet)
    theme.use(colors)


def _palette(colors: Colors) -> QPalette:
    role = QPalette.ColorRole
    texts = role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText
    palette = QPalette(QColor(colors.raised), QColor(colors.window))
    for name, color in {
        **dict.fromkeys(texts, colors.text),
        role.Base: colors.surface,
        role.AlternateBase: colors.raised,
        role.ToolTipBase: colors.surface,
        role.PlaceholderText: colors.muted,
        role.Highlight: colors.accent_soft,
        role.Accent: colors.accent,
        role.Link: colors.accent,
        role.LinkVisited: colors.accent,
        role.Mid: colors.border,
    }.items():
        palette.setColor(name, QColor(color))
    for name in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, name, QColor(colors.faint))
    return palette
