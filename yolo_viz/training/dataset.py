"""People's own data sets: a frame and a grid that suit their boxes, and their pictures."""

import hashlib
import json
import math
import threading
from collections import Counter
from random import Random
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache, cached
from PIL import Image

from yolo_viz.datasets import Dataset
from yolo_viz.detection.precision import ANY_CLASS, Truth
from yolo_viz.geometry import Grid, Resize
from yolo_viz.networks.catalogue import NETWORKS, Size
from yolo_viz.training.data import Data, Sample, frame_side, loss_settings
from yolo_viz.training.framing import bar_colour, boxes_in, fitted_area, framed, jittered
from yolo_viz.training.settings import RunSettings
from yolo_viz.training.splitting import leaked_count, split_pictures, wanted_boxes

_KEPT_BYTES = 600 * 2**20  # of decoded pictures
_SPARE = 1.5  # times the size that a picture is needed in, so that zooming does not blur it
_WIDEST_FRAME = 3.0
_THINNEST_BOX = 1e-4  # of the picture: float32 would round a thinner one to nothing


def dataset_data(settings: RunSettings, dataset: Dataset) -> Data:
    training, held_out, rule = split_pictures(dataset, settings.seed)
    frame = _frame(dataset, frame_side(settings.family))
    grid, stride = _grid_and_stride(dataset, frame)
    if NETWORKS[settings.network].has_dense_head:
        grid = 7
    loss = loss_settings(settings, width=frame[0], height=frame[1], classes=dataset.classes, grid=grid)
    pictures = _Pictures(dataset, frame)
    size = NETWORKS[settings.network].input_size(loss, stride)
    return Data(
        loss,
        draw=lambda random, size: pictures.augmented(random.choice(training), size, random),
        held_out=lambda index, size: pictures.plain(held_out[index], size),
        held_out_count=len(held_out),
        summary=f"{len(training):,} pictures to train on, {len(held_out):,} held out ({rule})",
        stride=stride,
        training_count=len(training),
        most_objects=int(np.diff(dataset.starts)[training].max()),
        kept_bytes=min(int(len(dataset.keys) * 4 * math.prod(size) * _SPARE**2), _KEPT_BYTES),
        resize="letterbox",
        left_out=left_out(dataset, leaked_count(dataset, training, held_out)),
        labels_digest=labels_digest(dataset),
        pictures_digest=pictures_digest(dataset),
    )


def left_out(dataset: Dataset, leaked: int = 0) -> str:
    """Training on them would teach the network that their objects are background, or flatter its score."""
    counts = Counter(dataset.unfit.values()) + Counter({"also held out": leaked})
    causes = ", ".join(f"{count:,} {cause}" for cause, count in counts.most_common())
    return f"{counts.total():,} picture{'s' * (counts.total() > 1)} left out: {causes}" if counts else ""


def pictures_digest(dataset: Dataset) -> str:
    return hashlib.sha256(dataset.digests.tobytes()).hexdigest()


def labels_digest(dataset: Dataset) -> str:
    digest = hashlib.sha256(json.dumps([dataset.keys, dataset.splits]).encode())
    for column in (dataset.sizes, dataset.starts, dataset.boxes, dataset.box_classes):
        digest.update(column.astype("<f8").tobytes())
    return digest.hexdigest()


def _frame(dataset: Dataset, side: int) -> Size:
    """About `side` squared, in the shape of the set's median picture, in whole cells of 32 px."""
    width, height = dataset.sizes[dataset.fit].T
    aspect = np.median(width / height).clip(1 / _WIDEST_FRAME, _WIDEST_FRAME)
    return 32 * round(side * aspect**0.5 / 32), 32 * round(side / aspect**0.5 / 32)


def _grid_and_stride(dataset: Dataset, frame: Size) -> tuple[int, int]:
    """The cells a side for a loss with one grid, and the detail in which to make out the smaller boxes."""
    wanted = wanted_boxes(dataset)
    images = dataset.box_images[wanted]
    boxes = Resize.letterbox(dataset.sizes[images], frame).apply(dataset.boxes[wanted])
    sides, classes = ((boxes[:, 2:] - boxes[:, :2]) / frame).min(axis=1), dataset.box_classes[wanted]
    small_side = np.percentile(sides, 10)
    # A class counts in mAP as much as any other, however rare its boxes are.
    smallest_class = min(np.median(sides[classes == index]) for index in np.unique(classes))
    lost = 1 - Grid.stretched(7, frame).kept(boxes, images).mean()
    return 14 if lost > 0.02 or small_side < 0.1 else 7, 32 if min(small_side, smallest_class) < 0.07 else 16


class _Decoded(NamedTuple):
    picture: Image.Image
    area: np.ndarray  # of the frame
    bars: tuple[int, ...]
    truth: Truth  # in fractions of the picture


class _Pictures:
    """Decoded on first use, at about the size they are needed in, and kept while there is room."""

    def __init__(self, dataset: Dataset, frame: Size) -> None:
        self.dataset, self.frame = dataset, frame
        kept = LRUCache[object, _Decoded](_KEPT_BYTES, lambda each: 4 * math.prod(each.picture.size))
        self._decoded = cached(kept, lock=threading.Lock())(self._decode)

    def augmented(self, index: int, size: Size, random: Random) -> Sample:
        """Crowds and difficult boxes are not trained on, so none can take a real object's cell."""
        picture, area, bars, truth = self._decoded(index, size)
        canvas, area = framed(picture, jittered(area, random), size, bars)
        return canvas, boxes_in(area, truth.objects)

    def plain(self, index: int, size: Size) -> tuple[Image.Image, Truth]:
        picture, area, bars, truth = self._decoded(index, size)
        canvas, area = framed(picture, area, size, bars)
        return canvas, Truth(*(boxes_in(area, boxes) for boxes in truth))

    def _decode(self, index: int, size: Size) -> _Decoded:
        image = self.dataset.image(index)
        own_size = (image.width, image.height)
        area = fitted_area(Resize.letterbox(own_size, self.frame), own_size, self.frame)
        width, height = np.ceil((area[2:] - area[:2]) * size * _SPARE).astype(int).tolist()
        rows = np.column_stack([image.boxes, image.classes])
        regions = np.column_stack([image.regions, np.full(len(image.regions), ANY_CLASS)])
        kinds = (
            rows[~image.crowd & ~image.difficult],
            np.vstack([rows[image.crowd], regions]),
            rows[image.difficult],
        )
        picture = self.dataset.open_image(image, 2 * max(width, height))
        picture = picture.resize((width, height), Image.Resampling.BICUBIC)
        return _Decoded(
            picture, area, bar_colour(picture), Truth(*(_in_fractions(kind, own_size) for kind in kinds))
        )


def _in_fractions(rows: np.ndarray, size: Size) -> np.ndarray:
    corners = (rows[:, :4] / (size * 2)).clip(0, 1)
    return np.column_stack([corners, rows[:, 4]])[
        (corners[:, 2:] - corners[:, :2] > _THINNEST_BOX).all(axis=1)
    ]
