"""Write files whole or not at all, and never over someone else's."""

import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from secrets import token_hex

from yolo_viz.errors import InputError

_READER_SECONDS = 2.0
_MARK_WITHIN_BYTES = 4096


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which then replaces `path` at once: readers see the old file or the new."""
    partial = _partial_beside(path)
    try:
        yield partial
        _rename_once_unread(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def write_output(path: Path, data: bytes, mark: bytes) -> None:
    """Write a command's file. An old one is replaced only if it has `mark` near its start, as ours do."""
    with _failures_named(path):
        if path.is_symlink() or (path.exists() and not _has_mark(path, mark)):
            raise InputError(f"{path}: exists, and this command did not write it; choose another name")
        with replacing(path) as partial:
            partial.write_bytes(data)


@contextmanager
def new_folder(path: Path) -> Iterator[Path]:
    """A folder to fill, which then becomes `path`. That must be absent or empty."""
    with _failures_named(path):
        target = path.resolve()
        if target.exists() and not (target.is_dir() and not any(target.iterdir())):
            raise InputError(f"{path}: exists and is not an empty folder; choose another name")
        partial = _partial_beside(target)
        try:
            partial.mkdir(parents=True)
            yield partial
            if target.exists():  # it may be a shell's working folder, or a mount point
                for entry in partial.iterdir():
                    shutil.move(entry, target)
            else:
                partial.rename(target)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _partial_beside(path: Path) -> Path:
    return path.with_name(f".partial-{token_hex(4)}{path.suffix}")  # Keras and NumPy go by the suffix


def _rename_once_unread(source: Path, target: Path) -> None:
    """Windows refuses to replace a file while someone is reading it."""
    deadline = time.monotonic() + _READER_SECONDS
    while True:
        try:
            source.replace(target)
            return
        except PermissionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(0.01)


def _has_mark(path: Path, mark: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return mark in file.read(_MARK_WITHIN_BYTES)


@contextmanager
def _failures_named(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
