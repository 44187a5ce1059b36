"""Generate assets/faulty-shapes: a small Pascal VOC set with the faults that real sets have."""

import random
import shutil
from xml.etree import ElementTree

from PIL import Image, ImageDraw

from yolo_viz.datasets.example import EXAMPLE
from yolo_viz.families.settings import SHAPE_CLASSES

IMAGES = 60
SIZES = ((320, 240), (320, 240), (384, 216), (240, 320))
FILLS = ("#5f7f96", "#8c7a6b", "#6f8f72", "#94788f", "#a39a6a", "#55606e")
Row = list  # class name, x0, y0, x1, y1


def draw_scene(rng: random.Random, size: tuple[int, int], crowded: bool) -> tuple[Image.Image, list[Row]]:
    image = Image.new("RGB", (2 * size[0], 2 * size[1]), rng.choice(("#eef0ea", "#e8edf2", "#f2ece4")))
    pen, rows = ImageDraw.Draw(image), []
    for _ in range(rng.randint(3, 5)):
        for _ in range(50):
            width, height = rng.randint(30, 100), rng.randint(30, 100)
            x, y = rng.randint(0, size[0] - width), rng.randint(0, size[1] - height)
            if all(x > x1 or x + width < x0 or y > y1 or y + height < y0 for _, x0, y0, x1, y1 in rows):
                rows.append([rng.choices(SHAPE_CLASSES, (5, 3, 2))[0], x, y, x + width, y + height])
                break
    if crowded:  # a small shape on the largest one, so that their centres are close
        _, x0, y0, x1, y1 = max(rows, key=lambda row: (row[3] - row[1]) * (row[4] - row[2]))
        x, y = (x0 + x1) // 2 + rng.randint(-8, 8), (y0 + y1) // 2 + rng.randint(-8, 8)
        rows.append([rng.choice(SHAPE_CLASSES), x - 13, y - 12, x + 13, y + 12])
    for (name, *corners), fill in zip(rows, rng.sample(FILLS, len(rows)), strict=True):
        x0, y0, x1, y1 = (2 * value for value in corners)
        if name == "triangle":
            pen.polygon([(x0, y1), (x1, y1), ((x0 + x1) / 2, y0)], fill)
        else:
            getattr(pen, name)((x0, y0, x1, y1), fill)
    return image.reduce(2), rows


def spoil(number: int, rows: list[Row], size: tuple[int, int]) -> tuple[list[Row], tuple[int, int]]:
    name, x0, y0, x1, y1 = rows[0]
    match number:
        case 3 | 41:
            rows[0] = [name, x0, y0, size[0] + 35, y1]
        case 7:
            rows[0] = [name, x1, y0, x0, y1]
        case 11 | 52:
            rows.append([name, x1 - 8, y1 - 8, x1 - 8, y1 - 8])
        case 14:
            rows.append(rows[0])
        case 18 | 33:
            rows[0] = [name[:2] + name[3:], x0, y0, x1, y1]
        case 22:  # labelled at twice the size, then shrunk
            return [[row[0], *(2 * value for value in row[1:])] for row in rows[:2]], (
                2 * size[0],
                2 * size[1],
            )
    return rows, size


def voc_text(name: str, rows: list[Row], size: tuple[int, int]) -> str:
    def add(parent: ElementTree.Element, tag: str, **children: object) -> ElementTree.Element:
        element = ElementTree.SubElement(parent, tag)
        for child, text in children.items():
            ElementTree.SubElement(element, child).text = str(text)
        return element

    root = ElementTree.Element("annotation")
    ElementTree.SubElement(root, "filename").text = name
    add(root, "size", width=size[0], height=size[1])
    for label, x0, y0, x1, y1 in rows:
        add(add(root, "object", name=label), "bndbox", xmin=x0, ymin=y0, xmax=x1, ymax=y1)
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode") + "\n"


def main() -> None:
    rng = random.Random(5)
    shutil.rmtree(EXAMPLE, ignore_errors=True)
    for number in range(1, IMAGES + 1):
        folder, size = EXAMPLE / ("train" if number <= 48 else "val"), rng.choice(SIZES)
        folder.mkdir(parents=True, exist_ok=True)
        image, rows = draw_scene(rng, size, crowded=number % 4 == 1)
        picture = folder / f"shapes_{number:02}.jpg"
        text = voc_text(picture.name, *spoil(number, rows, size))
        if number == 36:
            picture.write_text("404 Not Found\n")
        elif number != 26:
            image.save(picture, quality=80, optimize=True)
        if number != 30:
            picture.with_suffix(".xml").write_text(text[:150] if number == 44 else text)
    (EXAMPLE / "classes.txt").write_text("\n".join(SHAPE_CLASSES) + "\n")


if __name__ == "__main__":
    main()
