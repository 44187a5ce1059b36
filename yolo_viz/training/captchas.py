"""Generated captchas, the task of luoyi9340/yolo: a row of tilted characters under a few stray lines."""

from functools import cache, lru_cache
from random import Random

from PIL import Image, ImageDraw, ImageFont

from yolo_viz.scene.shapes import Shape

CHARACTERS = tuple("23456789ABCDEFGHJKMNPQRSTUVWXYZ")  # no 0, 1, I, L or O, which look alike
WIDTH, HEIGHT = 480, 180
ANCHOR_STRIDES = (32, 16)
ANCHORS = (  # the original's
    ((56.43, 81.55), (59.17, 81.11), (59.54, 81.37)),
    ((63.73, 81.16), (64.95, 80.49), (66.70, 81.27)),
)


def random_captcha(random: Random, size: tuple[int, int]) -> tuple[Image.Image, list[Shape]]:
    width, height = size
    image = Image.new("RGB", size, tuple(random.randint(190, 255) for _ in range(3)))
    count = random.randint(4, 6)
    shapes: list[Shape] = []
    for place in range(count):
        character = random.randrange(len(CHARACTERS))
        glyph = _fitted_glyph(character, random.randrange(-20, 21, 5), random.randrange(68, 93, 8), size)
        centre = (place + random.uniform(0.45, 0.55)) / count * width
        x = min(max(round(centre - glyph.width / 2), 0), width - glyph.width)
        y = round(random.uniform(0.05, 0.95) * (height - glyph.height))
        image.paste(_ink(random), (x, y), glyph)
        shapes.append(
            (x / width, y / height, (x + glyph.width) / width, (y + glyph.height) / height, character)
        )
    lines = Image.new("L", size)
    thickness = 2 * width / WIDTH  # in a small picture, a line thinner than a pixel becomes a fainter one
    for _ in range(3):
        ends = [(random.uniform(0, width), random.uniform(0, height)) for _ in range(2)]
        ImageDraw.Draw(lines).line(ends, round(255 * min(thickness, 1)), max(round(thickness), 1))
    image.paste(_ink(random), mask=lines)
    return image, shapes


def _ink(random: Random) -> tuple[int, ...]:
    return tuple(random.randint(0, 140) for _ in range(3))


@lru_cache(4096)
def _fitted_glyph(character: int, degrees: int, tall: int, size: tuple[int, int]) -> Image.Image:
    """A glyph that is `tall` pixels of a 480 x 180 captcha, for that captcha drawn at `size`."""
    glyph = _glyph(character, degrees)
    wide = min(glyph.width * tall / glyph.height, 80)
    return glyph.resize((round(wide * size[0] / WIDTH), round(tall * size[1] / HEIGHT)))


@cache
def _glyph(character: int, degrees: int) -> Image.Image:
    """A mask, cut to the ink."""
    mask = Image.new("L", (160, 160))
    font = ImageFont.load_default(100)
    ImageDraw.Draw(mask).text((80, 80), CHARACTERS[character], 255, font, anchor="mm", stroke_width=2)
    mask = mask.rotate(degrees, Image.Resampling.BILINEAR)
    return mask.crop(mask.getbbox())
