"""Open photos safely, the way a viewer shows them, and keep them in scenes."""

import base64
import io
import struct
import warnings
from pathlib import Path

import numpy as np
from PIL import Image

from yolo_viz import limits
from yolo_viz.errors import InputError
from yolo_viz.io.json_files import check_size, read_bytes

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
# The limit here is PHOTO_PIXELS, a little above the size at which Pillow starts to warn.
warnings.simplefilter("ignore", Image.DecompressionBombWarning)


def displayed_size(image: Image.Image) -> tuple[int, int]:
    """Width and height after EXIF rotation."""
    turned = image.getexif().get(_ORIENTATION_TAG) in _QUARTER_TURNS
    return (
        image.size[::-1] if turned and image.format != "TIFF" else image.size
    )  # Pillow turns a TIFF's itself


def open_photo(
    data: bytes, name: str, side: int = limits.PHOTO_SIDE_KEPT
) -> tuple[Image.Image, tuple[int, int]]:
    """The photo, upright, in RGB and at most `side` pixels a side; and its full displayed size."""
    check_size(data, name, limits.PHOTO_BYTES)
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        if image.width * image.height > limits.PHOTO_PIXELS or max(image.size) > limits.IMAGE_SIDE:
            raise Image.DecompressionBombError
        size = displayed_size(image)
        image.draft("RGB", (side, side))  # a JPEG then decodes at a fraction of its size
        image.load()
        turn = _UPRIGHT.get(
            image.getexif().get(_ORIENTATION_TAG, 1)
        )  # after loading, which turns a TIFF itself
        upright = _as_rgb(image)
    except Image.DecompressionBombError:
        megapixels = limits.PHOTO_PIXELS // 10**6
        raise InputError(
            f"{name}: larger than the limit of {megapixels} megapixels or 65,535 px a side"
        ) from None
    except Image.UnidentifiedImageError:
        raise InputError(f"{name}: not a picture in a known format ({', '.join(FORMATS)})") from None
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError, struct.error) as error:
        raise InputError(f"{name}: the picture is damaged ({error})") from None
    upright.thumbnail((side, side))
    return upright if turn is None else upright.transpose(turn), size


def load_photo(path: str | Path, side: int = limits.PHOTO_SIDE_KEPT) -> tuple[Image.Image, tuple[int, int]]:
    return open_photo(read_bytes(path, limits.PHOTO_BYTES), str(path), side)


def _as_rgb(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # convert() would clip it to white
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    elif image.mode in ("I", "F"):  # 32 bits do not say which value is white
        grey = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        white = next((usual for usual in (1, 255, 65535) if grey.max() <= 1.5 * usual), grey.max())
        image = Image.fromarray((grey / white * 255).clip(0, 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image.convert("RGB")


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
