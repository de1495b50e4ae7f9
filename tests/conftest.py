import os

import pytest

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.pop("COLUMNS", None)  # printed tables would be fitted to it


@pytest.fixture(scope="session")
def _warm_worker(qapp):
    from lvida_gui.worker.pool import Worker

    worker = Worker()
    yield worker
    worker.shutdown()


@pytest.fixture
def worker(_warm_worker):
    """The background worker. Tests share its process, which takes a while to start."""
    yield _warm_worker
    _warm_worker.cancel_all()


@pytest.fixture
def document(qapp):
    from lvida_gui.state.document import Document

    return Document()


@pytest.fixture
def settle(qtbot, worker):
    """Call it to wait until no background job is left."""
    return lambda: qtbot.waitUntil(lambda: not worker.jobs, timeout=60_000)
