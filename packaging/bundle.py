"""Build the standalone application for this platform, as a folder and an archive in dist/."""

from __future__ import annotations

import platform
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from lvida.version import __version__

ROOT = Path(__file__).resolve().parents[1]
BUILD, DIST = ROOT / "build", ROOT / "dist"
NAME = "lvida-studio"
APP = "LV-IDA Studio.app"
ICON = ROOT / "resources/lvida_resources/icons/lvida.svg"
SYSTEM = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
SUFFIX = ".tar.gz" if SYSTEM == "linux" else ".zip"
ARCHIVE = DIST / f"{NAME}-{__version__}-{SYSTEM}-{platform.machine().lower()}{SUFFIX}"


def draw_icons() -> None:
    from PySide6.QtGui import QGuiApplication, QImage, QPainter
    from PySide6.QtSvg import QSvgRenderer

    _application = QGuiApplication(["bundle", "-platform", "offscreen"])
    for suffix, side in (".png", 256), (".ico", 256), (".icns", 1024):
        image = QImage(side, side, QImage.Format.Format_ARGB32)
        image.fill(0)
        with QPainter(image) as painter:
            QSvgRenderer(str(ICON)).render(painter)
        if not image.save(str(BUILD / f"{NAME}{suffix}")):
            raise SystemExit(f"Qt could not write the {suffix} icon.")


def without_owner(entry: tarfile.TarInfo) -> tarfile.TarInfo:
    entry.uid = entry.gid = 0
    entry.uname = entry.gname = ""
    entry.mode = 0o755 if entry.mode & 0o100 else 0o644
    return entry


def pack() -> None:
    if SYSTEM == "macos":  # ditto keeps the links and the signature that a plain zip loses
        subprocess.run(["ditto", "-c", "-k", "--keepParent", DIST / APP, ARCHIVE], check=True)
        return
    folder = DIST / NAME
    for file in ROOT / "LICENSE", ROOT / "CHANGELOG.md", BUILD / "THIRD-PARTY-NOTICES.txt":
        shutil.copy(file, folder)
    if SYSTEM == "windows":
        shutil.make_archive(str(ARCHIVE.with_suffix("")), "zip", DIST, NAME)
        return
    (folder / "lvida-gui").symlink_to("lvida")
    shutil.copytree(ROOT / "packaging/linux", folder, dirs_exist_ok=True)
    shutil.copy(BUILD / f"{NAME}.png", folder / "desktop")
    with tarfile.open(ARCHIVE, "w:gz", compresslevel=6) as archive:
        archive.add(folder, NAME, filter=without_owner)


def main() -> None:
    BUILD.mkdir(exist_ok=True)
    draw_icons()
    options = "--noconfirm", "--clean", "--log-level=WARN"
    command = sys.executable, "-m", "PyInstaller", *options, "packaging/lvida.spec"
    if status := subprocess.call(command, cwd=ROOT):
        sys.exit(status)
    pack()
    print(f"Built {ARCHIVE.relative_to(ROOT)} ({ARCHIVE.stat().st_size / 1e6:.0f} MB).")


if __name__ == "__main__":
    main()
