"""Open a zip or a tar archive within the limits, and read its members' names."""

import contextlib
import lzma
import re
import shutil
import tempfile
import zipfile
import zlib
from pathlib import Path

from yolo_viz.datasets import limits
from yolo_viz.errors import InputError

SUFFIXES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz")
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError)
ZIP_CODE_PAGE = "cp437"
_UTF8_FLAG, _ENCRYPTED_FLAG = 0x800, 0x1
_LINK_MODE = 0o120777


def is_archive(name: str) -> bool:
    return name.lower().endswith(SUFFIXES)


def without_suffix(name: str) -> str:
    return next(name[: -len(suffix)] for suffix in SUFFIXES if name.lower().endswith(suffix))


def open_archive(path: Path, encoding: str | None) -> zipfile.ZipFile:
    return _open_zip(path) if path.suffix.lower() == ".zip" else _tar_as_zip(path, encoding)


def member_name(member: zipfile.ZipInfo, encoding: str | None) -> tuple[str, bool]:
    """The name, and whether its code page had to be assumed. macOS writes UTF-8 without saying so."""
    name = member.filename
    if name.isascii() or member.flag_bits & _UTF8_FLAG or name != member.orig_filename:
        return name.replace("\\", "/"), False
    known = decoded_name(name.encode(ZIP_CODE_PAGE), encoding)
    return (known or name).replace("\\", "/"), known is None


def encodings_in_order(data: bytes, stated: str | None) -> list[str]:
    """UTF-8 first. But 猫 in GBK is also è in UTF-8, where any Chinese or Japanese has a byte from E0 up."""
    with contextlib.suppress(LookupError, ValueError):
        if stated and len("中".encode(stated)) == 2 and not re.search(b"[\xe0-\xff]", data):
            return [stated, "utf-8"]
    return ["utf-8", *filter(None, [stated])]


def decoded_name(name: bytes, encoding: str | None) -> str | None:
    for codec in encodings_in_order(name, encoding):
        try:
            return name.decode(codec)
        except UnicodeError:
            continue
    return None


def _open_zip(path: Path) -> zipfile.ZipFile:
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, ValueError, *ZIP_ERRORS):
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


def _tar_as_zip(path: Path, encoding: str | None) -> zipfile.ZipFile:
    """A tar archive can be read only from its start, so it is copied into a zip in a nameless file."""
    import tarfile  # few sets pay for this import

    archive = zipfile.ZipFile(tempfile.TemporaryFile(), "w")  # noqa: SIM115 (it goes when the set does)
    try:
        allowed = max(limits.ZIP_BYTES_AT_ANY_RATIO, limits.TAR_RATIO * path.stat().st_size)
        allowed, unpacked = min(allowed, limits.TAR_BYTES), 0
        with tarfile.open(path, "r:*", encoding="utf-8") as tar:
            for member in tar:
                unpacked += member.size + tarfile.BLOCKSIZE
                if unpacked > allowed:
                    raise InputError(
                        f"{path.name}: unpacks to more than the limit of {allowed // 2**20:,} MB for a "
                        "tar archive of this size; unpack it, or zip it"
                    )
                written = member.name.encode(errors="surrogateescape")
                copy = zipfile.ZipInfo(decoded_name(written, encoding) or written.decode(errors="replace"))
                copy.file_size = member.size
                if member.isfile() and (content := tar.extractfile(member)):
                    with archive.open(copy, "w") as target:
                        shutil.copyfileobj(content, target)
                elif not member.isdir():
                    copy.external_attr = _LINK_MODE << 16
                    archive.writestr(copy, b"")
                copy.flag_bits |= _UTF8_FLAG * (not copy.filename.isascii())
    except (OSError, EOFError, tarfile.TarError, zlib.error, lzma.LZMAError) as error:
        cause = getattr(error, "strerror", None) or "not a tar archive, or a damaged or incomplete one"
        raise InputError(f"{path.name}: {cause}") from None
    return archive
