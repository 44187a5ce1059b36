"""Put a photo and its boxes into the network's frame: plainly to score, shifted and scaled to train."""

from random import Random

import numpy as np
from PIL import Image, ImageStat

from yolo_viz.geometry import Resize

# Only what leaves every kind of class alone. A mirror would turn a left arrow into a right one, a change of
# hue a red shape into a green one, and a stretch a square into a rectangle.
_ZOOM = 1.2
_SHIFT = 0.15  # of the frame
_LEAST_VISIBLE = 0.35  # of a box's area


def bar_colour(picture: Image.Image) -> tuple[int, ...]:
    """The median colour, which on a plain background is the background: a bar then looks like no object."""
    return tuple(ImageStat.Stat(picture).median)


def jittered(area: np.ndarray, random: Random) -> np.ndarray:
    zoom = _ZOOM ** random.uniform(-1, 1)
    shift = [random.uniform(-_SHIFT, _SHIFT), random.uniform(-_SHIFT, _SHIFT)]
    return (area - 0.5) * zoom + 0.5 + shift * 2


def fitted_area(resize: Resize, picture_size: tuple[int, int], frame: tuple[int, int]) -> np.ndarray:
    """Where the picture goes: x0, y0, x1, y1 as fractions of the frame."""
    return resize.apply([0, 0, *picture_size])[0] / (frame * 2)


def framed(
    picture: Image.Image, area: np.ndarray, size: tuple[int, int], bars: tuple[int, ...]
) -> tuple[Image.Image, np.ndarray]:
    """A frame of `size` pixels with the picture in `area`, and that area as rounded to whole pixels."""
    x0, y0, x1, y1 = np.rint(area * (size * 2)).astype(int).tolist()
    x1, y1 = max(x1, x0 + 1), max(y1, y0 + 1)
    canvas = Image.new("RGB", size, bars)
    canvas.paste(picture.resize((x1 - x0, y1 - y0), Image.Resampling.BILINEAR), (x0, y0))
    return canvas, np.array([x0, y0, x1, y1]) / (size * 2)


def boxes_in(area: np.ndarray, boxes: np.ndarray) -> np.ndarray:
    """[object, 5] rows in fractions of the picture, as fractions of the frame: cut to it, or dropped."""
    corners = boxes[:, :4] * np.tile(area[2:] - area[:2], 2) + np.tile(area[:2], 2)
    visible = corners.clip(0, 1)
    kept = _area(visible) > _LEAST_VISIBLE * _area(corners)
    return np.column_stack([visible, boxes[:, 4]])[kept]


def _area(corners: np.ndarray) -> np.ndarray:
    return (corners[:, 2:] - corners[:, :2]).prod(axis=1)
