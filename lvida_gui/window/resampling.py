"""Running the library's resampling steps in the background, once the bounds are on show."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from lvida.api import next_resampling
from lvida.results.result import Result
from lvida.results.uncertainty import Intervals, Relearning
from lvida.study import Study
from lvida_gui.worker import Lane, Worker


class Step(Lane):
    """One kind of resampling: its latest job, what that depends on, and what came of it."""

    def __init__(self, parent: QObject, worker: Worker) -> None:
        super().__init__(parent, worker)
        self.stage = ""
        self.basis: object = None
        self.found: Intervals | Relearning | None = None
        self.halted = False
        self.error: Exception | None = None
        self.failed.connect(self._halt)
        self.cancelled.connect(self._halt)

    def stop(self) -> None:
        self.found, self.halted, self.error = None, False, None
        super().stop()

    def _halt(self, error: Exception | None = None) -> None:
        self.halted, self.error = True, error


class Resampling(QObject):
    """Relearning does not depend on the edges, so it outlives edits to them."""

    refined = Signal(object)
    """The result that `start` was given, with more added."""
    halted = Signal()

    def __init__(self, parent: QObject, worker: Worker) -> None:
        super().__init__(parent)
        self.steps = self._intervals, self._graphs = Step(self, worker), Step(self, worker)
        self._current: tuple[Study, Result] | None = None
        self._pairs: object = None
        for step in self.steps:
            step.failed.connect(self.halted)
            step.cancelled.connect(self.halted)

    def start(self, study: Study, result: Result) -> None:
        self._current = study, result
        if not study.can_resample or not (
            wanted := next_resampling(result, study.options, study.learning)
        ):
            return
        step = self._graphs if result.intervals else self._intervals
        if (
            result.intervals
            and (pairs := ({*result.treatments}, {*result.outcomes})) != self._pairs
        ):
            self._pairs = pairs
            step.stop()
        if step.found:
            self._current = study, result.refined(step.found)
            self.refined.emit(self._current[1])
            self._resume()
        elif step.job is None:
            step.stage, step.basis = wanted.stage, _basis(study)
            step.start(wanted.stage, partial(self._take, step), wanted.run)

    def leave(self, study: Study) -> None:
        """The result is no longer current, and `study` is the present one."""
        self._current = None
        self._intervals.stop()
        if _basis(study) != self._graphs.basis:
            self._graphs.stop()

    def retry(self) -> None:
        for step in self.steps:
            if step.halted:
                step.stop()
        self._resume()
        self.halted.emit()

    def _take(self, step: Step, found: Intervals | Relearning) -> None:
        step.found = found
        self._resume()

    def _resume(self) -> None:
        if self._current:
            self.start(*self._current)


def _basis(study: Study) -> tuple[object, ...]:
    """All that relearning depends on, apart from the pairs."""
    options = replace(study.options, bootstrap=0, further=())
    data = study.data, study.preparation, set(study.variables)
    return *data, study.knowledge, study.learning, options
