"""The application's palette and style sheet, made from the theme's colours."""

from __future__ import annotations

from dataclasses import asdict
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication

from lvida.graphics.colors import DARK, LIGHT, Colors
from lvida_gui.icons import FOLDER
from lvida_gui.theme import theme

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
