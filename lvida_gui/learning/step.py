"""Learning a graph from the study's data, in the background and as one undo step."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from lvida.discovery.learn import Learned, learn
from lvida.discovery.settings import LearnSettings
from lvida.errors import DoubtError
from lvida.study import Study
from lvida_gui.canvas.placement import edited
from lvida_gui.dialogs import message_box, show_error
from lvida_gui.document import Document
from lvida_gui.learning.dialog import LearnDialog
from lvida_gui.panes.data.codes import answer_buttons
from lvida_gui.widgets import action
from lvida_gui.worker import Lane, Worker


class LearnStep(QObject):
    """The status bar shows the job's progress, with its Cancel button."""

    learned = Signal(object)
    """After the graph has been put into the study."""
    message = Signal(str)
    cautioned = Signal(str)
    """What the latest search passed over or left undone; empty if nothing."""

    def __init__(self, document: Document, worker: Worker, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._worker, self._window = document, worker, window
        self.lane = Lane(self, worker)
        self.lane.failed.connect(self._refuse)
        self._again: Callable[[], None] = self.learn
        self._cautioning = False
        self.at_once = action(self, "&Learn the graph", self.learn, "Ctrl+L", "learn")
        self.at_once.setIconText("Learn")
        self.with_options = action(self, "Learn with o&ptions…", self.ask, "Ctrl+Shift+L")
        document.changed.connect(self._follow)

    def ask(self) -> None:
        dialog = LearnDialog(self._window, self._document.study, self._worker)
        dialog.chosen.connect(self.learn)
        dialog.open()

    def learn(self, variables: Sequence[str] = (), settings: LearnSettings | None = None) -> None:
        """Learn over some variables: by default the graph's, or else all usable columns."""
        study = self._document.study
        if study.data is None:
            return
        self._again = partial(self.learn, variables, settings)
        names = variables or study.variables or study.data.names
        self.lane.start(
            "Learning the graph",
            self._take,
            learn,
            study.data,
            variables=tuple(variables) or (study.variables if len(study.variables) > 1 else ()),
            knowledge=study.knowledge.renamed({name: name for name in names}),
            preparation=study.preparation,
            settings=settings or study.learning,
        )

    def _refuse(self, error: Exception) -> None:
        if not isinstance(error, DoubtError):
            show_error(self._window, error)
            return
        box = message_box(self._window, QMessageBox.Icon.Question, error.question)
        box.setStandardButtons(QMessageBox.StandardButton.Cancel)
        for text, settle in answer_buttons(self._document, error).items():
            answer = box.addButton(text, QMessageBox.ButtonRole.ActionRole)
            answer.clicked.connect(lambda _=False, settle=settle: (settle(), self._again()))
        box.open()

    def _follow(self, old: Study, new: Study) -> None:
        if old.origin != new.origin:
            self._caution("")
        if self.lane.busy and _basis(old) != _basis(new):
            self.lane.stop()
            self.message.emit("Learning was stopped, because the study changed.")

    def _take(self, learned: Learned) -> None:
        old = self._document.study
        # A map that was drawn around edges is kept. Loose nodes are laid out for the new ones.
        study = (edited(old, learned.graph) if old.graph.edges else old).with_learned(learned)
        if not old.graph.edges:
            study = replace(study, drawing=replace(study.drawing, positions={}))
        self._document.edit(f"Learn the graph by {learned.settings.algorithm.label}", study)
        if not old.graph.edges:
            self._document.replaced.emit()
        self.learned.emit(learned)
        self.message.emit(learned.summary)
        self._caution(" ".join(learned.cautions))

    def _caution(self, text: str) -> None:
        if text or self._cautioning:
            self.cautioned.emit(text)
        self._cautioning = bool(text)


def _basis(study: Study) -> tuple[object, ...]:
    """What a running search would either ignore or overwrite, if it changed."""
    return study.data, study.graph, study.knowledge, study.preparation
