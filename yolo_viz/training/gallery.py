"""Held-out pictures with their true boxes and detections, as HTML. Free of TensorFlow."""

import html
import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from yolo_viz.io.pictures import from_data_url, to_data_url
from yolo_viz.plots.palette import class_colour
from yolo_viz.training.runs import Run
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.sources import load_data

_SIDE = 320
_PREVIEWS = 6
_MOST_BOXES = 100  # of each kind, on one picture
_MOST_LABELLED = 8  # on one picture: more labels would hide it


class Gallery(NamedTuple):
    size: tuple[int, int]  # of the frame that boxes are measured in
    classes: tuple[str, ...]
    pictures: list[str]  # data URLs
    labels: list[np.ndarray]  # for each picture, rows of x0, y0, x1, y1, class


def run_gallery(run: Run) -> Gallery:
    """For a run that has a snapshot."""
    scenes = run.examples()
    pictures = [to_data_url(from_data_url(scene.picture or "", _SIDE)) for scene in scenes]
    first = scenes[0]
    return Gallery((first.width, first.height), first.classes, pictures, [scene.labels for scene in scenes])


def preview_gallery(settings: RunSettings) -> Gallery:
    """The pictures that a run on generated data or a scene will be scored on."""
    data = load_data(settings)
    size = data.loss.width, data.loss.height
    width, height = (math.ceil(side * _SIDE / max(size)) for side in size)
    pictures, truths = data.held_out_batch(range(min(_PREVIEWS, data.held_out_count)), (width, height))
    urls = [to_data_url(Image.fromarray(picture)) for picture in pictures]
    return Gallery(size, data.loss.classes, urls, [truth.objects for truth in truths])


def gallery_html(gallery: Gallery, detections: Sequence[np.ndarray] = ()) -> str:
    """`detections` has, for each picture, rows of x0, y0, x1, y1, score, class, best first."""
    count, shape = len(gallery.pictures), gallery.size[0] / gallery.size[1]
    # The number of columns that leaves the pictures largest in a space half as wide again as it is high.
    columns = max(range(1, count + 1), key=lambda n: min(1.5 / n, shape / math.ceil(count / n)))
    figures = []
    for index, (picture, labels) in enumerate(zip(gallery.pictures, gallery.labels, strict=True)):
        found = detections[index][:_MOST_BOXES].tolist() if len(detections) else []
        boxes = [_box(gallery, row, "true") for row in labels[:_MOST_BOXES].tolist()]
        labelled = _labelled([int(row[5]) for row in found])
        for rank, row in reversed(list(enumerate(found))):
            label = f"{gallery.classes[int(row[5])][:16]} {row[4]:.2f}"
            boxes.append(_box(gallery, row, "found", label, quiet=rank not in labelled))
        described = f"Picture {index + 1}: {len(labels)} true boxes, {len(found)} detections"
        kind = ' class="crowded"' if len(found) > _MOST_LABELLED else ""
        figures.append(f'<figure{kind}><img src="{picture}" alt="{described}">{"".join(boxes)}</figure>')
    style = f"--columns:{columns};--rows:{math.ceil(count / columns)};--shape:{shape:.4f}"
    return f'<div class="train-gallery" style="{style}"><div>{"".join(figures)}</div></div>'


def _labelled(classes: list[int]) -> Sequence[int]:
    """The ranks of the detections that always show their label: all of a few, or the best of each class."""
    if len(classes) <= _MOST_LABELLED:
        return range(len(classes))
    return [classes.index(each) for each in dict.fromkeys(classes)][:_MOST_LABELLED]


def _box(gallery: Gallery, row: Sequence[float], kind: str, label: str = "", quiet: bool = False) -> str:
    """A `quiet` label shows only under the pointer."""
    width, height = gallery.size
    x0, y0, x1, y1 = (
        min(max(100 * edge / side, 0), 100) for edge, side in zip(row, gallery.size * 2, strict=False)
    )
    style = f"inset:{y0:.1f}% {100 - x1:.1f}% {100 - y1:.1f}% {x0:.1f}%;--hue:{class_colour(int(row[-1]))}"
    traits = {"top": y0 < 9 * max(width / height, 1), "right": x0 > 55, "quiet": quiet}
    names = " ".join(name for name, holds in traits.items() if holds)  # near an edge, it turns inwards
    tag = f'<span class="{names}">{html.escape(label)}</span>' if label else ""
    return f'<div class="{kind}" style="{style}">{tag}</div>'
