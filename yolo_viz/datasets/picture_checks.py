"""Each picture's displayed size and digest, and whether it is whole."""

import io
import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import simplejpeg
import xxhash
from PIL import Image

from yolo_viz import limits
from yolo_viz.datasets.sources import Files, UnreadableError
from yolo_viz.errors import InputError
from yolo_viz.io import pictures

_MOST_THREADS, _BATCH = 8, 64
# Pillow decodes past these complaints of libjpeg's in silence. Its others are about harmless oddities.
_LOST_DATA = re.compile("premature end|bad (huffman|arithmetic) code|instead of RST", re.IGNORECASE)
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0xd9")
_MOST_PADDING_VALUES = 8


class Picture(NamedTuple):
    size: tuple[int, int]  # after EXIF rotation
    digest: int


def check_pictures(files: Files, keys: list[str]) -> Iterator[Picture | str]:
    """For each key in turn, the picture or why it cannot be read."""
    batches = [keys[start : start + _BATCH] for start in range(0, len(keys), _BATCH)]
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))  # the decoders release the GIL
    try:
        for results in pool.map(lambda batch: list(map(partial(_check, files), batch)), batches):
            yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _check(files: Files, key: str) -> Picture | str:
    try:
        data = files.read(key, limits.PHOTO_BYTES)
        if not data:
            return "the file is empty"
        quick = _jpeg_size if data.startswith(b"\xff\xd8") else _png_size
        return Picture(quick(data) or pictures.open_photo(data, "", 32)[1], xxhash.xxh3_64_intdigest(data))
    except (UnreadableError, InputError) as error:
        return str(error).removeprefix(": ")


def _jpeg_size(data: bytes) -> tuple[int, int] | None:
    """Decoded in grey at an eighth of its size, which still reads every byte. None leaves it to Pillow."""
    try:
        height, width, *_ = simplejpeg.decode_jpeg_header(data)
        if _is_too_large(width, height):
            return None
        simplejpeg.decode_jpeg(data, "GRAY", min_height=1, min_width=1, strict=True)
    except (ValueError, KeyError) as error:
        # Cameras pad a picture's end. Anything else left over is data that the decoder lost step with.
        left_over = _LEFT_OVER.search(str(error))
        unread = data[: data.rfind(b"\xff\xd9")][-int(left_over[1]) :] if left_over else b""
        if _LOST_DATA.search(str(error)) or len(set(unread)) > _MOST_PADDING_VALUES:
            raise UnreadableError(f"the picture is damaged ({error})") from None
        return None
    if b"Exif\0" not in data and b"tiff:Orientation" not in data:
        return width, height
    try:
        return pictures.displayed_size(Image.open(io.BytesIO(data), formats=["JPEG"]))
    except (OSError, ValueError, SyntaxError):
        return None


def _png_size(data: bytes) -> tuple[int, int] | None:
    """A PNG's checksums show damage many times sooner than decoding would."""
    try:
        image = Image.open(io.BytesIO(data), formats=["PNG"])
        may_be_turned = b"eXIf" in data or any("exif" in key or "xmp" in key for key in image.info)
        image.verify()
    except SyntaxError as error:
        if b"IEND" in data[-64:]:  # otherwise it is cut short, perhaps after its last pixel
            raise UnreadableError(f"the picture is damaged ({error})") from None
        return None
    except (OSError, ValueError, IndexError, Image.DecompressionBombError):
        return None
    return None if may_be_turned or _is_too_large(*image.size) else image.size


def _is_too_large(width: int, height: int) -> bool:
    return width * height > limits.PHOTO_PIXELS or max(width, height) > limits.IMAGE_SIDE
