"""Uploaded sets, kept on disk while they are in use and within a quota."""

import io
import os
import secrets
import shutil
import subprocess
import tempfile
import threading
import time
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from yolo_viz.datasets import archives, limits, names
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.survey import LABEL_SUFFIXES
from yolo_viz.errors import InputError
from yolo_viz.runtime.processes import ask_child_to_stop, start_child


@dataclass(eq=False)
class Upload:
    visitor: str
    folder: Path
    sizes: dict[str, int]  # of each file, in bytes
    stands_alone: bool  # as one archive with pictures and labels does: nothing is added to it
    used: float
    is_set_aside: bool = False

    @property
    def path(self) -> Path:
        """What to read: the folder, or the one archive in it."""
        first = next(iter(self.sizes))
        return self.folder / first if len(self.sizes) == 1 and archives.is_archive(first) else self.folder

    @property
    def size(self) -> int:
        return sum(self.sizes.values())


class Uploads:
    def __init__(self) -> None:
        self._uploads: list[Upload] = []  # oldest first
        self._lock = threading.Lock()

    @cached_property
    def _home(self) -> Path:
        home = tempfile.mkdtemp(prefix="yolo-viz-uploads-")
        self._janitor = start_child(f"{__package__}.janitor", home, stdout=subprocess.PIPE)
        assert self._janitor.stdout
        with self._janitor.stdout as answers:
            answers.readline()
        return Path(home)

    def close(self) -> None:
        """Remove every upload now. The server's end does the same."""
        if self.__dict__.pop("_home", None):
            ask_child_to_stop(self._janitor)
            self._janitor.wait()

    def save(self, visitor: str, files: Sequence[tuple[str, bytes]], onto: Upload | None = None) -> Upload:
        """The files join those of `onto`, in a new folder: a queued run may be waiting for the old one."""
        named = {names.base(names.as_path(name)): data for name, data in files}
        if len(named) < len(files):
            raise InputError(
                "Two of the files have the same name. Zip the set, so that its folders are kept."
            )
        alone = len(named) == 1 and _stands_alone(*next(iter(named.items())))
        earlier = {} if alone or not onto or onto.stands_alone else onto.sizes
        sizes = earlier | {name: len(data) for name, data in named.items()}
        if sum(sizes.values()) > limits.UPLOAD_BYTES or len(sizes) > limits.UPLOAD_FILES:
            raise InputError(
                f"An upload may hold {limits.UPLOAD_BYTES // 2**20} MB in {limits.UPLOAD_FILES:,} files. "
                "For a larger set, use `yolo-viz app --data FOLDER` or `yolo-viz audit`."
            )
        with self._lock:
            upload = Upload(
                visitor, self._home / secrets.token_hex(16) / "upload", sizes, alone, time.monotonic()
            )
            self._make_room(upload, onto)
            self._uploads.append(upload)
        for name in sizes:
            try:
                upload.folder.mkdir(parents=True, exist_ok=True)
                if name in named:
                    (upload.folder / name).write_bytes(named[name])
                elif onto:
                    os.link(onto.folder / name, upload.folder / name)
            except OSError, ValueError:
                with self._lock:
                    self._remove([upload])
                raise InputError(f"{quoted(name)} could not be stored on the server.") from None
        return upload

    def use(self, visitor: str, path: Path | None) -> Upload | None:
        """This visitor's upload at `path` if it is still here; with no path, their latest."""
        with self._lock:
            self._remove(self._idle_for(limits.UPLOAD_IDLE_SECONDS))
            for upload in reversed(self._of(visitor)):
                if path == upload.path or (path is None and not upload.is_set_aside):
                    upload.used = time.monotonic()
                    return upload
        return None

    def set_aside(self, visitor: str) -> None:
        """The visitor starts afresh. Their files stay for now, for another tab or a queued run."""
        with self._lock:
            for upload in self._of(visitor):
                upload.is_set_aside = True

    def _make_room(self, new: Upload, needed: Upload | None) -> None:
        own = self._of(new.visitor)
        leaving = [one for one in own if one is not needed][: max(len(own) + 1 - limits.UPLOADS_A_VISITOR, 0)]
        idle = [
            upload for upload in self._idle_for(limits.UPLOAD_IDLE_SECONDS_WHEN_FULL) if upload not in leaving
        ]
        while (
            new.size + sum(kept.size for kept in self._uploads if kept not in leaving)
            > limits.ALL_UPLOADS_BYTES
        ):
            if not idle:
                raise InputError("The server has no room for more uploads now. Try again later.")
            leaving.append(idle.pop(0))
        self._remove(leaving)

    def _of(self, visitor: str) -> list[Upload]:
        return [upload for upload in self._uploads if upload.visitor == visitor]

    def _idle_for(self, seconds: float) -> list[Upload]:
        return [upload for upload in self._uploads if time.monotonic() - upload.used > seconds]

    def _remove(self, uploads: list[Upload]) -> None:
        for upload in uploads:
            self._uploads.remove(upload)
            shutil.rmtree(upload.folder.parent, ignore_errors=True)


def _stands_alone(name: str, data: bytes) -> bool:
    """An archive does, unless it is a zip of pictures alone or of labels alone."""
    if not archives.is_archive(name):
        return False
    try:
        inside = zipfile.ZipFile(io.BytesIO(data)).namelist()
    except (OSError, ValueError, *archives.ZIP_ERRORS):
        return True
    return any(map(names.is_image, inside)) and any(names.suffix(one) in LABEL_SUFFIXES for one in inside)
