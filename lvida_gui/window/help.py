"""What the Help menu opens."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from PySide6.QtCore import QUrl, qVersion
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from lvida.version import __version__
from lvida_gui.dialogs import APPLICATION, message_box
from lvida_gui.icons import application_icon
from lvida_gui.window.profile import Profile

if TYPE_CHECKING:
    from lvida_gui.manual import ManualWindow


class Help:
    def __init__(self, window: QWidget, profile: Profile) -> None:
        self._window, self._log = window, profile.log

    @cached_property
    def manual(self) -> ManualWindow:
        from lvida_gui.manual import ManualWindow

        return ManualWindow(self._window)

    def show_manual(self, page: str = "") -> None:
        self.manual.show_page(page)

    def show_log(self) -> None:
        if not self._log.exists():
            self._say("The log is empty: nothing has gone wrong.").open()
        elif not QDesktopServices.openUrl(QUrl.fromLocalFile(self._log)):
            self._say(f"The log is the text file {self._log}").open()

    def show_about(self) -> None:
        box = self._say(
            f"{APPLICATION} {__version__}\n\n"
            "Bounds on causal effects when some common causes were never measured, by LV-IDA "
            "(Malinsky and Spirtes, 2016) and LV-IDA+ (Bejos, 2020).\n\n"
            f"Free software under the MIT licence. It uses Qt {qVersion()} and PySide6 under the "
            "LGPL, version 3."
        )
        box.setIconPixmap(application_icon().pixmap(64))
        box.open()

    def _say(self, text: str) -> QMessageBox:
        return message_box(self._window, QMessageBox.Icon.Information, text)
