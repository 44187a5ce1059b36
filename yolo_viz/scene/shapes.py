"""Generated shapes: ellipses, rectangles and triangles that fill their boxes. Free of TensorFlow."""

from collections.abc import Iterable, Sequence
from random import Random

import numpy as np
from PIL import Image, ImageDraw

from yolo_viz.families.settings import SHAPE_CLASSES
from yolo_viz.io.pictures import from_data_url
from yolo_viz.scene.model import Scene

Colour = tuple[int, ...]
Shape = Sequence[float]  # x0, y0, x1, y1 as fractions of the picture, and the class
_CELLS = 7
_CONTRAST = 150  # the least distance from the background, summed over red, green and blue
# Muted, and by position in the list: on the board, strong hues stand for classes.
_SCENE_BACKGROUND = (240, 240, 236)
_SCENE_COLOURS = ((128, 142, 170), (190, 150, 110), (110, 160, 135), (175, 125, 150), (105, 105, 115))


def paint_scene(scene: Scene, side: int) -> np.ndarray:
    """uint8 [side, side, 3]: each true box as the shape of its class, the largest at the back."""
    return np.asarray(scene_picture(scene, (side, side)))


def picture_of(scene: Scene, size: tuple[int, int]) -> Image.Image:
    """The scene's photo if it has one, or else its boxes painted as shapes."""
    if scene.picture:
        return from_data_url(scene.picture, 2 * max(size)).resize(size, Image.Resampling.BILINEAR)
    return scene_picture(scene, size)


def scene_picture(scene: Scene, size: tuple[int, int]) -> Image.Image:
    shapes = scene.labels / (scene.width, scene.height, scene.width, scene.height, 1)
    return paint_as_on_the_board(shapes.tolist(), size)


def paint_as_on_the_board(shapes: Sequence[Shape], size: tuple[int, int]) -> Image.Image:
    colours = [_SCENE_COLOURS[index % len(_SCENE_COLOURS)] for index in range(len(shapes))]
    return paint(zip(shapes, colours, strict=True), _SCENE_BACKGROUND, size)


def paint(shapes: Iterable[tuple[Shape, Colour]], background: Colour, size: tuple[int, int]) -> Image.Image:
    # Pillow draws whole pixels only. Drawing larger and reducing puts an edge between them.
    factor = 2 if max(size) <= 512 else 1
    width, height = size[0] * factor, size[1] * factor
    image = Image.new("RGB", (width, height), background)
    draw = ImageDraw.Draw(image)
    for shape, colour in sorted(shapes, key=lambda pair: -_area(pair[0])):
        # Far outside the picture, a shape's outline would take Pillow minutes to trace.
        x0, y0, x1, y1 = (min(max(edge, -8), 9) for edge in shape[:4])
        left, top = round(x0 * width), round(y0 * height)
        right, bottom = max(left, round(x1 * width) - 1), max(top, round(y1 * height) - 1)
        kind = SHAPE_CLASSES[int(shape[4]) % len(SHAPE_CLASSES)]
        if kind == "triangle":
            draw.polygon([((left + right) / 2, top), (right, bottom), (left, bottom)], colour)
        else:
            (draw.ellipse if kind == "ellipse" else draw.rectangle)((left, top, right, bottom), colour)
    return image.reduce(factor)


def random_shapes(random: Random, size: tuple[int, int]) -> tuple[Image.Image, list[Shape]]:
    """One to four shapes of 15 to 45% of the side, one a cell, in colours that say nothing of their class."""
    sizes = [(random.uniform(0.15, 0.45), random.uniform(0.15, 0.45)) for _ in range(random.randint(1, 4))]
    shapes = scatter(random, sizes, overlap=0.2)
    background = random_colour(random)
    return paint([(shape, colour_on(background, random)) for shape in shapes], background, size), shapes


def scatter(random: Random, sizes: Iterable[tuple[float, float]], overlap: float) -> list[Shape]:
    """A shape for each size that finds a free cell, with at most `overlap` of any box under another."""
    shapes: list[Shape] = []
    for width, height in sizes:
        for _ in range(10):
            x0, y0 = random.uniform(0, 1 - width), random.uniform(0, 1 - height)
            shape = (x0, y0, x0 + width, y0 + height, random.randrange(len(SHAPE_CLASSES)))
            if all(_cell(shape) != _cell(other) and _overlap(shape, other) <= overlap for other in shapes):
                shapes.append(shape)
                break
    return shapes


def random_colour(random: Random) -> Colour:
    return tuple(random.randbytes(3))


def colour_on(background: Colour, random: Random) -> Colour:
    while True:
        colour = random_colour(random)
        if sum(abs(a - b) for a, b in zip(colour, background, strict=True)) >= _CONTRAST:
            return colour


def _area(shape: Shape) -> float:
    return max(shape[2] - shape[0], 0) * max(shape[3] - shape[1], 0)


def _cell(shape: Shape) -> tuple[int, int]:
    return int((shape[0] + shape[2]) / 2 * _CELLS), int((shape[1] + shape[3]) / 2 * _CELLS)


def _overlap(a: Shape, b: Shape) -> float:
    shared = _area((max(a[0], b[0]), max(a[1], b[1]), min(a[2], b[2]), min(a[3], b[3])))
    return shared / min(_area(a), _area(b))
