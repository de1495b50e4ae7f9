"""Set up the project's environment in .venv if need be, then run one task in it.

app [ARGUMENT ...]    run `lvida` with these arguments; with none, open it on an example
test [ARGUMENT ...]   run the tests; arguments go to pytest
test-oldest [...]     the same in build/oldest, with each dependency at its declared minimum
tex                   install TeX on Linux, without which the tests compile no LaTeX
lint                  check the formatting, lint rules, types and import layers
bundle                build the standalone application in dist/
test-bundle           unpack that build elsewhere, and test it in a real window
"""

from __future__ import annotations

import argparse
import hashlib
import importlib.util
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 - this script is the first to meet an old Python
    sys.exit(f"LV-IDA Studio needs Python 3.11 or later; this is {sys.version.split()[0]}.")

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT))

from lvida_gui.system.libraries import Package, advice, install_commands, missing_libraries  # noqa: E402

ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
CONSTRAINTS = Path("packaging", "constraints.txt")
FONT = Package("fonts-dejavu-core", "dejavu-sans-fonts", "ttf-dejavu")
VENV = Package(f"python3.{sys.version_info.minor}-venv", "python3-pip", "python-pip")
POPPLER = Package("poppler-utils", "/usr/bin/pdftotext", "poppler")
TEX = Package(
    "texlive-latex-recommended", "texlive-collection-latexrecommended", "texlive-latexrecommended"
)
TOOLS = {
    "bundle": {"objdump": Package("binutils", "binutils", "binutils")},
    "test-bundle": {
        "Xvfb": Package("xvfb", "/usr/bin/Xvfb", "xorg-server-xvfb"),
        "xdotool": Package("xdotool", "xdotool", "xdotool"),
    },
}
"""The programs that a task needs on Linux, with their packages."""


def call(*command: str | Path, cwd: Path | None = ROOT) -> None:
    """Run a program, and stop with its status if it fails."""
    if status := subprocess.call(command, cwd=cwd):
        sys.exit(status)


def has_tex() -> bool:
    search = "kpsewhich", "booktabs.sty"
    return bool(shutil.which("pdflatex")) and not subprocess.call(search, stdout=subprocess.DEVNULL)


def missing_packages(task: str) -> list[Package]:
    missing = [package for tool, package in TOOLS.get(task, {}).items() if not shutil.which(tool)]
    if not (PROGRAMS / "pip").exists() and not importlib.util.find_spec("ensurepip"):
        missing.append(VENV)
    if task == "tex" and not has_tex():
        missing.append(TEX)
    if task not in ("lint", "tex"):
        missing += missing_libraries(window=task not in ("test", "test-oldest"))
        if not any(Path("/usr/share/fonts").rglob("*.[ot]t[fc]")):
            missing.append(FONT)
    return missing


def install_packages(packages: list[Package]) -> bool:
    """Install system packages, if that needs no password. The result says whether it was done."""
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    commands = install_commands(packages)
    if not all(map(shutil.which, (commands[0][0], *as_root[:1]))):
        return False
    if subprocess.run([*as_root, "true"], capture_output=True).returncode:
        return False
    print("Installing system packages.", file=sys.stderr)
    quiet = [*as_root, "env", "DEBIAN_FRONTEND=noninteractive"]
    # Refreshing the index fails if any one source is down, so only the last step counts.
    statuses = [subprocess.call([*quiet, *step], stdout=sys.stderr) for step in commands]
    return statuses[-1] == 0


def prepare_system(task: str) -> None:
    """Install what a task needs on Linux, or stop and say how."""
    if (missing := missing_packages(task)) and not install_packages(missing):
        sys.exit(f"{advice(missing)}\nThen run this command again.")
    if task == "test" and not shutil.which("pdftotext"):
        install_packages([POPPLER])  # without it, the tests that read PDFs are skipped


def prepare_environment(extras: str) -> None:
    """Install the project with its pinned dependencies, unless that has been done already."""
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", CONSTRAINTS))
    wanted = hashlib.sha256(recipe).hexdigest()
    origin, stamp = ENVIRONMENT / "origin", ENVIRONMENT / f"installed{extras}"
    # An environment holds absolute paths, so it survives neither a move nor its Python's removal.
    moved = origin.exists() and origin.read_bytes() != bytes(ROOT)
    if moved or not all(shutil.which(name, path=PROGRAMS) for name in ("python", "pip")):
        print(f"Making the environment in {ENVIRONMENT}.", file=sys.stderr)
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
    origin.write_bytes(bytes(ROOT))
    if not stamp.exists() or stamp.read_text() != wanted:
        print("Installing the dependencies. This takes a minute or two, once.", file=sys.stderr)
        pip = PROGRAMS / "python", "-m", "pip", "--quiet", "--disable-pip-version-check"
        call(*pip, "install", "--constraint", CONSTRAINTS, "--editable", f".{extras}")
        stamp.write_text(wanted)


def prepare_oldest() -> Path:
    """Make an environment with the oldest dependencies allowed, and give its programs' folder."""
    import tomllib  # an old Python must get as far as the message above

    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    oldest = [line.replace(">=", "==") for line in project["dependencies"]]
    programs = ROOT / "build" / "oldest" / PROGRAMS.name
    venv.create(programs.parent, clear=True, symlinks=os.name != "nt", with_pip=True)
    tools = "pytest", "pytest-qt", "pytest-xdist"
    call(programs / "python", "-m", "pip", "--quiet", "install", *oldest, *tools, "--editable", ".")
    return programs


def run_tests(programs: Path, arguments: list[str]) -> None:
    # The test processes fill the cores already.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    call(programs / "pytest", "--numprocesses=auto", "--dist=worksteal", *arguments)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    tasks = "app", "test", "test-oldest", "tex", "lint", "bundle", "test-bundle"
    parser.add_argument("task", choices=tasks)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, metavar="ARGUMENT")
    args = parser.parse_args()
    if sys.platform == "linux":
        prepare_system(args.task)
    if args.task == "test-oldest":
        run_tests(prepare_oldest(), args.arguments)
    if args.task in ("test-oldest", "tex"):
        return
    prepare_environment("" if args.task == "app" else "[dev]")
    if args.task == "app":
        call(PROGRAMS / "lvida", *(args.arguments or ["--example"]), cwd=None)
    elif args.task == "test":
        run_tests(PROGRAMS, args.arguments)
    elif args.task == "lint":
        call(PROGRAMS / "ruff", "format", "--check")
        call(PROGRAMS / "ruff", "check")
        call(PROGRAMS / "mypy")
        call(PROGRAMS / "lint-imports")
    else:
        script = {"bundle": "bundle.py", "test-bundle": "try_bundle.py"}[args.task]
        call(PROGRAMS / "python", Path("packaging", script), *args.arguments)


if __name__ == "__main__":
    try:
        main()
    except KeyboardInterrupt:
        sys.exit(130)
