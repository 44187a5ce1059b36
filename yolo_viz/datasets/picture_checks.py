"""Each picture's displayed size and digest, and whether it is whole."""

import contextlib
import io
import os
import pickle
import re
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import partial
from typing import NamedTuple

import simplejpeg
import xxhash

from yolo_viz import limits
from yolo_viz.datasets.sources import Files, UnreadableError
from yolo_viz.errors import InputError

_MOST_WORKERS = 8
_WORTH_A_PROCESS = 2000  # pictures
_A_WEEK = 7 * 24 * 3600
# Pillow decodes past these complaints of libjpeg's in silence. Its others are about harmless oddities.
_LOST_DATA = re.compile("premature end|bad (huffman|arithmetic) code|instead of RST", re.IGNORECASE)
_LEFT_OVER = re.compile(r"(\d+) extraneous bytes before marker 0xd9")
_MOST_PADDING_VALUES = 8


class WholePicture(NamedTuple):
    size: tuple[int, int]  # after EXIF rotation
    digest: int


Checked = dict[str, WholePicture | str]  # by key: the picture, or why it cannot be read


class PictureChecks(contextlib.AbstractContextManager["PictureChecks"]):
    """Decodes pictures on every core, while the caller reads the labels."""

    def __init__(self, files: Files) -> None:
        self._files, self._workers = files, min(os.cpu_count() or 1, _MOST_WORKERS)
        self._pool = ThreadPoolExecutor(self._workers)
        self._shares: list[Future[Checked]] = []
        self._started: set[str] = set()
        self._done: dict[int, int] = {}  # by share
        self._is_abandoned = False

    def __exit__(self, *_: object) -> None:
        self._is_abandoned = True
        self._pool.shutdown(cancel_futures=True)

    def start(self, keys: list[str]) -> None:
        keys = [key for key in keys if key not in self._started]
        self._started.update(keys)
        for first in range(min(self._workers, len(keys))):
            self._shares.append(
                self._pool.submit(self._check, keys[first :: self._workers], len(self._shares))
            )

    def results(self, keys: list[str], progress: Callable[[int, int], None]) -> Checked:
        self.start(keys)
        while wait(self._shares, timeout=0.1).not_done:
            progress(sum(list(self._done.values())), len(self._started))
        checked = {key: picture for share in self._shares for key, picture in share.result().items()}
        return {key: checked[key] for key in keys}

    def _check(self, keys: list[str], share: int) -> Checked:
        def progress(done: int) -> None:
            if self._is_abandoned:
                raise CancelledError
            self._done[share] = done

        job = partial(_check_all, self._files, keys)
        # A thread waits for the GIL while labels are read, but a process would open each archive again.
        if len(keys) >= _WORTH_A_PROCESS and not (self._files.pictures or self._files).archives:
            from yolo_viz.runtime import low_priority

            with contextlib.suppress(low_priority.TooHeavyError):
                return pickle.loads(low_priority.call(job, _A_WEEK, progress))
        return job(progress=progress)


def _check_all(files: Files, keys: list[str], progress: Callable[[int], None]) -> Checked:
    checked: Checked = {}
    for key in keys:
        checked[key] = _check(files, key)
        progress(len(checked))
    return checked


def _check(files: Files, key: str) -> WholePicture | str:
    try:
        data = files.read(key, limits.PHOTO_BYTES)
        if not data:
            return "the file is empty"
        quick = _jpeg_size if data.startswith(b"\xff\xd8") else _png_size
        return WholePicture(quick(data) or _decoded_size(data), xxhash.xxh3_64_intdigest(data))
    except (UnreadableError, InputError) as error:
        return str(error).removeprefix(": ")


def _decoded_size(data: bytes) -> tuple[int, int]:
    from yolo_viz.io import pictures  # here and below: plain JPEG files never need Pillow

    return pictures.open_photo(data, "", 32)[1]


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
    from PIL import Image

    from yolo_viz.io import pictures

    try:
        return pictures.displayed_size(Image.open(io.BytesIO(data), formats=["JPEG"]))
    except OSError, ValueError, SyntaxError:
        return None


def _png_size(data: bytes) -> tuple[int, int] | None:
    """A PNG's checksums show damage many times sooner than decoding would."""
    from PIL import Image

    try:
        image = Image.open(io.BytesIO(data), formats=["PNG"])
        may_be_turned = b"eXIf" in data or any("exif" in key or "xmp" in key for key in image.info)
        image.verify()
    except SyntaxError as error:
        if b"IEND" in data[-64:]:  # otherwise it is cut short, perhaps after its last pixel
            raise UnreadableError(f"the picture is damaged ({error})") from None
        return None
    except OSError, ValueError, IndexError, Image.DecompressionBombError:
        return None
    return None if may_be_turned or _is_too_large(*image.size) else image.size


def _is_too_large(width: int, height: int) -> bool:
    return width * height > limits.PHOTO_PIXELS or max(width, height) > limits.IMAGE_SIDE
