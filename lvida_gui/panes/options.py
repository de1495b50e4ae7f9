"""The options of the estimation. Each change is an undo step, and the bounds follow it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QComboBox, QFrame, QGridLayout, QScrollArea, QSpinBox, QWidget

from lvida.effects.options import Method
from lvida.errors import InputError
from lvida_gui.document import Document
from lvida_gui.widgets import Banner, label


@dataclass(frozen=True)
class Setting:
    """A field of `Options`: one of some choices, or else a whole number."""

    name: str
    title: str
    help: str
    choices: Mapping[Any, str] = field(default_factory=dict)
    least: int = 0


SETTINGS = (
    Setting(
        "method",
        "Method",
        "Where no adjustment set exists, LV-IDA+ fills in the effect by assuming that no hidden "
        "cause lies behind an invisible edge. LV-IDA leaves it out.",
        {Method.LV_IDA_PLUS: "LV-IDA+", Method.LV_IDA: "LV-IDA"},
    ),
    Setting(
        "budget",
        "Work budget",
        "The most scenarios for one pair. Past it, the pair's bounds are sampled, and say so.",
        least=1,
    ),
    Setting("seed", "Seed", "The same seed gives the same sampled results."),
)


class OptionsPane(QScrollArea):
    """One row for each of `SETTINGS`."""

    def __init__(self, document: Document) -> None:
        super().__init__(widgetResizable=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self._document = document
        self.editors: dict[str, QComboBox | QSpinBox] = {}
        self._refusal = Banner()
        form = QWidget()
        grid = QGridLayout(form)
        grid.setHorizontalSpacing(12)
        grid.setColumnStretch(2, 1)
        grid.addWidget(self._refusal, 0, 0, 1, 3)
        for row, setting in enumerate(SETTINGS, 1):
            editor = self.editors[setting.name] = self._editor(setting)
            title = label(setting.title, wrap=False)
            title.setBuddy(editor)
            for column, part in enumerate((title, editor, label(setting.help, "muted"))):
                grid.addWidget(part, row, column)
        grid.setRowStretch(len(SETTINGS) + 1, 1)
        self.setWidget(form)
        document.changed.connect(self._show)
        self._show()

    def _editor(self, setting: Setting) -> QComboBox | QSpinBox:
        if not setting.choices:
            number = QSpinBox(minimum=setting.least, maximum=2**31 - 1)
            number.setKeyboardTracking(False)
            number.valueChanged.connect(partial(self._set, setting))
            return number
        choice = QComboBox()
        choice.addItems(list(setting.choices.values()))
        choice.currentIndexChanged.connect(lambda at: self._set(setting, list(setting.choices)[at]))
        return choice

    def _set(self, setting: Setting, value: Any) -> None:
        study = self._document.study
        try:
            options = replace(study.options, **{setting.name: value})
        except InputError as error:
            self._show()
            self._refusal.say(str(error), "error")
        else:
            self._document.edit(f"Set {setting.title.lower()}", replace(study, options=options))

    def _show(self) -> None:
        self._refusal.clear()
        for setting in SETTINGS:
            editor = self.editors[setting.name]
            value = getattr(self._document.study.options, setting.name)
            with QSignalBlocker(editor):
                if isinstance(editor, QComboBox):
                    editor.setCurrentIndex(list(setting.choices).index(value))
                else:
                    editor.setValue(min(value, editor.maximum()))
