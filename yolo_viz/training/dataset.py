"""People's own data sets: the split, a frame and a grid that suit their boxes, and their pictures."""

import hashlib
import json
import logging
import math
from collections.abc import Callable
from functools import lru_cache, partial
from pathlib import PurePosixPath
from random import Random
from typing import NamedTuple

import numpy as np
from PIL import Image

from yolo_viz.datasets import Dataset, read_dataset
from yolo_viz.datasets.sources import list_files
from yolo_viz.errors import InputError
from yolo_viz.geometry import Grid, Resize
from yolo_viz.training.data import Data, Sample, Size, loss_settings
from yolo_viz.training.framing import bar_colour, boxes_in, fitted_area, framed, jittered
from yolo_viz.training.settings import DENSE_HEADS, RunSettings

HELD_OUT_SHARE = 0.2
MOST_HELD_OUT = 2000
_KEPT_BYTES = 2**30  # of decoded pictures
_SPARE = 1.5  # times the size that a picture is needed in, so that zooming does not blur it
_WIDEST_FRAME = 3.0
_THINNEST_BOX = 1e-4  # of the picture: float32 would round a thinner one to nothing


def dataset_data(settings: RunSettings, path: str) -> Data:
    dataset = read_dataset(path, settings.label_copy)
    training, held_out, split = split_pictures(dataset, settings.seed)
    frame = _frame(dataset, settings.family.side)
    grid, stride = _grid_and_stride(dataset, frame)
    if settings.network in DENSE_HEADS:
        grid = 7
    loss = loss_settings(settings, width=frame[0], height=frame[1], classes=dataset.classes, grid=grid)
    pictures = _Pictures(dataset, frame)
    return Data(
        loss,
        draw=lambda random, size: pictures.sample(random.choice(training), size, random),
        held_out=lambda index, size: pictures.sample(held_out[index], size),
        held_out_count=len(held_out),
        summary=f"{len(training):,} pictures to train on, {len(held_out):,} held out ({split})",
        stride=stride,
        training_count=len(training),
        resize="letterbox",
        labels_digest=_digest(dataset),
    )


def _digest(dataset: Dataset) -> str:
    digest = hashlib.sha256(json.dumps([dataset.keys, dataset.splits]).encode())
    for column in (dataset.sizes, dataset.starts, dataset.boxes, dataset.box_classes):
        digest.update(column.astype("<f8").tobytes())
    return digest.hexdigest()


def split_pictures(dataset: Dataset, seed: int) -> tuple[list[int], list[int], str]:
    """The pictures to train on, those to hold out in a seeded order, and which rule chose them."""
    box_counts = np.diff(dataset.starts)
    random = Random(f"split {seed}")
    order = random.sample(range(len(dataset.keys)), len(dataset.keys))
    val, test = ([index for index in order if dataset.splits[index] == name] for name in ("val", "test"))
    training = [index for index in order if dataset.splits[index] not in ("val", "test")]
    # A split without labels, as in public contests, is neither background to learn nor a thing to score.
    val, test = (split if box_counts[split].any() else [] for split in (val, test))
    if val and test and _has_trainval_list(dataset):
        training, val = training + val, []
    if (val or test) and box_counts[training].any():
        return training, (val or test)[:MOST_HELD_OUT], f"the set's {'val' if val else 'test'} split"

    usable = training + val + test
    with_boxes = [index for index in usable if box_counts[index]]
    if len(with_boxes) < 2:
        raise InputError(
            f"{dataset.source.name}: training needs at least 2 pictures with usable boxes, one to hold out; "
            f"found {len(with_boxes)}. `yolo-viz audit` shows what was read"
        )
    # Pictures with boxes and without are split apart, so that neither side can end up with no box.
    empty = [index for index in usable if not box_counts[index]]
    chosen = {
        *with_boxes[: math.ceil(HELD_OUT_SHARE * len(with_boxes))],
        *empty[: int(HELD_OUT_SHARE * len(empty))],
    }
    held_out = [index for index in order if index in chosen][:MOST_HELD_OUT]
    return sorted(set(usable).difference(held_out)), held_out, "chosen by the seed"


def _has_trainval_list(dataset: Dataset) -> bool:
    """Pascal VOC's way of saying that both train and val are for training, and test is for scoring."""
    return any(PurePosixPath(name).stem.lower() == "trainval" for name in list_files(dataset.files.root)[1])


def _frame(dataset: Dataset, side: int) -> Size:
    """About `side` squared, in the shape of the set's median picture, in whole cells of 32 px."""
    aspect = np.median(dataset.sizes[:, 0] / dataset.sizes[:, 1]).clip(1 / _WIDEST_FRAME, _WIDEST_FRAME)
    return 32 * round(side * aspect**0.5 / 32), 32 * round(side / aspect**0.5 / 32)


def _grid_and_stride(dataset: Dataset, frame: Size) -> tuple[int, int]:
    """YOLOv1's grid, and the detail that the small network needs to make out the smaller boxes."""
    boxes = Resize.letterbox(dataset.sizes[dataset.box_images], frame).apply(dataset.boxes)
    small_side = np.percentile(((boxes[:, 2:] - boxes[:, :2]) / frame).min(axis=1), 10)
    lost = 1 - Grid.v1(7, frame).kept(boxes, dataset.box_images).mean()
    return 14 if lost > 0.02 or small_side < 0.1 else 7, 32 if small_side < 0.07 else 16


class _Decoded(NamedTuple):
    picture: Image.Image
    area: np.ndarray  # of the frame
    bars: tuple[int, ...]
    boxes: np.ndarray  # in fractions of the picture


class _Pictures:
    """Decoded on first use, at about the size they are needed in, and kept while there is room."""

    def __init__(self, dataset: Dataset, frame: Size) -> None:
        self.dataset, self.frame = dataset, frame
        self._decoders: dict[Size, Callable[[int], _Decoded]] = {}

    def sample(self, index: int, size: Size, random: Random | None = None) -> Sample:
        if size not in self._decoders:
            room = _KEPT_BYTES // (4 * math.prod(size) * _SPARE**2)
            self._decoders[size] = lru_cache(int(room))(partial(self._decode, size))
        picture, area, bars, boxes = self._decoders[size](index)
        canvas, area = framed(picture, jittered(area, random) if random else area, size, bars)
        return canvas, boxes_in(area, boxes)

    def _decode(self, size: Size, index: int) -> _Decoded:
        image = self.dataset.image(index)
        own_size = (image.width, image.height)
        area = fitted_area(Resize.letterbox(own_size, self.frame), own_size, self.frame)
        width, height = np.ceil((area[2:] - area[:2]) * size * _SPARE).astype(int).tolist()
        boxes = np.column_stack([(image.boxes / (own_size * 2)).clip(0, 1), image.classes])
        boxes = boxes[(boxes[:, 2:4] - boxes[:, :2] > _THINNEST_BOX).all(axis=1)]
        try:
            picture = self.dataset.open_image(image, 2 * max(width, height))
        except InputError as error:  # its header was whole. One such file must not end an hour's run
            logging.getLogger(__name__).warning("%s; it is treated as a blank picture", error)
            picture, boxes = Image.new("RGB", (1, 1)), boxes[:0]
        picture = picture.resize((width, height), Image.Resampling.BICUBIC)
        return _Decoded(picture, area, bar_colour(picture), boxes)
