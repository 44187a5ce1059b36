"""One image of a set as a Scene, for the boards."""

import numpy as np
from PIL import Image

from yolo_viz import limits
from yolo_viz.datasets.dataset import Dataset, LabelledImage
from yolo_viz.datasets.loss_setup import LossSetup
from yolo_viz.errors import InputError
from yolo_viz.io import pictures
from yolo_viz.io.json_files import validate
from yolo_viz.plots.boxed_picture import BARS
from yolo_viz.scene.model import Scene

_MOST_CLASSES_KEPT = 20  # a set with more brings only the image's own, or the board is slow and crowded
_PICTURE_SIDE = 800


def image_scene(
    dataset: Dataset, image: LabelledImage, setup: LossSetup | None = None, own_numbers: bool = False
) -> Scene:
    """As the loss gets it, so without crowds. With `own_numbers`, each class has the set's index or id."""
    setup = setup or LossSetup()
    classes, indices = _numbered(dataset, image) if own_numbers else _few_classes(dataset, image)
    photo, size = dataset.open_image(image, _PICTURE_SIDE), (image.width, image.height)
    if setup.grid and setup.resize == "stretch":  # the grid stretches too, so the photo can keep its shape
        fields, corners = setup.fields | {"width": image.width, "height": image.height}, image.boxes
    else:
        resize, side = setup.resize_of(size), max(photo.size)
        fields, corners = setup.fields, resize.apply(image.boxes)
        x0, y0, x1, y1 = (resize.apply((0, 0, *size))[0] * side / setup.side).round().astype(int).tolist()
        square = Image.new("RGB", (side, side), BARS)
        square.paste(photo.resize((max(x1 - x0, 1), max(y1 - y0, 1))), (x0, y0))
        photo = square
    rows = zip(corners[~image.crowd].tolist(), indices[~image.crowd].tolist(), strict=True)
    content = {
        "classes": [name[: limits.CLASS_NAME_LENGTH] for name in classes] or ["object"],
        "boxes": [{"xyxy": xyxy, "class": index} for xyxy, index in rows],
        "picture": pictures.to_data_url(photo),
    }
    return validate(Scene, fields | content, image.key)


def _few_classes(dataset: Dataset, image: LabelledImage) -> tuple[list[str], np.ndarray]:
    few = len(dataset.classes) <= _MOST_CLASSES_KEPT
    kept = np.arange(len(dataset.classes)) if few else np.unique(image.classes)
    return [dataset.classes[index] for index in kept], np.searchsorted(kept, image.classes)


def _numbered(dataset: Dataset, image: LabelledImage) -> tuple[list[str], np.ndarray]:
    """A number that no class has stands for itself."""
    numbers = dataset.class_numbers or tuple(range(len(dataset.classes)))
    count = max(numbers, default=0) + 1
    if count > limits.CLASSES:
        raise InputError(f"the set numbers a class {count - 1:,}, and a scene has at most {limits.CLASSES:,}")
    named = dict(zip(numbers, dataset.classes, strict=True))
    return [named.get(number, str(number)) for number in range(count)], np.array(numbers, int)[image.classes]
