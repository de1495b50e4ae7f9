"""Test the archive in dist/ as a user gets it: unpacked elsewhere, read-only, with no Python."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from bundle import APP, ARCHIVE, NAME, SYSTEM

MAX_MEGABYTES = 400
FIRST_WINDOW_TARGET = 1.5
PATIENCE = 180
NOBODY = 65534


def unpack(place: Path) -> Path:
    """The `lvida` program of a fresh, read-only copy."""
    place.mkdir()
    subprocess.run(["tar", "-xf", ARCHIVE], cwd=place, check=True)
    for path in (place, *place.rglob("*")):
        if not path.is_symlink():
            path.chmod(path.stat().st_mode & ~0o222)
    inside = {"macos": f"{APP}/Contents/MacOS/lvida", "windows": f"{NAME}/lvida.exe"}
    return place / inside.get(SYSTEM, f"{NAME}/lvida")


def sizes(folder: Path) -> dict[Path, int]:
    return {path: path.lstat().st_size for path in folder.rglob("*")}


def new_user(home: Path) -> dict[str, Any]:
    """Arguments for `subprocess` that give a program an empty home and nothing on its path."""
    home.mkdir()
    settings = {name: os.environ[name] for name in ("SYSTEMROOT", "WINDIR") if name in os.environ}
    places = "PATH", "HOME", "TMPDIR", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"
    settings |= dict.fromkeys(places, str(home)) | {"LANG": "C.UTF-8"}
    user: dict[str, Any] = {"cwd": home, "env": settings}
    if sys.platform != "win32" and os.geteuid() == 0:  # nothing is read-only for root
        os.chown(home, NOBODY, NOBODY)
        user |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    return user


@contextmanager
def running(*command: str | Path, **options: Any) -> Iterator[subprocess.Popen[str]]:
    """A program that is ended afterwards, with any processes that it has started."""
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGTERM)


@contextmanager
def x_display() -> Iterator[str]:
    screen = "-screen", "0", "1440x900x24"
    command = "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", *screen
    with running(*command, stdout=subprocess.PIPE) as server:
        if not server.stdout or not (number := server.stdout.readline().strip()):
            raise SystemExit("Xvfb did not start.")
        yield f":{number}"


def seconds_to_window(program: Path, user: dict[str, Any]) -> float:
    search = "xdotool", "search", "--onlyvisible", "--name", "LV-IDA Studio"
    settings = {**os.environ, "DISPLAY": user["env"]["DISPLAY"]}
    start = time.perf_counter()
    with running(program, **user) as application:
        while subprocess.run(search, env=settings, capture_output=True).returncode:
            if application.poll() is not None or time.perf_counter() > start + PATIENCE:
                raise SystemExit("The application showed no window.")
            time.sleep(0.02)
        return time.perf_counter() - start


def exercise(program: Path, user: dict[str, Any]) -> None:
    def lvida(line: str) -> None:
        print(f"$ lvida {line}", flush=True)
        if status := subprocess.run([program, *line.split()], timeout=PATIENCE, **user).returncode:
            raise SystemExit(f"It failed with status {status}.")

    lvida("--version")
    lvida("examples .")
    lvida("check heart.pag.txt")
    lvida("estimate --graph heart.pag.txt --data heart.csv --output report.pdf")
    if not (user["cwd"] / "report.pdf").read_bytes().startswith(b"%PDF"):
        raise SystemExit("The report is not a PDF.")
    if SYSTEM != "linux":
        lvida("self-test")
        return
    with x_display() as display:
        user["env"] |= {"DISPLAY": display, "QT_QPA_PLATFORM": "xcb"}
        lvida("self-test")
        times = [seconds_to_window(program.with_name("lvida-gui"), user) for _ in range(3)]
    # A busy machine is no fault of the build, so the time is reported and not enforced.
    verdict = "met" if max(times) <= FIRST_WINDOW_TARGET else "MISSED"
    listed = ", ".join(f"{seconds:.2f}" for seconds in times)
    print(f"First window: {listed} s (target {FIRST_WINDOW_TARGET} s: {verdict})")


def main() -> None:
    if not ARCHIVE.exists():
        raise SystemExit(f"There is no {ARCHIVE.name}. Build it with: packaging/run.py bundle")
    with tempfile.TemporaryDirectory() as scratch:
        Path(scratch).chmod(0o755)
        place = Path(scratch, "Études causales")
        program = unpack(place)
        before = sizes(place)
        megabytes = sum(before.values()) / 1e6
        print(f"Unpacked: {megabytes:.0f} MB (limit {MAX_MEGABYTES} MB)", flush=True)
        if megabytes > MAX_MEGABYTES:
            raise SystemExit("The bundle is too large.")
        exercise(program, new_user(Path(scratch, "home")))
        if sizes(place) != before:
            raise SystemExit("The application wrote into its own folder.")
    print("The bundle works.")


if __name__ == "__main__":
    main()
