"""Held-out pictures with their true boxes and detections, as HTML. Free of TensorFlow."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from yolo_viz.io.pictures import from_data_url, to_data_url
from yolo_viz.plots.boxed_picture import Outline, Photo, boxed_picture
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
        named = _labelled([int(row[5]) for row in found])
        outlines = [
            Outline(xyxy, gallery.classes[int(kind)], class_colour(int(kind)), "faint", named=False)
            for *xyxy, kind in labels[:_MOST_BOXES].tolist()
        ]
        for rank, (*xyxy, score, kind) in reversed(list(enumerate(found))):
            text = f"{gallery.classes[int(kind)][:16]} {score:.2f}"
            outlines.append(Outline(xyxy, text, class_colour(int(kind)), "dashed", rank in named))
        described = f"Picture {index + 1}: {len(labels)} true boxes, {len(found)} detections"
        figures.append(boxed_picture(Photo(picture, described), gallery.size, outlines, ""))
    style = f"--columns:{columns};--rows:{math.ceil(count / columns)};--shape:{shape:.4f}"
    return f'<div class="train-gallery" style="{style}"><div>{"".join(figures)}</div></div>'


def _labelled(classes: list[int]) -> Sequence[int]:
    """The ranks of the detections that always show their label: all of a few, or the best of each class."""
    if len(classes) <= _MOST_LABELLED:
        return range(len(classes))
    return [classes.index(each) for each in dict.fromkeys(classes)][:_MOST_LABELLED]
