"""Find which pictures and classes a file of predictions means.

No such file says how it numbers them, and tools differ. So each plausible reading is tried, and the one
that agrees best with the labels is taken.
"""

import contextlib
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from yolo_viz.datasets import Dataset, names
from yolo_viz.datasets.document import Document, as_dict, as_list
from yolo_viz.datasets.findings import quoted
from yolo_viz.datasets.limits import LABEL_FILE_BYTES
from yolo_viz.datasets.matching import ImageIndex
from yolo_viz.datasets.sources import UnreadableError
from yolo_viz.datasets.written import class_index, class_name
from yolo_viz.detection.overlaps import ious
from yolo_viz.errors import InputError
from yolo_viz.review.predictions import CLASS, SCORE, Predictions

_PICTURES_SAMPLED = 300
_LEAST_FIT, _LEAST_JUDGED = 0.05, 20  # the share of labels that a reading must confirm, of at least so many


class Written(NamedTuple):
    """One way to read some files' numbers."""

    images: list[str]  # ids, names or paths
    labels: list[str]
    values: np.ndarray  # [row, 5] x0, y0, x1, y1, score
    in_fractions: bool


class Reading(NamedTuple):
    rows: np.ndarray
    strangers: int  # rows for a picture or a class that the set does not have


def names_by_id(root: Any, table: str, field: str) -> dict[str, str]:
    """By id, as a whole COCO file gives them."""
    items = map(as_dict, as_list(as_dict(root).get(table)))
    return {as_id(item.get("id")): item[field] for item in items if isinstance(item.get(field), str)}


def as_id(value: Any) -> str:
    return str(value).strip().removesuffix(".0")


def best_reading(ways: list[Written], dataset: Dataset, index: ImageIndex, name: str) -> Reading:
    images, image_codes = np.unique(ways[0].images, return_inverse=True)
    labels, label_codes = np.unique(ways[0].labels, return_inverse=True)
    image_maps = _distinct(_image_maps(images.tolist(), dataset, index))
    class_maps = _distinct(_class_maps(labels.tolist(), dataset))
    if not image_maps:
        raise InputError(
            f"{name}: no picture of the set has the id or the name {quoted(images[0])}, or any other"
        )
    if not class_maps:
        raise InputError(f"{name}: the set has no class {quoted(labels[0])}, or any other that is predicted")

    def reading(way: Written, image_map: np.ndarray, class_map: np.ndarray) -> Reading:
        rows = np.column_stack([way.values, class_map[label_codes], image_map[image_codes]])
        rows = rows[(rows[:, CLASS:] >= 0).all(axis=1)]
        if way.in_fractions:
            rows[:, :4] *= np.tile(dataset.sizes[rows[:, -1].astype(int)], 2)
        return Reading(rows, len(way.values) - len(rows))

    choices = list(itertools.product(ways, image_maps, class_maps))
    fits = [_fit(Predictions.of(reading(*choice).rows, dataset.sizes, ""), dataset) for choice in choices]
    best = max(range(len(choices)), key=lambda choice: fits[choice][0])  # the first, among equals
    if fits[best][2] >= _LEAST_JUDGED and fits[best][1] < _LEAST_FIT * fits[best][2]:
        raise InputError(
            f"{name}: hardly any prediction fits a label. Are they for this set, "
            "in its pictures' own pixels, and with its classes in its order?"
        )
    return reading(*choices[best])


def _distinct(maps: Iterator[list[int]]) -> list[np.ndarray]:
    return [np.array(each) for each in dict.fromkeys(map(tuple, maps)) if max(each) >= 0]


def _image_maps(written: list[str], dataset: Dataset, index: ImageIndex) -> Iterator[list[int]]:
    """Each gives the picture for each written id, or -1. Ultralytics writes 000042.jpg as the number 42."""

    def named(path: str, beside: str) -> int:
        path = names.as_path(path)
        return dataset.index_of.get(index.find(names.base(path), beside, path) or "", -1)

    if "COCO" in dataset.format:
        for file in dict.fromkeys(name for name in dataset.box_files if names.suffix(name) == ".json"):
            by_id = names_by_id(_labels_json(dataset, file), "images", "file_name")
            yield [named(by_id[own], file) if own in by_id else -1 for own in written]
    for split in ("val", "test", "train"):
        inside = [image for image, own in enumerate(dataset.splits) if own == split]
        stems = {_unpadded(names.stem(dataset.keys[image])): image for image in inside}
        yield _by_name(written, dataset, index, stems)
    yield _by_name(written, dataset, index, {})


def _labels_json(dataset: Dataset, file: str) -> Any:
    try:
        return Document(file, dataset.files.read(file, LABEL_FILE_BYTES), encoding=dataset.encoding).json
    except UnreadableError as error:
        raise InputError(f"{file}: {error}") from None


def _by_name(written: list[str], dataset: Dataset, index: ImageIndex, preferred: dict[str, int]) -> list[int]:
    stems = {_unpadded(names.stem(key)): image for image, key in enumerate(dataset.keys)} | preferred
    found = []
    for path in map(names.as_path, written):
        key = path if path in dataset.index_of else index.find(names.base(path), "", path)
        is_sure = key is not None and ("/" in path or len(index.named(names.base(path))) == 1)
        stem = names.stem(path) if names.is_image(path) else names.base(path)
        found.append(dataset.index_of[str(key)] if is_sure else stems.get(_unpadded(stem), -1))
    return found


def _unpadded(stem: str) -> str:
    return (stem.lstrip("0") or "0") if stem.isdecimal() else names.folded(stem)


def _class_maps(written: list[str], dataset: Dataset) -> Iterator[list[int]]:
    """By the set's own numbers; by place, from 0 or from 1; by own numbers from 1; or by name."""
    by_name = {name: place for place, name in enumerate(dataset.classes)}
    places = range(len(dataset.classes))
    for numbers, offset in itertools.product(filter(None, [dataset.class_numbers, places]), (0, 1)):
        known = by_name | {str(own + offset): place for place, own in enumerate(numbers)}
        yield [known.get(_as_class(label), -1) for label in written]
    yield [by_name.get(_as_class(label), -1) for label in written]


def _as_class(label: str) -> str:
    for reader in (class_index, class_name):
        with contextlib.suppress(ValueError):
            return reader(label)
    return label


def _fit(predictions: Predictions, dataset: Dataset) -> tuple[float, int, int]:
    """From a sample: the summed score with which labels are confirmed; and how many are, of how many."""
    step = len(predictions.images) // _PICTURES_SAMPLED + 1
    scores = [np.empty(0)]
    for index in predictions.images[::step]:
        image, found = dataset.image(index), predictions.of_image(index)
        agrees = (ious(image.boxes, found) >= 0.5) & (image.classes[:, None] == found[:, CLASS])
        scores.append((agrees * found[:, SCORE]).max(axis=1))
    best = np.concatenate(scores)
    return step * float(best.sum()), int(np.count_nonzero(best)), len(best)
