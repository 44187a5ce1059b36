"""Generated sets in which some pictures' labels are spoilt on purpose."""

from random import Random

import numpy as np

from tests.training.drawn_sets import STYLES, draw_picture
from yolo_viz.scene.shapes import random_shapes

KINDS = ("shapes", *STYLES)
WAYS = ("missing-box", "wrong-class", "loose-box")


def _draw(kind, random):
    if kind in STYLES:
        return *draw_picture(STYLES[kind], random), list(STYLES[kind].classes)
    picture, rows = random_shapes(random, (224, 224))
    return picture, np.multiply(rows, (224, 224, 224, 224, 1)).tolist(), ["ellipse", "rectangle", "triangle"]


def spoil(rows, way, size, classes, random):
    """One box of the picture. A loose one is grown, shrunk or shifted."""
    box = random.randrange(len(rows))
    x0, y0, x1, y1, index = rows.pop(box)
    centre, sides = np.array([x0 + x1, y0 + y1]) / 2, np.array([x1 - x0, y1 - y0], float)
    if way == "wrong-class":
        index = (index + random.randrange(1, classes)) % classes
    elif way == "stray-box":
        rows.append((x0, y0, x1, y1, index))
        centre = np.array([random.random(), random.random()]) * (size - sides) + sides / 2
    elif (change := random.choice([random.uniform(1.3, 1.8), random.uniform(0.55, 0.75), 0])) > 0:
        sides *= change
    else:
        centre += sides * [random.choice([-1, 1]) * random.uniform(0.15, 0.35) for _ in "xy"]
    if way != "missing-box":
        rows.insert(box, (*(centre - sides / 2).clip(0, size), *(centre + sides / 2).clip(0, size), index))


def write_spoilt_set(folder, kind="shapes", count=500, ways=WAYS, seed=0):
    """Spoils a tenth. Returns the way for each spoilt picture, and each picture's true rows, by key."""
    random, spoilt, truth = Random(seed), {}, {}
    chosen = {
        number: ways[place % len(ways)]
        for place, number in enumerate(random.sample(range(count), count // 10))
    }
    for part in ("images", "labels"):
        (folder / part).mkdir(parents=True)
    for number in range(count):
        picture, rows, classes = _draw(kind, random)
        key, (width, height) = f"images/{number:04}.png", picture.size
        picture.save(folder / key, compress_level=1)
        truth[key] = list(rows)
        if number in chosen:
            spoilt[key] = chosen[number]
            spoil(rows, chosen[number], picture.size, len(classes), random)
        lines = (
            f"{int(index)} {(x0 + x1) / 2 / width} {(y0 + y1) / 2 / height} "
            f"{(x1 - x0) / width} {(y1 - y0) / height}\n"
            for x0, y0, x1, y1, index in rows
        )
        (folder / "labels" / f"{number:04}.txt").write_text("".join(lines))
    (folder / "classes.txt").write_text("\n".join(classes))
    return spoilt, truth
