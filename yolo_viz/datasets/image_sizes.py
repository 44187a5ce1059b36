"""An image's displayed size, from its header alone unless the file looks cut short."""

from typing import IO

from PIL import Image

from yolo_viz import limits
from yolo_viz.datasets.sources import Files, UnreadableError
from yolo_viz.errors import InputError
from yolo_viz.io import pictures

_END_MARKS = {"JPEG": b"\xff\xd9", "MPO": b"\xff\xd9", "PNG": b"IEND"}
_TAIL_BYTES = 4096


def image_size(files: Files, key: str) -> tuple[int, int]:
    with files.open(key, limits.PHOTO_BYTES) as (file, length):
        if size := _size_in_header(file, length):
            return size
        file.seek(0)
        data = file.read(length)
    try:
        return pictures.open_photo(data, "", side=32)[1]
    except InputError as error:
        raise UnreadableError(str(error).removeprefix(": ") if data else "the file is empty") from None


def _size_in_header(file: IO[bytes], length: int) -> tuple[int, int] | None:
    """None when only decoding can tell."""
    try:
        image = Image.open(file, formats=pictures.FORMATS)
        if image.width * image.height > limits.PHOTO_PIXELS or max(image.size) > limits.IMAGE_SIDE:
            return None
        # Asked for EXIF data that it has not met yet, a PNG decodes all its pixels to look behind them.
        unturned = image.format == "PNG" and not any("exif" in key or "xmp" in key for key in image.info)
        size = image.size if unturned else pictures.displayed_size(image)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, Image.DecompressionBombError):
        return None
    file.seek(max(length - _TAIL_BYTES, 0))
    tail = file.read(_TAIL_BYTES)
    if unturned and b"eXIf" in tail:
        return None
    return size if _END_MARKS.get(image.format or "", b"") in tail[-64:] else None
