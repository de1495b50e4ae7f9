"""`lvida self-test`: drives the real window, in a folder of its own, through all that it does."""

from __future__ import annotations

import tempfile
import time
import traceback
from pathlib import Path

from lvida_gui.app import Application
from lvida_gui.self_test.driver import Driver, SelfTestError
from lvida_gui.self_test.steps import STEPS
from lvida_gui.system.terminal import say, warn
from lvida_gui.worker.pool import Worker


def run() -> int:
    """Report each step, and return 0 if all of them pass."""
    application = Application.instance() or Application()
    worker = Worker(application)
    with tempfile.TemporaryDirectory(prefix="lvida-", ignore_cleanup_errors=True) as folder:
        try:
            with Driver(Path(folder), worker) as driver:
                passed = all(_passes(driver, title) for title in STEPS)
        finally:
            worker.shutdown()
    if passed:
        say("All is well.")
    return 0 if passed else 1


def _passes(driver: Driver, title: str) -> bool:
    started = time.monotonic()
    try:
        STEPS[title](driver)
        driver.settle()
    except Exception as error:
        cause = str(error) if isinstance(error, SelfTestError) else traceback.format_exc()
        warn(f"FAILED  {title}", *cause.splitlines())
        return False
    say(f"ok      {title} ({time.monotonic() - started:.1f} s)")
    return True
