"""Background jobs, run in other processes so that the window never waits for Python's lock."""

from lvida_gui.worker.jobs import EngineError, EngineStoppedError, Job
from lvida_gui.worker.lane import Lane
from lvida_gui.worker.pool import Worker

__all__ = ["EngineError", "EngineStoppedError", "Job", "Lane", "Worker"]
