"""Small sets of drawn shapes, labelled as YOLO text. They share no code with the product's painter."""

from random import Random
from typing import NamedTuple

from PIL import Image, ImageDraw

OUTLINES = {
    "box": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "up": [(0.5, 0), (1, 1), (0, 1)],
    "left": [(0, 0.5), (1, 0), (1, 1)],
    "right": [(1, 0.5), (0, 0), (0, 1)],
    "diamond": [(0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)],
}


class Style(NamedTuple):
    sizes: list[tuple[int, int]]
    sides: tuple[int, int]  # of a shape, in pixels
    most: int  # shapes in a picture
    background: str
    classes: dict[str, tuple[str, str | None]]  # the outline, and the colour if the class has its own


def _uncoloured(*outlines):
    return {outline: (outline, None) for outline in outlines}


STYLES = {
    "square": Style([(160, 160)], (25, 70), 3, "white", _uncoloured("disc", "box", "up")),
    "wide, mirrored classes": Style([(640, 240)], (30, 90), 4, "black", _uncoloured("disc", "left", "right")),
    "small objects": Style([(640, 480)], (20, 50), 8, "white", _uncoloured("disc", "box", "diamond")),
    "mixed sizes, colour decides": Style(
        [(400, 200), (200, 400), (300, 300)],
        (40, 150),
        3,
        "grey",
        {colour: ("disc", colour) for colour in ("red", "cyan", "black", "white")},
    ),
}


def draw_picture(style, random):
    """A picture, and rows of x0, y0, x1, y1 in pixels and the class."""
    image = Image.new("RGB", random.choice(style.sizes), style.background)
    draw, rows = ImageDraw.Draw(image), []
    for _ in range(random.randint(1, style.most)):
        w, h = random.randint(*style.sides), random.randint(*style.sides)
        x, y = random.randint(0, image.width - w), random.randint(0, image.height - h)
        if any(x <= x1 and x0 <= x + w and y <= y1 and y0 <= y + h for x0, y0, x1, y1, _ in rows):
            continue
        index = random.randrange(len(style.classes))
        outline, colour = list(style.classes.values())[index]
        colour = colour or tuple(random.randint(50, 205) for _ in range(3))
        if outline == "disc":
            draw.ellipse((x, y, x + w - 1, y + h - 1), colour)
        else:
            draw.polygon([(x + u * (w - 1), y + v * (h - 1)) for u, v in OUTLINES[outline]], colour)
        rows.append((x, y, x + w, y + h, index))
    return image, rows


def write_set(folder, style, counts):
    """`counts` gives the pictures of each split's folder; "" is no split."""
    random = Random(0)
    for split, count in counts.items():
        for kind in ("images", "labels"):
            (folder / kind / split).mkdir(parents=True, exist_ok=True)
        for number in range(count):
            image, rows = draw_picture(style, random)
            width, height = image.size
            image.save(folder / "images" / split / f"{split}{number}.png", compress_level=1)
            lines = [
                f"{index} {(x0 + x1) / 2 / width} {(y0 + y1) / 2 / height} "
                f"{(x1 - x0) / width} {(y1 - y0) / height}"
                for x0, y0, x1, y1, index in rows
            ]
            (folder / "labels" / split / f"{split}{number}.txt").write_text("\n".join(lines))
    (folder / "classes.txt").write_text("\n".join(style.classes))
    return folder
