"""Text from a file, and files that are either written whole or not at all."""

from __future__ import annotations

import os
import re
import secrets
import shutil
import stat
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import charset_normalizer

from lvida.errors import InputError, LimitError

PathLike = str | os.PathLike[str]


def decode(raw: bytes) -> str:
    """The text in UTF-8, UTF-16 or Windows bytes."""
    # The threshold is off because tables of symbols are not prose, and would be turned away.
    matches = charset_normalizer.from_bytes(
        raw, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100.0
    )
    # Bytes that are valid UTF-8 are hardly ever meant as anything else.
    match = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if match is None:
        raise InputError("The file is not text in UTF-8, UTF-16 or the Windows encoding.")
    return str(match)


@contextmanager
def reading(path: PathLike, max_bytes: int) -> Iterator[Path]:
    """Refuse an oversized file, and put the file's name on any error met while reading it."""
    file = Path(path)
    try:
        if file.stat().st_size > max_bytes:
            raise LimitError(f"The file is larger than the limit of {max_bytes // 10**6:,} MB.")
        yield file
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror or error}.") from error
    except InputError as error:
        error.locate(file.name)
        raise


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a scratch path to write to, which takes the place of `path` only if all goes well."""
    check_writable(path)
    with _writing(path), (_streaming if _is_stream(path) else _renaming)(Path(path)) as scratch:
        yield scratch


def write_text(pieces: Iterable[str], path: PathLike, encoding: str = "utf-8") -> None:
    # A data file's name may hold bytes that are no text; JSON reads their escapes.
    with (
        replacing(path) as scratch,
        scratch.open("w", encoding=encoding, errors="backslashreplace", newline="") as file,
    ):
        file.writelines(pieces)


def checked_suffix(path: PathLike, suffixes: Collection[str]) -> str:
    """The extension that picks an output's format, in lower case."""
    suffix = Path(path).suffix.lower()
    if suffix not in suffixes:
        raise InputError(f"Cannot write {path}: its name must end in one of {', '.join(suffixes)}.")
    return suffix


def check_writable(path: PathLike) -> None:
    """Refuse a file that cannot be made, or that a rename would replace against its protection."""
    target = Path(os.path.realpath(path))
    with _writing(path):
        if _is_stream(path):
            return
        if target.is_dir():
            fault = "it is a folder"
        elif not target.parent.is_dir():
            fault = f"there is no folder {target.parent}"
        elif target.exists() and not os.access(target, os.W_OK):
            fault = "it is read-only"
        elif not os.access(target.parent, os.W_OK):
            fault = "its folder is read-only"
        else:
            return
    raise InputError(f"Cannot write {path}: {fault}.")


def same_file(one: PathLike, other: PathLike) -> bool:
    """Whether two paths lead to one file, which need not exist yet."""
    with suppress(OSError):
        if _same_inode(os.stat(one), os.stat(other)):
            return True
    return Path(os.path.realpath(one)) == Path(os.path.realpath(other))


def _same_inode(one: os.stat_result, other: os.stat_result) -> bool:
    # Some drives, such as WebDAV on Windows, give every file the inode 0. So does a console.
    return one.st_ino != 0 and os.path.samestat(one, other)


@contextmanager
def _writing(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error


def _is_stream(path: PathLike) -> bool:
    """Whether this is a device, a pipe or the standard output, which a rename would destroy."""
    try:
        found = os.stat(path)
    except FileNotFoundError:
        return False
    with suppress(OSError):  # there may be no standard output
        if _same_inode(found, os.fstat(1)):
            return True
    return not (stat.S_ISREG(found.st_mode) or stat.S_ISDIR(found.st_mode))


@contextmanager
def _streaming(path: Path) -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        scratch = Path(folder, path.name)
        yield scratch
        with scratch.open("rb") as written, path.open("ab") as stream:
            shutil.copyfileobj(written, stream)


@contextmanager
def _renaming(path: Path) -> Iterator[Path]:
    target = path.resolve()
    # Not hidden, so that what a killed process leaves can be seen for what it is.
    name = target.name.encode(errors="ignore")[:200].decode(errors="ignore")
    _remove_abandoned(target.parent, name)
    scratch = target.with_name(f"{name}.{os.getpid()}-{secrets.token_hex(4)}.unfinished")
    scratch.touch(exist_ok=False)
    try:
        if target.exists():
            shutil.copymode(target, scratch)
        yield scratch
        with scratch.open("rb+") as written:
            os.fsync(written.fileno())
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _remove_abandoned(folder: Path, name: str) -> None:
    """Delete what killed processes had written of this file.

    Other files' scratch is left alone, since its writer may be on another computer.
    """
    scratch = re.compile(re.escape(name) + r"\.(\d{1,9})-[0-9a-f]{8}\.unfinished")
    with suppress(OSError):
        for found in filter(None, map(scratch.fullmatch, os.listdir(folder))):
            # Windows has no signal 0, but refuses to delete a file that is being written.
            if os.name == "nt" or _has_ended(int(found[1])):
                (folder / found[0]).unlink()


def _has_ended(process: int) -> bool:
    try:
        os.kill(process, 0)
    except OSError as error:
        return isinstance(error, ProcessLookupError)
    return False
