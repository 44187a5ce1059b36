"""One image of a set as a Scene, for the boards."""

import numpy as np
from PIL import ImageOps

from yolo_viz import limits
from yolo_viz.datasets.dataset import Dataset, LabelledImage
from yolo_viz.datasets.targets import LETTERBOX, Target
from yolo_viz.families.settings import LossSettings
from yolo_viz.io import pictures
from yolo_viz.io.json_files import validate
from yolo_viz.scene.model import Scene

_MOST_CLASSES_KEPT = 20  # a set with more brings only the image's own, or the board is slow and crowded
_PICTURE_SIDE = 800


def v1_scene(dataset: Dataset, image: LabelledImage, target: Target, all_classes: bool = False) -> Scene:
    """Under `v1-paper`, where a cell holds one object. `all_classes` keeps the set's indices in any case."""
    # The grid stretches with the image, so the photo can keep its shape.
    size = (image.width, image.height) if target.resize == "stretch" else (target.side, target.side)
    fields = {"loss": "v1-paper", "width": size[0], "height": size[1], "grid": target.grid}
    return _scene(dataset, image, target._replace(stride=None), fields, all_classes)


def v4_scene(
    dataset: Dataset, image: LabelledImage, target: Target, anchors: LossSettings | None = None
) -> Scene:
    """Under `v4-tiny`, resized to the input; with the default anchors unless others are given."""
    fields = {"loss": "v4-tiny", "width": target.side, "height": target.side}
    fitted = {"strides": anchors.strides, "anchors": anchors.anchors} if anchors else {}
    return _scene(dataset, image, target._replace(stride=1), fields | fitted)


def _scene(
    dataset: Dataset, image: LabelledImage, target: Target, fields: dict, all_classes: bool = False
) -> Scene:
    few = all_classes or len(dataset.classes) <= _MOST_CLASSES_KEPT
    kept = np.arange(len(dataset.classes)) if few else np.unique(image.classes)
    classes = [dataset.classes[index][: limits.CLASS_NAME_LENGTH] for index in kept] or ["object"]
    corners = target.encoder((image.width, image.height))[0].apply(image.boxes).tolist()
    indices = np.searchsorted(kept, image.classes).tolist()
    photo = dataset.open_image(image, _PICTURE_SIDE)
    square = (max(photo.size),) * 2
    if target.resize == "letterbox":
        photo = ImageOps.pad(photo, square, color=LETTERBOX)
    elif target.stride:
        photo = photo.resize(square)
    boxes = [{"xyxy": xyxy, "class": index} for xyxy, index in zip(corners, indices, strict=True)]
    content = {"classes": classes, "boxes": boxes, "picture": pictures.to_data_url(photo)}
    return validate(Scene, fields | content, image.key)
