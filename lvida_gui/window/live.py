"""Checking and estimating after each edit, and knowing whether the result is still current."""

from __future__ import annotations

from dataclasses import replace
from enum import Enum, auto

from PySide6.QtCore import QObject, QTimer, Signal

from lvida.api import Check, check
from lvida.effects.result import Result
from lvida.errors import InputError
from lvida.study import Study
from lvida_gui.document import Document
from lvida_gui.window.resampling import Resampling
from lvida_gui.worker import Job, Lane, Worker

DELAY_MS = 15
COUNT_MS = 1000
"""An estimate brings the class's size. If it takes longer than this, a count runs beside it."""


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
        self._answered: Study | None = None
        # Any edit to the inputs stops the job, so what it returns is always the present study's.
        self._lane = Lane(self, worker)
        self._lane.failed.connect(self._failed)
        self._lane.cancelled.connect(self._cancelled)
        self._counting = Lane(self, worker)
        self._counting.failed.connect(self.changed)
        self._counting.cancelled.connect(self._count_cancelled)
        self._patience = QTimer(self, singleShot=True, interval=COUNT_MS)
        self._patience.timeout.connect(self._count)
        self.resampling = Resampling(self, worker)
        self.resampling.refined.connect(self._refined)
        self.resampling.halted.connect(self.changed)
        self._timer = QTimer(self, singleShot=True, interval=DELAY_MS)
        self._timer.timeout.connect(self._advance)
        document.changed.connect(self._follow)
        document.replaced.connect(self._forget)

    def recompute(self) -> None:
        self._answered = None
        self._restart()

    @property
    def jobs(self) -> tuple[Job | None, ...]:
        """The work that it would do again by itself, so that nothing is lost by stopping it."""
        return tuple(lane.job for lane in (self._lane, self._counting, *self.resampling.steps))

    @property
    def counting(self) -> bool:
        """Whether the size of the class is on its way, if the check lacks it."""
        return self.state is State.WORKING or self._counting.busy

    def stop(self) -> None:
        self._timer.stop()
        self._patience.stop()
        self.resampling.leave(self._document.study)
        self._lane.stop()
        self._counting.stop()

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
        if self.check is None:
            call = check, study.graph, study.knowledge
            self._lane.start("Checking the graph", self._checked, *call, count=False)
        elif self.check.problems:
            self._enter(State.ILLEGAL)
        elif self._answered and self._answered.inputs == study.inputs:
            self._conclude()
        else:
            self._lane.start("Estimating", self._estimated, study.bounds)
            self._patience.start()

    def _count(self) -> None:
        if self.check and not (self.check.size or self.check.problems or self._counting.busy):
            call = check, self._document.study.graph, self._document.study.knowledge
            self._counting.start("Counting MAGs", self._counted, *call, quick=True)

    def _counted(self, found: Check) -> None:
        self.check = found
        self.changed.emit()

    def _checked(self, found: Check) -> None:
        self.check = found
        self._advance()
        if self.state is State.WORKING:
            self.changed.emit()

    def _estimated(self, result: Result) -> None:
        self.result, self._answered = result, self._document.study
        self._conclude()

    def _conclude(self) -> None:
        if self.check and self.result and self.result.member == "MAG":
            self._counting.stop()
            self.check = replace(self.check, size=self.result.class_size)
        self._count()
        self._enter(State.CURRENT)

    def _refined(self, result: Result) -> None:
        self.result = result
        self.changed.emit()

    def _failed(self, error: Exception) -> None:
        self._count()
        self._enter(State.REFUSED if isinstance(error, InputError) else State.FAILED, error)

    def _count_cancelled(self) -> None:
        """To the user, the count is a part of the estimate."""
        if self._lane.job:
            self._lane.job.cancel()
        self.changed.emit()

    def _cancelled(self) -> None:
        self._patience.stop()
        self._counting.stop()
        self._enter(State.CANCELLED)

    def _enter(self, state: State, error: Exception | None = None) -> None:
        self.state, self.error = state, error
        self.changed.emit()
        # After the panes have heard, so that their own jobs go first.
        if self.state is State.CURRENT and self.result:
            self.resampling.start(self._document.study, self.result)
