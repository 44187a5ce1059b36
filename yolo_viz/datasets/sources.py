"""The files of a set, in a folder or archives. Only listed files are opened, so no path leads outside."""

import os
import stat
import threading
import zipfile
from pathlib import Path
from typing import Any

from yolo_viz.datasets import archives, limits
from yolo_viz.datasets.archives import decoded_name
from yolo_viz.datasets.findings import Finding, quoted
from yolo_viz.datasets.names import is_image
from yolo_viz.errors import InputError

_CLUTTER = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"}
_opening = threading.Lock()


class UnreadableError(Exception):
    """One file cannot be read. It becomes a finding, and the rest of the set is still read."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause)
        self.place = place


class Files:
    """Files by their path within the set."""

    def __init__(self, root: Path, encoding: str | None = None) -> None:
        self.root, self.encoding = root, encoding
        self.archives: dict[str, Path] = {}  # by the prefix that their members get
        self.names_on_disk: dict[str, str] = {}  # where they are in another encoding
        self.pictures: Files | None = None  # when they lie apart from the labels
        self._members: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}
        self._is_open = False

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_members": {}, "_is_open": False}

    def open_archives(self) -> list[Finding]:
        members, findings = {}, []
        for prefix, path in self.archives.items():
            archive, guessed = archives.open_archive(path, self.encoding), []
            for member in archive.infolist():
                name, is_guess = archives.member_name(member, self.encoding)
                parts = [part for part in name.split("/") if part not in ("", ".")]
                if ".." in parts or stat.S_ISLNK(member.external_attr >> 16):
                    findings.append(_skipped(prefix + name, "a link, or a path that leaves the archive"))
                elif parts and not name.endswith("/") and not any(map(_is_clutter, parts)):
                    members[prefix + "/".join(parts)] = (archive, member)
                    guessed += [name] * is_guess
            if guessed:
                cause = f"its names were read as {archives.ZIP_CODE_PAGE}, as in {quoted(guessed[0])}"
                findings.append(Finding("assumed-encoding", path.name, path.name, "", cause))
        self._members, self._is_open = members, True
        return findings

    @property
    def members(self) -> dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]]:
        if self.archives and not self._is_open:
            with _opening:
                if not self._is_open:
                    self.open_archives()
        return self._members

    def size(self, name: str) -> int:
        """In bytes; 0 for a file that has gone."""
        if name in self.members:
            return self.members[name][1].file_size
        path = self.root / self.names_on_disk.get(name, name)
        return path.stat().st_size if path.is_file() else 0

    def read(self, name: str, limit: int) -> bytes:
        if self.pictures and is_image(name):
            return self.pictures.read(name, limit)
        try:
            if name in self.members:
                archive, member = self.members[name]
                return archive.read(member) if member.file_size <= limit else _too_large(limit)
            path = f"{self.root}/{self.names_on_disk.get(name, name)}"
            with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path a file is slow)
                size = os.fstat(file.fileno()).st_size
                return file.read(size) if size <= limit else _too_large(limit)
        except OSError as error:
            raise UnreadableError(error.strerror or "the file is damaged") from None
        except archives.ZIP_ERRORS:
            raise UnreadableError("this part of the zip is damaged") from None


def _too_large(limit: int) -> bytes:
    raise UnreadableError(f"larger than the limit of {limit // 2**20:,} MB")


def list_files(root: Path, encoding: str | None = None) -> tuple[Files, list[str], list[Finding]]:
    """The files of a folder or archive, their sorted names, and a finding for each that is not followed."""
    files = Files(root, encoding)
    names, findings = _walk(files) if root.is_dir() else ([], [])
    if not root.is_dir():
        files.archives = {"": root}
    elif not any(map(is_image, names)) or all(is_image(name) or archives.is_archive(name) for name in names):
        # Without both pictures and labels beside them, the archives in the folder are part of the set.
        packed = list(filter(archives.is_archive, names))
        for name in packed:
            files.archives[f"{archives.without_suffix(name)}/" if len(packed) > 1 else ""] = root / name
        names = [name for name in names if not archives.is_archive(name)]
    findings += files.open_archives()
    return files, sorted({*names, *files.members}), findings


def _walk(files: Files) -> tuple[list[str], list[Finding]]:
    root, names, skipped = files.root, [], []
    folders, linked = [""], set()
    while folders:
        folder = folders.pop()
        try:
            entries = [entry for entry in os.scandir(root / folder) if not _is_clutter(entry.name)]
        except OSError as error:
            skipped.append(_skipped(folder or ".", f"the folder cannot be listed ({error.strerror})"))
            continue
        for entry in entries:
            name = folder + entry.name
            shown = name if name.isascii() else decoded_name(os.fsencode(name), files.encoding)
            if shown is None:
                cause = "its name is not UTF-8; rename it, or give the encoding"
                skipped.append(_skipped(name.encode(errors="replace").decode(), cause))
                continue
            if shown != name:
                files.names_on_disk[shown] = name
            if entry.is_symlink():
                target = Path(os.path.realpath(entry))
                if not target.is_relative_to(root) or not os.path.exists(target):  # noqa: PTH110 (never raises)
                    skipped.append(_skipped(shown, "a link that is broken or leads outside the set"))
                    continue
                if target.is_dir() and (target in linked or (root / folder).resolve().is_relative_to(target)):
                    continue  # a loop, or a folder that another link has brought in
                linked.add(target)
            if entry.is_dir():
                folders.append(name + "/")
            elif entry.is_file():
                names.append(shown)
        if len(names) + len(folders) > limits.FILES:
            raise InputError(f"{root.name}: holds more than the limit of {limits.FILES:,} files")
    return names, skipped


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _skipped(name: str, cause: str) -> Finding:
    return Finding("skipped-file", name, name, "", cause)
