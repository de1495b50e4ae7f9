import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engine_jobs
from lvida import Covariance, InputError
from lvida_gui.worker import pool
from lvida_gui.worker.pool import EngineError, EngineStoppedError, Worker

WAIT = 60_000
TESTS = Path(engine_jobs.__file__).parent
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def outcome(qtbot, signal):
    with qtbot.waitSignal(signal, timeout=WAIT) as seen:
        pass
    return seen.args[0]


def running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def started(qtbot, folder):
    """The two workers of `engine_jobs.deaf` and their parent, once they are busy."""
    qtbot.waitUntil(lambda: len(os.listdir(folder)) == 3, timeout=WAIT)
    family = os.listdir(folder)
    assert all(map(running, family))
    return family


@pytest.fixture
def own_worker(qapp):
    worker = Worker()
    yield worker
    worker.shutdown()


def test_arrays_make_the_round_trip(qtbot, worker):
    values = np.arange(600_000.0).reshape(1000, -1)
    assert np.array_equal(outcome(qtbot, worker.submit(np.transpose, values).finished), values.T)


def test_data_are_sent_to_the_engine_once(qtbot, worker):
    first, second = (Covariance(("x",), [[1.0]]) for _ in range(2))
    jobs = (worker.submit(engine_jobs.count_calls, data) for data in (first, first, second, second))
    assert [outcome(qtbot, job.finished) for job in jobs] == [1, 2, 1, 2]


def test_bad_input_and_faults_are_told_apart(qtbot, worker):
    refusal = outcome(qtbot, worker.submit(engine_jobs.refuse).failed)
    assert isinstance(refusal, InputError)
    assert "row 14" in str(refusal)
    fault = outcome(qtbot, worker.submit(divmod, 1, 0).failed)
    assert isinstance(fault, EngineError)
    assert "ZeroDivisionError" in fault.details


def test_cancel_keeps_the_process_warm(qtbot, worker):
    before = outcome(qtbot, worker.submit(os.getpid).finished)
    job = worker.submit(engine_jobs.forever)
    assert outcome(qtbot, job.progressed) == "Waiting"
    with qtbot.assertNotEmitted(job.finished), qtbot.assertNotEmitted(job.failed):
        job.cancel()
        assert not worker.jobs
        assert outcome(qtbot, worker.submit(os.getpid).finished) == before


def test_a_long_job_does_not_starve_others(qtbot, own_worker):
    long = own_worker.submit(engine_jobs.forever)
    assert outcome(qtbot, own_worker.submit(abs, -3).finished) == 3
    assert long.active
    assert len(own_worker.process_ids) == 2
    own_worker._rest.setInterval(200)
    long.cancel()
    qtbot.waitUntil(lambda: len(own_worker.process_ids) == 1, timeout=WAIT)


def test_a_dead_engine_is_reported_and_replaced(qtbot, own_worker):
    error = outcome(qtbot, own_worker.submit(engine_jobs.crash).failed)
    assert isinstance(error, EngineStoppedError)
    assert outcome(qtbot, own_worker.submit(abs, -3).finished) == 3


@on_linux
def test_a_job_that_ignores_cancel_is_ended_with_its_children(
    qtbot, own_worker, tmp_path, monkeypatch
):
    monkeypatch.setattr(pool, "_GRACE", 0.3)
    job = own_worker.submit(engine_jobs.deaf, tmp_path)
    family = started(qtbot, tmp_path)
    job.cancel()
    qtbot.waitUntil(lambda: not any(map(running, family)), timeout=WAIT)


IN_A_WINDOW = (
    "from PySide6.QtCore import QCoreApplication; from lvida_gui.worker.pool import Worker;"
    "app = QCoreApplication(); worker = Worker();"
    "worker.submit(engine_jobs.deaf, sys.argv[1]); app.exec()"
)


@on_linux
@pytest.mark.parametrize("end", ["terminate", "kill"])
@pytest.mark.parametrize(
    "call", ["engine_jobs.deaf(sys.argv[1])", IN_A_WINDOW], ids=["library", "window"]
)
def test_no_worker_outlives_its_parent(qtbot, tmp_path, call, end):
    script = f"import engine_jobs, sys; {call}"
    with subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=TESTS) as parent:
        try:
            family = started(qtbot, tmp_path)
        finally:
            getattr(parent, end)()
    qtbot.waitUntil(lambda: not any(map(running, family)), timeout=WAIT)
