"""Starting the application, and catching what nothing else catches."""

from __future__ import annotations

import contextlib
import gc
import logging
import signal
import sys
from collections.abc import Iterator, Sequence
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication

from lvida import __version__
from lvida_gui.state.profile import Profile
from lvida_gui.widgets.dialogs import APPLICATION, FaultDialog
from lvida_gui.widgets.theme import application_icon
from lvida_gui.window.main import MainWindow
from lvida_gui.worker.pool import Worker


class Application(QApplication):
    """macOS passes a double-clicked file as an event, not as an argument."""

    window: MainWindow | None = None

    def __init__(self) -> None:
        super().__init__(["lvida-studio"])
        self.setApplicationName(APPLICATION)
        self.setApplicationVersion(__version__)
        self.setDesktopFileName("lvida-studio")
        self.setWindowIcon(application_icon())

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and self.window:
            self.window.opener.open([Path(event.file())])
        return super().event(event)


def run(files: Sequence[str] = (), example: str | None = None) -> int:
    """Show the window until the user closes it."""
    application = Application()
    # Python's handler would turn Ctrl+C into an error dialog. The recovery copy survives it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    profile, worker = Profile.of_user(), Worker()
    window = application.window = MainWindow(profile, worker)
    window.show()
    gc.freeze()  # or a full collection would stall the window to walk every library's objects

    def freeze_again() -> None:
        if "pandas" in sys.modules:
            window.document.changed.disconnect(freeze_again)
            gc.freeze()

    window.document.changed.connect(freeze_again)
    QTimer.singleShot(0, lambda: window.start([Path(file) for file in files], example))
    try:
        with reporting_faults(window, profile.log):
            return application.exec()
    finally:
        worker.shutdown()


@contextlib.contextmanager
def reporting_faults(window: MainWindow, log: Path) -> Iterator[None]:
    """Log each unexpected error, put the work somewhere safe, and tell the user."""
    logger = logging.getLogger("lvida_gui")
    with contextlib.suppress(OSError):  # the window is of use without a log
        log.parent.mkdir(parents=True, exist_ok=True)
    handler = RotatingFileHandler(
        log, maxBytes=10**6, backupCount=1, encoding="utf-8", errors="replace", delay=True
    )
    handler.setFormatter(logging.Formatter(f"%(asctime)s version {__version__}: %(message)s"))

    def report(kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        logger.error("Unexpected error", exc_info=error)
        window.recovery.update()
        # A fault in painting comes again with every frame.
        if not window.findChild(FaultDialog):
            QTimer.singleShot(0, FaultDialog(window, error).open)

    logger.addHandler(handler)
    usual, sys.excepthook = sys.excepthook, report
    try:
        yield
    finally:
        sys.excepthook = usual
        logger.removeHandler(handler)
        handler.close()
