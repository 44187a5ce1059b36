"""Read the user's own predictions: COCO results, or Ultralytics' text files."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from yolo_viz.datasets import Dataset, archives, names
from yolo_viz.datasets.document import Document, as_dict, as_list, first_of, number
from yolo_viz.datasets.findings import counted
from yolo_viz.datasets.matching import ImageIndex
from yolo_viz.datasets.sources import Files, UnreadableError, list_files
from yolo_viz.datasets.written import enclosing, from_centre, from_corner
from yolo_viz.errors import InputError
from yolo_viz.review import limits
from yolo_viz.review.numbering import Written, as_id, best_reading, names_by_id
from yolo_viz.review.predictions import SCORE, Predictions

_LARGEST_FRACTION = 2


def read_predictions(
    path: str | Path, dataset: Dataset, most_bytes: int = limits.PREDICTIONS_BYTES
) -> Predictions:
    """From a JSON or text file, or a folder or archive of them."""
    path = Path(path).expanduser()
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_dir() or archives.is_archive(path.name):
        files, listed, _ = list_files(path.resolve())
    else:
        files, listed = Files(path.parent), [path.name]
    index = ImageIndex(dataset.keys)
    documents = _Documents(files, most_bytes)
    texts = {
        name: key for name in listed if names.suffix(name) == ".txt" and (key := _picture_of(name, index))
    }
    tables = [name for name in listed if names.suffix(name) == ".json"]
    # A folder from `yolo val` may hold both, of the same predictions.
    sources = (
        [_text_rows(documents, texts)] if texts else list(_coco_results(documents, tables, len(listed) == 1))
    )
    if not any(ways[0].labels for ways in sources):
        raise InputError(
            f"{path.name}: holds no predictions for this set's pictures. Give COCO results as JSON, or a "
            "folder of text files named after the pictures, as Ultralytics' save_txt and save_conf write"
        )
    readings = [best_reading(ways, dataset, index, path.name) for ways in sources if ways[0].labels]
    rows, strangers = np.concatenate([one.rows for one in readings]), sum(one.strangers for one in readings)
    origin = path.name
    if strangers:
        origin += f", less {counted(strangers, 'prediction')} of pictures or classes that are not in the set"
    if (rows[:, SCORE] == 1).all():
        origin += ", whose lack of scores blunts the ranking (save_conf=True writes them)"
    return Predictions.of(rows, dataset.sizes, origin)


class _Documents:
    def __init__(self, files: Files, most_bytes: int) -> None:
        self._files, self._most_bytes, self._total = files, most_bytes, 0

    @contextlib.contextmanager
    def opened(self, name: str) -> Iterator[Document]:
        try:
            data = self._files.read(name, self._most_bytes)
            self._total += len(data)
            if self._total > self._most_bytes:
                raise InputError(
                    f"the predictions are larger than the limit of {self._most_bytes >> 20:,} MB"
                )
            yield Document(name, data)
        except UnreadableError as error:
            raise InputError(f"{', '.join(filter(None, [name, error.place]))}: {error}") from None


def _picture_of(name: str, index: ImageIndex) -> str | None:
    """Ultralytics' folder does not say which split it is of, so any of several namesakes will do for now."""
    return index.find(names.stem(name), name) or (names.stem(name) if index.named(names.stem(name)) else None)


def _text_rows(documents: _Documents, texts: dict[str, str]) -> list[Written]:
    """A row is a class; a box, a polygon or a box and keypoints; and perhaps a score and a track's id."""
    images, labels, as_boxes, as_polygons = [], [], [], []
    for name, image in texts.items():
        with documents.opened(name) as document:
            for count, line in enumerate(document.lines, 1):
                if not (fields := line.split()) or fields[0].startswith("#"):
                    continue
                try:
                    values = list(map(number, fields[1:]))
                    if len(values) < 4:
                        raise ValueError("a class, x, y, width, height and a score are expected")
                except ValueError as error:
                    raise UnreadableError(str(error), f"line {count}") from None
                is_tracked = len(values) == 6 and values[5] >= 1 and values[5].is_integer()
                score = 1 if len(values) == 4 else values[4 if is_tracked else -1]
                as_boxes.append((*from_centre(values[:4]), score if score <= 1 else 1))
                polygon, rest = values[: len(values) // 2 * 2], values[len(values) // 2 * 2 :]
                as_polygons.append((*enclosing(polygon), *(rest or [1])) if len(values) > 5 else as_boxes[-1])
                images.append(image)
                labels.append(fields[0])
    tables = [np.reshape(rows, (-1, 5)) for rows in (as_boxes, as_polygons)[: 1 + (as_boxes != as_polygons)]]
    return [Written(images, labels, table, _are_fractions(table)) for table in tables]


def _coco_results(documents: _Documents, tables: list[str], is_only: bool) -> Iterator[list[Written]]:
    for name in tables:
        with documents.opened(name) as document:
            root = document.json
            items = as_list(root) or as_list(as_dict(root).get("annotations"))
            if not is_only and "score" not in as_dict(next(iter(items), None)):
                continue  # labels, or a run's other files
            images, labels = names_by_id(root, "images", "file_name"), names_by_id(root, "categories", "name")
            rows = [_coco_row(item, count, images, labels) for count, item in enumerate(items, 1)]
        table = np.reshape([row[2:] for row in rows], (-1, 5))
        yield [Written([row[0] for row in rows], [row[1] for row in rows], table, _are_fractions(table))]


def _coco_row(item: Any, count: int, images: dict[str, str], labels: dict[str, str]) -> tuple[Any, ...]:
    try:
        fields = as_dict(item)
        image = first_of(fields, ("file_name", "image_id"))
        label = first_of(fields, ("category_name", "category_id"))
        if image is None or label is None or "bbox" not in fields:
            raise ValueError("COCO results have an image_id, a category_id, a bbox and a score")
        image, label = as_id(image), as_id(label)
        xyxy, score = from_corner(as_list(fields["bbox"])), number(fields.get("score", 1))
    except ValueError as error:
        raise UnreadableError(str(error), f"prediction {count}") from None
    return images.get(image, image), labels.get(label, label), *xyxy, score


def _are_fractions(table: np.ndarray) -> bool:
    return bool(table[:, :4].max(initial=0) <= _LARGEST_FRACTION)
