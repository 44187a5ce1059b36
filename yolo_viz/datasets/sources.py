"""The files of a set, in a folder or a zip. Only listed files can be opened, so no path leads outside."""

import contextlib
import os
import stat
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from yolo_viz.datasets import limits
from yolo_viz.datasets.findings import Finding
from yolo_viz.datasets.names import is_image, suffix
from yolo_viz.errors import InputError

_CLUTTER = {"__macosx", "__pycache__", "@eadir", "$recycle.bin", "thumbs.db", "desktop.ini"}
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)


class UnreadableError(Exception):
    """One file cannot be read. It becomes a finding, and the rest of the set is still read."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(cause)
        self.place = place


class Files:
    """Files by their path within the set. Archives are read in place, never unpacked."""

    def __init__(self, root: Path, archives: dict[str, Path]) -> None:
        self.root = root
        self.archives = archives  # by the prefix that their members get
        self._members: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}
        self._opened_by = 0

    def __reduce__(self) -> tuple[type, tuple[Path, dict[str, Path]]]:
        return Files, (self.root, self.archives)

    def open_archives(self) -> list[Finding]:
        members, skipped = {}, []
        for prefix, path in self.archives.items():
            archive = _open_archive(path)
            for member in archive.infolist():
                name = _member_name(member)
                parts = [part for part in name.split("/") if part not in ("", ".")]
                if ".." in parts or stat.S_ISLNK(member.external_attr >> 16):
                    skipped.append(_skipped(prefix + name, "a link, or a path that leaves the archive"))
                elif parts and not name.endswith("/") and not any(map(_is_clutter, parts)):
                    members[prefix + "/".join(parts)] = (archive, member)
        # A forked process shares the parent's position in the file, so it opens the archives for itself.
        self._members, self._opened_by = members, os.getpid()
        return skipped

    @property
    def members(self) -> dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]]:
        if self._opened_by != os.getpid():
            self.open_archives()
        return self._members

    @contextlib.contextmanager
    def open(self, name: str, limit: int) -> Iterator[tuple[IO[bytes], int]]:
        """The file, and its size in bytes."""
        try:
            if name in self.members:
                archive, member = self.members[name]
                file, size = archive.open(member), member.file_size
            else:
                file = open(f"{self.root}/{name}", "rb")  # noqa: PTH123, SIM115 (a Path a file is slow)
                size = os.fstat(file.fileno()).st_size
            with file:
                if size > limit:
                    raise UnreadableError(f"larger than the limit of {limit // 2**20:,} MB")
                yield file, size
        except OSError as error:
            raise UnreadableError(error.strerror or "the file is damaged") from None
        except _ZIP_ERRORS:
            raise UnreadableError("this part of the zip is damaged") from None

    def read(self, name: str, limit: int) -> bytes:
        with self.open(name, limit) as (file, size):
            return file.read(size)


def list_files(root: Path) -> tuple[Files, list[str], list[Finding]]:
    """The files of a folder or zip, their sorted names, and a finding for each that is not followed."""
    names, skipped = _walk(root) if root.is_dir() else ([], [])
    archives = {} if root.is_dir() else {"": root}
    if names and not any(map(is_image, names)):  # then the zips in the folder are the set
        zips = [name for name in names if suffix(name) == ".zip"]
        archives = {(f"{name[:-4]}/" if len(zips) > 1 else ""): root / name for name in zips}
        names = [name for name in names if suffix(name) != ".zip"]
    files = Files(root, archives)
    skipped += files.open_archives()
    return files, sorted({*names, *files.members}), skipped


def _walk(root: Path) -> tuple[list[str], list[Finding]]:
    names, skipped = [], []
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
            if name != (shown := name.encode(errors="replace").decode()):
                skipped.append(_skipped(shown, "its name is not UTF-8; rename it"))
                continue
            if entry.is_symlink():
                target = Path(os.path.realpath(entry))
                if not target.is_relative_to(root) or not os.path.exists(target):  # noqa: PTH110 (never raises)
                    skipped.append(_skipped(name, "a link that is broken or leads outside the set"))
                    continue
                if target.is_dir() and (target in linked or (root / folder).resolve().is_relative_to(target)):
                    continue  # a loop, or a folder that another link has brought in
                linked.add(target)
            if entry.is_dir():
                folders.append(name + "/")
            elif entry.is_file():
                names.append(name)
        if len(names) + len(folders) > limits.FILES:
            raise InputError(f"{root.name}: holds more than the limit of {limits.FILES:,} files")
    return names, skipped


def _open_archive(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, ValueError, *_ZIP_ERRORS):
        raise InputError(f"{path.name}: not a zip file, or a damaged or incomplete one") from None
    members = archive.infolist()
    unpacked = sum(member.file_size for member in members)
    allowed = max(limits.ZIP_BYTES_AT_ANY_RATIO, limits.ZIP_RATIO * path.stat().st_size)
    if len(members) > limits.FILES:
        cause = f"holds more than the limit of {limits.FILES:,} files"
    elif unpacked > min(allowed, limits.ZIP_BYTES):
        cause = (
            f"unpacks to {unpacked // 2**20:,} MB; the limit is {limits.ZIP_RATIO} times "
            f"the size of the zip, and {limits.ZIP_BYTES // 2**30} GB"
        )
    elif any(member.flag_bits & _ENCRYPTED_FLAG for member in members):
        cause = "is protected by a password; zip it again without one"
    elif any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        # zipfile puts no bound on what one bzip2 or LZMA block unpacks to.
        cause = "uses a compression other than Deflate; unpack it, or zip it again the usual way"
    else:
        return archive
    archive.close()
    raise InputError(f"{path.name}: {cause}")


def _member_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_FLAG:
        with contextlib.suppress(UnicodeError):  # macOS writes UTF-8 names without saying so
            name = name.encode("cp437").decode()
    return name.replace("\\", "/")


def _is_clutter(name: str) -> bool:
    return name.startswith((".", "~$")) or name.lower() in _CLUTTER


def _skipped(name: str, cause: str) -> Finding:
    return Finding("skipped-file", name, name, "", cause)
