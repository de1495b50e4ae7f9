"""What the application keeps between runs: settings, recent files, the log and recovery copies."""

from __future__ import annotations

import os
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QStandardPaths, Signal

MAX_RECENT = 8


class Profile(QObject):
    """All of it is in one folder, so that a test can have its own."""

    recent_changed = Signal()

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.log = folder / "lvida.log"
        self.recovery = folder / "recovery"
        self.settings = QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat, self)

    @classmethod
    def of_user(cls) -> Profile:
        shared = QStandardPaths.writableLocation(
            QStandardPaths.StandardLocation.GenericDataLocation
        )
        return cls(Path(os.environ.get("LVIDA_HOME") or Path(shared, "lvida-studio")))

    @property
    def recent(self) -> list[Path]:
        """Files that were opened or saved, the latest first."""
        names = (self.settings.value(f"recent/{place}") for place in range(MAX_RECENT))
        return [Path(name) for name in names if isinstance(name, str)]

    def set_recent(self, paths: list[Path]) -> None:
        self.settings.remove("recent")
        for place, path in enumerate(paths[:MAX_RECENT]):
            self.settings.setValue(f"recent/{place}", str(path))
        self.recent_changed.emit()

    def remember(self, path: Path) -> None:
        self.set_recent(list(dict.fromkeys([path.absolute(), *self.recent])))
