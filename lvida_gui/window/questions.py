"""The dialog that asks how to read an ambiguous file, and shows what each answer gives."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialog,
    QDialogButtonBox,
    QFrame,
    QHBoxLayout,
    QPlainTextEdit,
    QRadioButton,
    QScrollArea,
    QStackedWidget,
    QVBoxLayout,
    QWidget,
)

from lvida.data.dataset import Data
from lvida.effects.rounding import counted
from lvida.errors import AmbiguityError, InputError
from lvida.graph.drawing import Drawing
from lvida_gui.canvas.figure import Figure
from lvida_gui.dialogs import show_error
from lvida_gui.panes.data.preview import DataPreview, describe_size
from lvida_gui.widgets import label, menu_text, set_role
from lvida_gui.window.incoming import Content, Request, load
from lvida_gui.worker import Lane, Worker

_EDGES_LISTED = 500
_PARTS_DRAWN = 200  # a picture of more nodes and edges is too small to read


class QuestionDialog(QDialog):
    """An answer may lead to a further question. Nothing is chosen for the user."""

    def __init__(
        self, parent: QWidget, worker: Worker, request: Request, question: AmbiguityError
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
        self.preview = _Preview()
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
        self._ask(question)

    def _ask(self, error: AmbiguityError) -> None:
        question = Question(error)
        self._asked.insertWidget(len(self.questions), question)
        self.questions.append(question)
        self.preview.say("Choose an answer to see what it gives.")
        question.answered.connect(partial(self._answer, question))
        # An answer stands while the user tries other answers to an earlier question.
        if (given := self._given.get((error.option, error.question))) is not None:
            question.choose(given)

    def _answer(self, question: Question, place: int) -> None:
        self._given[question.error.option, question.error.question] = place
        while self.questions[-1] is not question:
            later = self.questions.pop()
            later.hide()
            later.deleteLater()
        self.content = None
        self.open_button.setEnabled(False)
        self.preview.say("Reading…")
        answers = {each.error.option: each.answer for each in self.questions}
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


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = label()
        self._table, self._figure = DataPreview(), _FigureView()
        self._edges = QPlainTextEdit(readOnly=True)
        self._graph = QWidget()
        graph = QVBoxLayout(self._graph)
        graph.setContentsMargins(0, 0, 0, 0)
        graph.addWidget(self._figure, 4)
        graph.addWidget(self._edges, 1)
        self._pages = QStackedWidget()
        for page in (QFrame(frameShape=QFrame.Shape.StyledPanel), self._table, self._graph):
            self._pages.addWidget(page)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addWidget(self.caption)
        column.addWidget(self._pages, 1)

    def say(self, text: str, role: str = "muted") -> None:
        self.caption.setText(text)
        set_role(self.caption, role)
        self._pages.setCurrentIndex(0)

    def show_content(self, content: Content) -> None:
        if isinstance(content, Drawing):
            graph = content.graph
            self.say(f"{counted(len(graph), 'node')} and {counted(len(graph.edges), 'edge')}", "")
            listed = [str(edge) for edge in graph.edges[:_EDGES_LISTED]]
            self._edges.setPlainText("\n".join(listed + ["…"] * (len(graph.edges) > len(listed))))
            drawable = len(graph) + len(graph.edges) <= _PARTS_DRAWN
            self._figure.setVisible(drawable)
            self._figure.figure = Figure(content) if drawable else None
            self._pages.setCurrentWidget(self._graph)
        elif isinstance(content, Data):
            self.say(describe_size(content), "")
            self._table.set_data(content)
            self._pages.setCurrentWidget(self._table)


class _FigureView(QWidget):
    figure: Figure | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.white)
            if self.figure:
                self.figure.paint(painter, QRectF(self.rect()).adjusted(8, 8, -8, -8))
