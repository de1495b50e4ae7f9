"""Checking and estimating after each edit, and knowing whether the result is still current."""

from __future__ import annotations

from enum import Enum, auto

from PySide6.QtCore import QObject, Signal

from lvida.api import Check
from lvida.errors import InputError
from lvida.results.result import Result
from lvida.study import Study
from lvida_gui.document import Document
from lvida_gui.widgets import timer
from lvida_gui.window.resampling import Resampling
from lvida_gui.worker import Job, Lane, Worker

DELAY_MS = 15


class State(Enum):
    """Where the calculation for the present study stands."""

    EMPTY = auto()  # fewer than two nodes
    LATENT = auto()  # a DAG that has yet to become a MAG or PAG
    WORKING = auto()
    CURRENT = auto()
    ILLEGAL = auto()
    REFUSED = auto()  # `error` says what is wrong with the input
    CANCELLED = auto()
    FAILED = auto()  # `error` is the program's fault, or the death of the engine


class LiveResults(QObject):
    """The one owner of the running calculation.

    `result` is the latest there is, and is the present study's only in the state `CURRENT`.
    `check` is always the present study's, or None. Its size comes later than the rest.
    """

    changed = Signal()

    def __init__(self, document: Document, worker: Worker) -> None:
        super().__init__(document)
        self._document = document
        self.state = State.EMPTY
        self.check: Check | None = None
        self.result: Result | None = None
        self.error: Exception | None = None
        self._answered: tuple[object, Check | None] | None = None
        """The inputs behind `result`, and their check."""
        # Any edit to the inputs stops the job, so what it returns is always the present study's.
        self._lane = Lane(self, worker, self._failed, lambda: self._enter(State.CANCELLED))
        self.resampling = Resampling(self, worker)
        self.resampling.refined.connect(self._refined)
        self.resampling.halted.connect(self.changed)
        self._timer = timer(self, DELAY_MS, self._advance)
        document.changed.connect(self._follow)
        document.replaced.connect(self._forget)

    def recompute(self) -> None:
        self._answered = None
        self._restart()

    @property
    def jobs(self) -> tuple[Job | None, ...]:
        """The work that it would do again by itself, so that nothing is lost by stopping it."""
        return tuple(lane.job for lane in (self._lane, *self.resampling.steps))

    def stop(self) -> None:
        self._timer.stop()
        self.resampling.leave(self._document.study)
        self._lane.stop()

    def _follow(self, old: Study, new: Study) -> None:
        if old.inputs != new.inputs:
            if (old.graph, old.knowledge) != (new.graph, new.knowledge):
                self.check = None
            self._restart()

    def _forget(self) -> None:
        """An unrelated study's result is not worth showing even dimmed."""
        if self.state is not State.CURRENT:
            self.result = self._answered = None
            self.changed.emit()

    def _restart(self) -> None:
        self.stop()
        graph = self._document.study.graph
        if len(graph) < 2:
            self.result = self._answered = None
            self._enter(State.EMPTY)
        elif graph.latent:
            self._enter(State.LATENT)
        else:
            self._timer.start()
            self._enter(State.WORKING)

    def _advance(self) -> None:
        study = self._document.study
        if self._answered and self._answered[0] == study.inputs:
            self.check = self._answered[1]
            self._enter(State.CURRENT)
        else:
            job = self._lane.start("Estimating", self._estimated, study.check_and_bound)
            job.yielded.connect(self._checked)

    def _checked(self, found: Check) -> None:
        if self.check is None or (found.size and not self.check.size):
            self.check = found
            self.changed.emit()

    def _estimated(self, result: Result | None) -> None:
        if result is not None:
            self.result, self._answered = result, (self._document.study.inputs, self.check)
        self._enter(State.ILLEGAL if result is None else State.CURRENT)

    def _refined(self, result: Result) -> None:
        self.result = result
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self._enter(State.REFUSED if isinstance(error, InputError) else State.FAILED, error)

    def _enter(self, state: State, error: Exception | None = None) -> None:
        self.state, self.error = state, error
        self.changed.emit()
        # After the panes have heard, so that their own jobs go first.
        if self.state is State.CURRENT and self.result:
            self.resampling.start(self._document.study, self.result)
