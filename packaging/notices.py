"""The licence notices of whatever a bundle holds."""

from __future__ import annotations

import platform
import re
import shutil
import subprocess
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib import metadata
from pathlib import Path

_LICENCE_FILE = re.compile(r"licen[cs]e|copying|notice", re.IGNORECASE)
_QT = "pyside6_essentials", "shiboken6"
PREFACE = """\
LV-IDA Studio is under the MIT licence; see LICENSE. This build also holds the software below.
"""
QT_NOTICE = """\
Copyright (C) The Qt Company Ltd. and other contributors.

Qt and Qt for Python (PySide6 and Shiboken6) are used unmodified, under the GNU Lesser General
Public License, version 3. Its text follows, with that of the General Public License that it
extends. They are separate shared libraries in this build's PySide6 and shiboken6 folders, and you
may replace them with compatible versions. Their source is at https://download.qt.io/. The notices
of the code that Qt includes, such as ICU, are at https://doc.qt.io/qt-6/licenses-used-in-qt.html.
"""


def notices(sources: Iterable[str]) -> str:
    """The notices for a bundle that is made from these files."""
    files = {Path(source).resolve() for source in sources}
    parts = [*_python(), *_distributions(files), *_system_libraries(files)]
    rule = "=" * 100
    return "\n".join([PREFACE, *(f"{rule}\n{title}\n{rule}\n\n{text}" for title, text in parts)])


def _read(files: Iterable[Path]) -> str:
    return "\n".join(file.read_text("utf-8", errors="replace") for file in files)


def _python() -> Iterator[tuple[str, str]]:
    places = (
        Path(folder, "LICENSE.txt") for folder in (sysconfig.get_path("stdlib"), sys.base_prefix)
    )
    text = _read(filter(Path.exists, places))
    yield (
        f"Python {platform.python_version()}",
        text or "See https://docs.python.org/3/license.html\n",
    )


def _distributions(files: set[Path]) -> Iterator[tuple[str, str]]:
    texts = _read(sorted(Path(__file__).with_name("licences").iterdir()))
    yield f"Qt and Qt for Python {metadata.version(_QT[0])}", f"{QT_NOTICE}\n{texts}"
    for found in sorted(metadata.distributions(), key=lambda found: found.name.lower()):
        name = found.name.lower().replace("-", "_")
        home = Path(str(found.locate_file(""))).resolve()
        own = [home / file for file in found.files or ()]
        # PyInstaller's own part is the launcher.
        if name in (*_QT, "lvida_studio") or (name != "pyinstaller" and files.isdisjoint(own)):
            continue
        in_metadata = (file for file in own if ".dist-info" in str(file))
        text = _read(file for file in in_metadata if _LICENCE_FILE.match(file.name))
        if not text:
            raise SystemExit(f"{found.name} is in the bundle, but has no licence file.")
        yield f"{found.name} {found.version}", text


def _system_libraries(files: set[Path]) -> Iterator[tuple[str, str]]:
    """The libraries copied from the Linux system that made the build."""
    libraries = sorted(
        file
        for file in files
        if re.match(r"(/usr)?/lib(64)?/", str(file)) and "python" not in str(file)
    )
    if not libraries:
        return
    if not shutil.which("dpkg-query"):
        listed = "\n".join(file.name for file in libraries)
        yield (
            "System libraries",
            f"Each has the licence that its distribution states.\n\n{listed}\n",
        )
        return
    # By name, since a package may list under /lib what is really under /usr/lib.
    search = ["dpkg-query", "--search", *(f"*/{file.name}" for file in libraries)]
    owners = subprocess.run(search, capture_output=True, text=True).stdout.splitlines()
    cited = set()
    for package in sorted({line.split(":")[0] for line in owners}):
        text = _read(Path("/usr/share/doc", package).glob("copyright"))
        cited.update(re.findall(r"/usr/share/common-licenses/[\w.-]*\w", text))
        yield f"{package}, whose source its distribution publishes", text
    for licence in filter(Path.exists, map(Path, sorted(cited))):
        yield f"{licence}, cited above", _read([licence])
