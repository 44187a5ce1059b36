"""Uploaded sets, kept on disk while they are in use and within a quota."""

import secrets
import shutil
import tempfile
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yolo_viz.datasets import limits, names
from yolo_viz.datasets.findings import quoted
from yolo_viz.errors import InputError


@dataclass
class Upload:
    visitor: str
    folder: Path
    path: Path  # what to read: the folder, or the one zip in it
    size: int
    used: float


class Uploads:
    def __init__(self) -> None:
        self._home = tempfile.TemporaryDirectory(prefix="yolo-viz-uploads-")  # removed when the server ends
        self._uploads: list[Upload] = []  # oldest first
        self._lock = threading.Lock()

    def save(self, visitor: str, files: Sequence[tuple[str, bytes]]) -> Path:
        named = {names.base(names.as_path(name)): data for name, data in files}
        size = sum(map(len, named.values()))
        if len(named) < len(files):
            raise InputError(
                "Two of the files have the same name. Zip the set, so that its folders are kept."
            )
        if size > limits.UPLOAD_BYTES or len(named) > limits.UPLOAD_FILES:
            raise InputError(
                f"An upload may hold {limits.UPLOAD_BYTES // 2**20} MB in {limits.UPLOAD_FILES:,} files. "
                "For a larger set, use `yolo-viz app --data FOLDER` or `yolo-viz audit`."
            )
        folder = Path(self._home.name) / secrets.token_hex(16) / "upload"
        first = next(iter(named))
        path = folder / first if len(named) == 1 and names.suffix(first) == ".zip" else folder
        upload = Upload(visitor, folder, path, size, time.monotonic())
        with self._lock:
            self._make_room(upload)
            self._uploads.append(upload)
        for name, data in named.items():
            try:
                folder.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
            except (OSError, ValueError):
                with self._lock:
                    self._remove([upload])
                raise InputError(f"{quoted(name)} could not be stored on the server.") from None
        return path

    def use(self, visitor: str, path: Path | None) -> Path | None:
        """`path`, if this visitor uploaded it and it is still here."""
        with self._lock:
            self._remove(self._idle_for(limits.UPLOAD_IDLE_SECONDS))
            for upload in self._of(visitor):
                if upload.path == path:
                    upload.used = time.monotonic()
                    return path
        return None

    def _make_room(self, new: Upload) -> None:
        own = self._of(new.visitor)
        leaving = own[: max(len(own) + 1 - limits.UPLOADS_A_VISITOR, 0)]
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
