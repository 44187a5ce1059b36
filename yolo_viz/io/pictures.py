"""Open photos safely, the way a viewer shows them, and keep them in scenes."""

import base64
import contextlib
import io
import math
import re
import struct
import threading
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from yolo_viz import limits
from yolo_viz.errors import InputError

# Named, so that an upload never reaches a plug-in that runs another program (EPS starts Ghostscript).
FORMATS = ("JPEG", "PNG", "WEBP", "BMP", "GIF", "TIFF", "PPM", "AVIF")
_ORIENTATION_TAG, _QUARTER_TURNS = 0x0112, (5, 6, 7, 8)
# Not ImageOps.exif_transpose: it also rewrites the EXIF block, and fails on the odd ones that cameras write.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_KEPT_WHEN_TURNED = ("icc_profile", "transparency")
_USUAL_WHITES = (1, *(2**bits - 1 for bits in (8, 10, 12, 14, 16)))
_NEARLY_WHITE = 225
_LARGE_PIXELS, _STRIP_PIXELS = 16_000_000, 200_000
_one_large_photo = threading.Lock()  # the largest takes 440 MB while it is decoded
Image.core.set_block_size(2**26)  # smaller blocks would stay with the allocator of the thread that freed them
# The limit here is PHOTO_PIXELS, a little above the size at which Pillow starts to warn.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def displayed_size(image: Image.Image) -> tuple[int, int]:
    """Width and height after EXIF rotation."""
    turned = image.getexif().get(_ORIENTATION_TAG) in _QUARTER_TURNS
    return (
        image.size[::-1] if turned and image.format != "TIFF" else image.size
    )  # Pillow turns a TIFF's itself


def open_photo(
    source: bytes | Path, name: str, side: int = limits.PHOTO_SIDE_KEPT
) -> tuple[Image.Image, tuple[int, int]]:
    """The photo, upright, in RGB and at most `side` pixels a side; and its full displayed size."""
    try:
        with io.BytesIO(source) if isinstance(source, bytes) else source.open("rb") as file:
            if file.seek(0, io.SEEK_END) > limits.PHOTO_BYTES:
                raise InputError(f"{name}: larger than the limit of {limits.PHOTO_BYTES // 2**20} MB")
            return _decoded(Image.open(file, formats=FORMATS), side)
    except InputError:
        raise
    except Image.DecompressionBombError:
        megapixels = limits.PHOTO_PIXELS // 10**6
        raise InputError(
            f"{name}: larger than the limit of {megapixels} megapixels or 65,535 px a side"
        ) from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{name}: not a picture in a known format ({', '.join(FORMATS)})") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        cause = getattr(error, "strerror", None) or f"the picture is damaged ({error})"
        raise InputError(f"{name}: {cause}") from None


def load_photo(path: str | Path, side: int = limits.PHOTO_SIDE_KEPT) -> tuple[Image.Image, tuple[int, int]]:
    return open_photo(Path(path), str(path), side)


def saved_upright(data: bytes, name: str, comment: str) -> bytes | None:
    """The picture in its own format and depth, with its EXIF turn made; or None if it has none."""
    buffer = io.BytesIO()
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.format == "PNG" and not re.search(b"eXIf|exif|xmp", data):
                return None  # Pillow would decode it all, to look for EXIF at its end
            if image.getexif().get(_ORIENTATION_TAG) not in _UPRIGHT:
                return None
            with _one_large_photo:
                image.load()
                turn = _UPRIGHT.get(image.getexif().get(_ORIENTATION_TAG, 1))  # loading turns a TIFF
                upright = image.copy() if turn is None else image.transpose(turn)
                upright.info = {}
                kept = {key: image.info[key] for key in _KEPT_WHEN_TURNED if key in image.info}
                kind = "JPEG" if image.format == "MPO" else image.format
                best = {"quality": 95, "subsampling": 0} if kind == "JPEG" else {"lossless": True}
                upright.save(buffer, kind, comment=comment, **kept, **best)
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise InputError(f"{name}: could not be turned upright ({error})") from None
    return buffer.getvalue()


def _decoded(image: Image.Image, side: int) -> tuple[Image.Image, tuple[int, int]]:
    if image.width * image.height > limits.PHOTO_PIXELS or max(image.size) > limits.IMAGE_SIDE:
        raise Image.DecompressionBombError
    large = image.format != "JPEG" and image.width * image.height > _LARGE_PIXELS
    with _one_large_photo if large else contextlib.nullcontext(), contextlib.closing(image):
        size = displayed_size(image)
        image.draft("RGB", (side, side))  # a JPEG then decodes at a fraction of its size
        image.load()
        turn = _UPRIGHT.get(image.getexif().get(_ORIENTATION_TAG, 1))  # after loading, which turns a TIFF
        photo = _reduced(image, max(1, int(max(image.size) / (1.5 * side))))
    photo = _as_rgb(photo)
    photo.thumbnail((side, side))
    return photo if turn is None else photo.transpose(turn), size


def _reduced(image: Image.Image, factor: int) -> Image.Image:
    """Smaller by `factor`, as RGB, RGBA or float grey. In strips, as each conversion makes a whole copy."""
    is_deep = image.mode.startswith(("I", "F"))
    mode = "F" if is_deep else "RGBA" if image.has_transparency_data else "RGB"
    if factor == 1:
        return image.convert(mode)
    reduced = Image.new(mode, (math.ceil(image.width / factor), math.ceil(image.height / factor)))
    rows = factor * max(1, _STRIP_PIXELS // (factor * image.width))
    for top in range(0, image.height, rows):
        strip = image.crop((0, top, image.width, min(top + rows, image.height)))
        reduced.paste(strip.convert(mode).reduce(factor), (0, top // factor))
    return reduced


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F":  # a deep file does not say which value is white: cameras fill 10, 12 or 14 bits
        grey = np.nan_to_num(np.asarray(image), posinf=0).clip(0)
        white = next((usual for usual in _USUAL_WHITES if grey.max() <= 1.5 * usual), 0)
        return Image.fromarray((grey / max(white, grey.max()) * 255).round().astype(np.uint8)).convert("RGB")
    if image.mode == "RGBA":  # on white as in a viewer, unless that would hide something
        pixels = np.asarray(image)
        has_white = ((pixels[..., :3].min(axis=-1) > _NEARLY_WHITE) & (pixels[..., 3] > 127)).any()
        backdrop = Image.new("RGBA", image.size, "grey" if has_white else "white")
        return Image.alpha_composite(backdrop, image).convert("RGB")
    return image


def to_data_url(image: Image.Image) -> str:
    """The form in which a scene keeps its picture."""
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=88)
    return "data:image/jpeg;base64," + base64.b64encode(buffer.getvalue()).decode()


def from_data_url(url: str, side: int = limits.PHOTO_SIDE_KEPT) -> Image.Image:
    try:
        data = base64.b64decode(url.partition(",")[2])
    except ValueError:
        raise InputError("the scene's picture is damaged") from None
    return open_photo(data, "the scene's picture", side)[0]
