"""A window with a profile of its own, and the means to work it as a user does."""

from __future__ import annotations

import sys
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QCoreApplication, QEvent, QEventLoop, QMimeData, QPoint, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox, QWidget

from lvida import Result
from lvida_gui.state.live import State
from lvida_gui.state.profile import Profile
from lvida_gui.widgets.dialogs import FaultDialog
from lvida_gui.widgets.plot_view import plotter
from lvida_gui.window.main import MainWindow
from lvida_gui.worker.pool import Worker

_PATIENCE = 120.0


class SelfTestError(Exception):
    """The window did not do what it should."""


def expect(condition: object, failure: str) -> None:
    if not condition:
        raise SelfTestError(failure)


class Driver:
    """As a context manager, it also notices errors that Qt would only print."""

    def __init__(self, folder: Path, worker: Worker) -> None:
        self.folder = folder
        self.window = MainWindow(Profile(folder / "profile"), worker)
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()
        QTest.qWaitForWindowExposed(self.window)
        self._faults: list[str] = []

    def __enter__(self) -> Driver:
        self._usual_hook, sys.excepthook = sys.excepthook, self._note_fault
        return self

    def __exit__(self, *_: object) -> None:
        sys.excepthook = self._usual_hook
        self.window.document.undo_stack.setClean()
        self.window.worker.cancel_all()
        self.window.close()
        self.window.deleteLater()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def _note_fault(self, kind: object, error: BaseException, _: TracebackType | None) -> None:
        self._faults.append("".join(traceback.format_exception(error)))

    def wait(self, done: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE
        while True:
            QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
            QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            expect(not self._faults, "\n".join(self._faults))
            if done():
                return
            expect(time.monotonic() < deadline, "The window did not respond in time.")
            time.sleep(0.002)

    def settle(self) -> None:
        """Wait for all background work. Any message box is a failure."""
        window = self.window

        def idle() -> bool:
            computing = window.worker.jobs or window.live.state is State.WORKING
            return not (computing or window.workspace.canvas.busy or plotter().jobs)

        self.wait(idle)
        for box in window.findChildren(QMessageBox):
            expect(not box.isVisible(), box.text())
        for fault in window.findChildren(FaultDialog):
            raise SelfTestError(fault.details)

    def result(self) -> Result:
        """The current result, once there is one."""
        self.settle()
        live = self.window.live
        if live.state is not State.CURRENT or live.result is None:
            details = getattr(live.error, "details", "") or live.error or live.state.name
            raise SelfTestError(f"There is no current result: {details}")
        return live.result

    def click(self, widget: QWidget) -> None:
        QTest.mouseClick(widget, Qt.MouseButton.LeftButton)

    def drop(self, *paths: Path, at: QPoint | None = None) -> None:
        """Drag files onto the window."""
        mime = QMimeData()
        mime.setUrls([QUrl.fromLocalFile(path) for path in paths])
        left, plain = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        how = Qt.DropAction.CopyAction, mime, left, plain
        at = at or self.window.rect().center()
        for event in QDropEvent(at, *how, QEvent.Type.DragEnter), QDropEvent(at, *how):
            QCoreApplication.sendEvent(self.window.windowHandle(), event)

    def start_afresh(self) -> None:
        self.window.document.undo_stack.setClean()
        self.window.new_study()
