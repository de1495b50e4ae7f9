"""The dialog that asks how to read an ambiguous file, and shows what each answer gives."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QRadioButton,
    QScrollArea,
    QSpinBox,
    QVBoxLayout,
    QWidget,
)

from lvida.errors import AmbiguityError, InputError
from lvida.files.tables import ENCODINGS
from lvida_gui.dialogs import show_error
from lvida_gui.widgets import label, menu_text
from lvida_gui.window.incoming import Content, Request, load
from lvida_gui.window.preview import Preview
from lvida_gui.worker import Lane, Worker

_USUAL = "Unicode or Western"


class QuestionDialog(QDialog):
    """An answer may lead to a further question. Nothing is chosen for the user.

    Without a question, it offers the options with which a table is read.
    """

    def __init__(
        self, parent: QWidget, worker: Worker, request: Request, question: AmbiguityError | None
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Open {request.title}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._request, self._lane = request, Lane(self, worker)
        self._lane.failed.connect(self._refuse)
        self._given: dict[tuple[str, str], int] = {}
        self.questions: list[Question] = []
        self.content: Content | None = None
        """What the present answers give."""

        asked = QWidget()
        self._asked = QVBoxLayout(asked)
        self._asked.setContentsMargins(0, 0, 6, 0)
        self._asked.addStretch()
        left = QScrollArea(widgetResizable=True)
        left.setFrameShape(QFrame.Shape.NoFrame)
        left.setWidget(asked)
        self.preview = Preview()
        sides = QHBoxLayout()
        sides.addWidget(left, 2)
        sides.addWidget(self.preview, 3)
        standard = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(standard.Open | standard.Cancel)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        self.open_button = buttons.button(standard.Open)
        self.open_button.setEnabled(False)
        column = QVBoxLayout(self)
        column.addLayout(sides)
        column.addWidget(buttons)
        self.resize(960, 560)
        self.finished.connect(self._lane.stop)
        self.options = ReadingOptions(isinstance(request.source, Path))
        self.options.changed.connect(self._read)
        self._asked.insertWidget(0, self.options)
        self.options.setVisible(question is None)
        if question:
            self._ask(question)
        else:
            self._read()

    def _ask(self, error: AmbiguityError) -> None:
        question = Question(error)
        self._asked.insertWidget(len(self.questions) + 1, question)
        self.questions.append(question)
        self.preview.say("Choose an answer to see what it gives.")
        question.answered.connect(partial(self._answer, question))
        # An answer stands while the user tries other answers to an earlier question.
        if (given := self._given.get((error.option, error.question))) is not None:
            question.choose(given)

    def _answer(self, question: Question, place: int) -> None:
        self._given[question.error.option, question.error.question] = place
        self._read(self.questions.index(question) + 1)

    def _read(self, answered: int = 0) -> None:
        while len(self.questions) > answered:
            later = self.questions.pop()
            later.hide()
            later.deleteLater()
        self.content = None
        self.open_button.setEnabled(False)
        self.preview.say("Reading…")
        answers = self.options.chosen | {each.error.option: each.answer for each in self.questions}
        self._lane.start("Reading", self._show, load, replace(self._request, answers=answers))

    def _show(self, content: Content) -> None:
        self.content = content
        self.preview.show_content(content)
        self.open_button.setEnabled(True)

    def _refuse(self, error: Exception) -> None:
        if isinstance(error, AmbiguityError):
            self._ask(error)
        else:
            self.preview.say(str(error), "error")
            if not isinstance(error, InputError):
                show_error(self, error)


class ReadingOptions(QWidget):
    changed = Signal()

    def __init__(self, from_file: bool) -> None:
        super().__init__()
        self.encoding = QComboBox(editable=True)
        self.encoding.setEnabled(from_file)
        self.encoding.addItems([_USUAL, *(f"{name} ({text})" for name, text in ENCODINGS.items())])
        self.header = QSpinBox(maximum=10**6)
        self.header.setSpecialValueText("found automatically")
        self.transpose = QCheckBox("Each row is a variable (transpose)")
        form = QFormLayout(self)
        form.addRow("Encoding", self.encoding)
        form.addRow("Row of names", self.header)
        form.addRow(self.transpose)
        for signal in (
            self.encoding.currentTextChanged,
            self.header.valueChanged,
            self.transpose.toggled,
        ):
            signal.connect(lambda _: self.changed.emit())

    @property
    def chosen(self) -> dict[str, object]:
        encoding = self.encoding.currentText().removeprefix(_USUAL).partition(" ")[0]
        options = {
            "encoding": encoding,
            "header": self.header.value(),
            "transpose": self.transpose.isChecked(),
        }
        return {name: value for name, value in options.items() if value}


class Question(QWidget):
    """A question with a radio button for each answer."""

    answered = Signal(int)

    def __init__(self, error: AmbiguityError) -> None:
        super().__init__()
        self.error = error
        self.buttons = QButtonGroup(self)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 14)
        column.setSpacing(2)
        column.addWidget(label(error.question))
        for place, (choice, meaning) in enumerate(error.choices.items()):
            radio = QRadioButton(menu_text(choice))
            self.buttons.addButton(radio, place)
            explanation = label(meaning, "muted")
            explanation.setIndent(22)
            column.addSpacing(6)
            column.addWidget(radio)
            column.addWidget(explanation)
        self.buttons.idClicked.connect(self.answered)

    @property
    def answer(self) -> str:
        return list(self.error.choices)[self.buttons.checkedId()]

    def choose(self, place: int) -> None:
        self.buttons.button(place).click()
