"""The work that follows the bounds: first their intervals, and then any relearning."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from lvida.effects.result import Result
from lvida.effects.uncertainty import Intervals, Relearning
from lvida.study import Study
from lvida.trust import bootstrap, relearning, resampling
from lvida_gui.worker import Lane, Worker


class _Step(Lane):
    """One job, and why it gave nothing if it did not."""

    def __init__(self, parent: QObject, worker: Worker, stage: str) -> None:
        super().__init__(parent, worker)
        self.stage = stage
        self.halted = False
        self.error: Exception | None = None
        self.failed.connect(self._halt)
        self.cancelled.connect(self._halt)

    def start_once(self, take: Callable[[Any], None], *call: Any) -> None:
        """Do nothing if the job has been started since the last `stop`."""
        if self.job is None:
            self.start(self.stage, take, *call)

    def stop(self) -> None:
        self.halted, self.error = False, None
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
        self._intervals = _Step(self, worker, resampling.STAGE)
        self._graphs = _Step(self, worker, relearning.STAGE)
        self.steps = self._intervals, self._graphs
        self._current: tuple[Study, Result] | None = None
        self._relearning: Relearning | None = None
        self._basis: object = None
        self._pairs: object = None
        for step in self.steps:
            step.failed.connect(self.halted)
            step.cancelled.connect(self.halted)

    def start(self, study: Study, result: Result) -> None:
        self._current = study, result
        if not (study.options.bootstrap and study.can_resample):
            return
        if result.intervals is None:
            call = study.intervals, result.plan, result.estimates
            self._intervals.start_once(self._take_intervals, *call)
        elif study.options.relearn and result.relearning is None:
            if (pairs := (set(result.treatments), set(result.outcomes))) != self._pairs:
                self._forget()
            self._basis, self._pairs = _basis(study), pairs
            if self._relearning:
                self._refine(relearning.with_relearning(result, self._relearning))
            else:
                self._graphs.start_once(self._take_graphs, study.relearning, *pairs)

    def leave(self, study: Study) -> None:
        """The result is no longer current, and `study` is the present one."""
        self._current = None
        self._intervals.stop()
        if _basis(study) != self._basis:
            self._forget()

    def retry(self) -> None:
        for step in self.steps:
            if step.halted:
                step.stop()
        if self._current:
            self.start(*self._current)
        self.halted.emit()

    def _forget(self) -> None:
        self._graphs.stop()
        self._relearning = self._basis = None

    def _take_intervals(self, intervals: Intervals) -> None:
        assert self._current is not None
        study, result = self._current
        self._refine(bootstrap.with_intervals(result, intervals, study.options))

    def _take_graphs(self, found: Relearning) -> None:
        self._relearning = found
        if self._current:
            self.start(*self._current)

    def _refine(self, result: Result) -> None:
        assert self._current is not None
        self._current = self._current[0], result
        self.refined.emit(result)
        if self._current:
            self.start(*self._current)


def _basis(study: Study) -> tuple[object, ...]:
    """All that relearning depends on, apart from the pairs."""
    options = replace(study.options, bootstrap=0, further=())
    data = study.data, study.preparation, set(study.variables)
    return *data, study.knowledge, study.learning, options
